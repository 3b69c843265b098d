package sagatest

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/saga"
)

// delivery is one call on its way from the engine to a handler and back.
type delivery struct {
	*trial
	of    *member
	call  saga.Invocation
	at    point
	reply chan<- saga.Answer
	// worker is the life of the worker that made the call.
	worker *life
}

// accept takes a call from the engine, unless the trial is over.
func (tr *trial) accept(ctx context.Context, m *member, call saga.Invocation, reply chan<- saga.Answer) (taken bool) {
	tr.with(func() {
		if taken = !tr.over; taken {
			tr.busy++
		}
	})
	if !taken {
		return false
	}
	plumbing.Of(&call).Logger = slog.New(slog.NewTextHandler(diaryWriter{tr}, &slog.HandlerOptions{Level: slog.LevelDebug}))
	d := &delivery{tr, m, call, m.pointOf(call), reply, tr.rig.life.Load()}
	go func() {
		defer tr.with(func() { tr.busy-- })
		d.carry(ctx)
	}()
	return true
}

func stepOfCall(call saga.Invocation) address.Step {
	return address.At(call.Step, address.PathOf(call.Index))
}

// send calls the handler. If that leaves the call pending and the case has a
// webhook, the answer is the webhook's.
func (d *delivery) send(ctx context.Context) (answer saga.Answer, byWebhook bool) {
	acts := d.at.op == saga.OpDo || plumbing.IsUndo(d.at.op)
	d.withKey(d.at, func(k *key) { k.sent = k.sent || acts })
	answer = <-d.of.code.Invoke(ctx, d.call)
	if answer.Child != nil {
		return d.expectChild(answer), false
	}
	d.note("%s, attempt %d: %s", d.at, d.call.Attempt, describe(answer))
	if byWebhook = answer.Outcome == saga.OutcomePending && acts && d.webhook != nil; byWebhook {
		answer = d.askWebhook()
	}
	answer.Wait, plumbing.Of(&answer).At = min(answer.Wait, brief), time.Time{}

	done := answer.Outcome == saga.OutcomeDone
	d.withKey(d.at, func(k *key) {
		d.reached[d.at] = visit{done: d.reached[d.at].done || done}
		if acts && k.answer.Outcome != saga.OutcomeDone && (done || answer.Outcome == saga.OutcomeFailed) {
			k.answer = answer
		}
	})
	if done && plumbing.IsUndo(d.at.op) {
		d.releaseStraggler()
	}
	return answer, byWebhook
}

// expectChild makes a member of the child that the call has asked for.
func (d *delivery) expectChild(asked saga.Answer) saga.Answer {
	name := asked.Child.Name()
	d.note("%s, attempt %d: asks for the child %s", d.at, d.call.Attempt, name)
	script, listed := d.scripts[version{name, asked.Child.Version()}]
	if !listed {
		d.fail("%s starts the child %q; add its definition to Case.Children", d.at, name)
		return saga.Answer{Outcome: saga.OutcomePostponed, Wait: never}
	}
	child := &member{in: d.at.child(), id: address.ChildID(plan.Key(d.call)), parent: d.of, parentID: d.call.SagaID, script: script}
	d.withKey(d.at, func(k *key) {
		if k.sent, d.reached[d.at] = false, (visit{child: true}); d.plans[child.in] == nil {
			d.plans[child.in], d.members = script.plan, append(d.members, child)
		}
	})
	return asked
}

// sendLate is send for a call that the engine has stopped waiting for.
func (d *delivery) sendLate() saga.Answer {
	ctx, cancel := d.ownContext()
	defer cancel()
	answer, _ := d.send(ctx)
	return answer
}

func (d *delivery) ownContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), d.node(d.at).Timeout)
}

func (d *delivery) askWebhook() saga.Answer {
	ask := sync.OnceValue(func() saga.Answer {
		ctx, cancel := d.ownContext()
		defer cancel()
		answer, err := engine.AnswerOf(d.webhook(ctx, d.call.Step, plan.Key(d.call)))
		if err != nil {
			d.fail("Case.Webhook, for %s: %v", d.at, err)
		}
		if d.at.op != saga.OpDo {
			answer.Output = nil
		}
		d.note("%s, by webhook: %s", d.at, describe(answer))
		return answer
	})
	d.withKey(d.at, func(k *key) {
		if k.webhook == nil {
			k.webhook = ask
		}
		ask = k.webhook
	})
	return ask()
}

// pass gives the engine the handler's own answer.
func (d *delivery) pass(answer saga.Answer, bySettle bool) {
	// What a handler says to a crashed worker is lost.
	if answer.Outcome != saga.OutcomeNothing && answer.Child == nil && d.worker.Err() == nil {
		d.withKey(d.at, func(k *key) { k.ownError = answer.Outcome != saga.OutcomeDone })
	}
	if bySettle {
		d.settleLater(answer)
	} else {
		d.reply <- answer
	}
}

// spoil gives the engine an answer that the handler did not.
func (d *delivery) spoil(answer saga.Answer) {
	d.withKey(d.at, func(k *key) { k.spoiled, k.ownError = true, false })
	d.reply <- answer
}

// settleLater leaves the call pending, and answers it once the engine knows that.
func (d *delivery) settleLater(answer saga.Answer) {
	d.later(d.of, func(run *saga.Run) bool {
		step, open := stepOf(run, d.at)
		return !open || step.Attempts >= d.call.Attempt
	}, func(ctx context.Context) {
		d.note("%s is settled: %s", d.at, describe(answer))
		err := d.rig.outside.Settle(ctx, plan.Key(d.call), answer)
		var resent bool
		d.with(func() { resent = d.crashed })
		// After a crash a resend may have answered first, and two reads may differ.
		if err != nil && (!resent || !errors.Is(err, machine.ErrConflict)) {
			d.fail("settling %s: %v", d.at, err)
		}
	})
	d.reply <- saga.Answer{Outcome: saga.OutcomePending, Wait: never, Message: "accepted, awaiting its answer"}
}

// diaryWriter puts what handlers log through [saga.Logger] among their calls.
type diaryWriter struct{ *trial }

func (w diaryWriter) Write(line []byte) (int, error) {
	w.note("log: %s", strings.TrimSpace(string(line)))
	return len(line), nil
}
