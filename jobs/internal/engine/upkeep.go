package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
)

const (
	// repairBatch is how many sagas upkeep changes or prunes at once.
	repairBatch = 500
	// extensionJobTime is how long an extension's job may run before it counts as stranded.
	extensionJobTime = 2 * time.Minute
)

// startUpkeep starts the loops that every worker runs. None needs a leader: each
// either skips what a peer has locked, or is safe to do twice.
func (w *worker) startUpkeep() {
	var ctx context.Context
	ctx, w.endUpkeep = context.WithCancel(w.alive)
	timing := w.cfg.Timing
	loop := func(interval time.Duration, early bell, what string, fn func(context.Context) error) {
		w.upkeep.Go(func() { w.every(ctx, interval, early, what, fn) })
	}
	loop(timing.Poll, w.pollNow, "polling for jobs", w.poll)
	loop(2*timing.Poll, w.alarmsNow, "checking deadlines", w.soundAlarms)
	loop(timing.Lease*2/5, w.straysNow, "recovering jobs", func(ctx context.Context) error { return w.rescue(ctx, timing.Lease*2/5) })
	loop(timing.Lease/5, nil, "resuming restored sagas", w.resumeVindicated)
	loop(timing.Lease/5, nil, "storing definitions again", w.Engine.ready)
	loop(timing.Sweep/10, nil, "sweeping live sagas", w.sweep)
	loop(min(timing.Sweep/4, max(w.cfg.Retention, timing.Poll)), nil, "pruning", w.prune)
	loop(2*timing.Poll, nil, "taking jobs that other builds have left", w.takeLeft)
	loop(timing.Sweep/4, nil, "stating builds and retention", func(ctx context.Context) error { return w.stateBuilds(ctx, timing.Sweep/8) })
	loop(timing.Lease, nil, "watching the pool", w.poolWatch())
	w.upkeep.Go(func() { w.keepFetching(ctx) })
	for _, extension := range w.cfg.Extensions {
		w.upkeep.Go(func() { extension.Run(ctx, &w.Host) })
	}
}

// inParallel calls fn for all items at once, up to a batch, so that their reads
// and writes share round trips. It returns the first error.
func inParallel[T any](ctx context.Context, items []T, fn func(T) error) error {
	var group errgroup.Group
	group.SetLimit(repairBatch)
	for _, item := range items {
		if ctx.Err() == nil {
			group.Go(func() error { return fn(item) })
		}
	}
	return errors.Join(group.Wait(), ctx.Err())
}

// tell applies an event to the latest state of a saga, if it still exists.
func (w *worker) tell(sagaID string, event machine.Event) error {
	req := &request{fresh: true, event: event}
	w.writer.send(sagaID, req)
	return req.err
}

func (w *worker) soundAlarms(ctx context.Context) error {
	var trouble error
	for {
		due, err := w.Store.TakeAlarms(ctx, repairBatch)
		// A saga that cannot be told comes round again, and holds up no other.
		trouble = cmp.Or(inParallel(ctx, due, func(id string) error { return w.tell(id, machine.Ticked{}) }), trouble)
		if err != nil || len(due) < repairBatch || ctx.Err() != nil {
			return cmp.Or(err, trouble)
		}
	}
}

// rescue replaces jobs that nobody is working on: those of dead workers, those
// that River finalized, and this worker's own whose claim it never heard of.
func (w *worker) rescue(ctx context.Context, ownAge time.Duration) error {
	strays, err := w.Store.Strays(ctx, w.ID, ownAge)
	if err != nil {
		return err
	}
	done := make(chan int64, len(strays))
	err = inParallel(ctx, strays, func(stray store.Stray) error {
		if !w.held.add(stray.ID) {
			return nil
		}
		defer w.held.remove(stray.ID)
		if stray.Saga == "" && stray.Reason == store.Mine && w.Engine.clock.now().Sub(stray.Claimed) < extensionJobTime {
			return nil
		}
		err := w.replace(ctx, stray)
		if err == nil {
			done <- stray.ID
		}
		return err
	})
	close(done)
	var spent []int64
	for job := range done {
		spent = append(spent, job)
	}
	if len(spent) == 0 {
		return err
	}
	// A row is never revived, since a woken worker could still finish or snooze it.
	return errors.Join(err, w.Store.DeleteJobs(ctx, spent))
}

func (w *worker) replace(ctx context.Context, stray store.Stray) error {
	switch {
	case stray.Kind == store.NudgeArgs{}.Kind():
		return w.Store.ReplaceNudge(ctx, stray.ID)
	case stray.Kind != store.StepArgs{}.Kind():
		return nil
	case stray.Reason == store.Mine && !stray.Revived || stray.Claimed == 0:
		return w.tell(stray.Saga, machine.Declined{Job: stray.ID})
	}
	return w.tell(stray.Saga, machine.Lost{Job: stray.ID, Crashed: stray.Reason == store.Orphaned, Claimed: stray.Claimed})
}

// sweep checks every live saga for missing jobs and lack of progress. Its cost
// follows the live sagas, so only one worker does each round.
func (w *worker) sweep(ctx context.Context) error {
	every := w.cfg.Timing.Sweep
	if taken, err := w.Store.TakeDuty(ctx, "sweep", every); !taken {
		return err
	}
	var repairErr error
	err := w.Store.Sweep(ctx, func(findings []store.Finding) {
		err := inParallel(ctx, findings, func(f store.Finding) error {
			for _, job := range f.Missing {
				w.Logger.Warn("a saga's job has gone; replacing it", "saga_id", f.Saga, "job", job)
				if err := w.tell(f.Saga, machine.Lost{Job: job}); err != nil {
					return err
				}
			}
			if f.OverdueAfter == 0 {
				return nil
			}
			return w.tell(f.Saga, machine.Ticked{OverdueAfter: f.OverdueAfter})
		})
		if err != nil {
			repairErr = err
		}
	})
	return errors.Join(err, repairErr, w.Store.RepairSignals(ctx), w.Store.RepairLocks(ctx), w.Store.RepairChildren(ctx), w.resumeAcknowledged(ctx),
		w.Store.WatchUnserved(ctx, w.cfg.unservedAfter()), w.watchSnapshots(ctx, 3*every))
}

// prune goes by the retention that is stored with each definition, and not by this process's.
func (w *worker) prune(ctx context.Context) (err error) {
	for full := true; full && err == nil; {
		full, err = w.Store.PruneAudit(ctx, repairBatch)
	}
	return errors.Join(err, w.Store.Prune(ctx, repairBatch))
}

func (w *worker) watchSnapshots(ctx context.Context, tooOld time.Duration) error {
	snapshot, err := w.Store.OldestSnapshot(ctx)
	if snapshot != nil && snapshot.Age > tooOld {
		w.Logger.Warn("an old transaction keeps vacuum from removing finished jobs, which slows every saga; end it",
			"pid", snapshot.PID, "application", snapshot.Application, "age", snapshot.Age.Round(time.Second))
	}
	return err
}

// poolWatch returns a check that points at a host pool which has stopped turning over.
func (w *worker) poolWatch() func(context.Context) error {
	last := int64(-1)
	var trouble rationed
	return func(context.Context) error {
		stat := w.Engine.pool.Stat()
		if stat.AcquiredConns() == stat.MaxConns() && stat.AcquireCount() == last && trouble.allow() {
			w.Logger.Warn("every connection of the application's pool is held and none is coming back; steps that use that pool must wait, so find what holds them or raise pool_max_conns",
				"max_conns", stat.MaxConns())
		}
		last = stat.AcquireCount()
		return nil
	}
}
