package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/saga"
)

func TestCallsThatRaceStopSucceed(t *testing.T) {
	t.Parallel()
	def := saga.Define("s", 1, approval(time.Hour))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	var rounds atomic.Int64
	var done atomic.Bool
	defer done.Store(true)
	callers, ctx := errgroup.WithContext(t.Context())
	for caller := range 16 {
		callers.Go(func() error {
			for n := 0; !done.Load(); n++ {
				run, err := client.Enqueue(t.Context(), def.Request(fmt.Sprint(caller, "-", n), order{}))
				if err == nil {
					_, err = client.Find(t.Context(), "s", run.Ref)
				}
				if err == nil {
					_, err = client.Cancel(t.Context(), run.ID, "changed my mind")
				}
				if err != nil {
					return err
				}
				rounds.Add(1)
			}
			return nil
		})
	}
	for range 3 {
		before := rounds.Load()
		pgtest.Eventually(t, "the callers are busy", func() bool { return rounds.Load() > before+16 || ctx.Err() != nil })
		require.NoError(t, client.Stop(t.Context()))
		require.NoError(t, client.Start(t.Context()))
	}
	done.Store(true)
	require.NoError(t, callers.Wait())
}

func TestASecondStopCutsAPatientOneShort(t *testing.T) {
	t.Parallel()
	g := newGate()
	defer close(g.answer)
	def := saga.Define("s", 1, saga.Pivot("p", g.do).Timeout(time.Hour))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	ct.Enqueue(t, client, def.Request("r", order{}))
	<-g.entered
	stopped := make(chan error, 2)
	go func() { stopped <- client.Stop(context.Background()) }()
	pgtest.Eventually(t, "it is stopping", client.Stopping)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	go func() { stopped <- client.Stop(ended) }()
	select {
	case err := <-stopped:
		require.ErrorIs(t, errors.Join(err, <-stopped), context.Canceled)
	case <-time.After(20 * time.Second):
		require.Fail(t, "Stop outlasted its context")
	}
}
