package engine

import (
	"context"

	"github.com/oxbow/oxbow/internal/machine"
)

// Acknowledged lets a saga choose again, if none of its contradictions has an open alert.
func (e *Engine) Acknowledged(ctx context.Context, id string) error {
	// The alerts are counted second, so that one raised in between is not passed over.
	raised, err := serve(ctx, e, id, &request{}, func(h *handle, _ machine.Reply) int { return h.state.Unacknowledged() })
	if err != nil || raised == 0 {
		return err
	}
	wr, done := e.borrow()
	open, err := wr.db.Contradicted(ctx, id)
	if done(); err != nil || open {
		return err
	}
	_, err = serve(ctx, e, id, &request{event: machine.Acknowledged{Count: raised}}, replyOf)
	return err
}

// resumeAcknowledged is for the sagas whose alert was closed by a process that did not tell them.
func (w *worker) resumeAcknowledged(ctx context.Context) error {
	ids, err := w.Store.Acknowledged(ctx, repairBatch)
	if err != nil {
		return err
	}
	return inParallel(ctx, ids, func(id string) error { return w.Engine.Acknowledged(ctx, id) })
}
