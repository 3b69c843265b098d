package breaker

import (
	"slices"
	"time"

	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/saga"
)

// resendWithin is how soon after its probe a resend still belongs to the trial.
const resendWithin = 5 * time.Second

// weight is how much a call's answer proves. Reads may work while writes are
// down, so it speaks only for calls of its own weight or less.
type weight int

const (
	probing weight = iota
	maybeReading
	writing
)

func weightOf(ask engine.Ask) weight {
	switch {
	case ask.Probe:
		return probing
	case ask.NoUndo:
		return maybeReading
	}
	return writing
}

// run counts, by weight, the failures that no answer has spoken for.
type run struct {
	failures  [writing + 1]int
	witnesses []string
}

func (r *run) length() int {
	return r.failures[probing] + r.failures[maybeReading] + r.failures[writing]
}

type resend struct {
	sagaID string
	until  time.Time
}

func failure(answer saga.Answer) bool {
	return answer.Outcome == saga.OutcomeUnknown || answer.Outcome == saga.OutcomeNoEffect
}

// silent reports whether an answer says nothing about the service.
func silent(answer saga.Answer) bool {
	return answer.Outcome == saga.OutcomePostponed || answer.Outcome == saga.OutcomeBroken
}

// judge takes the answer to an ordinary call.
func (s *service) judge(ask engine.Ask, answer saga.Answer) {
	switch {
	case silent(answer):
	case failure(answer):
		s.failed(ask)
	default:
		clear(s.run.failures[:weightOf(ask)+1])
		if s.run.length() == 0 {
			s.run.witnesses = s.run.witnesses[:0]
		}
	}
}

func (s *service) failed(ask engine.Ask) {
	r := &s.run
	r.failures[weightOf(ask)]++
	if len(r.witnesses) < witnesses && !slices.Contains(r.witnesses, ask.SagaID) {
		r.witnesses = append(r.witnesses, ask.SagaID)
	}
	if n, limit := r.length(), s.settings.Failures; n >= MaxFailures || n >= limit && len(r.witnesses) >= min(witnesses, limit) {
		s.news.Tripped, s.news.WritesDown = true, r.failures[writing] > 0
		s.ring()
	}
}

// judgeTrial passes a trial only on the answer to a write. After a probe the trial
// goes on, with that saga's resend or, if none is to come, with another held call.
// So it does after a NoUndo step, if it was writes that opened the breaker.
func (s *service) judgeTrial(ask engine.Ask, answer saga.Answer, now time.Time) {
	switch {
	case ask.Irrevocable() && ask.NoUndo && answer.Outcome == saga.OutcomeUnknown:
		s.news.Risked++ // only now, or those that succeed would use up the writes' trials
	case ask.Irrevocable() && !ask.NoUndo && (answer.Outcome == saga.OutcomeNoEffect || answer.Outcome == saga.OutcomePostponed):
		s.news.Spared++
	case silent(answer) || failure(answer):
		return
	case weightOf(ask) == writing, weightOf(ask) == maybeReading && !s.shared.WritesDown:
		s.news.TrialPassed = true
	case ask.Probe && answer.Outcome == saga.OutcomeNothing && !ask.Once:
		s.resends = append(s.resends, resend{ask.SagaID, now.Add(resendWithin)})
	default:
		s.news.Unused++
	}
	s.ring()
}

// takeResend reports whether ask is the resend that a trial's probe allowed.
func (s *service) takeResend(ask engine.Ask, now time.Time) (found bool) {
	s.resends = slices.DeleteFunc(s.resends, func(r resend) bool {
		if now.After(r.until) {
			return true
		}
		mine := r.sagaID == ask.SagaID && !ask.Probe && !ask.Once
		found = found || mine
		return mine
	})
	return found
}
