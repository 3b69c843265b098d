package jobs

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/jobs/internal/bulk"
	"github.com/oxbow/oxbow/jobs/internal/engine"
)

const foldBatch = 20_000

// consoleExtensions are the work that a started client does for operators.
func consoleExtensions() []engine.Extension {
	return []engine.Extension{
		{Run: bulk.Drive},
		{Run: func(ctx context.Context, host *engine.Host) {
			host.Every(ctx, host.Engine.Config().Timing.Sweep/10, "adding up finished sagas", func(ctx context.Context) error {
				return foldTallies(ctx, host.Store)
			})
		}},
		{Run: func(ctx context.Context, host *engine.Host) {
			cfg := host.Engine.Config()
			host.Every(ctx, cfg.Timing.Sweep, "pruning charts, notes and bulk actions", func(ctx context.Context) error {
				if taken, err := host.Store.TakeDuty(ctx, "console", 3*cfg.Timing.Sweep); !taken {
					return err
				}
				return errors.Join(pruneBuckets(ctx, host.Store), pruneRemarks(ctx, host.Store), bulk.Tidy(ctx, host.Store))
			})
		}},
	}
}

func foldTallies(ctx context.Context, db *store.Store) error {
	for {
		if folded, err := db.FoldTallies(ctx, slices.Collect(maps.Values(resolutions)), foldBatch); err != nil || folded < foldBatch {
			return err
		}
	}
}

func pruneBuckets(ctx context.Context, db *store.Store) (err error) {
	for _, resolution := range resolutions {
		err = errors.Join(err, db.PruneBuckets(ctx, resolution))
	}
	return err
}

func pruneRemarks(ctx context.Context, db *store.Store) error {
	groups, err := db.Groups(ctx)
	if err != nil {
		return err
	}
	open := make([]string, len(groups))
	for i, group := range groups {
		open[i] = groupID(group)
	}
	return db.PruneRemarks(ctx, open, groupRemarksKept)
}
