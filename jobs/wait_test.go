package jobs_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestThousandsOfWaitersShareThePoolOfFour(t *testing.T) {
	t.Parallel()
	def, _ := echo[order]()
	pool := ct.Pool(t)
	waiter := ct.New(t, pool, ct.Sagas(def))
	runs, err := waiter.EnqueueMany(t.Context(), numbered(def, 1500))
	require.NoError(t, err)
	var wg sync.WaitGroup
	for i := range 2 * len(runs) {
		wg.Go(func() {
			run, err := waiter.Wait(t.Context(), runs[i/2].ID)
			assert.True(t, err == nil && run.Err() == nil, "%v %v", run, err)
		})
	}
	connections := ct.Count(t, pool, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'")
	require.LessOrEqual(t, connections, int(pool.Config().MaxConns)+3)
	ct.Start(t, pool, ct.Sagas(def))
	wg.Wait()
}

func TestWaitReturnsTheLatestRunWhenItsContextEnds(t *testing.T) {
	t.Parallel()
	d, g := &diary{}, newGate()
	def := saga.Define("s", 1, d.step("a"), saga.Pivot("p", g.do))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	<-g.entered
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	run, err := client.Wait(ctx, id)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.Equal(t, int64(1), run.Revision)
	require.ErrorContains(t, run.Err(), "running")

	_, err = client.Wait(t.Context(), "0193a5b0-0000-7000-8000-000000000000")
	require.ErrorIs(t, err, jobs.ErrNotFound)
}
