package machine

import (
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// spend counts a failed attempt, unless r is riding out an outage, which it reports.
func (m *move) spend(r *Record, e Answered) (riding bool) {
	policy := m.policy(r)
	if r.Spent++; policy.RideOut == 0 || !r.calls() || !e.mayBeOutage() || !m.onlyEndsStuck(r) {
		return false
	}
	switch {
	case r.RidingSince == 0 && r.Spent < policy.MaxAttempts:
		return false
	case r.RidingSince == 0:
		// Half of the attempts come back. They are for the refusals and panics that may follow
		// an outage, and for replicas of release 0.1.0, which go by the count alone.
		r.RidingSince, r.Spent = m.Now, policy.MaxAttempts/2
	case m.Now < r.RidingSince.Add(policy.RideOut):
		r.Spent--
	default:
		r.Spent = policy.MaxAttempts
		return false
	}
	return true
}

// mayBeOutage is false where waiting cannot help: the service has refused, or the handler has a bug.
func (e Answered) mayBeOutage() bool {
	marks := plumbing.Get(e.Answer)
	return e.Outcome != saga.OutcomeFailed && !marks.Unconfirmed && !marks.Panicked
}

// onlyEndsStuck reports whether giving r up now would need a person.
func (s *State) onlyEndsStuck(r *Record) bool {
	if !s.mayFail(r) || s.needsAnswer(r) {
		return true
	}
	if s.node(r).Reminds() {
		return false
	}
	for part := s.partOf(r); part != nil && s.passesFailureOn(part); part = s.partOf(part) {
		if !s.mayFail(part) {
			return true
		}
	}
	return false
}

// passesFailureOn reports whether a part has no round left and catches nothing.
func (s *State) passesFailureOn(part *Record) bool {
	n := s.node(part)
	return n.OrFail && (!n.HasRounds() || part.Started > len(n.Again)) && s.goesForward(s.partOf(part))
}
