package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// accept looks for the signal that a step waits for. At the end of the wait it
// claims the signal's place, so that exactly one of the two wins.
func (w *worker) accept(l *lane, h *handle, c *claim) machine.Answered {
	task := c.task
	var fallback []byte
	if task.Closing && task.UseDefault {
		given := <-l.code.Invoke(w.alive, saga.Invocation{Op: plumbing.OpDefault, Step: task.Step})
		if given.Outcome != saga.OutcomeDone {
			return task.Answer(w.vet(l, c, given), c.at, c.at)
		}
		fallback = given.Output
	}
	var signal *store.Signal
	answer := saga.Answer{Outcome: saga.OutcomeNothing}
	if !w.briefly(h.id, &answer, func(ctx context.Context) (err error) {
		if task.Closing {
			signal, err = w.Store.CloseWait(ctx, h.id, string(task.StepID), fallback)
		} else {
			signal, err = w.Store.Signal(ctx, w.Store.Brief(), h.id, string(task.StepID))
		}
		return err
	}) || signal == nil {
		return task.Answer(answer, c.at, c.at)
	}
	if signal.Payload == nil {
		expired := fmt.Sprintf("no signal came within %v", task.Node.Within)
		return task.Answer(saga.Answer{Outcome: saga.OutcomeFailed, Code: saga.CodeExpired, Message: expired}, c.at, c.at)
	}
	if c.lacks = w.signalLacks(l, task.Node.Name, signal.Payload); c.lacks != "" {
		return machine.Answered{}
	}
	task.Payload = signal.Payload
	answered := w.call(l, h, c)
	answered.Actor = signal.Sender
	return answered
}

// remind calls a reminder unless its wait is over. The saga may have yet to hear of
// that, and ends the reminder when it does.
func (w *worker) remind(l *lane, h *handle, c *claim) machine.Answered {
	var signal *store.Signal
	answer := saga.Answer{Outcome: saga.OutcomePostponed, Wait: time.Second, Message: "its wait is over"}
	if !w.briefly(h.id, &answer, func(ctx context.Context) (err error) {
		signal, err = w.Store.Signal(ctx, w.Store.Brief(), h.id, string(c.task.Unless))
		return err
	}) || signal != nil {
		return c.task.Answer(answer, c.at, c.at)
	}
	return w.call(l, h, c)
}
