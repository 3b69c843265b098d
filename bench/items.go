package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func studyItems(ctx context.Context, l *lab) error {
	for _, c := range []struct {
		name           string
		bySQL, pending bool
		atOnce         int
	}{{"from Go", false, false, 16}, {"from SQL", true, false, 16}, {"pending once", false, true, 16}, {"pending, all at once", false, true, l.size}} {
		item := saga.NoUndo("item", func(_ context.Context, call saga.Call[string]) (string, error) {
			if c.pending && call.Attempt == 1 {
				return "", saga.Pending(time.Millisecond)
			}
			return call.Input, nil
		}).Retry(saga.Policy{Initial: time.Millisecond, Max: time.Millisecond})
		def := saga.Define("fan", 1, saga.Concurrency(c.atOnce, saga.ForEach("each", func(c saga.Call[[]string]) []string { return c.Input }, item)))
		line := fmt.Sprintf("%-20s", c.name)
		for _, items := range []int{max(l.size/10, 1), l.size} {
			var runs []measurement
			for range l.rounds {
				m, err := l.started(ctx, []saga.Runnable{def}, func(client *jobs.Client, pool *pgxpool.Pool, timed stopwatch) (measurement, error) {
					return timed(func() error { return runItems(ctx, client, pool, def, items, c.bySQL) })
				})
				if err != nil {
					return err
				}
				runs = append(runs, m)
			}
			line += fmt.Sprintf(" %6d: %s an item;", items, milliseconds(medianOf(runs).elapsed/time.Duration(items)))
		}
		l.printf("%s", line)
	}
	return nil
}

func runItems(ctx context.Context, client *jobs.Client, pool *pgxpool.Pool, def *saga.Definition[[]string], items int, bySQL bool) error {
	input := make([]string, items)
	for i := range input {
		input[i] = fmt.Sprint("customer-", i)
	}
	if bySQL {
		text, err := json.Marshal(input)
		if err == nil {
			_, err = pool.Exec(ctx, "SELECT oxbow.enqueue('fan', 'r', $1)", string(text))
		}
		if err != nil {
			return err
		}
	}
	_, err := complete(ctx, client, def.Request("r", input)) // after SQL, a repeat
	return err
}
