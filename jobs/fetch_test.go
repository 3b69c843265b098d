package jobs_test

import (
	"fmt"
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

func TestWorkIsFoundByNotificationsAloneAndByPollsAlone(t *testing.T) {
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
			wire.Deafen.Store(c.deaf)

			client := ct.New(t, plain, jobs.Config{})
			for i := range 20 {
				id := ct.Enqueue(t, client, def.Request(fmt.Sprint(i), order{}))
				ct.Until(t, client, id, "it waits", func(r *saga.Run) bool { return r.Revision > 0 })
				require.NoError(t, client.Signal(t.Context(), id, "go", true))
				ct.Wait(t, client, id, saga.Completed)
			}
		})
	}
}

func TestABacklogThatNobodyAnnouncedIsWorkedWithoutAPollForEachJob(t *testing.T) {
	t.Parallel()
	def, _ := echo[order]()
	pool := ct.Pool(t)
	client := ct.New(t, pool, jobs.WithPoll(jobs.Config{Sagas: []saga.Runnable{def}, Workers: 1}, time.Hour))
	runs := sure(client.EnqueueMany(t.Context(), numbered(def, 50)))(t)
	require.NoError(t, client.Start(t.Context()))
	ct.Wait(t, client, runs[len(runs)-1].ID, saga.Completed)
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
