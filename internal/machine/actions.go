package machine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// actions declares all that an operator can do to a saga, in the order that it is
// offered. Resolve, bulk actions, the dashboard, the API and the CLI follow it.
var actions = []Action{
	{
		Name: jobtype.Retry, Forced: "force_retry", Mild: true,
		Words: Words{Label: "Retry now", Confirm: "Retry {step} now for {saga}", Done: "The step is being tried again.", Past: "was retried"},
		IfForced: Words{
			Label: "Force a retry", Confirm: "Send {step} again anyway for {saga}", Grave: true,
			Done: "The step is being tried again.", Past: "was retried by force",
		},
		IfHeld: Words{
			Label: "Go forward", Confirm: "Drop the rollback and go forward for {saga}", Grave: true,
			Done: "The rollback is dropped, and the saga goes forward.",
		},
		offer: offerRetry, refuse: refuseRetry, carryOut: retry,
	},
	{
		Name: jobtype.MarkDone, TakesOutput: true,
		Words: Words{Label: "Mark done", Confirm: "Mark {step} done for {saga}", Done: "Recorded as done.", Past: "was marked done"},
		offer: offerMarkDone, carryOut: markDone,
	},
	{
		Name: jobtype.MarkNotDone,
		Words: Words{
			Label: "Mark not done", Confirm: "Mark {step} not done for {saga}", Past: "was marked not done",
			Done: "Recorded as not done. If its last attempt may still be running, the saga waits for that first.",
		},
		IfHeld: Words{
			Label: "Roll back", Confirm: "Let the rollback go ahead for {saga}", Grave: true,
			Done: "Recorded that nothing took effect beyond what is shown. The rollback is no longer held for the restore.",
		},
		offer: offerMarkNotDone, carryOut: markNotDone,
	},
	{
		Name: jobtype.Cancel, Whole: true, Routine: true, logsItself: true,
		Words:     Words{Label: "Cancel", Confirm: "Cancel and roll back {saga}", Done: "Cancelled. The saga rolls back."},
		IfPending: "The pivot has already been sent, or may have been before a restore. The saga rolls back only if that turns out to have had no effect.",
		offer:     cancellingChildren(offerCancel), refuse: refuseCancel,
		carryOut: func(m *move, _ *Record, e Resolved) { m.cancel(e.By, e.Reason) },
	},
	{
		Name: jobtype.Abandon, Whole: true, AsksIfServed: true,
		Words: Words{
			Label: "Abandon", Confirm: "Abandon {saga} for good", Grave: true, Past: "Abandoned",
			Done: "The saga is abandoned. What it still owed is yours to settle by hand.",
		},
		offer:    leavingChildren(offerAbandon),
		carryOut: func(m *move, _ *Record, e Resolved) { m.abandon(e) },
	},
}

