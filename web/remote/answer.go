package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/saga"
)

var errNothing = errors.New("no call with this key has committed")

// answer is the reply to send for what the guard returned. reply is the
// handler's own, fresh or stored, if it wrote one.
func (s *Server) answer(r *http.Request, reply *Reply, err error) *Reply {
	answer := saga.AnswerOf(err)
	tooLong, _ := errors.AsType[*http.MaxBytesError](err)
	switch {
	case err == nil:
		return reply.marked(wireDone)
	case answer.Outcome == saga.OutcomePending:
		reply.marked(wirePending).setRetryAfter(answer.Wait)
		return reply
	case answer.Outcome == saga.OutcomeFailed:
		status := http.StatusUnprocessableEntity
		if errors.Is(err, participant.ErrUndone) {
			status = http.StatusGone
		}
		reply = problem(status, wireRefused, answer.Message)
		reply.Header.Set(headerCode, url.PathEscape(answer.Code))
	case errors.Is(err, errRejected) && answer.Outcome == saga.OutcomeNoEffect:
		return reply.marked(wireNoEffect)
	case errors.Is(err, errNothing):
		return problem(http.StatusNotFound, wireNothing, answer.Message)
	case tooLong != nil:
		return problem(http.StatusRequestEntityTooLarge, wireNoEffect, fmt.Sprintf("the body is longer than the limit of %d bytes", tooLong.Limit))
	case errors.Is(err, participant.ErrInvalid):
		return problem(http.StatusBadRequest, wireNoEffect, answer.Message)
	case errors.Is(err, participant.ErrMismatch):
		return problem(http.StatusUnprocessableEntity, wireUnknown, "this Idempotency-Key was first used for a different request")
	case errors.Is(err, participant.ErrPurged) && r.Header.Get(headerFirstSent) == "":
		return problem(http.StatusGone, wireUnknown, "the request could repeat one whose record has been pruned: send "+headerFirstSent)
	case errors.Is(err, participant.ErrPurged):
		return problem(http.StatusGone, wireUnknown, answer.Message)
	case errors.Is(err, participant.ErrBusy):
		reply = problem(http.StatusConflict, wireUnknown, "a request with this Idempotency-Key is still in progress")
	default:
		s.cfg.Logger.ErrorContext(r.Context(), "oxbow: a guarded request failed", "saga_id", r.Header.Get(headerSagaID), "route", r.Pattern, "error", withoutAddresses(err.Error()))
		reply = trouble(answer.Outcome)
	}
	reply.setRetryAfter(answer.Wait)
	return reply
}

func trouble(outcome saga.Outcome) *Reply {
	switch outcome {
	case saga.OutcomePostponed:
		return problem(http.StatusServiceUnavailable, wirePostponed, "the service cannot take the request now; its log says why")
	case saga.OutcomeNoEffect:
		return problem(http.StatusInternalServerError, wireNoEffect, "the request failed and was rolled back; the service's log says why")
	default:
		return problem(http.StatusInternalServerError, wireUnknown, "the request may have had an effect; repeat it with the same key")
	}
}

// problem returns a reply in the form of RFC 9457.
func problem(status int, outcome, detail string) *Reply {
	body, _ := json.Marshal(struct { // strings always encode
		Detail string `json:"detail"`
	}{detail})
	reply := &Reply{Status: status, Header: http.Header{"Content-Type": {"application/problem+json"}}, Body: body}
	return reply.marked(outcome)
}

func (r *Reply) header() http.Header {
	if r.Header == nil {
		r.Header = http.Header{}
	}
	return r.Header
}

func (r *Reply) marked(outcome string) *Reply {
	r.header().Set(headerOutcome, outcome)
	return r
}

func (r *Reply) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.Header)
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(r.Status)
	_, _ = w.Write(r.Body) // a caller who has gone will ask again
}
