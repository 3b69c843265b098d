package jobs_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestUnderOverloadSagasAlreadyStartedGoFirst(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	record := func(_ context.Context, c saga.Call[order]) (int, error) {
		if d.add(c.Ref+" "+c.Step) == 1 && c.Ref == "started" && c.Step == "a" {
			return 0, saga.RetryAfter(errors.New("busy"), time.Hour)
		}
		return 0, nil
	}
	def := saga.Define("s", 1, saga.NoUndo("a", record), saga.NoUndo("b", record))
	client := ct.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{def}, Workers: 1})
	run := ct.Until(t, client, ct.Enqueue(t, client, def.Request("started", order{})), "it backs off", func(run *saga.Run) bool { return run.Revision == 1 })
	require.NoError(t, client.Stop(t.Context()))

	// The backlog is due before the retry is.
	backlog, err := client.EnqueueMany(t.Context(), numbered(def, 2))
	require.NoError(t, err)
	resolve(t, client, run, jobs.Retry, "", "")
	require.NoError(t, client.Start(t.Context()))
	ct.Wait(t, client, backlog[1].ID, saga.Completed)
	require.Equal(t, []string{"started a", "started a", "started b", "n0 a", "n0 b", "n1 a", "n1 b"}, d.all())
}

func TestASaturatedWorkerLeavesWorkInTheQueueForItsPeers(t *testing.T) {
	t.Parallel()
	g, pool := newGate(), ct.Pool(t)
	var peerCalls atomic.Int32
	branches := func(do func(context.Context, saga.Call[order]) (string, error)) *saga.Definition[order] {
		return saga.Define("s", 1, saga.Parallel(saga.NoUndo("a", do), saga.NoUndo("b", do), saga.NoUndo("c", do), saga.NoUndo("d", do)))
	}
	def := branches(g.do)
	busy := ct.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{def}, Workers: 1})
	id := ct.Enqueue(t, busy, def.Request("r", order{}))
	<-g.entered
	ct.Start(t, pool, ct.Sagas(branches(func(context.Context, saga.Call[order]) (string, error) {
		peerCalls.Add(1)
		return "", nil
	})))
	ct.Until(t, busy, id, "the peer takes what is queued", func(*saga.Run) bool { return peerCalls.Load() >= 2 })
	require.Empty(t, g.entered, "one slot means one call")
	g.answer <- nil
	g.answer <- nil
	ct.Wait(t, busy, id, saga.Completed)
}
