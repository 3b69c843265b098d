package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/tracing"
	"github.com/oxbow/oxbow/jobs/internal/perform"
	"github.com/oxbow/oxbow/saga"
)

// cancelGrace is how long a handler has to return once its context has ended.
// After that its answer is late.
const cancelGrace = 100 * time.Millisecond

// call runs a handler under the step's timeout and the worker's lease.
func (w *worker) call(l *lane, h *handle, c *claim) machine.Answered {
	task, started := c.task, max(w.Engine.clock.now(), c.at)
	task.Loan().Logger = w.Logger
	task.Loan().Scrubber = func() *payload.Scrubber {
		scrubber, _ := w.scrubberFor(c, w.Engine.catalog.widened(l.own))
		return scrubber
	}
	if len(w.cfg.Middleware) > 0 {
		task.Loan().Around = perform.Around(w.cfg.Middleware, c.state, task)
	}
	calls := w.lease.calls()
	ctx, cancel := context.WithTimeout(calls, task.Timeout)
	defer cancel()
	task.Loan().Cancel = cancel
	deadline, _ := ctx.Deadline()
	task.Loan().Fetch = func(ids []string) []json.RawMessage {
		c.fetches.Add(1)
		values := w.fetchOutputs(h.id, ids)
		if time.Now().Before(deadline) {
			c.fetches.Add(-1)
		}
		return values
	}
	ctx = tracing.Context{Parent: c.state.Trace, State: c.state.TraceState, Baggage: c.state.Baggage}.Into(ctx)
	observed := func(saga.Answer) {}
	if w.cfg.Observe != nil {
		ctx, observed = w.cfg.Observe(ctx, l.plan.Plan, c.state.Trace, task)
	}

	var answer saga.Answer
	answers := l.code.Invoke(ctx, task.Call())
	select {
	case answer = <-answers:
	case <-ctx.Done():
		select {
		case answer = <-answers:
		case <-time.After(cancelGrace):
			answer = saga.Answer{Outcome: saga.OutcomeUnknown, Message: fmt.Sprintf("no answer within %v", task.Timeout)}
			go func() { w.deliverLate(h.id, task.Answer(w.vet(l, c, <-answers), c.at, started)) }()
		}
	}
	answered := task.Answer(w.vet(l, c, answer), c.at, started)
	switch {
	case answer.Child != nil:
		answered = w.launch(c, answered)
		answered.Answer = w.vet(l, c, answered.Answer)
	case answer.Outcome != saga.OutcomeUnknown && answer.Outcome != saga.OutcomeNoEffect:
	case calls.Err() != nil:
		answered.Interrupted, answered.Message = true, "cut short: "+context.Cause(calls).Error()
	case c.fetches.Load() > 0:
		answered.Interrupted, answered.Message = true, "cut short: its time ran out while Oxbow was loading an earlier result"
	}
	observed(answered.Answer)
	w.logCall(l, answered, task)
	return answered
}

func (w *worker) logCall(l *lane, answered machine.Answered, task *machine.Task) {
	level := slog.LevelDebug
	if o := answered.Outcome; o == saga.OutcomeUnknown || o == saga.OutcomeNoEffect || o == saga.OutcomeBroken {
		level = slog.LevelWarn
	}
	if w.Logger.Enabled(w.alive, level) {
		w.Logger.Log(w.alive, level, "step answered", "saga_id", task.SagaID, "saga", l.plan.Name, "step", task.StepID,
			"op", task.Op, "attempt", task.Attempt, "outcome", answered.Outcome, "error", answered.Message)
	}
}

// deliverLate records the answer of a handler that outlived its context, even
// if it has outlived the worker too.
func (w *worker) deliverLate(sagaID string, answered machine.Answered) {
	if answered.Outcome != saga.OutcomeDone && answered.Outcome != saga.OutcomeFailed {
		return
	}
	req := &request{fresh: true, event: answered}
	if w.visit(sagaID, req) || !w.stopping.Load() {
		return
	}
	if w.Engine.writer().send(sagaID, req); req.err != nil {
		w.Logger.Error("a handler answered after Stop and the answer could not be stored; the step stays in doubt",
			"saga_id", sagaID, "step", answered.Step, "outcome", answered.Outcome, "error", req.err)
	}
}

// vet holds an answer to the limits, and makes its text safe to keep.
func (w *worker) vet(l *lane, c *claim, answer saga.Answer) saga.Answer {
	if answer = withinLimits(w.cfg.Limits, c.task, answer); answer.Message == "" && answer.Code == "" {
		return answer
	}
	whole := w.whole(l)
	scrubber, complete := w.scrubberFor(c, whole)
	if !complete {
		answer.Message = "its text is withheld, since the saga's secrets could not be read"
	}
	return withoutSecrets(c.task, answer, whole, scrubber, c.childSecrets)
}
