package participant

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/saga"
)

// The states of a key.
const (
	absent  = ""
	done    = "done"
	pending = "pending"
	refused = "refused"
	undone  = "undone"
	blocked = "blocked" // a tombstone: the undo came first
)

// record is a row of processed_requests.
type record struct {
	state                       string
	fingerprint, reply, verdict []byte
}

// verdict is the error that went with a reply.
type verdict struct {
	Code    string        `json:"code,omitempty"`
	Message string        `json:"message,omitempty"`
	Recheck time.Duration `json:"recheck,omitempty"`
}

// recordOf turns what business code returned into a row.
func recordOf[Out any](request []byte, out Out, answer saga.Answer) (r record, err error) {
	if r.reply, err = payload.Encode(out); err != nil {
		return r, saga.NoEffect(fmt.Errorf("participant: rolled back, since the reply cannot be written as JSON: %w", err))
	}
	switch answer.Outcome {
	case saga.OutcomeFailed:
		r.state = refused
		secrets := append(payload.SecretsIn(out), payload.ByName.Secrets(request)...)
		r.verdict, err = json.Marshal(verdict{Code: payload.RedactCode(answer.Code, secrets...), Message: payload.HideUncut(answer.Message, secrets)})
	case saga.OutcomePending:
		r.state = pending
		r.verdict, err = json.Marshal(verdict{Recheck: answer.Wait})
	default:
		r.state = done
	}
	return r, err
}

// replay gives the answer that a repeat of the action gets.
func replay[Out any](r record) (out Out, err error) {
	if r.state == undone || r.state == blocked {
		return out, saga.FailCode(CodeUndone, ErrUndone)
	}
	if out, err = decode[Out](r.reply); err != nil || r.state == done {
		return out, err
	}
	v, err := decode[verdict](r.verdict)
	if err != nil {
		return out, err
	}
	if r.state == pending {
		return out, saga.Pending(v.Recheck)
	}
	return out, saga.FailCode(v.Code, errors.New(payload.HideUncut(v.Message, nil)))
}

func decode[T any](data []byte) (T, error) {
	value, err := payload.Decode[T](data)
	if err != nil {
		return value, fmt.Errorf("participant: the stored reply does not decode as %T: %w", value, err)
	}
	return value, nil
}
