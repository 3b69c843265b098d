package jobs_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/postgres"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

func TestAVersionWithNoWorkerAlertsAndFinishesWhenItsCodeReturns(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	shared := d.step("shared")
	v1, v2 := saga.Define("s", 1, shared, d.step("old")), saga.Define("s", 2, shared, d.step("new"))
	old := ct.Start(t, pool, ct.Sagas(v1))
	current := ct.Start(t, pool, jobs.WithTiming(ct.Sagas(v2), 0, 500*time.Millisecond))
	ct.Run(t, current, v1.Request("1", order{}), saga.Completed)
	require.Equal(t, 2, ct.Run(t, old, saga.Request{Name: "s", Ref: "2", Input: []byte(`{}`)}, saga.Completed).Version)
	require.Equal(t, []string{"shared", "old", "shared", "new"}, d.all())

	require.NoError(t, old.Stop(t.Context()))
	id := ct.Enqueue(t, current, v1.Request("3", order{}))
	pgtest.Eventually(t, "version 1 is unserved", func() bool { return openAlerts(t, pool, "unserved") == 1 })
	require.Equal(t, 1, ct.Count(t, pool, "SELECT count(*) FROM oxbow.river_job WHERE kind = 'oxbow_step' AND attempt = 0"))

	require.NoError(t, old.Start(t.Context()))
	ct.Wait(t, current, id, saga.Completed)
	pgtest.Eventually(t, "the alert clears", func() bool { return openAlerts(t, pool, "unserved") == 0 })
}

func TestAbandoningAnUnservedSagaOwesItsFinally(t *testing.T) {
	t.Parallel()
	d := &diary{}
	def := saga.Define("s", 1, d.step("a")).Finally(func(context.Context, saga.Ended[order]) error { return nil })
	client := ct.New(t, ct.Pool(t), ct.Sagas(def))
	run, err := client.Enqueue(t.Context(), def.Request("r", order{}))
	require.NoError(t, err)
	run = resolve(t, client, run, jobs.Abandon, "", "")
	require.Equal(t, saga.Abandoned, run.Status)
	require.Equal(t, []string{"finally"}, run.Owed)
}

func TestAnUnsafeChangeUnderOneVersionIsRefusedWithTheDifference(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	ct.Start(t, pool, ct.Sagas(saga.Define("s", 1, d.step("reserve"), d.step("charge"))))

	changed := saga.Define("s", 1, d.step("reserve"), d.step("bill"))
	refused := ct.New(t, pool, ct.Sagas(changed, saga.Define("other", 1, d.step("a"))))
	err := refused.Start(t.Context())
	require.ErrorIs(t, err, jobs.ErrConflict)
	for _, want := range []string{"charge", "bill", "new version"} {
		require.ErrorContains(t, err, want)
	}
	_, err = refused.Enqueue(t.Context(), changed.Request("r", order{}))
	require.ErrorIs(t, err, jobs.ErrConflict)
	require.Equal(t, 1, ct.Count(t, pool, "SELECT count(*) FROM oxbow.definitions"))

	ct.Start(t, pool, ct.Sagas(saga.Define("s", 1, d.step("reserve").Timeout(time.Minute), d.step("charge"))))
	plan, err := ct.New(t, pool, jobs.Config{}).Plan(t.Context(), "s", 1)
	require.NoError(t, err)
	require.Equal(t, time.Minute, plan.Step("reserve").Timeout)
}

func TestNamesThatRiverWouldMergeGetQueuesOfTheirOwn(t *testing.T) {
	t.Parallel()
	d := &diary{}
	var defs []saga.Runnable
	queues := map[string]bool{}
	names := []string{"pay_out", "Pay-Out", "pay__out", "_", strings.Repeat("long", 25)}
	for _, name := range names {
		defs, queues[store.QueueName(name, 1_000_000_000)] = append(defs, saga.Define(name, 1_000_000_000, d.step("a"))), true
	}
	require.Len(t, queues, len(names))
	pool := ct.Pool(t)
	ct.Start(t, pool, ct.Sagas(defs...))
	for _, name := range names {
		ct.Run(t, ct.New(t, pool, jobs.Config{}), saga.Request{Name: name, Ref: "r", Input: []byte(`{}`)}, saga.Completed)
	}
}

func TestAPlainRoleWithOneSchemaIsEnoughAtAnyIsolationLevel(t *testing.T) {
	t.Parallel()
	admin := pgtest.Connect(t, pgtest.Server(t, postgres.Options{TCP: true}).URL)
	exec(t, admin, `
		CREATE ROLE shop LOGIN PASSWORD 'shop'; CREATE SCHEMA sagas AUTHORIZATION shop;
		ALTER ROLE shop SET default_transaction_isolation = serializable; ALTER ROLE shop SET timezone = 'Asia/Kathmandu'`)
	cfg := admin.Config()
	cfg.ConnConfig.User, cfg.ConnConfig.Password = "shop", "shop"
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	require.NoError(t, migrations.Up(t.Context(), pool, migrations.Config{Schema: "sagas"}))

	d, log := &diary{}, ct.NewLog(t)
	def := saga.Define("s", 1, d.step("a"), d.step("b", saga.Fail(nil)))
	client := ct.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{def}, Schema: "sagas", Logger: log.Logger()})
	runs, err := client.EnqueueMany(t.Context(), numbered(def, 200))
	require.NoError(t, err)
	for _, run := range runs {
		ct.Wait(t, client, run.ID, saga.Compensated)
	}
	require.Len(t, d.all(), 600)
	require.NotContains(t, log.String(), "permission")
}

func TestADamagedStoredPlanIsAnErrorNotAPanic(t *testing.T) {
	t.Parallel()
	def, _ := echo[order]()
	pool := ct.Pool(t)
	id := ct.Enqueue(t, ct.New(t, pool, ct.Sagas(def)), def.Request("r", order{}))
	for _, plan := range []string{`not JSON`, `{}`, `{"nodes":[{"kind":"parallel"}]}`} {
		exec(t, pool, "UPDATE oxbow.definitions SET plan = $1", plan)
		_, err := ct.New(t, pool, jobs.Config{}).Get(t.Context(), id)
		require.ErrorContains(t, err, "damaged")
	}
}
