package engine

import (
	"context"

	"github.com/oxbow/oxbow/internal/machine"
)

// resumeVindicated lets the sagas go on that were stuck only for a restore which lost nothing.
func (w *worker) resumeVindicated(ctx context.Context) error {
	ids, err := w.Store.Vindicated(ctx, repairBatch)
	if err != nil {
		return err
	}
	return inParallel(ctx, ids, func(id string) error { return w.tell(id, machine.Ticked{}) })
}
