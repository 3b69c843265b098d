package jobs_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/admission"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func enqueueAll(t *testing.T, client *jobs.Client, requests ...[]saga.Request) (ids []string) {
	t.Helper()
	for _, run := range sure(client.EnqueueMany(t.Context(), slices.Concat(requests...)))(t) {
		ids = append(ids, run.ID)
	}
	return ids
}

func TestATenantAtItsLimitHoldsUpNobodyAndItsWaitersWriteNothing(t *testing.T) {
	t.Parallel()
	const waiters = 2000
	pool, hung := ct.Pool(t), &vendor{latency: time.Hour}
	def := saga.Define("buy", 1, vendorStep(func(ctx context.Context, c saga.Call[order]) (string, error) {
		if c.Input.Note == "big" {
			return hung.call(ctx, c)
		}
		return "ok", nil
	}).Timeout(time.Hour))
	cfg := vendorConfig(def, jobs.ServiceConfig{Concurrency: 3, TenantConcurrency: 2})
	cfg.Workers = 100
	client := ct.Start(t, pool, cfg)
	enqueueAll(t, client, owned(def, "big", waiters+2, "big", 0))
	pgtest.Eventually(t, "the tenant is at its limit", func() bool { return len(hung.calls()) == 2 })
	require.Equal(t, 2, vendorHolds(t, client, waiters).TenantConcurrency)
	// A row that is written or locked gets a new xmin or xmax.
	versions := func() int {
		return ct.Count(t, pool, `SELECT sum(xmin::text::bigint + xmax::text::bigint)::bigint FROM oxbow.river_job WHERE state = 'pending'`)
	}
	before := versions()

	awaitOrders(t, client, enqueueAll(t, client, owned(def, "small", 20, "small", saga.Low), owned(def, "none", 20, "", 0)), saga.Completed)
	require.Equal(t, before, versions())
	require.Len(t, hung.calls(), 2)
}

func TestWorkersKeepToATenantsLimitWhenOneIsKilledAndItsShareComesBack(t *testing.T) {
	t.Parallel()
	const limit, lease = 3, time.Second
	pool, finish := ct.Pool(t), make(chan struct{})
	var mu sync.Mutex
	var active, onDoomed, most int
	var killed bool
	var orphans []time.Time // when the killed worker's calls began, which the vendor may still be at
	start := func(doomed bool) (*jobs.Client, *saga.Definition[order]) {
		def := saga.Define("buy", 1, vendorStep(func(ctx context.Context, _ saga.Call[order]) (string, error) {
			mu.Lock()
			began := time.Now()
			orphans = slices.DeleteFunc(orphans, func(at time.Time) bool { return began.Sub(at) > 6*lease })
			if active++; doomed {
				onDoomed++
			}
			most = max(most, active+len(orphans))
			mu.Unlock()
			select {
			case <-finish:
			case <-ctx.Done():
			}
			mu.Lock()
			defer mu.Unlock()
			if active--; doomed {
				onDoomed--
			}
			if doomed && killed {
				orphans = append(orphans, began)
			}
			return "ok", ctx.Err()
		}).Timeout(time.Hour))
		return ct.Start(t, pool, jobs.WithTiming(vendorConfig(def, jobs.ServiceConfig{TenantConcurrency: limit}), lease, time.Second)), def
	}
	inFlight := func(n int) {
		pgtest.Eventually(t, fmt.Sprint(n, " calls are in flight"), func() bool {
			mu.Lock()
			defer mu.Unlock()
			return active >= n && len(orphans) == 0
		})
	}
	doomed, def := start(true)
	ids := enqueueAll(t, doomed, owned(def, "first", limit-1, "acme", 0))
	inFlight(limit - 1)
	second, _ := start(false)
	third, _ := start(false)
	ids = slices.Concat(ids, enqueueAll(t, second, owned(def, "second", 10, "acme", 0)), enqueueAll(t, third, owned(def, "third", 10, "acme", saga.High)))
	inFlight(limit)

	mu.Lock()
	killed = true
	mu.Unlock()
	doomed.Kill()
	pgtest.Eventually(t, "its calls are cut off", func() bool {
		mu.Lock()
		defer mu.Unlock()
		return onDoomed == 0
	})
	inFlight(limit)
	close(finish)
	awaitOrders(t, second, ids, saga.Completed)
	require.Equal(t, limit, most)
	pgtest.Eventually(t, "the tenant is forgotten", func() bool {
		return ct.Count(t, pool, `SELECT count(*) FROM oxbow.service_tenants WHERE state::text ~ '"slots"'`) == 0
	})
}

