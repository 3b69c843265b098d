package remote

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// classify says what a reply proves: nil for done, or a marked error. inDoubt says
// that an earlier request under the key may have had an effect.
func (c *Client) classify(x *exchange, role Role, inDoubt bool) error {
	said := x.Header.Get(headerOutcome)
	var err error
	switch {
	case x.successful() && (said == "" || said == wireDone):
		err = c.judge(x, role, said == "" && x.Status == http.StatusAccepted)
	case said != "":
		return c.byProtocol(x)
	default:
		err = c.byProtocol(x)
		if role != RoleProbe && c.cfg.Refusal != nil && x.mayBeRefusal() {
			if code := c.cfg.Refusal(x.Reply); code != "" {
				err = saga.FailCode(code, err)
			}
		}
	}
	if err == nil {
		return nil
	}
	if answer := saga.AnswerOf(err); answer.Outcome == saga.OutcomeFailed && inDoubt && !c.conclusive(x.Reply) {
		err = saga.Unconfirmed(answer.Code, fmt.Errorf("%w (an earlier attempt is in doubt, and this reply may not speak for it)", err))
	}
	return saga.RetryAfter(err, x.retryAfter())
}

// judge says what a 2xx reply means.
func (c *Client) judge(x *exchange, role Role, accepted bool) error {
	var err error
	if c.cfg.Judge != nil {
		err = c.cfg.Judge(x.Reply, role)
	}
	if err == nil && accepted && !c.cfg.AcceptedIsDone {
		err = saga.Accepted(0)
	}
	answer := saga.AnswerOf(err)
	recheck := cmp.Or(answer.Wait, x.retryAfter(), c.cfg.Recheck)
	switch {
	case err == nil:
		return nil
	case answer.Outcome != saga.OutcomePending:
		return &reworded{x.failure(fmt.Errorf("%d %s: %w", x.Status, http.StatusText(x.Status), err)).Error(), err}
	case plumbing.Get(answer).Accepted && !c.cfg.ResendAccepted:
		return saga.Accepted(recheck)
	}
	return saga.Pending(recheck)
}

// byProtocol reads a reply with no help from the user. A service that marks its
// replies takes repeats safely, and refuses for the whole key.
func (c *Client) byProtocol(x *exchange) error {
	said, wait := x.Header.Get(headerOutcome), x.retryAfter()
	switch {
	case x.successful() && said == wireDone:
		return nil
	case x.successful() && said == wirePending:
		return saga.Pending(cmp.Or(wait, c.cfg.Recheck))
	}
	err := saga.RetryAfter(x.statusError(), wait)
	switch {
	case x.successful():
	case said == wireRefused && x.clientError():
		code, _ := url.PathUnescape(x.Header.Get(headerCode))
		return saga.FailCode(code, err)
	case said == wirePostponed:
		return saga.Postpone(err, time.Second)
	case said == wireNoEffect, said == "" && (x.Status == http.StatusUnauthorized || x.Status == http.StatusTooManyRequests):
		return saga.NoEffect(err)
	}
	return err
}

func (c *Client) conclusive(r *Reply) bool {
	return strings.EqualFold(r.Header.Get(headerReplayed), "true") || c.cfg.Conclusive != nil && c.cfg.Conclusive(r)
}

// statusClientGone is what a proxy makes of a caller that stopped waiting.
const statusClientGone = 499

// provesNothing reports whether a 4xx is about the request's timing or its way in.
func (r *Reply) provesNothing() bool {
	switch r.Status {
	case http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusConflict, http.StatusLocked,
		http.StatusFailedDependency, http.StatusTooEarly, http.StatusTooManyRequests, statusClientGone:
		return true
	}
	return false
}

// mayBeAbsence keeps a probe's test, such as for an empty list, away from replies
// that are no answer to its question.
func (r *Reply) mayBeAbsence() bool {
	return r.successful() && r.Status != http.StatusAccepted ||
		r.clientError() && !r.provesNothing() && r.Status != http.StatusForbidden && r.Status != http.StatusProxyAuthRequired
}

// mayBeRefusal keeps a broad Config.Refusal away from replies about the key. A
// reused key is 422 in the IETF draft and 400 at Stripe, like ordinary refusals.
func (r *Reply) mayBeRefusal() bool {
	if !r.clientError() || r.provesNothing() {
		return false
	}
	var body any
	if json.Unmarshal(r.Body, &body) != nil {
		body = string(r.Body)
	}
	return r.Status == http.StatusPaymentRequired || !blamesKey(body, "")
}

// blamesKey looks for talk of idempotency in the JSON member called name. What
// only echoes the request's metadata or key does not count.
func blamesKey(value any, name string) bool {
	mentions := func(text string) bool { return strings.Contains(strings.ToLower(text), "idempoten") }
	switch value := value.(type) {
	case string:
		return mentions(value)
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return blamesKey(item, name) })
	case map[string]any:
		for member, inner := range value {
			switch {
			case mentions(member) && name == "errors": // errors listed by field
				return true
			case !mentions(member) && member != "metadata" && blamesKey(inner, member):
				return true
			}
		}
	}
	return false
}

// output decodes a successful reply. Failing to is unknown: the effect is there,
// but what is needed to use or undo it is not.
func output[Out any](x *exchange, body []byte) (out Out, _ error) {
	if reflect.TypeFor[Out]().Size() == 0 {
		return out, nil
	}
	if len(body) == 0 {
		return out, x.failure(fmt.Errorf("the %d reply has no body to decode as %T: use struct{} for a step without output", x.Status, out))
	}
	body = bytes.TrimPrefix(body, []byte("\xef\xbb\xbf"))
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	err := decoder.Decode(&out)
	if err == nil && decoder.More() {
		err = errors.New("more follows the first value")
	}
	if err != nil {
		return out, x.failure(fmt.Errorf("the %d reply does not decode as %T: %w", x.Status, out, err))
	}
	if payload.Absent[Out](body) && !isOwnZero(x, out, body) {
		return out, x.failure(fmt.Errorf("the %d reply has none of the fields of %T: give the step an output type that matches it", x.Status, out))
	}
	return out, nil
}

// isOwnZero reports whether a guarded handler returned an empty Out, as it may.
func isOwnZero[Out any](x *exchange, out Out, body []byte) bool {
	written, err := payload.EncodeUntyped(out)
	return x.Header.Get(headerOutcome) == wireDone && err == nil && payload.Equal(written, body)
}
