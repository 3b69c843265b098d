package machine

import (
	"cmp"
	"time"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

func (e Answered) apply(m *move) error {
	if plumbing.Get(e.Answer).Unconfirmed {
		e.Outcome, e.Wait = m.weighUnconfirmed(e)
	}
	if e.definite() {
		// A deadline that passed during the call is judged with the call in flight.
		m.watchClock()
	}
	r := m.records[e.Step]
	switch {
	case r == nil:
	case e.Op == saga.OpDo || e.Op == saga.OpProbe || plumbing.IsUndo(e.Op):
		if r.active() && r.Job > 0 && r.Turn == e.Turn {
			m.called(r, e)
		} else {
			m.late(r, e)
		}
	case e.Op == plumbing.OpChild:
		if r.awaitsChild() {
			m.childAnswered(r, e)
		}
	case r.Phase == Active && r.op() == e.Op && r.Stuck == nil:
		m.decided(r, e)
	}
	return nil
}

// leastSettling is the least time that a service gets to finish an unanswered attempt.
const leastSettling = 10 * time.Second

// weighUnconfirmed says what a refusal of one attempt amounts to. It is a Fail if
// there is no other attempt to fear, or the probe will be asked about it. But an
// attempt that is still running may be the very reason for the refusal, and
// invisible to the probe, so it first gets its timeout over again.
func (m *move) weighUnconfirmed(e Answered) (saga.Outcome, time.Duration) {
	r := m.records[e.Step]
	switch {
	case r == nil || e.Op == saga.OpProbe || !r.awaits(plumbing.IsUndo(e.Op)):
	case !r.inDoubt():
		return saga.OutcomeFailed, e.Wait
	case e.Op == saga.OpDo && m.node(r).Probe:
		timeout := m.node(r).Timeout
		if settled := r.LastSent.Add(timeout + max(timeout, leastSettling)); settled > e.Started {
			return saga.OutcomeNoEffect, max(e.Wait, settled.Sub(m.Now))
		}
		return saga.OutcomeFailed, e.Wait
	}
	return e.Outcome, e.Wait
}

func (e Answered) definite() bool {
	return e.Outcome == saga.OutcomeDone || e.Outcome == saga.OutcomeFailed
}

func (e Answered) entry(kind EntryKind, attempt int) Entry {
	return Entry{
		Kind: kind, Step: e.Step, Op: e.Op, Outcome: e.Outcome, Attempt: attempt,
		Started: e.Started, Code: e.Code, Message: e.Message, Actor: e.Actor,
	}
}

// called takes the answer of the action, probe or undo that r was waiting for.
func (m *move) called(r *Record, e Answered) {
	m.release(r)
	probe := e.Op == saga.OpProbe
	if !probe && e.Outcome != saga.OutcomePostponed {
		r.Attempts++
		r.Began = cmp.Or(r.Began, e.Started)
		r.expire(Probed)
	}
	if e.Launch != nil {
		m.launch(r, e)
		return
	}
	r.Error = cmp.Or(e.Message, r.Error)
	entry := len(m.row.Entries)
	m.log(e.entry(EntryCall, r.Attempts))

	switch e.Outcome {
	case saga.OutcomeDone:
		r.Sent = cmp.Or(r.Sent, e.Claimed)
		m.complete(r, e.Output)
	case saga.OutcomeFailed:
		m.remember(r, e.digest(EntryLate))
		m.refused(r, e, !probe)
	case saga.OutcomeNothing:
		m.foundNothing(r, e)
	case saga.OutcomeBroken:
		// The handler may have done its work before the value broke.
		if !probe {
			m.doubt(r, e.Claimed, e.Started)
		}
		m.stick(r, saga.CodeBroken, e.Message)
	case saga.OutcomeNoEffect, saga.OutcomePostponed:
		if e.Code == saga.CodeKeyExpired {
			m.stick(r, e.Code, e.Message)
			break
		}
		m.tryAgain(r, e)
	default:
		if !probe {
			m.doubt(r, e.Claimed, e.Started)
		}
		if r.inDoubt() && !probe && e.Outcome == saga.OutcomePending && (plumbing.Get(e.Answer).Accepted || m.onceOnly(r)) {
			r.accept(min(max(e.Wait, m.policy(r).Initial), longestWait))
		}
		m.tryAgain(r, e)
	}
	if r.Job != 0 && r.Due > m.Now {
		m.row.Entries[entry].Next = r.Due
	}
}

// complete settles what r is doing, its action or its undo, as done.
func (m *move) complete(r *Record, output []byte) {
	r.Error = ""
	if r.Undo == Undoing {
		m.undone(r)
	} else {
		m.succeed(r, output)
	}
}

// refused takes a Fail about the call that r is making.
func (m *move) refused(r *Record, e Answered, askProbe bool) {
	askProbe = askProbe && r.inDoubt() && m.node(r).Probe
	r.stopAwaiting(Accepted)
	switch {
	case r.Undo == Undoing:
		r.beSure()
		m.stick(r, saga.CodeUndoRefused, e.Message)
	case !m.mayFail(r) && m.node(r).Role != plan.Onward && !askProbe:
		m.strand(r, e.Code, e.Message)
	case !m.mayFail(r) && m.node(r).Role == plan.Onward:
		m.dispatched(r)
		if r.revoke(); !askProbe {
			r.beSure()
		}
		m.tryAgain(r, e)
	case askProbe:
		r.holdRefusal(e.Code, e.Message)
		r.LastLook = false
		m.schedule(r, m.Now)
	default:
		m.failUnlessUnsure(r, e.Code, e.Message)
	}
}

func (m *move) foundNothing(r *Record, e Answered) {
	if r.Doubt == Refused && !m.mayFail(r) {
		m.strand(r, r.Refusal.Code, r.Refusal.Message)
		return
	}
	if r.Doubt == Refused {
		m.failUnlessUnsure(r, r.Refusal.Code, r.Refusal.Message)
		return
	}
	r.permitByProbe(e.Started)
	r.LastLook = m.budgetGone(r, m.Now)
	due := m.Now
	if r.Doubt == Accepted {
		r.RidingSince = 0
		// The service may still be working on it. Looks thin out as the wait grows.
		due = due.Add(max(r.Recheck, min(m.Now.Sub(r.LastSent)/10, m.policy(r).Max)))
	}
	m.schedule(r, due)
}

// leastAsked is the least wait, other than a pending call's, that puts off being overdue.
// Shorter ones are retries, and those are not progress.
const leastAsked = time.Minute

// tryAgain follows an answer that settled nothing.
func (m *move) tryAgain(r *Record, e Answered) {
	wait := min(max(e.Wait, 0), longestWait)
	ownTrouble := e.Free || e.Interrupted || e.Outcome == saga.OutcomePostponed
	counts := !ownTrouble && e.Outcome != saga.OutcomePending
	if e.Op == saga.OpProbe && !ownTrouble {
		r.LastLook = m.budgetGone(r, m.Now)
	}
	riding := counts && m.spend(r, e)
	if !e.Interrupted && (counts || wait == 0) {
		wait = max(wait, m.backoff(r))
	}
	switch {
	case riding:
		r.Asked = 0 // or a service that keeps asking for time would never raise the alert
	case e.Outcome == saga.OutcomePending:
		r.Asked, r.RidingSince = m.Now.Add(wait), 0
	case e.Wait >= leastAsked:
		r.Asked = m.Now.Add(wait)
	}
	m.schedule(r, m.Now.Add(wait))
}
