package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// What a worker does for a step whose handler is a child saga.

// launch turns a handler's request for a child into one that can be inserted, or
// into the answer that says why not.
func (w *worker) launch(c *claim, answered machine.Answered) machine.Answered {
	code, input := answered.Child, answered.Output
	answered.Child, answered.Output = nil, nil
	var in insertion
	var refusal error
	if !w.briefly(c.task.SagaID, &answered.Answer, func(ctx context.Context) (err error) {
		in, err = w.admitChild(ctx, c, code, input)
		if refusal = nil; isRefusal(err) {
			refusal, err = err, nil
		}
		return err
	}) {
		return answered
	}
	if refusal != nil {
		answered.Answer = saga.Answer{Outcome: saga.OutcomeBroken, Message: "the child cannot start: " + refusal.Error()}
		return answered
	}
	answered.Launch = &machine.Launch{Name: in.Name, Version: in.Version, Input: in.Input}
	return answered
}

func isRefusal(err error) bool {
	return errors.Is(err, ErrLimit) || errors.Is(err, ErrShape) || errors.Is(err, machine.ErrInvalid) || errors.Is(err, machine.ErrConflict)
}

func (w *worker) admitChild(ctx context.Context, c *claim, code saga.Named, input []byte) (insertion, error) {
	key, err := w.Engine.catalog.adopt(ctx, w.Store, w.cfg, code)
	if err != nil {
		return insertion{}, err
	}
	// A key is of Oxbow's making, so the limit on refs is not for it.
	in, err := w.Engine.checkRequest(ctx, w.Store, w.Store.Brief(), saga.Request{Name: key.name, Version: key.version, Ref: "k", Input: input})
	if errors.Is(err, ErrUnknownSaga) { // its row was lost in a restore
		w.Engine.catalog.adopted.Delete(key)
	} else if err == nil {
		err = c.state.Heirs().Admits(in.def.plan, w.cfg.Limits.Depth)
	}
	if err != nil || !c.task.InDoubt {
		return in, err
	}
	// An earlier build's handler may have enqueued the saga itself, under the same ref.
	taken, err := w.Store.Find(ctx, w.Store.Brief(), []string{key.name}, []string{c.task.Key()})
	if err == nil && taken[0] != "" && taken[0] != c.task.ChildID() {
		err = fmt.Errorf("%w: saga %s already has the step's key for its ref; see how that one ended, and mark the step done or not done", machine.ErrConflict, taken[0])
	}
	return in, err
}

// adopt stores the definition of a child that this process does not serve, once.
func (c *catalog) adopt(ctx context.Context, db *store.Store, cfg Config, code saga.Named) (versionKey, error) {
	key := versionKey{code.Name(), code.Version()}
	if _, done := c.adopted.Load(key); done || c.own[key] != nil {
		return key, nil
	}
	child, err := newCatalog([]saga.Runnable{code}, c.limits)
	if err != nil {
		return key, fmt.Errorf("%w: %w", machine.ErrInvalid, err)
	}
	// Its retention is for those who serve it to choose.
	cfg.choseRetention, cfg.choseAuditRetention = false, false
	if err := child.register(ctx, db, cfg, false); err != nil {
		return key, err
	}
	c.adopted.Store(key, true)
	return key, nil
}

// How long a parent waits before it looks again at a child that it could not reach,
// and at one that only a person or a deploy can put right.
const (
	childUnreached = time.Second
	childUnfit     = time.Minute
)

// lookAtChild cancels a child if the task says to, and answers with how it stands.
// Once it has completed, the step's handler makes the result.
func (w *worker) lookAtChild(l *lane, h *handle, c *claim) machine.Answered {
	task := c.task
	var child *saga.Run
	look := &request{fresh: true, allOutputs: true, then: func(h *handle) { child, c.childSecrets = h.state.Run(), h.state.Scrubber() }}
	if w.writer.send(task.Look.ID, look); child != nil && !child.Status.Finished() && task.Look.Cancel != "" {
		child, look.event = nil, machine.Cancelled{Reason: task.Look.Cancel}
		w.writer.send(task.Look.ID, look)
	}
	if child == nil {
		return task.Answer(unseen(task.Look.ID, look), c.at, c.at)
	}
	if answer, unfinished := machine.Unfinished(child); unfinished {
		answered := task.Answer(w.vet(l, c, answer), c.at, c.at)
		answered.Recalled = look.event != nil
		return answered
	}
	task.Child = child
	return w.call(l, h, c)
}

func unseen(id string, look *request) saga.Answer {
	err := errors.Join(look.err, look.refusal)
	answer := saga.Answer{Outcome: saga.OutcomePostponed, Wait: childUnreached, Message: payload.Redact(fmt.Sprintf("the child %s could not be reached: %v", id, err))}
	switch {
	case errors.Is(err, machine.ErrNotFound):
		return saga.Answer{Outcome: saga.OutcomeBroken, Code: saga.CodeInDoubt, Message: "the child " + id + " is no longer stored; ask its services what it did"}
	case look.refusal != nil || errors.Is(err, plan.ErrUnreadable):
		answer.Wait = childUnfit
	}
	return answer
}
