package main

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// studyTurns times how soon a newcomer starts while a worker is busy with a backlog. The
// time runs from its enqueue, so it includes the wait for a slot to come free.
func studyTurns(ctx context.Context, l *lab) error {
	reached := make(chan time.Time, 1)
	work := saga.NoUndo("work", func(_ context.Context, c saga.Call[bool]) (int, error) {
		if c.Input {
			reached <- time.Now()
		}
		time.Sleep(100 * time.Millisecond)
		return 0, nil
	})
	imports, other := saga.Define("import", 1, work), saga.Define("other", 1, work)
	_, err := l.migrated(ctx, func(ctx context.Context, pool *pgxpool.Pool, _ stopwatch) (m measurement, err error) {
		cfg := jobs.Config{Sagas: []saga.Runnable{imports, other}, Logger: errorLog}
		caller, stop, err := behindBacklog(ctx, pool, cfg, l.size, func(n int) saga.Request { return owned(imports.Request(strconv.Itoa(n), false), "big", saga.Normal) })
		if err != nil {
			return m, err
		}
		defer stop()
		for _, c := range []struct {
			name, tenant string
			def          *saga.Definition[bool]
			priority     int
		}{{"another tenant", "small", imports, 0}, {"no tenant", "", imports, 0}, {"another definition", "big", other, 0}, {"a higher priority", "big", imports, saga.High}} {
			var times []time.Duration
			for i := range min(max(l.size/5000, 1), 200) {
				start := time.Now()
				if _, err := caller.Enqueue(ctx, owned(c.def.Request(fmt.Sprint(c.name, i), true), c.tenant, c.priority)); err != nil {
					return m, err
				}
				times = append(times, (<-reached).Sub(start))
			}
			var left int
			if err := pool.QueryRow(ctx, `SELECT count(*) FROM oxbow.live`).Scan(&left); err != nil {
				return m, err
			}
			l.printf("%-20s %s; %d still queued", c.name, spread(times), left)
		}
		return m, nil
	})
	if err != nil {
		return err
	}
	return l.tenantRounds(ctx, max(l.size/100, 1))
}

func owned(req saga.Request, tenant string, priority int) saga.Request {
	req.Tenant, req.Priority = tenant, priority
	return req
}

// behindBacklog enqueues n sagas and then starts a worker. It returns a client that only enqueues.
func behindBacklog(ctx context.Context, pool *pgxpool.Pool, cfg jobs.Config, n int, request func(int) saga.Request) (caller *jobs.Client, stop func(), err error) {
	caller, err = jobs.NewClient(pool, cfg)
	for from := 0; from < n && err == nil; from += 5000 {
		var requests []saga.Request
		for i := from; i < min(from+5000, n); i++ {
			requests = append(requests, request(i))
		}
		_, err = caller.EnqueueMany(ctx, requests)
	}
	if err != nil {
		return nil, nil, err
	}
	worker, err := jobs.NewClient(pool, cfg)
	if err == nil {
		err = worker.Start(ctx)
	}
	return caller, func() { _ = worker.Stop(ctx) }, err // the results are in by then
}

// tenantRounds enqueues five sagas for one tenant after another, and finds how far any gets ahead.
func (l *lab) tenantRounds(ctx context.Context, tenants int) error {
	const each = 5
	var mu sync.Mutex
	started, behind, lead, done := make([]int, tenants), [each + 1]int{tenants}, 0, make(chan struct{})
	def := saga.Define("round", 1, saga.NoUndo("work", func(_ context.Context, c saga.Call[int]) (int, error) {
		mu.Lock()
		defer mu.Unlock()
		behind[started[c.Input]]--
		started[c.Input]++
		behind[started[c.Input]]++
		last := 0
		for behind[last] == 0 {
			last++
		}
		if lead = max(lead, started[c.Input]-last); last == each {
			close(done)
		}
		return 0, nil
	}))
	_, err := l.migrated(ctx, func(ctx context.Context, pool *pgxpool.Pool, _ stopwatch) (m measurement, err error) {
		_, stop, err := behindBacklog(ctx, pool, jobs.Config{Sagas: []saga.Runnable{def}, Logger: errorLog}, tenants*each, func(n int) saga.Request {
			return owned(def.Request(strconv.Itoa(n), n/each), strconv.Itoa(n/each), saga.Normal)
		})
		if err != nil {
			return m, err
		}
		defer stop()
		select {
		case <-done:
			l.printf("%d tenants with %d sagas each: none was ever more than %d ahead of another", tenants, each, lead)
		case <-ctx.Done():
		}
		return m, ctx.Err()
	})
	return err
}
