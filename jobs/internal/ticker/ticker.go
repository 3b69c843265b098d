// Package ticker starts the sagas of schedules as their ticks fall due.
//
// Every worker does so for the sagas that it has the code of, with no leader: a tick's saga
// and its schedule's step to the next commit together, if the schedule is still as it was read.
package ticker

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/jobs/internal/engine"
)

const (
	batchSchedules = 500
	batchBytes     = 16 << 20
	// longestHold is the longest that a held tick waits to be tried again.
	longestHold = 10 * time.Minute
)

// Extensions start ticks, and raise alerts about those that are not starting.
func Extensions() []engine.Extension { return []engine.Extension{{Run: run}, {Run: watch}} }

// Grace is how long ticks may be held, or lack a worker, before that is an alert. It outlasts a restart.
func Grace(cfg engine.Config) time.Duration { return max(cfg.Timing.Sweep*3/2, cfg.Timing.Lease) }

func watch(ctx context.Context, host *engine.Host) {
	cfg := host.Engine.Config()
	host.Every(ctx, cfg.Timing.Sweep/2, "watching schedules", func(ctx context.Context) error {
		if err := host.Store.WatchSchedules(ctx, Grace(cfg)); !store.Blocked(err) {
			return err
		}
		return nil // another worker is at it
	})
}

func run(ctx context.Context, host *engine.Host) {
	cfg := host.Engine.Config()
	var lines []store.Line
	for _, code := range cfg.Sagas {
		plan, _ := code.Plan() // NewClient has checked it
		for _, line := range []store.Line{{Name: plan.Name, Version: plan.Version}, {Name: plan.Name}} {
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	if len(lines) > 0 {
		host.Every(ctx, 2*cfg.Timing.Poll, "starting scheduled sagas", func(ctx context.Context) error { return drain(ctx, host, lines) })
	}
}

// drain gives each line a batch in turn, and each schedule in that one tick, until
// none is behind. So no backlog holds up another schedule, or another saga's.
func drain(ctx context.Context, host *engine.Host, lines []store.Line) error {
	for {
		due, err := host.Store.DueLines(ctx, lines)
		more := false
		for _, line := range due {
			behind, lineErr := serve(ctx, host, line)
			more, err = more || behind, errors.Join(err, lineErr)
		}
		if !more || err != nil {
			return err
		}
	}
}

// serve starts a tick of each schedule at the front of a line, and reports whether more may be due.
func serve(ctx context.Context, host *engine.Host, line store.Line) (more bool, _ error) {
	due, err := host.Store.DueSchedules(ctx, line, batchSchedules, batchBytes)
	if err != nil || len(due) == 0 {
		return false, err
	}
	b := &batch{Host: host, version: line.Version}
	var turns []store.Turn
	size := 0
	for _, s := range due {
		turn, err := b.prepare(ctx, s)
		if err != nil {
			return false, err
		}
		if size += len(s.Input); turn != nil {
			turns, more = append(turns, *turn), more || !turn.Next.At.After(s.Now)
		}
	}
	if err = b.commit(ctx, turns); len(b.holds) > 0 {
		err = errors.Join(err, host.Store.HoldSchedules(ctx, b.holds, host.Engine.Config().Timing.Sweep/4, longestHold))
	}
	if len(b.early) > 0 {
		err = errors.Join(err, host.Store.PlaceSchedules(ctx, b.early))
	}
	return more || len(due) == batchSchedules || size >= batchBytes, err
}
