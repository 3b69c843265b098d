package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

// study measures Oxbow against itself, where the peer has nothing to compare.
type study struct {
	name, about string
	size        int
	run         func(context.Context, *lab) error
}

var studies = []study{
	{"variants", "a backlog beside one with a service, 100 definitions, tenants, waiting sagas or four processes", 30_000, studyVariants},
	{"turns", "how soon a saga starts behind another's backlog, and how evenly many tenants are served", 1_000_000, studyTurns},
	{"million", "one long backlog: rate and memory as it goes", 1_000_000, studyMillion},
	{"console", "every page, API read and command beside many sagas, and what those cost a backlog", 1_000_000, studyConsole},
	{"wide", "every feature through every interface", 10_000, studyWide},
	{"steady", "the database's size under load with five seconds' retention", 1_800_000, studySteady},
	{"fanout", "time and WAL for a fan-out, and one a tenth its size", 10_000, studyFanOut},
	{"items", "time for each item of a fan-out that SQL enqueued or whose items are pending, and of one a tenth its size", 10_000, studyItems},
	{"memory", "a worker's peak memory behind sagas with inputs, results or signals of 1 MB", 1600, studyMemory},
	{"huge", "what a saga with so many results of 100 KiB costs its neighbours over a slow link, and how soon it is cancelled", 640, studyHuge},
	{"parts", "time, WAL and commits for each part, round and child of a saga, and of one a tenth its size", 10_000, studyParts},
	{"waits", "how soon a signal or a timer reaches its step", 200, studyWaits},
	{"schedules", "what idle schedules cost, and how fast ticks start among them", 1_000_000, studySchedules},
	{"limits", "completions under a service's limit and a deadline, and a new saga's wait behind a held line", 50_000, studyLimits},
	{"takeover", "how soon a killed worker's step resumes", 5, studyTakeover},
	{"suspects", "how long sagas take after their worker was killed twice under them, against their usual time", 1000, studySuspects},
	{"relay", "outbox events a second", 200_000, studyRelay},
	{"upgrade", "the longest that a writer waits while the first release's schema is upgraded", 1_000_000, studyUpgrade},
}

// lab is what a study works with.
type lab struct {
	server       *server
	size, rounds int
	out          io.Writer
}

func (l *lab) printf(format string, args ...any) { fmt.Fprintf(l.out, format+"\n", args...) }

// migrated runs a trial on a fresh database with Oxbow's schema.
func (l *lab) migrated(ctx context.Context, run trial) (measurement, error) {
	return l.server.measure(ctx, 0, func(ctx context.Context, pool *pgxpool.Pool, timed stopwatch) (measurement, error) {
		if err := migrations.Up(ctx, pool, migrations.Config{}); err != nil {
			return measurement{}, err
		}
		return run(ctx, pool, timed)
	})
}

// started runs fn with a started client, on a fresh database.
func (l *lab) started(ctx context.Context, sagas []saga.Runnable, fn func(*jobs.Client, *pgxpool.Pool, stopwatch) (measurement, error)) (measurement, error) {
	return l.startedWith(ctx, jobs.Config{Sagas: sagas}, fn)
}

func (l *lab) startedWith(ctx context.Context, cfg jobs.Config, fn func(*jobs.Client, *pgxpool.Pool, stopwatch) (measurement, error)) (measurement, error) {
	cfg.Logger = errorLog
	return l.migrated(ctx, func(ctx context.Context, pool *pgxpool.Pool, timed stopwatch) (measurement, error) {
		client, err := jobs.NewClient(pool, cfg)
		if err == nil {
			err = client.Start(ctx)
		}
		if err != nil {
			return measurement{}, err
		}
		defer func() { _ = client.Stop(ctx) }() // fn has its results by then
		return fn(client, pool, timed)
	})
}

// complete runs one saga, which must complete.
func complete(ctx context.Context, client *jobs.Client, req saga.Request) (*saga.Run, error) {
	run, err := client.Enqueue(ctx, req)
	if err == nil {
		run, err = client.Wait(ctx, run.ID)
	}
	if err != nil {
		return nil, err
	}
	return run, run.Err()
}

func spread(times []time.Duration) string {
	m := measurement{latencies: slices.Sorted(slices.Values(times))}
	return fmt.Sprintf("p50 %s, p99 %s, most %s", milliseconds(m.percentile(50)), milliseconds(m.percentile(99)), milliseconds(m.percentile(100)))
}
