package machine

import (
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// decided takes the answer of a function with no effect outside the saga. Any
// verdict will do, whichever job brings it, unless an operator has asked again
// since. Anything less must be on time.
func (m *move) decided(r *Record, e Answered) {
	verdict := e.definite() || e.Outcome == saga.OutcomeBroken
	if e.Turn < r.FromTurn {
		return
	}
	if r.Turn != e.Turn && (!verdict || e.Started < r.Since) {
		// A look that may have met the signal must end the sleep begun by one that did not.
		if e.Op == plumbing.OpAccept && e.Outcome != saga.OutcomeNothing && r.Due == r.Expires && r.Due > m.Now {
			m.release(r)
			m.arm(r, r.Stage, m.Now)
		}
		return
	}
	if e.Outcome == saga.OutcomeNothing && e.Op != saga.OpWhen {
		m.keepWaiting(r)
		return
	}
	m.release(r)
	m.log(e.entry(EntryCall, 0))
	said := e.Outcome == saga.OutcomeDone || e.Outcome == saga.OutcomeNothing
	switch n := m.node(r); {
	case e.Outcome == saga.OutcomeBroken:
		m.stick(r, saga.CodeBroken, e.Message)
	case said && n.Form == plan.Loop:
		m.repeat(r, e.Outcome == saga.OutcomeDone)
	case said && n.Form == plan.Choice:
		m.branch(r, e.Outcome == saga.OutcomeDone)
	case e.Outcome == saga.OutcomeFailed && e.Code == saga.CodeExpired && n.Default:
		m.missDefault(r)
	case e.Outcome == saga.OutcomeNothing:
		m.close(r, Skipped)
		m.leave(m.node(r), r.ID.Path())
	case e.Outcome == saga.OutcomeFailed && m.mayFail(r):
		m.failUnlessUnsure(r, e.Code, e.Message)
	case e.Outcome == saga.OutcomeFailed:
		m.stick(r, e.Code, e.Message)
	case e.Outcome != saga.OutcomeDone:
		r.Error = e.Message
		m.tryAgain(r, e)
	case e.Op == saga.OpWhen:
		m.ready(r)
	case e.Op == plumbing.OpNotBefore:
		m.delay(r, At(plumbing.Get(e.Answer).At))
	case e.Op == plumbing.OpItems:
		m.fanOut(r, e.Output, plumbing.Get(e.Answer).MostItems)
	case e.Op == plumbing.OpLocks:
		m.takeLocks(r, e.Locks)
	default:
		m.succeed(r, e.Output)
	}
}

// missDefault takes the expiry of a wait whose default a restore kept from being stored.
func (m *move) missDefault(r *Record) {
	if m.unsure() {
		m.stick(r, saga.CodeRestored, "the wait would end with its default, but the database was restored and a signal may have been lost")
		return
	}
	// Nothing was lost after all, so the stored expiry makes way for the default.
	m.draft.reopened, r.FromTurn = append(m.draft.reopened, r.ID), r.Turn
	m.schedule(r, m.Now)
}

// keepWaiting follows a look that found no signal, or the locks taken. A wait
// for a signal keeps a job for its expiry; one for locks is woken by the holder.
func (m *move) keepWaiting(r *Record) {
	switch {
	case r.Stage == Locking && r.Job != 0:
		m.release(r)
		r.Due = 0
	case r.Stage == Listening:
		m.release(r)
		m.arm(r, r.Stage, r.Expires)
	}
}