func TestTheRoundGetsPastMoreTenantsAtTheirLimitsThanATurnSurveys(t *testing.T) {
	t.Parallel()
	const tenants = 300
	d, pool := &diary{}, ct.Pool(t)
	def := saga.Define("s", 1, saga.Pivot("call", d.noting).Service("vendor"))
	client := ct.Start(t, pool, vendorConfig(def, jobs.ServiceConfig{TenantRate: 1, Per: time.Hour}))
	names := make([]string, tenants+1)
	for n := range names {
		names[n] = fmt.Sprint(n, "-")
	}
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(admission.Key(a), admission.Key(b)) })
	var spent []saga.Request
	for _, name := range names[:tenants] {
		spent = append(spent, owned(def, name, 2, name, 0)...)
	}
	enqueueAll(t, client, spent)
	awaitCalls(t, d, tenants)
	require.Equal(t, time.Hour, vendorHolds(t, client, tenants).TenantPer)
	require.NoError(t, client.Stop(t.Context()))

	// A new worker starts its round at the first tenant, and knows from Postgres who has had a call.
	client = startPaused(t, pool, vendorConfig(def, jobs.ServiceConfig{TenantRate: 1, Per: time.Hour}))
	enqueueAll(t, client, owned(def, "last", 1, names[tenants], 0))
	vendorHolds(t, client, tenants+1)
	require.NoError(t, client.ResumeService(asAda(t), "vendor", "go"))
	require.Equal(t, "last", awaitCalls(t, d, tenants+1)[tenants])
	vendorIs(t, client, jobs.ServiceHealthy)
}

func TestATenantsLimitCoversAllOfItsLinesAndBindsWorkersThatDoNotSetIt(t *testing.T) {
	t.Parallel()
	for name, tenant := range map[string]string{"a tenant": "acme", "no tenant": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool, v := ct.Pool(t), &vendor{latency: time.Hour}
			buy, sell := saga.Define("buy", 1, vendorStep(v.call).Timeout(time.Hour)), saga.Define("sell", 1, vendorStep(v.call).Timeout(time.Hour))
			cfg := vendorConfig(buy, jobs.ServiceConfig{TenantConcurrency: 2})
			cfg.Sagas = append(cfg.Sagas, sell)
			client := startPaused(t, pool, cfg)
			vendorUntil(t, client, "the limit is in force", func(s jobs.Service) bool { return s.TenantConcurrency == 2 })
			ct.Start(t, pool, ct.Sagas(buy, sell))
			enqueueAll(t, client, owned(buy, "high", 1, tenant, saga.High), owned(buy, "buy", 5, tenant, 0), owned(sell, "sell", 5, tenant, 0), owned(sell, "low", 5, tenant, saga.Low))
			vendorHolds(t, client, 16)
			require.NoError(t, client.ResumeService(asAda(t), "vendor", "go"))
			pgtest.Eventually(t, "two calls", func() bool { return len(v.calls()) >= 2 })
			vendorIs(t, client, jobs.ServiceHealthy)
			vendorHolds(t, client, 14)

			enqueueAll(t, client, owned(buy, "other", 1, "other", 0))
			pgtest.Eventually(t, "another tenant's call", func() bool { return len(v.calls()) >= 3 })
			vendorHolds(t, client, 14)
			require.Len(t, v.calls(), 3)
		})
	}
}
