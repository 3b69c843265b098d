package machine

import (
	"cmp"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// A settlement is hollow if it says done, and its output cannot name the effect.
// That the call took effect is news, but no undo or later step may get that output.

// lack says what makes e hollow, if anything does.
func (m *move) lack(r *Record, e Answered) string {
	if !plumbing.Get(e.Answer).Hearsay || e.Outcome != saga.OutcomeDone || len(e.Output) == 0 {
		return ""
	}
	n := m.node(r)
	return n.Output.LackInReport(e.Output, n.Role == plan.Undoable)
}

// hollow takes a hollow settlement of r's action.
func (m *move) hollow(r *Record, e Answered, lack string) {
	switch {
	case r.Phase == Done: // the service's retry, after someone has supplied the output
	case r.Phase != Active && r.Phase != Unknown:
		m.afterwards(r, e, EntrySettled)
	default:
		m.reply.Lack = lack
		if m.note(r, e, EntrySettled) {
			m.row.Output = e.Output // kept as evidence; OutputOf stays empty
		}
		if r.Phase == Active && !r.saidDone() {
			m.seize(r)
			r.Stage, r.LastLook = Sending, false
			m.doubt(r, cmp.Or(r.Sent, r.Began, m.Now), r.LastSent)
			m.stick(r, saga.CodeEmptyOutput, "the service reported it done, with an output that is empty or lacks its ID")
		}
	}
}

// saidDone reports whether r is stuck on a hollow settlement, which a refusal contradicts.
func (r *Record) saidDone() bool { return r.Stuck != nil && r.Stuck.Code == saga.CodeEmptyOutput }

const refusedAfterDone = "it was reported done, and is now reported refused"
