package machine

import (
	"slices"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// mayFail reports whether a definite failure of r rolls its scope back.
func (s *State) mayFail(r *Record) bool {
	n, part := s.node(r), s.partOf(r)
	if n.Reminds() {
		return true // and rolls nothing back
	}
	return r.Undo != Undoing && n.Role != plan.Onward && !s.scope(part).PastPivot && !s.firstRetriableDue(part)
}

// firstRetriableDue reports whether, in a scope with no pivot, the step that
// takes its place may have been sent by now.
func (s *State) firstRetriableDue(part *Record) bool {
	return s.goesForward(part) && !s.scope(part).PastPivot && slices.ContainsFunc(s.active, func(r *Record) bool {
		return r.sends() && s.node(r).Role == plan.Onward && s.inside(r, part)
	})
}

// fail settles r's action as having had no effect, and rolls back.
func (m *move) fail(r *Record, code, message string) {
	doubted := r.inDoubt()
	m.close(r, Failed)
	if doubted && m.node(r).UndoByKey {
		m.owe(r)
	}
	m.rollBackFor(r, code, message)
}

// giveUpAction closes r's action with no answer, which rollback must not need.
func (m *move) giveUpAction(r *Record) {
	if !r.inDoubt() {
		m.close(r, Unsent)
		return
	}
	m.close(r, Unknown)
	if m.node(r).UndoByKey {
		m.owe(r)
	}
}

// needsAnswer reports whether a rollback must first learn what became of r.
func (s *State) needsAnswer(r *Record) bool {
	n := s.node(r)
	return r.inDoubt() && (n.Role != plan.Kept && !n.UndoByKey || r.HasChild)
}

// rollBackFor turns back the scope in which r has failed.
func (m *move) rollBackFor(r *Record, code, message string) {
	if !m.isReminder(r) {
		m.failScope(m.partOf(r), saga.Cause{Step: string(r.ID), Code: code, Message: message})
	}
}

// failScope turns a scope back for a failure in it. No part catches a cancel.
func (m *move) failScope(part *Record, cause saga.Cause) {
	m.rollBack(part, cause)
	if pending := m.head.pendingRollback(); pending != nil {
		m.rollBack(nil, *pending)
	}
}

// rollBack turns a scope back for good. The first cause stands.
func (m *move) rollBack(part *Record, cause saga.Cause) {
	if !m.turnedBack(part) {
		scope, entry := m.editScope(part), Entry{Kind: EntryRollback, Step: address.Step(cause.Step), Code: cause.Code, Message: cause.Message}
		if scope.Cause, scope.Cancel = &cause, nil; part == nil {
			m.head.Deadline = 0
		} else {
			part.Dropped, scope.Turned, entry.Kind, entry.Step = &cause, m.row.Revision, EntryPartRollback, part.ID
		}
		m.log(entry)
	}
	m.recall()
}

// unwanted reports whether r is an action that the saga no longer wants and
// could do without, if its job has sent nothing.
func (s *State) unwanted(r *Record) bool {
	if r.Phase != Active || r.ID == saga.FinallyStep || r.ID == plan.ParkedStep || r.Stage == Overruled {
		return false
	}
	return s.turnedBack(s.partOf(r)) && !s.needsAnswer(r) || s.head.Cancel != nil && !r.inDoubt()
}

// recall drops the unwanted actions that are not in flight.
func (m *move) recall() {
	for _, r := range m.acting() {
		if m.unwanted(r) && !m.inFlight(r) {
			m.seize(r)
			m.drop(r)
		} else {
			m.recallChild(r)
		}
	}
}

// drop gives up an unwanted action that is not in flight.
func (m *move) drop(r *Record) {
	m.giveUpAction(r)
	// Its place in line goes now, since the saga's end may wait for Finally.
	m.draft.unlock = m.draft.unlock || r.ID == saga.LocksStep
	if m.head.Cancel != nil {
		m.rollBack(nil, *m.head.Cancel)
	}
}

// unwind starts the next undo of each scope that is rolling back, once nothing
// else is under way in it.
func (m *move) unwind() {
	for m.head.Ending == "" && m.unwindParts() {
	}
	if m.head.Ending == "" && m.head.rollingBack() && len(m.active) == 0 && !m.undoNext(nil) {
		m.conclude(saga.Compensated)
	}
}

// undoNext reports false if nothing is left to undo.
func (m *move) undoNext(part *Record) bool {
	if m.scope(part).Top == "" {
		return false
	}
	scope := m.editScope(part)
	r := m.edit(scope.Top)
	scope.Top = r.Below
	r.Undo, r.ByKey, r.ByPart, r.ActionHadChild = Undoing, r.Phase != Done, part != nil, r.HasChild
	r.ActionSent, r.Effort = r.Sent, Effort{Since: m.Now}
	m.track(r)
	m.arm(r, Sending, m.Now)
	return true
}

func (m *move) undone(r *Record) {
	r.Undo, r.Stage, r.Due, r.Stuck = Undone, Idle, 0, nil
	r.enter(NoDoubt)
	m.track(r)
}
