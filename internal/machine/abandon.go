package machine

import (
	"slices"

	"github.com/oxbow/oxbow/saga"
)

func (s *State) abandonSkipsFinally() bool {
	return s.head.Ending != "" || s.parked() || s.damage != ""
}

func (m *move) abandon(e Resolved) {
	cause := saga.Cause{Code: saga.CodeAbandoned, Message: e.Reason}
	if stuck := m.stuckCause(); stuck != nil {
		cause.Step = stuck.Step
	}
	skipFinally := e.Unserved || m.abandonSkipsFinally()
	for _, r := range m.acting() {
		m.seize(r)
	}
	owed, undecided := m.owed()
	for _, r := range m.acting() {
		switch {
		case r.Undo == Undoing:
			r.Undo, r.Stage, r.Due, r.Stuck = Owed, Idle, 0, nil
			m.track(r)
		case r.inDoubt():
			m.close(r, Unknown)
		default:
			m.close(r, Unsent)
		}
	}
	if earlier := m.head.Abandoned; earlier != nil {
		cause, owed, undecided = earlier.Cause, slices.Clone(earlier.Owed), earlier.Undecided
	}
	m.head.Cancel, m.head.Deadline, m.head.Abandoned = nil, 0, &abandonment{Cause: cause, Owed: owed, Undecided: undecided}
	if !skipFinally {
		m.conclude(saga.Abandoned)
		return
	}
	if m.Plan.Finally != nil {
		m.head.Abandoned.Owed = append(m.head.Abandoned.Owed, saga.FinallyStep)
	}
	m.head.Ending = saga.Abandoned
	m.end()
}
