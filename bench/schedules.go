package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// billing is a worker with one monthly schedule for each customer.
type billing struct {
	*lab
	client  *jobs.Client
	pool    *pgxpool.Pool
	timed   stopwatch
	renewal *saga.Definition[int]
	charges atomic.Int64
}

func studySchedules(ctx context.Context, l *lab) error {
	b := &billing{lab: l}
	b.renewal = saga.Define("renewal", 1, saga.Pivot("charge", func(context.Context, saga.Call[int]) (int64, error) { return b.charges.Add(1), nil }))
	_, err := l.started(ctx, []saga.Runnable{b.renewal}, func(client *jobs.Client, pool *pgxpool.Pool, timed stopwatch) (m measurement, err error) {
		b.client, b.pool, b.timed = client, pool, timed
		for _, part := range []func(context.Context) error{b.idle, b.subscribe, b.idle, b.list, b.tick} {
			if err := part(ctx); err != nil {
				return m, err
			}
		}
		return m, nil
	})
	return err
}

// until polls a question about the database.
func (b *billing) until(ctx context.Context, question string) (err error) {
	for done := false; err == nil; time.Sleep(50 * time.Millisecond) {
		if err = b.pool.QueryRow(ctx, "SELECT "+question).Scan(&done); done {
			break
		}
	}
	return err
}

// noneDue is in the words of the index, so that asking costs what a worker's own look does.
const noneDue = `coalesce((SELECT min(due_at) FROM oxbow.schedules WHERE name = 'renewal' AND version = 0) > now(), true)`

func (b *billing) subscribe(ctx context.Context) error {
	m, err := b.timed(func() error {
		for from := 0; from < b.size; from += 10_000 {
			if _, err := b.pool.Exec(ctx, `
				SELECT count(oxbow.schedule('renewal/' || n, '@monthly', 'renewal', to_jsonb(n), 'Europe/Berlin', now() + interval '1 day' + n * interval '1 s'))
				FROM generate_series($1::integer, $2::integer - 1) n`, from, min(from+10_000, b.size)); err != nil {
				return err
			}
		}
		return b.until(ctx, noneDue)
	})
	if err != nil {
		return err
	}
	// As autovacuum would have, long before a month is up.
	if _, err := b.pool.Exec(ctx, "VACUUM ANALYZE oxbow.schedules"); err != nil {
		return err
	}
	var size int
	err = b.pool.QueryRow(ctx, "SELECT pg_total_relation_size('oxbow.schedules')").Scan(&size)
	b.printf("scheduled from SQL and placed by the worker: %.0f a second, %d B each", m.rate(b.size), size/b.size)
	return err
}

// idle watches for three of a worker's sweeps, or less in a small trial.
func (b *billing) idle(ctx context.Context) error {
	var stored int
	if err := b.pool.QueryRow(ctx, "SELECT count(*) FROM oxbow.schedules").Scan(&stored); err != nil {
		return err
	}
	m, err := b.timed(func() error {
		select {
		case <-time.After(min(time.Duration(b.size)*time.Millisecond, time.Minute)):
		case <-ctx.Done():
		}
		return ctx.Err()
	})
	if err == nil {
		seconds := m.elapsed.Seconds()
		b.printf("idle with %7d schedules: database CPU %.2f%%, own CPU %.2f%%, WAL %.0f B/s",
			stored, 100*m.databaseCPU.Seconds()/seconds, 100*m.ownCPU.Seconds()/seconds, float64(m.walBytes)/seconds)
	}
	return err
}

func (b *billing) list(ctx context.Context) error {
	filters := []jobs.ScheduleFilter{{}, {Prefix: "renewal/9"}, {Name: "renewal"}, {Name: "other"}}
	for _, state := range jobs.ScheduleStates() {
		filters = append(filters, jobs.ScheduleFilter{State: state})
	}
	var times []time.Duration
	for range 10 {
		for _, f := range filters {
			start := time.Now()
			if _, err := b.client.Schedules(ctx, f, jobs.Paging{}); err != nil {
				return err
			}
			times = append(times, time.Since(start))
		}
	}
	b.printf("a page of the list, by each filter: %s", spread(times))
	return nil
}

// tick has a tenth of the schedules fall due at once, and then enqueues as many sagas for comparison.
func (b *billing) tick(ctx context.Context) error {
	n := max(b.size/10, 1)
	tx, err := b.pool.Begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback(ctx) }() // nothing is left once it has committed
	if _, err := tx.Exec(ctx, `
		UPDATE oxbow.schedules SET (since, anchor, next_at, next_local, due_at) = (t - interval '1 day', t, t, t AT TIME ZONE zone, t)
		FROM date_trunc('second', now()) t, generate_series(0, $1::integer - 1) n WHERE id = 'renewal/' || n * 10`, n); err != nil {
		return err
	}
	ended := func(want int) error {
		return awaitIdle(ctx, &b.charges, int64(want), func(ctx context.Context) (busy bool, err error) {
			err = b.pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM oxbow.live)").Scan(&busy)
			return busy, err
		})
	}
	var started time.Duration
	ticks, err := b.timed(func() error {
		start := time.Now()
		if err := errors.Join(tx.Commit(ctx), b.until(ctx, noneDue)); err != nil {
			return err
		}
		started = time.Since(start)
		return ended(n)
	})
	if err != nil {
		return err
	}
	enqueued, err := b.timed(func() error {
		for from := 0; from < n; from += 500 {
			var batch []saga.Request
			for i := from; i < min(from+500, n); i++ {
				batch = append(batch, b.renewal.Request(fmt.Sprint("once/", i), i))
			}
			if _, err := b.client.EnqueueMany(ctx, batch); err != nil {
				return err
			}
		}
		return ended(2 * n)
	})
	if err != nil {
		return err
	} else if charges := b.charges.Load(); charges != int64(2*n) {
		return fmt.Errorf("%d charges were made for %d sagas", charges, 2*n)
	}
	b.printf("%d ticks due at once: %.0f start a second, while their one-step sagas run", n, float64(n)/started.Seconds())
	b.printAgainst("enqueued and run", enqueued, enqueued, n)
	b.printAgainst("ticked and run", ticks, enqueued, n)
	return nil
}
