package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/internal/tracing"
	"github.com/oxbow/oxbow/saga"
)

// cancelGrace is how long a handler has to return once its context has ended.
// After that its answer is late.
const cancelGrace = 100 * time.Millisecond

// perform carries out c's task.
func (w *worker) perform(l *lane, h *handle, c *claim) machine.Answered {
	c.task.Loan().Results = func(read func(*plumbing.Results)) {
		h.outputs.RLock()
		defer h.outputs.RUnlock()
		read(c.state.Results())
	}
	switch {
	case c.task.Op == plumbing.OpAccept:
		return w.accept(l, h, c)
	case c.task.Op == plumbing.OpLocks:
		return w.takeLocks(l, h, c)
	case c.task.Look != nil:
		return w.lookAtChild(l, h, c)
	case c.task.Unless != "":
		return w.remind(l, h, c)
	default:
		return w.call(l, h, c)
	}
}

// call runs a handler under the step's timeout and the worker's lease.
func (w *worker) call(l *lane, h *handle, c *claim) machine.Answered {
	task, started := c.task, max(w.Engine.clock.now(), c.at)
	task.Loan().Logger = w.Logger
	task.Loan().Scrubber = func() *payload.Scrubber {
		return w.scrubberFor(c, w.Engine.catalog.known(versionKey{l.own.Name, l.own.Version}).plan)
	}
	if len(w.cfg.Middleware) > 0 {
		task.Loan().Around = w.around(c)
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
	limits := w.cfg.Limits
	if answer.Outcome == saga.OutcomeDone && c.task.Op != plumbing.OpAccept {
		err := withinSize("output", len(answer.Output), limits.Output, "Output")
		if err == nil && c.task.Op == plumbing.OpItems {
			var items []json.RawMessage
			if err = json.Unmarshal(answer.Output, &items); err == nil && c.task.Items+len(items) > limits.Items {
				err = fmt.Errorf("%w: the saga would have %d fan-out items and Limits.Items is %d; split the work or raise the limit",
					ErrLimit, c.task.Items+len(items), limits.Items)
			}
		}
		if err != nil {
			return saga.Answer{Outcome: saga.OutcomeBroken, Message: err.Error()}
		}
	}
	if answer.Message == "" && answer.Code == "" {
		return answer
	}
	return w.withoutSecrets(c, answer, w.whole(l))
}

const (
	maxLockKeys    = 1000
	maxLockKeySize = 1000
)

// takeLocks asks the definition for its keys and gets in line for them.
func (w *worker) takeLocks(l *lane, h *handle, c *claim) machine.Answered {
	answered := w.call(l, h, c)
	if answered.Outcome != saga.OutcomeDone {
		return answered
	}
	var keys []string
	err := json.Unmarshal(answered.Output, &keys)
	if len(keys) > maxLockKeys || slices.ContainsFunc(keys, func(key string) bool { return !payload.Printable(key, maxLockKeySize) }) {
		err = fmt.Errorf("%w: a saga may take up to %d locks, each named by 1 to %d bytes of printable text", ErrLimit, maxLockKeys, maxLockKeySize)
	}
	answered.Output = nil
	if err != nil {
		answered.Outcome, answered.Message = saga.OutcomeBroken, err.Error()
	} else if len(keys) > 0 && w.briefly(h.id, &answered.Answer, func(ctx context.Context) (err error) {
		answered.Locks, err = w.Store.TakeLocks(ctx, h.id, keys, l.plan.LockTTL)
		return err
	}) && len(answered.Locks) == 0 {
		answered.Outcome = saga.OutcomeNothing
	}
	return answered
}

// briefly runs a statement that another transaction may block, until it goes
// through. If the worker stops first, it postpones answer and reports false.
func (w *worker) briefly(sagaID string, answer *saga.Answer, fn func(context.Context) error) bool {
	err := errors.New("the worker stopped")
	w.persist(sagaID, func() error {
		if err = fn(w.alive); w.stopping.Load() {
			return nil
		}
		return err
	})
	if err != nil {
		*answer = saga.Answer{Outcome: saga.OutcomePostponed, Message: payload.Redact(err.Error())}
	}
	return err == nil
}
