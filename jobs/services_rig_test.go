package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// vendor is a service that counts its calls, and can be slow or down.
type vendor struct {
	down    atomic.Bool
	latency time.Duration

	mu           sync.Mutex
	starts       []time.Time
	active, most int
}

func (v *vendor) call(ctx context.Context, _ saga.Call[order]) (string, error) {
	v.mu.Lock()
	v.starts, v.active = append(v.starts, time.Now()), v.active+1
	v.most = max(v.most, v.active)
	v.mu.Unlock()
	defer func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.active--
	}()
	select {
	case <-time.After(v.latency):
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if v.down.Load() {
		return "", saga.NoEffect(errors.New("vendor is down"))
	}
	return "ok", nil
}

func (v *vendor) calls() []time.Time {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.starts)
}

func (v *vendor) load() (active, most int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.active, v.most
}

// vendorStep calls the service named "vendor".
func vendorStep(do func(context.Context, saga.Call[order]) (string, error)) *saga.Step[order, string] {
	return saga.NoUndo("call", do).Service("vendor").Retry(saga.Policy{MaxAttempts: 50, Initial: time.Millisecond, Max: 5 * time.Millisecond})
}

func vendorConfig(def saga.Runnable, limits jobs.ServiceConfig) jobs.Config {
	return jobs.Config{Sagas: []saga.Runnable{def}, Services: map[string]jobs.ServiceConfig{"vendor": limits}}
}

// enqueueOrders starts a saga for each order ID from first up to end.
func enqueueOrders(t *testing.T, client *jobs.Client, def *saga.Definition[order], first, end int) (ids []string) {
	t.Helper()
	var reqs []saga.Request
	for n := first; n < end; n++ {
		reqs = append(reqs, def.Request(fmt.Sprint(n), order{ID: n}))
	}
	runs, err := client.EnqueueMany(t.Context(), reqs)
	require.NoError(t, err)
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	return ids
}

func awaitOrders(t *testing.T, client *jobs.Client, ids []string, want saga.Status) {
	t.Helper()
	for _, id := range ids {
		clienttest.Wait(t, client, id, want)
	}
}

// vendorUntil returns the vendor's health once it meets a condition.
func vendorUntil(t *testing.T, client *jobs.Client, what string, condition func(jobs.Service) bool) (health jobs.Service) {
	t.Helper()
	pgtest.Eventually(t, what, func() bool {
		services, err := client.Services(t.Context())
		require.NoError(t, err)
		i := slices.IndexFunc(services, func(s jobs.Service) bool { return s.Name == "vendor" })
		require.GreaterOrEqual(t, i, 0, "the vendor is listed")
		health = services[i]
		return condition(health)
	})
	return health
}

func vendorIs(t *testing.T, client *jobs.Client, state jobs.ServiceState) jobs.Service {
	t.Helper()
	return vendorUntil(t, client, "the vendor is "+string(state), func(s jobs.Service) bool { return s.State == state })
}

func vendorHolds(t *testing.T, client *jobs.Client, n int) jobs.Service {
	t.Helper()
	return vendorUntil(t, client, fmt.Sprintf("%d calls are held", n), func(s jobs.Service) bool { return s.Held == n })
}

// timesHeld counts the history rows that holds have cost.
func timesHeld(t *testing.T, pool *pgxpool.Pool) int {
	t.Helper()
	return clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.history WHERE change LIKE '%"kind":"held"%'`)
}

// startPaused starts a client whose vendor is paused from the first.
func startPaused(t *testing.T, pool *pgxpool.Pool, cfg jobs.Config) *jobs.Client {
	t.Helper()
	client := clienttest.New(t, pool, cfg)
	require.NoError(t, client.PauseService(t.Context(), "vendor", "maintenance"))
	require.NoError(t, client.Start(t.Context()))
	return client
}
