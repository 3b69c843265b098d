package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// heavyValue says which of a saga's values is large.
type heavyValue string

const (
	heavyInput  heavyValue = "inputs"
	heavyResult heavyValue = "results"
	heavySignal heavyValue = "signals"
)

func megabyte() string { return strings.Repeat("x", 1_000_000) }

// heavySaga holds its large value through a call of 200 ms. A result is made before
// the worker under test starts, as what a handler allocates is not Oxbow's to bound.
func heavySaga(kind heavyValue) *saga.Definition[string] {
	quote := saga.NoUndo("quote", func(context.Context, saga.Call[string]) (string, error) {
		if kind == heavyResult {
			return megabyte(), nil
		}
		return "", nil
	})
	wait := saga.Await[string, string]("go", time.Hour, nil)
	use := saga.NoUndo("use", func(_ context.Context, c saga.Call[string]) (int, error) {
		input, result, signal := c.Input, quote.Output(c), wait.Output(c)
		time.Sleep(200 * time.Millisecond)
		return strings.Count(input, "x") + strings.Count(result, "x") + strings.Count(signal, "x"), nil
	})
	if kind == heavyInput {
		return saga.Define("heavy", 1, saga.NoUndo("use", func(_ context.Context, c saga.Call[string]) (int, error) {
			time.Sleep(200 * time.Millisecond)
			return strings.Count(c.Input, "x"), nil
		}))
	}
	return saga.Define("heavy", 1, quote, wait, use)
}

func studyMemory(ctx context.Context, l *lab) error {
	for _, kind := range []heavyValue{heavyInput, heavyResult, heavySignal} {
		var peak uint64
		m, err := l.migrated(ctx, func(ctx context.Context, pool *pgxpool.Pool, timed stopwatch) (measurement, error) {
			if err := queueHeavy(ctx, pool, kind, l.size); err != nil {
				return measurement{}, err
			}
			var f fleet
			defer f.kill()
			m, err := timed(func() error {
				if err := f.add(setup{URL: pool.Config().ConnString(), Heavy: kind}); err != nil {
					return err
				}
				return until(ctx, pool, "SELECT count(*) = $1 FROM oxbow.ended WHERE status = 'completed'", l.size)
			})
			if err == nil {
				_, peak = f.memory()
			}
			return m, err
		})
		if err != nil {
			return fmt.Errorf("%s: %w", kind, err)
		}
		l.printf("%-8s peak %4d MB, %.0f sagas/s", kind, peak, m.rate(l.size))
	}
	return nil
}

// queueHeavy leaves n sagas with a job each, and no worker.
func queueHeavy(ctx context.Context, pool *pgxpool.Pool, kind heavyValue, n int) error {
	def, input, signal := heavySaga(kind), "", ""
	client, err := jobs.NewClient(pool, jobs.Config{Sagas: []saga.Runnable{def}, Logger: errorLog, Workers: 16})
	if kind == heavyInput {
		input = megabyte()
	}
	if kind == heavySignal {
		signal = megabyte()
	}
	var ids []string
	for req := def.Request("", input); len(ids) < n && err == nil; {
		var run *saga.Run
		req.Ref = fmt.Sprint(len(ids))
		if run, err = client.Enqueue(ctx, req); err == nil {
			ids = append(ids, run.ID)
		}
	}
	if err != nil || kind == heavyInput {
		return err
	}
	if err := client.Start(ctx); err != nil {
		return err
	}
	err = errors.Join(until(ctx, pool, "SELECT count(*) = $1 FROM oxbow.live WHERE waiting AND revision > 1", n), client.Stop(ctx))
	for i := 0; i < n && err == nil; i++ {
		err = client.Signal(ctx, ids[i], "go", signal)
	}
	return err
}

// until waits for a query to give true.
func until(ctx context.Context, pool *pgxpool.Pool, query string, n int) (err error) {
	for done := false; !done && err == nil; time.Sleep(50 * time.Millisecond) {
		err = pool.QueryRow(ctx, query, n).Scan(&done)
	}
	return err
}
