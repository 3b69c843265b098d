package jobs_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestWorkDoesNotWaitForRiversOwnPollWhenRiverHearsNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		poll time.Duration
		deaf int32
	}{"the worker hears": {poll: time.Hour}, "the worker polls": {deaf: 1000}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			def := saga.Define("s", 1, saga.Await("go", time.Hour, func(saga.Call[order], bool) error { return nil }))
			plain := ct.Pool(t)
			pool, wire := pgtest.Wired(t, plain)
			ct.Start(t, pool, jobs.WithPoll(ct.Sagas(def), c.poll))
			pgtest.Eventually(t, "it listens", func() bool { return wire.Listens.Load() > 0 })
			wire.DeafenRiver.Store(true)
			wire.Deafen.Store(c.deaf)

			// River polls every ten seconds, so that these forty jobs would take minutes.
			client, began := ct.New(t, plain, jobs.Config{}), time.Now()
			for i := range 20 {
				id := ct.Enqueue(t, client, def.Request(fmt.Sprint(i), order{}))
				ct.Until(t, client, id, "it waits", func(r *saga.Run) bool { return r.Revision > 0 })
				require.NoError(t, client.Signal(t.Context(), id, "go", true))
				ct.Wait(t, client, id, saga.Completed)
				require.Less(t, time.Since(began), time.Minute)
			}
		})
	}
}

func TestABacklogThatNobodyAnnouncedIsWorkedWithoutAPollForEachJob(t *testing.T) {
	t.Parallel()
	def, _ := echo[order]()
	plain := ct.Pool(t)
	pool, wire := pgtest.Wired(t, plain)
	ct.Start(t, pool, jobs.WithPoll(jobs.Config{Sagas: []saga.Runnable{def}, Workers: 1}, time.Second))
	wire.DeafenRiver.Store(true)
	client, began := ct.New(t, plain, jobs.Config{}), time.Now()
	runs := sure(client.EnqueueMany(t.Context(), numbered(def, 50)))(t)
	ct.Wait(t, client, runs[len(runs)-1].ID, saga.Completed)
	require.Less(t, time.Since(began), 9*time.Second, "that is when River would poll, and go on by itself")
}

func TestAPauseThatRiverMissedStillHolds(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	def := saga.Define("s", 1, saga.Pivot("a", func(context.Context, saga.Call[order]) (int32, error) { return calls.Add(1), nil }))
	pool := ct.Pool(t)
	client := ct.Start(t, pool, ct.Sagas(def))
	exec(t, pool, `UPDATE oxbow.river_queue SET paused_at = now()`)
	for range 2 {
		beat := sure(client.Workers(t.Context()))(t)[0].BeatAt
		pgtest.Eventually(t, "a beat", func() bool { return sure(client.Workers(t.Context()))(t)[0].BeatAt.After(beat) })
	}
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	run := ct.Until(t, client, id, "River fetches it", func(r *saga.Run) bool { return r.Revision > 0 })
	require.Equal(t, saga.Running, run.Status)
	require.Zero(t, calls.Load())

	require.NoError(t, client.Resume(asAda(t), "s", 1, "go on"))
	require.Equal(t, 1, ct.Wait(t, client, id, saga.Completed).Steps[0].Attempts)
}

func TestAStartedClientOpensSevenConnectionsHoweverManyDefinitionsItHas(t *testing.T) {
	t.Parallel()
	var defs []saga.Runnable
	var requests []saga.Request
	for i := range 30 {
		def := saga.Define(fmt.Sprint("s", i), 1, (&diary{}).step("a"))
		defs, requests = append(defs, def), append(requests, def.Request("r", order{}))
	}
	plain := ct.Pool(t)
	cfg := plain.Config()
	cfg.ConnConfig.RuntimeParams["application_name"] = "worker"
	// A host's own handler must not take notifications from River's listener.
	cfg.ConnConfig.OnNotification = func(*pgconn.PgConn, *pgconn.Notification) {}
	pool := sure(pgxpool.NewWithConfig(t.Context(), cfg))(t)
	t.Cleanup(pool.Close)
	ct.Start(t, pool, ct.Sagas(defs...))
	client := ct.New(t, plain, jobs.Config{})
	for _, run := range sure(client.EnqueueMany(t.Context(), requests))(t) {
		ct.Wait(t, client, run.ID, saga.Completed)
	}
	open := ct.Count(t, plain, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'worker'`)
	require.LessOrEqual(t, open-int(pool.Stat().TotalConns()), 7)
}