func offerRetry(s *State, r *Record, now Instant) offer {
	if r.held() {
		return offer{needsForce: true, effect: "Drops the rollback and goes forward, sending each remaining call under its old key. Force this if the services show that the saga went on."}
	}
	if r.stranded() {
		return offer{}
	}
	if between := r.calls() && r.Error != "" && r.Due > now; r.Stuck == nil && !between {
		return offer{}
	}
	n, o := s.node(r), offer{effect: "Sends the call again under the same key, with a fresh budget of attempts."}
	switch {
	case r.Stage == Listening && r.stuckFor(saga.CodeRestored):
		o.effect = "Looks for the signal again and, if there is none, waits for the full time. To go on without one, mark the step done."
	case r.Stage == Listening && r.Stuck != nil && r.Stuck.Code != saga.CodeExpired:
		o.effect = "Judges the same signal again. A second one cannot be sent, so to go on with another value, mark the step done."
	case r.Stage == Listening:
		o.effect = "Waits for the signal again, for the full time."
	case r.Stage == Pausing && r.Stuck.Code == saga.CodeContradicted:
		return offer{whyNot: fmt.Errorf("%w: acknowledge the saga's contradicted alert, and it then %s", ErrInvalid, s.afterPause(r))}
	case r.Stage == Pausing:
		o.effect = "Goes on, and " + s.afterPause(r) + ". Check with the services first."
	case r.Stage == Parenting:
		o.effect = "Looks at the child's ending again. It starts no second child, so if this one did not complete, do its work by hand and mark the step done."
	case n.Form == plan.Loop && r.stuckFor(saga.CodeOutOfRounds):
		o.effect = "Asks again whether to run another round. First deploy a higher limit, or a condition that ends the rounds; neither needs a new version."
	case !r.calls():
		o.effect = "Tries again from where the saga stopped. Fix the cause first."
	case r.inDoubt() && n.Probe && r.Undo != Undoing:
		o.effect = "Asks the service about the key, and sends the call again only if it finds nothing."
	case s.keyExpired(r, now):
		o.needsForce = true
		o.effect = fmt.Sprintf("The call was first sent over %v ago, so the service may have forgotten its key and could act a second time, or miss what there is to undo. Check with the service before you force it.", n.KeyTTL)
	case r.stuckFor(saga.CodeKeyExpired): // by the handler's own, shorter limit
		o.needsForce = true
		o.effect = "The service may have forgotten the call's key and could act a second time. Check with the service before you force it."
	case r.inDoubt() && s.onceOnly(r):
		o.effect = "Sends the call again. The step allows one attempt, so the service may act a second time. Check with it first."
	}
	if s.retryVouches(r) {
		o.effect += " First check that no step was undone, and no alternative taken, in the history that the restore lost."
	}
	if r.Doubt == Accepted && !o.needsForce {
		o.needsForce = true
		o.effect = "The service accepted the call and may still be working on it, so sending it again could repeat its effect. Check with the service before you force it."
	}
	return o
}

func refuseRetry(m *move, r *Record) error {
	switch {
	case r.Stuck == nil && !m.unclaimed(r):
		return fmt.Errorf("%w: %s is being tried right now; read the saga again", ErrStale, r.ID)
	case m.damage != "":
		return fmt.Errorf("%w: the saga's history is still damaged (%s); restore it or abandon the saga", ErrInvalid, m.damage)
	}
	return nil
}

func retry(m *move, r *Record, e Resolved) {
	switch {
	case r.held():
		m.head.Vouched = m.head.Restore
		m.endHold()
		m.resume()
	case r.ID == plan.ParkedStep:
		m.unpark()
	default:
		m.vouch(r)
		m.withdraw(r)
		m.renew(r, e.Force)
	}
}

func offerMarkDone(s *State, r *Record, _ Instant) offer {
	if r.stranded() {
		return offer{effect: "Records that the part was made good by hand, and goes on without it."}
	}
	if r.Stuck == nil || r.ID == plan.ParkedStep || !r.calls() && r.Stage != Listening && r.Stage != Parenting {
		return offer{}
	}
	o := offer{needsOutput: r.Undo != Undoing && r.ID != saga.FinallyStep}
	switch {
	case r.Undo == Undoing:
		o.effect = "Records that the undo took effect, and " + s.afterUndo(r) + "."
	case s.turnedBack(s.partOf(r)) && o.needsOutput && !s.head.rollingBack():
		o.effect = "Records that the call took effect, " + s.afterFailure(r) + "."
	case s.turnedBack(s.partOf(r)) && o.needsOutput:
		o.effect = "Records that the call took effect. The saga is rolling back, so it is then undone."
	case s.node(r).Role == plan.Pivot && s.head.PastPivot && !s.scope(s.partOf(r)).PastPivot:
		o.effect = "Records that the call took effect, and goes on. After that its part can no longer be undone."
	case s.node(r).Role == plan.Pivot && !s.head.PastPivot:
		o.effect = "Records that the call took effect, and goes on. After that nothing can be undone."
	default:
		o.effect = "Records that the call took effect, and goes on."
	}
	return o
}

