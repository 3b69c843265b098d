package breaker

import (
	"slices"
	"time"

	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/saga"
)

// resendWithin is how soon after its probe a resend still belongs to the trial.
const resendWithin = 5 * time.Second

// run counts the failures since the service last answered a write.
type run struct {
	writes, probes int
	witnesses      []string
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

// judge takes the answer to an ordinary call. Reads may work while writes are
// down, so a probe's answer speaks only for probes.
func (s *service) judge(ask engine.Ask, answer saga.Answer) {
	switch {
	case silent(answer):
	case failure(answer):
		s.failed(ask)
	case ask.Probe && s.run.writes > 0:
		s.run.probes = 0
	default:
		s.run = run{witnesses: s.run.witnesses[:0]}
	}
}

func (s *service) failed(ask engine.Ask) {
	r := &s.run
	if ask.Probe {
		r.probes++
	} else {
		r.writes++
	}
	if len(r.witnesses) < witnesses && !slices.Contains(r.witnesses, ask.SagaID) {
		r.witnesses = append(r.witnesses, ask.SagaID)
	}
	if n, limit := r.writes+r.probes, s.settings.Failures; n >= MaxFailures || n >= limit && len(r.witnesses) >= min(witnesses, limit) {
		s.news.Tripped = true
		s.ring()
	}
}

// judgeTrial passes a trial only on the answer to a write. After a probe the trial
// goes on, with that saga's resend or, if none is to come, with another held call.
func (s *service) judgeTrial(ask engine.Ask, answer saga.Answer, now time.Time) {
	switch {
	case ask.Irrevocable() && (answer.Outcome == saga.OutcomeNoEffect || answer.Outcome == saga.OutcomePostponed):
		s.news.Spared++
	case silent(answer) || failure(answer):
		return
	case !ask.Probe:
		s.news.TrialPassed = true
	case answer.Outcome == saga.OutcomeNothing && !ask.Once:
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
