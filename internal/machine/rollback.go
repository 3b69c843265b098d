package machine

import (
	"slices"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// owe puts r on top of the steps to undo. Newest first is also the reverse of
// every dependency.
func (m *move) owe(r *Record) {
	r.Undo, r.Below, m.head.Top = Owed, m.head.Top, r.ID
}

// mayFail reports whether a definite failure of r rolls the saga back.
func (s *State) mayFail(r *Record) bool {
	if r.Undo == Undoing || s.node(r).Kind == saga.KindRetriable || s.head.PastPivot {
		return false
	}
	return !s.atBrink()
}

// atBrink reports whether, in a saga with no pivot, the first retriable step
// may have been sent by now.
func (s *State) atBrink() bool {
	return s.forward() && !s.head.PastPivot && !s.Plan.HasPivot && slices.ContainsFunc(s.active, func(r *Record) bool {
		return r.Op == saga.OpDo && s.node(r).Kind == saga.KindRetriable
	})
}

// fail settles r's action as having had no effect, and rolls back.
func (m *move) fail(r *Record, code, message string) {
	doubted := r.Doubt
	m.close(r, Failed)
	if doubted && m.node(r).UndoByKey {
		m.owe(r)
	}
	m.rollBack(saga.Cause{Step: r.ID, Code: code, Message: message})
}

// forgo leaves r's action unanswered, where that is safe.
func (m *move) forgo(r *Record) {
	if !r.Doubt {
		m.close(r, Unsent)
		return
	}
	m.close(r, Unknown)
	if m.node(r).UndoByKey {
		m.owe(r)
	}
}

// mayForgo reports whether rollback can do without an answer from r.
func (s *State) mayForgo(r *Record) bool {
	n := s.node(r)
	return !r.Doubt || n.Kind == saga.KindNoUndo || n.UndoByKey
}

// rollBack turns the saga back for good. The first cause stands.
func (m *move) rollBack(cause saga.Cause) {
	if !m.rollingBack() {
		m.head.Cause, m.head.Cancel, m.head.Deadline = &cause, nil, 0
		m.log(Entry{Kind: EntryRollback, Step: cause.Step, Code: cause.Code, Message: cause.Message})
	}
	m.recall()
}

// unwanted reports whether r is an action that the saga no longer wants and
// could do without, if its job has sent nothing.
func (s *State) unwanted(r *Record) bool {
	if r.Phase != Active || r.ID == saga.FinallyStep || r.ID == plan.ParkedStep || r.Op == opNotDone {
		return false
	}
	return s.rollingBack() && s.mayForgo(r) || s.head.Cancel != nil && !r.Doubt
}

// recall drops the unwanted actions that are not in flight.
func (m *move) recall() {
	for _, r := range m.acting() {
		if m.unwanted(r) && !m.inFlight(r) {
			m.seize(r)
			m.drop(r)
		}
	}
}

// drop gives up an unwanted action that is not in flight.
func (m *move) drop(r *Record) {
	m.forgo(r)
	// Its place in line goes now, since the saga's end may wait for Finally.
	m.draft.unlock = m.draft.unlock || r.ID == saga.LocksStep
	if m.head.Cancel != nil {
		m.rollBack(*m.head.Cancel)
	}
}

// unwind starts the next undo, once nothing else is under way.
func (m *move) unwind() {
	if !m.rollingBack() || m.head.Ending != "" || len(m.active) > 0 {
		return
	}
	if m.head.Top == "" {
		m.conclude(saga.Compensated)
		return
	}
	r := m.edit(m.head.Top)
	m.head.Top = r.Below
	r.Undo, r.ByKey = Undoing, r.Phase != Done
	r.ActionSent, r.Effort = r.Sent, Effort{Since: m.Now}
	m.track(r)
	m.arm(r, r.send(), m.Now)
}

func (m *move) undone(r *Record) {
	r.Undo, r.Op, r.Due, r.Stuck, r.Doubt = Undone, "", 0, nil, false
	m.track(r)
}

// halt rolls back if it is not too late. A claimed job counts as dispatched.
func (m *move) halt(cause saga.Cause) CancelResult {
	switch {
	case m.rollingBack() && m.head.Ending != saga.Abandoned:
		return CancelAccepted
	case m.head.Ending != "" || m.head.PastPivot:
		return CancelTooLate
	}
	for _, r := range m.active {
		if (!r.Doubt || r.Assumed) && (!m.inFlight(r) || m.unsure()) {
			continue
		}
		switch m.node(r).Kind {
		case saga.KindRetriable:
			return CancelTooLate
		case saga.KindPivot:
			if m.head.Cancel == nil {
				m.head.Cancel, m.changed = &cause, true
			}
			return CancelPending
		default:
		}
	}
	if m.unsure() {
		m.withhold(cause)
		return CancelPending
	}
	m.rollBack(cause)
	return CancelAccepted
}

func (e Cancelled) apply(m *move) error {
	if e.Seen != nil {
		if err := m.staleAsWhole(*e.Seen); err != nil {
			return err
		}
	}
	first := len(m.row.Entries)
	m.reply.Cancel = m.halt(saga.Cause{Code: saga.CodeCancelled, Message: e.Reason})
	if m.changed {
		entry := Entry{Kind: EntryCancel, Code: string(m.reply.Cancel), Message: e.Reason, Actor: e.By.Actor}
		m.row.Entries = slices.Insert(m.row.Entries, first, entry)
		m.audit(e.By, "cancel", "", e.Reason)
	}
	return nil
}
