package sagatest

import (
	"context"
	"slices"
	"sync"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

var (
	refusal   = saga.Answer{Outcome: saga.OutcomeFailed, Code: CodeInjected, Message: "sagatest refused the call"}
	notSent   = saga.Answer{Outcome: saga.OutcomeUnknown, Message: "sagatest dropped the call"}
	replyLost = saga.Answer{Outcome: saga.OutcomeUnknown, Message: "sagatest dropped the reply"}
)

// fire marks a planned fault as having struck, and reports whether this is the
// first time.
func (tr *trial) fire(at point, fault Fault) (first bool) {
	planned := injection{at, fault}
	tr.with(func() {
		if first = slices.Contains(tr.faults, planned) && !tr.fired[planned]; first {
			tr.fired[planned] = true
		}
	})
	if first {
		tr.note("FAULT %s", planned)
	}
	return first
}

// armed returns the fault that awaits a call at the point, if any.
func (tr *trial) armed(at point) (armed Fault) {
	tr.withKey(at, func(k *key) {
		for _, planned := range tr.faults {
			if planned.at == at && !planned.fault.strikesSaga() && (!tr.fired[planned] || tr.lasts(planned) && !k.repaired) {
				armed = planned.fault
			}
		}
	})
	return armed
}

// lasts reports whether a fault strikes every attempt. A refusal that rolls the
// saga or a part back must, since it promises that the key will never have an effect.
// The caller holds the trial's lock.
func (tr *trial) lasts(planned injection) bool {
	switch planned.fault {
	case Down, RepliesLost, NoSignal, SignalRejected:
		return true
	case Refused, RefusedLater:
		return planned.at.op == saga.OpDo && tr.plans.refusable(planned.at)
	default:
		return false
	}
}

// beforeCall runs when the engine has saved its claim on a call.
func (tr *trial) beforeCall(m *member, task *machine.Task) {
	at := m.pointOf(task.Invocation)
	if len(task.Locks) > 0 {
		tr.with(func() { m.lock = task.Locks[0].Key })
	}
	if m.parent == nil {
		tr.signalEarly(task.SagaID)
	}
	// A look at a child may call nothing, so its crash is left to the delivery.
	if task.Look == nil && !tr.crashAt(at) && task.Op == plumbing.OpAccept {
		tr.await(m, at, task)
	}
}

func (tr *trial) crashAt(at point) (crashed bool) {
	if crashed = tr.fire(at, Crash); crashed {
		tr.with(func() { tr.crashed = true })
		tr.rig.crash()
	}
	return crashed
}

// disturb does what is planned for the saga as a whole while a call is in flight.
func (tr *trial) disturb(m *member, at point, call saga.Invocation) {
	ctx := context.Background()
	if len(call.Locks) > 0 && tr.fire(at, LockLost) {
		tr.with(func() { tr.mayRollBack, tr.diverted = true, tr.diverted || m.parent != nil })
		err := tr.rig.outside.BreakLock(ctx, call.SagaID, call.Locks[0].Key, "sagatest broke it")
		if err == nil && tr.rival != nil {
			err = tr.rival(ctx, call.Locks)
		}
		if err != nil {
			tr.fail("taking the saga's locks away: %v", err)
		}
	}
	if tr.fire(at, Cancel) {
		tr.cancel(ctx, m, call.SagaID)
	}
}

// cancel cancels the saga under test, and reports whether that reaches down to m. A parent
// would tell its child a moment later. Here that is done at once, while the call is in flight.
func (tr *trial) cancel(ctx context.Context, m *member, id string) (reached bool) {
	if starter, isChild := m.in.starter(); isChild {
		if !tr.cancel(ctx, m.parent, m.parentID) || starter.op == saga.OpUndo || starter.step == saga.FinallyStep {
			return false
		}
	}
	result, err := tr.rig.outside.Cancel(ctx, id, nil, "sagatest cancelled it")
	if err != nil {
		tr.fail("cancelling the saga: %v", err)
	}
	if m.parent == nil {
		tr.note("the cancel is %s", result)
		tr.with(func() {
			tr.mayRollBack = tr.mayRollBack || result != jobtype.CancelTooLate
			tr.mustRollBack = tr.mustRollBack || result == jobtype.CancelAccepted
		})
	}
	return result != jobtype.CancelTooLate
}

// carry takes the call to its handler, or not, as the planned fault has it.
func (d *delivery) carry(ctx context.Context) {
	if d.at.op == plumbing.OpChild && d.crashAt(d.at) {
		d.reply <- notSent
		return
	}
	d.disturb(d.of, d.at, d.call)
	fault := d.armed(d.at)
	if d.at.op == saga.OpProbe && d.armed(d.at.as(saga.OpDo)) == RepliesLost {
		fault = RepliesLost
	}
	if d.at.op == plumbing.OpAccept {
		d.judgeSignal(ctx, fault)
		return
	}
	if !slices.Contains([]Fault{AnsweredLater, AfterUndo, OvertakenByUndo}, fault) {
		d.fire(d.at, fault)
	}
	switch fault {
	case Refused, RefusedLater:
		d.refuse(fault)
	case ErrorBefore, Down:
		d.spoil(notSent)
	case ReplyLost, RepliesLost:
		d.send(ctx)
		d.spoil(replyLost)
	case FindsNothing:
		d.spoil(saga.Answer{Outcome: saga.OutcomeNothing})
	case Duplicate:
		d.send(ctx)
		d.pass(d.send(ctx))
	case DuplicateAtOnce:
		d.sendTwins(ctx)
	case AnsweredLater:
		answer, byWebhook := d.send(ctx)
		settles := answer.Outcome == saga.OutcomeDone || answer.Outcome == saga.OutcomeFailed
		d.pass(answer, settles && d.fire(d.at, fault) || byWebhook)
	case AfterUndo:
		d.withKey(d.at, func(k *key) { k.straggler = d })
		d.pass(d.send(ctx))
	case OvertakenByUndo:
		d.withKey(d.at, func(k *key) { k.straggler = d })
		d.spoil(notSent)
	case WokenWorker:
		d.withKey(d.at, func(k *key) { k.frozen, k.spoiled = d, true })
		giveUp(ctx)
	default:
		d.sendAndWake(ctx)
	}
}

func (d *delivery) refuse(fault Fault) {
	d.withKey(d.at, func(k *key) {
		if d.lasts(injection{d.at, fault}) && !d.plans.caught(d.at) {
			d.mayRollBack, d.mustRollBack = true, true
		}
		k.spoiled, k.ownError = true, false
	})
	if fault == Refused {
		d.spoil(refusal)
	} else {
		d.settleLater(refusal)
	}
}

// sendTwins gives the engine the worse of two answers, since it may hear either.
func (d *delivery) sendTwins(ctx context.Context) {
	var answers [2]saga.Answer
	var byWebhook [2]bool
	var ready, finished sync.WaitGroup
	ready.Add(len(answers))
	for i := range answers {
		finished.Go(func() {
			ready.Done()
			ready.Wait()
			answers[i], byWebhook[i] = d.send(ctx)
		})
	}
	finished.Wait()
	worse := 0
	if answers[0].Outcome == saga.OutcomeDone || answers[1].Outcome == saga.OutcomeFailed {
		worse = 1
	}
	// A service may well tell one twin that the other is in progress.
	if o := answers[worse].Outcome; (o == saga.OutcomeUnknown || o == saga.OutcomeNoEffect) && answers[1-worse].Outcome == saga.OutcomeDone {
		d.spoil(answers[worse])
		return
	}
	d.pass(answers[worse], byWebhook[worse])
}

// releaseStraggler delivers the action that was waiting for this undo.
func (d *delivery) releaseStraggler() {
	var late *delivery
	d.withKey(d.at.as(saga.OpDo), func(k *key) { late, k.straggler = k.straggler, nil })
	if late != nil {
		d.fire(late.at, d.armed(late.at))
		late.sendLate()
	}
}

// sendAndWake makes the call, and then the frozen one that it replaces, if any.
// The engine hears the woken worker's answer first.
func (d *delivery) sendAndWake(ctx context.Context) {
	answer, byWebhook := d.send(ctx)
	var frozen *delivery
	if d.at.op != saga.OpProbe {
		d.withKey(d.at, func(k *key) { frozen, k.frozen = k.frozen, nil })
	}
	if frozen == nil {
		d.pass(answer, byWebhook)
		return
	}
	late := frozen.wake()
	if late.Outcome != saga.OutcomeDone {
		d.pass(answer, byWebhook)
		return
	}
	if answer.Outcome == saga.OutcomeDone && len(late.Output) > 0 && d.node(d.at).Kind != saga.KindNoUndo && !d.node(d.at).ReadOnly && !payload.Equal(answer.Output, late.Output) {
		d.fail("%s answered one key with %s and then %s, which Oxbow takes for an effect that happened twice; return the first result again",
			d.at, answer.Output, late.Output)
	}
	d.later(d.of, func(run *saga.Run) bool {
		_, open := stepOf(run, d.at)
		return !open
	}, func(context.Context) { d.reply <- answer })
}

func (d *delivery) wake() saga.Answer {
	d.note("the frozen worker wakes")
	answer := d.sendLate()
	d.reply <- answer
	return answer
}
