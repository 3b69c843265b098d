package machine

import (
	"slices"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// mayFail reports whether a definite failure of r rolls its scope back.
func (s *State) mayFail(r *Record) bool {
	if r.Undo == Undoing || s.node(r).Role == plan.Onward || s.scope(s.partOf(r)).PastPivot {
		return false
	}
	return !s.firstRetriableDue()
}

// firstRetriableDue reports whether, in a saga with no pivot, the step that
// takes its place may have been sent by now.
func (s *State) firstRetriableDue() bool {
	return s.goesForward(nil) && !s.head.PastPivot && !s.Plan.HasPivot && slices.ContainsFunc(s.active, func(r *Record) bool {
		return r.sends() && s.node(r).Role == plan.Onward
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
	return r.inDoubt() && n.Role != plan.Kept && !n.UndoByKey
}

// rollBackFor turns back the scope in which r has failed. No part catches a cancel.
func (m *move) rollBackFor(r *Record, code, message string) {
	part := m.partOf(r)
	m.rollBack(part, saga.Cause{Step: string(r.ID), Code: code, Message: message})
	if m.head.Cancel != nil {
		m.rollBack(nil, *m.head.Cancel)
	}
}

// rollBack turns a scope back for good. The first cause stands.
func (m *move) rollBack(part *Record, cause saga.Cause) {
	if !m.scope(part).rollingBack() {
		scope := m.editScope(part)
		if scope.Cause, scope.Cancel = &cause, nil; part == nil {
			m.head.Deadline = 0
		}
		m.log(Entry{Kind: EntryRollback, Step: address.Step(cause.Step), Code: cause.Code, Message: cause.Message})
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
	if m.head.Ending != "" {
		return
	}
	for _, part := range m.openParts() {
		switch {
		case !m.turnedBack(part) || m.busy(part):
		case !part.Scope.rollingBack():
			m.closePart(part, Unsent)
		case !m.undoNext(part):
			m.closePart(part, Failed)
			m.leave(m.node(part), part.ID.Path())
		}
	}
	if m.head.rollingBack() && !m.busy(nil) && !m.undoNext(nil) {
		m.conclude(saga.Compensated)
	}
}

func (s *State) busy(part *Record) bool {
	return slices.ContainsFunc(s.active, func(r *Record) bool { return s.inside(r, part) })
}

// undoNext reports false if nothing is left to undo.
func (m *move) undoNext(part *Record) bool {
	if m.scope(part).Top == "" {
		return false
	}
	scope := m.editScope(part)
	r := m.edit(scope.Top)
	scope.Top = r.Below
	r.Undo, r.ByKey = Undoing, r.Phase != Done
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