func markDone(m *move, r *Record, e Resolved) {
	if m.release(r); m.node(r).Form == plan.Part {
		m.close(r, Done) // with its cause, so that it still counts as dropped
		m.leave(m.node(r), r.ID.Path())
		return
	}
	r.Sent = cmp.Or(r.Sent, r.Began, m.Now)
	m.complete(r, e.Output)
}

func offerMarkNotDone(s *State, r *Record, now Instant) (o offer) {
	switch {
	case r.held():
		return offer{effect: "Records that nothing took effect beyond what is shown, and rolls the saga back. Check every remaining step with its service first."}
	case r.Stuck == nil || r.ID == plan.ParkedStep || r.Stage == Parenting && r.Stuck.Code == saga.CodeBroken:
		return offer{}
	case s.mayFail(r):
		o.effect = "Records that the step had no effect, and " + s.afterFailure(r) + "."
		if s.restored() && !s.head.rollingBack() {
			o.effect += " The database was restored, so first check that no later step took effect, in any branch."
		}
	case r.calls():
		o.effect = "Records that the call had no effect, and sends it again."
	default:
		return offer{}
	}
	if s.verdictDue(r) > now {
		o.effect += " It first waits for the last attempt, which may still be running."
	}
	return o
}

func markNotDone(m *move, r *Record, e Resolved) {
	if r.held() {
		m.trust()
		return
	}
	m.release(r)
	r.Stuck, r.Error, r.Since = nil, e.Reason, m.Now
	m.awaitVerdict(r)
}

var errPastPivot = tooLate{fmt.Errorf("%w: the saga is past its point of no return, so it is too late to cancel", ErrInvalid)}

// offerCancel cannot see which jobs are claimed, so its words allow for one that is.
func offerCancel(s *State, _ *Record, _ Instant) offer {
	switch course := s.haltCourse(func(*Record) bool { return false }); {
	case s.parked() || s.damage != "":
		return offer{whyNot: s.errParked()}
	case course == haltTooLate:
		return offer{whyNot: errPastPivot}
	case course == haltNeedless:
		return offer{idle: true, effect: "Changes nothing: the saga is already rolling back."}
	case s.head.pendingRollback() != nil:
		return offer{idle: true, effect: "Changes nothing: a rollback is already waiting."}
	case course == haltAwaitsPivot && s.restored():
		return offer{effect: "The pivot has been sent, so the saga waits for its answer, and goes on if it took effect. The database was restored, so it rolls back only after a person has checked."}
	case course == haltAwaitsPivot:
		return offer{effect: "The pivot has been sent, so the saga waits for its answer and rolls back only if it had no effect."}
	case s.restored():
		return offer{effect: "The database was restored, so the saga may have gone further than is shown. It stops as stuck, and rolls back only once a person has checked its later steps."}
	case s.Plan.HasPivot:
		return offer{effect: "Rolls the saga back, newest step first. If the pivot has been sent, the saga waits for its answer and rolls back only if it had no effect."}
	case slices.ContainsFunc(slices.Collect(s.Plan.Steps()), func(n *plan.Node) bool { return n.Role == plan.Onward && n.Name != saga.FinallyStep }):
		return offer{effect: "Rolls the saga back, newest step first. It is too late once a retriable step has been sent."}
	}
	return offer{effect: "Rolls the saga back, newest step first."}
}

func refuseCancel(m *move, _ *Record) error {
	if m.haltCourse(m.inFlight) == haltTooLate {
		return errPastPivot
	}
	return nil
}

func offerAbandon(s *State, _ *Record, _ Instant) offer {
	if s.Plan.Finally != nil && !s.abandonSkipsFinally() {
		return offer{effect: "Ends the saga as it stands. Only its Finally step still runs, if a worker serves it. Nothing is undone, and what is still owed is recorded for you to settle by hand."}
	}
	return offer{effect: "Ends the saga as it stands. Nothing more is sent or undone, and what is still owed is recorded for you to settle by hand."}
}
