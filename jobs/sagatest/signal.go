package sagatest

import (
	"context"
	"errors"
	"slices"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

func (tr *trial) signalEarly(sagaID string) {
	for _, planned := range tr.faults {
		if planned.fault == SignalEarly && tr.fire(planned.at, SignalEarly) {
			tr.signal(context.Background(), sagaID, planned.at, tr.signals)
		}
	}
}

// await runs each time the engine looks for the signal that a step waits for.
func (tr *trial) await(m *member, at point, task *machine.Task) {
	var seen bool
	tr.with(func() {
		if _, seen = tr.reached[at]; !seen {
			tr.reached[at] = visit{}
		}
	})
	tr.disturb(m, at, task.Invocation)
	fault := tr.armed(at)
	if fault == NoSignal {
		tr.denySignal(at, fault)
		task.Closing = true
		return
	}
	if seen {
		return
	}
	sagaID, from := task.SagaID, tr.signals
	if fault == SignalRejected && tr.rejected.of(at.step) != nil {
		from = tr.rejected
	}
	tr.later(m, func(run *saga.Run) bool { return reminded(run, task.Node, at) }, func(ctx context.Context) {
		tr.signal(ctx, sagaID, at, from)
		if tr.fire(at, Duplicate) {
			tr.signal(ctx, sagaID, at, from)
		}
	})
}

// reminded reports whether a wait has no reminder still to send. Signals are held until then.
func reminded(run *saga.Run, wait *plan.Node, at point) bool {
	return !slices.ContainsFunc(wait.Children, func(reminder *plan.Node) bool {
		_, open := stepOf(run, point{step: string(reminder.On(address.Step(at.step).Path()))})
		return open
	})
}

func (tr *trial) signal(ctx context.Context, sagaID string, at point, from payloads) {
	payload := from.of(at.step)
	if payload == nil {
		tr.fail("the saga waits for the signal %q; put its payload in Case.Signals", at.step)
		return
	}
	tr.note("the signal %s is sent: %.200s", at, payload)
	if err := tr.rig.outside.Signal(ctx, nil, sagaID, at.step, payload); err != nil && !errors.Is(err, machine.ErrTooLate) {
		tr.fail("sending the signal %s: %v", at, err)
	}
}

func (tr *trial) denySignal(at point, fault Fault) {
	tr.fire(at, fault)
	tr.withKey(at, func(k *key) {
		k.spoiled, tr.mayRollBack, tr.diverted = true, true, tr.diverted || tr.plans.node(at).Default
	})
}

// judgeSignal stands between the engine and an Await's accept function.
func (d *delivery) judgeSignal(ctx context.Context, fault Fault) {
	if fault != SignalRejected {
		d.pass(d.send(ctx))
		return
	}
	d.denySignal(d.at, fault)
	answer := saga.Answer{Outcome: saga.OutcomeFailed, Code: saga.CodeRejected, Message: "sagatest rejected the signal"}
	if d.rejected.of(d.at.step) != nil {
		if answer, _ = d.send(ctx); answer.Outcome != saga.OutcomeFailed {
			d.fail("%s did not reject %s, which Case.Rejected says it must", d.at, d.call.Payload)
		}
	}
	d.spoil(answer)
}
