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
	"github.com/oxbow/oxbow/jobs/internal/perform"
	"github.com/oxbow/oxbow/saga"
)

// What a worker does for a step whose handler is a child saga.

// launch answers a handler's request for a child.
func (w *worker) launch(c *claim, asked machine.Answered) machine.Answered {
	var refusal error
	if _, err := briefly(w, c.task.SagaID, func(ctx context.Context) (insertion, error) {
		in, err := w.admitChild(ctx, c, asked.Child, asked.Output)
		if refusal = nil; isRefusal(err) {
			refusal, err = err, nil
		}
		return in, err
	}); err != nil {
		asked.Answer = perform.Postponed(err)
		return asked
	}
	secrets, complete := w.scrubberFor(c, w.Engine.catalog.widened(c.state.Plan))
	if !complete {
		asked.Answer = perform.Postponed(errStopping)
		return asked
	}
	return perform.Launched(c.task, asked, secrets, refusal)
}

func isRefusal(err error) bool {
	return errors.Is(err, ErrLimit) || errors.Is(err, ErrShape) || errors.Is(err, machine.ErrInvalid) || errors.Is(err, machine.ErrConflict)
}

func (w *worker) admitChild(ctx context.Context, c *claim, code saga.Named, input []byte) (insertion, error) {
	key, err := w.Engine.catalog.adopt(ctx, w.Store, w.cfg, code)
	if err != nil {
		return insertion{}, err
	}
	in, err := w.Engine.checkRequest(ctx, w.Store, w.Store.Brief(), childRequest(key, input))
	if errors.Is(err, ErrUnknownSaga) { // its row was lost in a restore
		w.Engine.catalog.adopted.Delete(key)
	} else if err == nil {
		err = c.state.Heirs().Admits(in.def.plan, w.cfg.Limits.Depth)
	}
	return in, err
}

// childRequest is what is checked for a child. Its real ref is a key, which is of
// Oxbow's making, so the limit on refs is not for it.
func childRequest(key versionKey, input []byte) saga.Request {
	return saga.Request{Name: key.name, Version: key.version, Ref: "k", Input: input}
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
