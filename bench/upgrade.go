package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/oxbow/oxbow/internal/schema"
	"github.com/oxbow/oxbow/migrations"
)

// upgradeWrites touch, between them, every table that a worker of release 0.1.0 uses as sagas run.
var upgradeWrites = []string{
	`SELECT oxbow.enqueue_or_raise('booking', gen_random_uuid()::text, '{}')`,
	`WITH finished AS (DELETE FROM oxbow.live WHERE id = (SELECT id FROM oxbow.live ORDER BY id DESC LIMIT 1) RETURNING *),
	dropped AS (DELETE FROM oxbow.river_job WHERE id = (SELECT jobs[1] FROM finished)),
	told AS (INSERT INTO oxbow.history SELECT id, 1, '{}' FROM finished),
	endings AS (INSERT INTO oxbow.ended SELECT id, 1, now(), version, name, 'completed', '' FROM finished)
	INSERT INTO oxbow.tally_log SELECT now(), 0, version, 1, name, 'completed', '' FROM finished`,
	`LOCK oxbow.audit, oxbow.alerts, oxbow.notices, oxbow.signals, oxbow.locks, oxbow.workers, oxbow.processed_requests, oxbow.outbox_decisions
	IN ROW EXCLUSIVE MODE`,
}

func studyUpgrade(ctx context.Context, l *lab) error {
	// A report that stays open for this long has a lock that the upgrade needs.
	const report = 5 * time.Second
	_, err := l.server.measure(ctx, 0, func(ctx context.Context, pool *pgxpool.Pool, timed stopwatch) (m measurement, err error) {
		began := time.Now()
		if err := installFirstRelease(ctx, pool); err != nil {
			return m, err
		}
		if err := fillHistory(ctx, pool, l.size); err != nil {
			return m, err
		}
		l.printf("filled in %v", time.Since(began).Round(time.Second))
		if err := l.timeWriters(ctx, pool, timed, "no upgrade", func() error { time.Sleep(time.Second); return nil }); err != nil {
			return m, err
		}
		long, err := pool.Begin(ctx)
		if err != nil {
			return m, err
		}
		defer long.Rollback(ctx)
		if _, err := long.Exec(ctx, `SELECT FROM oxbow.definitions`); err != nil {
			return m, err
		}
		return m, l.timeWriters(ctx, pool, timed, fmt.Sprintf("upgrade behind a transaction of %v", report), func() error {
			upgraded := make(chan error, 1)
			go func() { upgraded <- migrations.Up(ctx, pool, migrations.Config{}) }()
			time.Sleep(report)
			return errors.Join(long.Rollback(ctx), <-upgraded)
		})
	})
	return err
}

func installFirstRelease(ctx context.Context, pool *pgxpool.Pool) error {
	scripts, err := migrations.SQL(migrations.Config{})
	for _, script := range scripts {
		if err == nil && script.Name != "upgrades" && schema.OldestRelease(script.SQL) == "" {
			_, err = pool.Exec(ctx, script.SQL)
		}
	}
	if err == nil {
		_, err = pool.Exec(ctx, `INSERT INTO oxbow.definitions VALUES ('booking', 1, '{}', 'booking', 'reserve', NULL, 100, 100)`)
	}
	return err
}

// timeWriters repeats each of upgradeWrites for as long as work takes, and prints how long they took.
func (l *lab) timeWriters(ctx context.Context, pool *pgxpool.Pool, timed stopwatch, what string, work func() error) error {
	times := make([][]time.Duration, len(upgradeWrites))
	m, err := timed(func() error {
		writing, stop := context.WithCancel(ctx)
		defer stop()
		var writers errgroup.Group
		for i, write := range upgradeWrites {
			writers.Go(func() (err error) {
				for ; err == nil && writing.Err() == nil; time.Sleep(2 * time.Millisecond) {
					began := time.Now()
					err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
						_, err := tx.Exec(ctx, write)
						return err
					})
					times[i] = append(times[i], time.Since(began))
				}
				return err
			})
		}
		err := work()
		stop()
		return errors.Join(err, writers.Wait())
	})
	if err == nil {
		all := slices.Concat(times...)
		l.printf("%s: over in %v; %d writes, %s", what, m.elapsed.Round(10*time.Millisecond), len(all), spread(all))
	}
	return err
}
