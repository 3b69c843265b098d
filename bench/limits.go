package main

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// studyLimits at its own size is a burst of 2,000 with a deadline of 15 s, and held lines of 50,000.
func studyLimits(ctx context.Context, l *lab) error {
	for _, tenants := range []int{0, 20} {
		for _, endless := range []bool{false, true} {
			if err := l.completions(ctx, tenants, endless); err != nil {
				return err
			}
		}
	}
	rate, crowd := jobs.ServiceConfig{Rate: 100}, max(l.size/5, 1)
	for _, line := range []heldLine{
		{name: "another tenant", limits: rate, tenants: 1, tenant: "small"},
		{name: "another definition", limits: rate, ownDefinition: true},
		{name: "a lower priority", limits: rate, priority: saga.Low},
		{name: "another tenant, under Concurrency", limits: jobs.ServiceConfig{Concurrency: 10}, latency: 100 * time.Millisecond, tenants: 1, tenant: "small"},
		{name: "a tenant at its limit", limits: jobs.ServiceConfig{TenantRate: 20}, tenants: 1, tenant: "small"},
		{name: fmt.Sprint(crowd, " tenants at their limits"), limits: jobs.ServiceConfig{TenantRate: 1, Per: time.Hour}, tenants: crowd, tenant: "small"},
	} {
		if err := l.behind(ctx, line); err != nil {
			return fmt.Errorf("behind %s: %w", line.name, err)
		}
	}
	return nil
}

// limited runs fn with a started client whose service "vendor" has limits.
func (l *lab) limited(ctx context.Context, limits jobs.ServiceConfig, sagas []saga.Runnable, fn func(*jobs.Client, *pgxpool.Pool) error) error {
	cfg := jobs.Config{Sagas: sagas, Services: map[string]jobs.ServiceConfig{"vendor": limits}}
	_, err := l.startedWith(ctx, cfg, func(client *jobs.Client, pool *pgxpool.Pool, _ stopwatch) (measurement, error) {
		return measurement{}, fn(client, pool)
	})
	return err
}

// enqueueSpread starts the sagas from first up to end, dealt out among so many tenants.
func enqueueSpread(ctx context.Context, client *jobs.Client, def *saga.Definition[int], first, end, tenants, priority int) error {
	for first < end {
		var requests []saga.Request
		for ; first < end && len(requests) < 1000; first++ {
			req := def.Request(strconv.Itoa(first), 0)
			if req.Priority = priority; tenants > 0 {
				req.Tenant = strconv.Itoa(first % tenants)
			}
			requests = append(requests, req)
		}
		if _, err := client.EnqueueMany(ctx, requests); err != nil {
			return err
		}
	}
	return nil
}

// completions offers more payments than a service can take before their deadline: in
// one burst, or at twice its capacity for four deadlines, of which the last two count.
func (l *lab) completions(ctx context.Context, tenants int, endless bool) error {
	const slots, latency, perSecond = 10, 100 * time.Millisecond, 50
	burst := max(l.size/25, 1)
	deadline := time.Duration(burst) * 15 * time.Second / 2000
	var captured, voided atomic.Int64
	call := func(counter *atomic.Int64) func(context.Context, saga.Call[int]) (int, error) {
		return func(context.Context, saga.Call[int]) (int, error) {
			time.Sleep(latency)
			counter.Add(1)
			return 1, nil
		}
	}
	authorize := saga.Compensatable("authorize", call(new(atomic.Int64)), func(ctx context.Context, _ saga.Undo[int, int]) error {
		_, err := call(&voided)(ctx, saga.Call[int]{})
		return err
	})
	pay := saga.Define("pay", 1, authorize.Service("vendor"), saga.Pivot("capture", call(&captured)).Service("vendor")).Deadline(deadline)
	return l.limited(ctx, jobs.ServiceConfig{Concurrency: slots}, []saga.Runnable{pay}, func(client *jobs.Client, _ *pgxpool.Pool) error {
		name, began, counted, before := fmt.Sprint("a burst of ", burst), time.Now(), deadline, int64(0)
		if endless {
			name, counted = "endless arrivals", 2*deadline
			for sent := 0; time.Since(began) < 4*deadline; time.Sleep(latency) {
				if time.Since(began) < 2*deadline {
					before = captured.Load()
				}
				due := int(2 * perSecond * time.Since(began).Seconds())
				if err := enqueueSpread(ctx, client, pay, sent, due, tenants, 0); err != nil {
					return err
				}
				sent = due
			}
		} else {
			if err := enqueueSpread(ctx, client, pay, 0, burst, tenants, 0); err != nil {
				return err
			}
			time.Sleep(deadline + 2*latency - time.Since(began))
		}
		done, allowed := captured.Load()-before, perSecond*counted.Seconds()
		l.printf("%s, %d tenants, deadline %s: %d completed of the %.0f that the limit allows (%.0f%%), %d voided",
			name, tenants, deadline, done, allowed, 100*float64(done)/allowed, voided.Load())
		return nil
	})
}

