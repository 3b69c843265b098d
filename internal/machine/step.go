package machine

import (
	"cmp"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// doubt records that a call may have had an effect.
func (m *move) doubt(r *Record, first, last Instant) {
	if !m.node(r).ReadOnly {
		r.leaveUnanswered(first, last)
		m.countOnlyAttempt(r, first)
	}
	m.dispatched(r)
}

// countOnlyAttempt starts the budget of a step that has no attempt to spare.
func (m *move) countOnlyAttempt(r *Record, at Instant) {
	if m.onceOnly(r) {
		r.Began = cmp.Or(r.Began, at)
	}
}

// dispatched closes the way back where retriable steps follow no pivot.
func (m *move) dispatched(r *Record) {
	if part := m.partOf(r); m.node(r).Role == plan.Onward && m.goesForward(part) {
		m.passPivot(part)
	}
}

// strand makes r stuck on a refusal that nothing is left to catch or roll back.
func (m *move) strand(r *Record, code, message string) {
	r.beSure()
	m.stick(r, code, message)
}

func (m *move) stick(r *Record, code, message string) {
	if m.isReminder(r) { // nobody is woken for one
		r.Error = message
		if m.giveUpAction(r); r.Phase == Unsent && r.Attempts > 0 {
			r.Phase = Failed
		}
		return
	}
	m.endReminders(r)
	if r.Doubt == Assumed && (code == saga.CodeInDoubt || code == saga.CodeKeyExpired) {
		code, message = saga.CodeRestored, "the call may have been sent in the history that the restore lost, and cannot safely be sent again"
	}
	if code == saga.CodeRestored {
		r.Vouched = m.head.Restore // so that a retry goes through
	}
	r.Stuck, r.StuckAt, r.Due = &saga.Cause{Step: string(r.ID), Code: code, Message: message}, m.Now, 0
	r.expire(Forced)
	m.log(Entry{Kind: EntryStuck, Step: r.ID, Code: code, Message: message})
}

// close ends r's action.
func (m *move) close(r *Record, phase Phase) {
	r.Phase, r.Stage, r.Due, r.Stuck, r.Since, r.Began, r.Asked = phase, Idle, 0, nil, 0, 0, 0
	if r.enter(NoDoubt); phase == Unknown {
		r.enter(Unanswered)
	}
	m.track(r)
	m.endReminders(r)
}
