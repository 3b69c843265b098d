package main

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// studyParts times one saga of many parts, rounds or children. It also counts the
// transactions that write, with one piece under way at a time so that none are shared.
func studyParts(ctx context.Context, l *lab) error {
	echo := func(_ context.Context, c saga.Call[int]) (int, error) { return c.Input, nil }
	step := saga.NoUndo("step", echo)
	held := saga.Compensatable("hold", echo, func(context.Context, saga.Undo[int, int]) error { return nil })
	refused := saga.NoUndo("refused", func(context.Context, saga.Call[int]) (int, error) { return 0, saga.Fail(nil) })
	child := saga.Define("child", 1, step)
	each := func(node saga.Node[int]) func(int) saga.Node[int] {
		return func(width int) saga.Node[int] {
			return saga.Concurrency(width, saga.ForEach("each", func(c saga.Call[int]) []int { return make([]int, c.Input) }, node))
		}
	}
	for _, c := range []struct {
		name string
		node func(width int) saga.Node[int]
	}{
		{"a plain item", each(step)},
		{"a part that succeeds", each(saga.Try("part", step).Else(held))},
		{"a part undone, and its Else", each(saga.Try("part", held, refused).Else(step))},
		{"a round", func(int) saga.Node[int] {
			return saga.Repeat("rounds", max(l.size, countedPieces), func(c saga.Call[int]) bool { return c.Index[0]+1 < c.Input }, step)
		}},
		{"a child of one step", each(saga.NoUndo("one", saga.Child(child, func(c saga.Call[int]) int { return c.Input }, func(run *saga.Run) int { return step.Output(run) })))},
	} {
		line := fmt.Sprintf("%-28s", c.name)
		for _, pieces := range []int{max(l.size/10, 1), l.size} {
			var runs []measurement
			for range l.rounds {
				m, _, err := l.pieces(ctx, saga.Define("pieces", 1, c.node(16)), child, pieces)
				if err != nil {
					return err
				}
				runs = append(runs, m)
			}
			m := medianOf(runs)
			line += fmt.Sprintf(" %6d: %s, %4d B of WAL;", pieces, milliseconds(m.elapsed/time.Duration(pieces)), m.walBytes/int64(pieces))
		}
		counted := min(l.size, countedPieces)
		_, commits, err := l.pieces(ctx, saga.Define("pieces", 1, c.node(1)), child, counted)
		if err != nil {
			return err
		}
		l.printf("%s %.2f commits", line, float64(commits)/float64(counted))
	}
	return nil
}

const countedPieces = 1000

func (l *lab) pieces(ctx context.Context, def, child *saga.Definition[int], pieces int) (m measurement, commits int64, err error) {
	m, err = l.started(ctx, []saga.Runnable{def, child}, func(client *jobs.Client, pool *pgxpool.Pool, timed stopwatch) (measurement, error) {
		run := func(ref string, n int) error {
			_, err := complete(ctx, client, def.Request(ref, n))
			return err
		}
		// Only a transaction that writes is given an ID.
		const nextID = `SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint`
		var before int64
		if err := run("warm-up", 50); err != nil {
			return m, err
		}
		if err := pool.QueryRow(ctx, nextID).Scan(&before); err != nil {
			return m, err
		}
		m, err := timed(func() error { return run("r", pieces) })
		if err == nil {
			err = pool.QueryRow(ctx, nextID).Scan(&commits)
		}
		commits -= before
		return m, err
	})
	return m, commits, err
}