// heldLine is a backlog of held calls, and how the sagas that come after it differ.
type heldLine struct {
	name              string
	limits            jobs.ServiceConfig
	latency           time.Duration
	tenants, priority int

	tenant        string
	ownDefinition bool
}

// behind times new sagas from their enqueue to their call, and from the first permit that
// anyone got after their enqueue. Where only tenants have limits, a permit is free at once.
func (l *lab) behind(ctx context.Context, line heldLine) error {
	var backlogCalls atomic.Int64
	var permit atomic.Pointer[time.Time]
	reached := make(chan time.Time, 1)
	call := saga.NoUndo("call", func(_ context.Context, c saga.Call[int]) (int, error) {
		now := time.Now()
		if permit.CompareAndSwap(nil, &now); c.Input == 0 {
			backlogCalls.Add(1)
		} else {
			reached <- now
		}
		time.Sleep(line.latency)
		return 0, nil
	}).Service("vendor")
	imports, checkout := saga.Define("import", 1, call), saga.Define("checkout", 1, call)
	return l.limited(ctx, line.limits, []saga.Runnable{imports, checkout}, func(client *jobs.Client, pool *pgxpool.Pool) error {
		if err := enqueueSpread(ctx, client, imports, 0, l.size, line.tenants, line.priority); err != nil {
			return err
		}
		// The line is built once each saga has been called or held, and each tenant has had a call.
		for held := 0; held+int(backlogCalls.Load()) < l.size-min(l.size/2, 200) || int(backlogCalls.Load()) < line.tenants; time.Sleep(100 * time.Millisecond) {
			if err := pool.QueryRow(ctx, `SELECT count(*) FROM oxbow.river_job WHERE state = 'pending'`).Scan(&held); err != nil {
				return err
			}
		}
		def := imports
		if line.ownDefinition {
			def = checkout
		}
		var waits, late []time.Duration
		began, before := time.Now(), backlogCalls.Load()
		for n := range min(max(l.size/100, 1), 200) {
			time.Sleep(time.Duration(n*37%100) * time.Millisecond) // out of step with the worker's turns
			req := def.Request(fmt.Sprint("new", n), 1)
			if line.tenant != "" {
				req.Tenant = fmt.Sprint(line.tenant, n)
			}
			start := time.Now()
			if permit.Store(nil); line.limits.Concurrency+line.limits.Rate == 0 {
				permit.Store(&start)
			}
			if _, err := client.Enqueue(ctx, req); err != nil {
				return err
			}
			select {
			case at := <-reached:
				waits, late = append(waits, at.Sub(start)), append(late, at.Sub(*permit.Load()))
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		l.printf("behind %s, whose line moved at %.0f a second\n  from the enqueue: %s\n  from the next permit: %s",
			line.name, float64(backlogCalls.Load()-before)/time.Since(began).Seconds(), spread(waits), spread(late))
		return nil
	})
}
