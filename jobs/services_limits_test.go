package jobs_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestServiceConcurrencyHoldsAcrossWorkersThatJoinAndLeave(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]int{"fewer slots than workers": 1, "more slots than workers": 7} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool, v := clienttest.Pool(t), &vendor{latency: 40 * time.Millisecond}
			def := saga.Define("buy", 1, vendorStep(v.call))
			cfg := vendorConfig(def, jobs.ServiceConfig{Concurrency: limit})
			stays, leaves := clienttest.Start(t, pool, cfg), clienttest.Start(t, pool, cfg)
			sagas := 100 * limit
			ids := enqueueOrders(t, stays, def, 0, sagas)
			pgtest.Eventually(t, "calls begin", func() bool { return len(v.calls()) > sagas/10 })
			clienttest.Start(t, pool, clienttest.Sagas(def)) // it has no limit of its own
			pgtest.Eventually(t, "calls go on", func() bool { return len(v.calls()) > sagas/2 })
			require.NoError(t, leaves.Stop(t.Context()))
			awaitOrders(t, stays, ids, saga.Completed)

			_, most := v.load()
			calls := v.calls()
			require.Equal(t, limit, most)
			require.Len(t, calls, sagas)
			require.Less(t, timesHeld(t, pool), sagas*3/2)
			require.Equal(t, limit, vendorIs(t, stays, jobs.ServiceHealthy).Concurrency)
		})
	}
}

func TestServiceRateHoldsAcrossWorkersAndDrainsABacklog(t *testing.T) {
	t.Parallel()
	const rate, sagas = 50, 300
	pool, v := clienttest.Pool(t), &vendor{}
	def := saga.Define("buy", 1, vendorStep(v.call))
	cfg := vendorConfig(def, jobs.ServiceConfig{Rate: rate})
	client := clienttest.Start(t, pool, cfg)
	clienttest.Start(t, pool, cfg)
	ids := enqueueOrders(t, client, def, 0, sagas)
	clienttest.Start(t, pool, cfg)
	awaitOrders(t, client, ids, saga.Completed)

	calls := v.calls()
	took := calls[sagas-1].Sub(calls[0])
	// The vendor reads its clock a little after each call is admitted, so it can only be held to the rate roughly.
	for i := range sagas - 2*rate {
		require.Greater(t, calls[i+2*rate].Sub(calls[i]), 1500*time.Millisecond)
	}
	require.Less(t, took, 4*sagas/rate*time.Second)
	require.Less(t, timesHeld(t, pool), sagas*3/2)
}

func TestServiceSlotsOfADeadWorkerStayTakenUntilItsCallsTimeOutOrItsLeaseIsLongGone(t *testing.T) {
	t.Parallel()
	const lease = time.Second
	for _, timeout := range []time.Duration{3 * time.Second, 2 * time.Hour} {
		t.Run(timeout.String(), func(t *testing.T) {
			t.Parallel()
			pool, dying, surviving := clienttest.Pool(t), &vendor{latency: time.Hour}, &vendor{}
			start := func(v *vendor) (*jobs.Client, *saga.Definition[order]) {
				def := saga.Define("buy", 1, vendorStep(v.call).Timeout(timeout))
				return clienttest.Start(t, pool, jobs.WithTiming(vendorConfig(def, jobs.ServiceConfig{Concurrency: 2}), lease, time.Second)), def
			}
			first, def := start(dying)
			ids := enqueueOrders(t, first, def, 0, 6)
			pgtest.Eventually(t, "both slots are in use", func() bool { return len(dying.calls()) == 2 })
			first.Kill()

			second, _ := start(surviving)
			awaitOrders(t, second, ids, saga.Completed)
			require.Greater(t, surviving.calls()[0].Sub(dying.calls()[0]), min(timeout, 6*lease))
		})
	}
}

func TestServiceLimitEndsWithTheWorkersThatSetIt(t *testing.T) {
	t.Parallel()
	pool, v := clienttest.Pool(t), &vendor{}
	def := saga.Define("buy", 1, vendorStep(v.call))
	strict := clienttest.Start(t, pool, vendorConfig(def, jobs.ServiceConfig{Rate: 1, Per: time.Hour}))
	ids := enqueueOrders(t, strict, def, 0, 20)
	require.Equal(t, time.Hour, vendorHolds(t, strict, 19).Per)
	require.NoError(t, strict.Stop(t.Context()))

	relaxed := clienttest.Start(t, pool, vendorConfig(def, jobs.ServiceConfig{Rate: 100}))
	awaitOrders(t, relaxed, ids, saga.Completed)
}
