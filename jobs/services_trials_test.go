package jobs_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// hangingUp is a service whose writes end in doubt while it is down.
type hangingUp struct {
	up atomic.Bool

	mu    sync.Mutex
	sends map[string]int
}

func (h *hangingUp) write(_ context.Context, c saga.Call[order]) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.sends == nil {
		h.sends = map[string]int{}
	}
	if h.sends[c.Key]++; !h.up.Load() {
		return "", errors.New("the vendor hung up")
	}
	return "ok", nil
}

func (h *hangingUp) sent() (keys, sends int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, n := range h.sends {
		sends += n
	}
	return len(h.sends), sends
}

func (h *hangingUp) step(attempts int) *saga.Step[order, string] {
	return saga.Pivot("call", h.write).Service("vendor").Retry(saga.Policy{MaxAttempts: attempts, Initial: 50 * time.Millisecond, Max: 50 * time.Millisecond})
}

func TestServiceWhoseReadsWorkStaysOpenWhileItsWritesAreDown(t *testing.T) {
	t.Parallel()
	h := &hangingUp{}
	def := saga.Define("buy", 1, h.step(3).Probe(func(context.Context, saga.Call[order]) (*string, error) { return nil, nil }))
	client := clienttest.Start(t, clienttest.Pool(t), vendorConfig(def, jobs.ServiceConfig{Failures: 1}))
	ids := enqueueOrders(t, client, def, 0, 1)
	opened := vendorIs(t, client, jobs.ServiceOpen).Since
	vendorUntil(t, client, "it has been sent more often than its budget allows", func(s jobs.Service) bool {
		require.Equal(t, jobs.ServiceOpen, s.State)
		require.Equal(t, opened, s.Since)
		_, sends := h.sent()
		return sends > 3
	})
	h.up.Store(true)
	awaitOrders(t, client, ids, saga.Completed)
}

func TestServiceThatIsOpenDrainsTheCallsThatItsProbesSettle(t *testing.T) {
	t.Parallel()
	h, pool := &hangingUp{}, clienttest.Pool(t)
	var reading atomic.Bool
	var arrived sync.WaitGroup
	const sagas = 40
	arrived.Add(sagas)
	step := saga.Pivot("call", func(ctx context.Context, c saga.Call[order]) (string, error) {
		arrived.Done()
		arrived.Wait()
		return h.write(ctx, c)
	}).Service("vendor").Retry(saga.Policy{MaxAttempts: 50, Initial: time.Millisecond}).Probe(func(context.Context, saga.Call[order]) (*string, error) {
		if !reading.Load() {
			return nil, errors.New("the vendor hung up")
		}
		return new("found"), nil
	})
	def := saga.Define("buy", 1, step)
	client := clienttest.Start(t, pool, vendorConfig(def, jobs.ServiceConfig{}))
	ids := enqueueOrders(t, client, def, 0, sagas)
	vendorHolds(t, client, sagas)
	reading.Store(true)
	awaitOrders(t, client, ids, saga.Completed) // at three a round, this would take minutes
	require.Equal(t, jobs.ServiceOpen, vendorHolds(t, client, 0).State, "no write has worked")
}

func TestServiceTrialsSendOnceOnlyCallsOnceAndOneAtATime(t *testing.T) {
	t.Parallel()
	h, pool := &hangingUp{}, clienttest.Pool(t)
	def := saga.Define("mail", 1, h.step(1))
	client := clienttest.Start(t, pool, vendorConfig(def, jobs.ServiceConfig{Failures: 1}))
	clienttest.Run(t, client, def.Request("first", order{}), saga.Stuck)
	vendorIs(t, client, jobs.ServiceOpen)
	ids := enqueueOrders(t, client, def, 0, 10)
	const stuck = `SELECT count(*) FROM oxbow.live WHERE status = 'stuck'`
	pgtest.Eventually(t, "a trial is stuck", func() bool { return clienttest.Count(t, pool, stuck) > 1 })
	h.up.Store(true)
	pgtest.Eventually(t, "the rest go through", func() bool {
		return clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.live WHERE status <> 'stuck'`) == 0
	})
	require.Equal(t, 2, clienttest.Count(t, pool, stuck))
	keys, sends := h.sent()
	require.Equal(t, []int{1 + len(ids), 1 + len(ids)}, []int{keys, sends})
}

func TestServiceTrialsSpareOnceOnlyCallsWhileAnotherCanBeTried(t *testing.T) {
	t.Parallel()
	once, again := &hangingUp{}, &hangingUp{}
	mail, buy := saga.Define("mail", 1, once.step(1)), saga.Define("buy", 1, again.step(5))
	cfg := vendorConfig(mail, jobs.ServiceConfig{Failures: 1})
	cfg.Sagas = append(cfg.Sagas, buy)
	client := clienttest.Start(t, clienttest.Pool(t), cfg)
	ids := enqueueOrders(t, client, buy, 0, 1)
	vendorIs(t, client, jobs.ServiceOpen)
	vendorHolds(t, client, 1)
	_, before := again.sent()
	ids = append(ids, enqueueOrders(t, client, mail, 0, 10)...)
	pgtest.Eventually(t, "two rounds of trials", func() bool { _, sends := again.sent(); return sends >= before+2 })
	_, burnt := once.sent()
	require.Zero(t, burnt)
	once.up.Store(true)
	again.up.Store(true)
	awaitOrders(t, client, ids, saga.Completed)
}

func TestServiceWhoseNoUndoStepWorksOpensAndStaysOpenWhileItsWritesAreDown(t *testing.T) {
	t.Parallel()
	h := &hangingUp{}
	var quotes atomic.Int32
	quote := saga.NoUndo("quote", func(context.Context, saga.Call[order]) (int32, error) { return quotes.Add(1), nil }).Service("vendor")
	def := saga.Define("buy", 1, quote, h.step(1))
	client := clienttest.Start(t, clienttest.Pool(t), vendorConfig(def, jobs.ServiceConfig{Failures: 3}))
	for n := range 3 {
		awaitOrders(t, client, enqueueOrders(t, client, def, n, n+1), saga.Stuck)
	}
	opened := vendorIs(t, client, jobs.ServiceOpen).Since
	enqueueOrders(t, client, def, 3, 13)
	vendorUntil(t, client, "trials have got every quote", func(s jobs.Service) bool {
		require.Equal(t, jobs.ServiceOpen, s.State)
		require.Equal(t, opened, s.Since)
		return quotes.Load() == 13
	})
	h.up.Store(true)
	vendorIs(t, client, jobs.ServiceHealthy)
}

func TestServiceWithOnlyNoUndoStepsOpensAndCloses(t *testing.T) {
	t.Parallel()
	h := &hangingUp{}
	def := saga.Define("buy", 1, saga.NoUndo("call", h.write).Service("vendor").Retry(saga.Policy{Initial: 50 * time.Millisecond}))
	client := clienttest.Start(t, clienttest.Pool(t), vendorConfig(def, jobs.ServiceConfig{Failures: 3}))
	ids := enqueueOrders(t, client, def, 0, 5)
	vendorIs(t, client, jobs.ServiceOpen)
	h.up.Store(true)
	awaitOrders(t, client, ids, saga.Completed)
	vendorIs(t, client, jobs.ServiceHealthy)
}
