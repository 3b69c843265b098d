package jobs_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/store"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

const oneDay = 24 * time.Hour

func named(name string) *saga.Definition[order] { return saga.Define(name, 1, (&diary{}).step("a")) }

func keeping(retention time.Duration, defs ...saga.Runnable) jobs.Config {
	cfg := ct.Sagas(defs...)
	cfg.Retention, cfg.AuditRetention = retention, retention
	return cfg
}

// visit starts a client and stops it again.
func visit(t *testing.T, pool *pgxpool.Pool, cfg jobs.Config) {
	t.Helper()
	require.NoError(t, ct.Start(t, pool, cfg).Stop(t.Context()))
}

// addEnded stores count endings, a millisecond apart.
func addEnded(t *testing.T, pool *pgxpool.Pool, name string, count int, age time.Duration) {
	t.Helper()
	exec(t, pool, `
		INSERT INTO oxbow.ended SELECT gen_random_uuid(), 1, now() - $3::interval - n * interval '1 millisecond', 1, $1, 'completed', ''
		FROM generate_series(1, $2::integer) n`, name, count, age)
}

// keptAfterPruning does a whole round of pruning, and counts a saga's endings.
func keptAfterPruning(t *testing.T, pool *pgxpool.Pool, name string) int {
	t.Helper()
	require.NoError(t, store.New(pool, "oxbow").Prune(t.Context(), 500))
	return ct.Count(t, pool, `SELECT count(*) FROM oxbow.ended WHERE name = $1`, name)
}

func TestAClientPrunesEachSagaByItsOwnDefinitionsRetention(t *testing.T) {
	t.Parallel()
	pool, yearly, daily := ct.Pool(t), named("yearly"), named("daily")
	ids := map[saga.Runnable]string{}
	for def, retention := range map[*saga.Definition[order]]time.Duration{yearly: 365 * oneDay, daily: oneDay} {
		client := ct.Start(t, pool, keeping(retention, def))
		ids[def] = ct.Run(t, client, def.Request("r", order{}), saga.Completed).ID
		require.NoError(t, client.Stop(t.Context()))
	}
	exec(t, pool, `UPDATE oxbow.ended SET ended_at = now() - interval '100 days'`)

	// Neither has a worker any more.
	other := ct.Start(t, pool, keeping(time.Millisecond, named("other")))
	pgtest.Eventually(t, "the daily one is pruned", func() bool {
		_, err := other.Get(t.Context(), ids[daily])
		return errors.Is(err, jobs.ErrNotFound)
	})
	require.Equal(t, ids[yearly], ct.Enqueue(t, other, yearly.Request("r", order{})))
}

func TestTheLongestRetentionOfADefinitionStandsUntilNobodyHasAskedForItForAWeek(t *testing.T) {
	t.Parallel()
	pool, def := ct.Pool(t), named("buy")
	pass := func(days int) {
		exec(t, pool, `UPDATE oxbow.retention_asks SET since = since - $1 * interval '1 day',
			asked_at = asked_at - CASE WHEN keep > '100 days' THEN $1 * interval '1 day' ELSE '0' END`, days)
	}
	visit(t, pool, keeping(365*oneDay, def))
	addEnded(t, pool, "buy", 1, 100*oneDay)

	for _, cfg := range []jobs.Config{{}, keeping(time.Millisecond), ct.Sagas(def)} {
		visit(t, pool, cfg)
		pass(30)
		visit(t, pool, cfg)
		require.Equal(t, 1, keptAfterPruning(t, pool, "buy"), "a default, or a client without the saga, never shortens it")
	}
	for range 2 {
		_, err := ct.New(t, pool, keeping(time.Minute, def)).Plan(t.Context(), "buy", 1)
		require.NoError(t, err)
		pass(30)
	}
	require.Equal(t, 1, keptAfterPruning(t, pool, "buy"), "nor does one that only enqueues")

	visit(t, pool, keeping(oneDay, def))
	pass(6)
	visit(t, pool, keeping(oneDay, def))
	require.Equal(t, 1, keptAfterPruning(t, pool, "buy"))
	pass(2)
	visit(t, pool, keeping(oneDay, def))
	require.Zero(t, keptAfterPruning(t, pool, "buy"))
}

func TestWhatWasStoredWithNoRetentionIsNotPrunedOnAGuess(t *testing.T) {
	t.Parallel()
	pool, def := ct.Pool(t), named("buy")
	visit(t, pool, ct.Sagas(def))
	exec(t, pool, `UPDATE oxbow.retention_asks SET keep = '1000 years'`) // as the migration leaves it
	exec(t, pool, `INSERT INTO oxbow.tally_totals VALUES ('buy', 1, 'completed', '', 1, now())`)
	exec(t, pool, `INSERT INTO oxbow.audit (at, actor, via, action) VALUES (now() - interval '900 days', 'ann', 'go', 'pause')`)
	addEnded(t, pool, "buy", 1, 900*oneDay)
	audited := func() int {
		_, err := store.New(pool, "oxbow").PruneAudit(t.Context(), 500)
		require.NoError(t, err)
		return ct.Count(t, pool, `SELECT count(*) FROM oxbow.audit`)
	}
	for _, cfg := range []jobs.Config{keeping(oneDay, named("other")), ct.Sagas(def), keeping(1000*oneDay, def)} {
		visit(t, pool, cfg)
		require.Equal(t, 1, keptAfterPruning(t, pool, "buy"))
		require.Equal(t, 1, audited())
	}
	exec(t, pool, `UPDATE oxbow.ended SET ended_at = ended_at - interval '101 days'; UPDATE oxbow.audit SET at = at - interval '101 days'`)
	require.Zero(t, keptAfterPruning(t, pool, "buy"))
	require.Zero(t, audited())
}

func TestPruningPassesOverAnotherDefinitionsSagasOnlyOnce(t *testing.T) {
	t.Parallel()
	single := ct.Pool(t)
	visit(t, single, keeping(365*oneDay, named("yearly")))
	visit(t, single, keeping(oneDay, named("daily")))
	cfg := single.Config()
	cfg.MaxConns = 1 // so that its statistics can be flushed
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	require.NoError(t, err)
	defer pool.Close()
	addEnded(t, pool, "yearly", 60_000, 100*oneDay)
	addEnded(t, pool, "daily", 700, 100*oneDay)
	require.Zero(t, keptAfterPruning(t, pool, "daily"))

	read := func() int {
		exec(t, pool, `SELECT pg_stat_force_next_flush()`)
		return ct.Count(t, pool, `SELECT pg_stat_get_tuples_returned('oxbow.ended_age'::regclass) + pg_stat_get_tuples_returned('oxbow.ended'::regclass)`)
	}
	addEnded(t, pool, "daily", 10, 2*oneDay)
	before := read()
	require.NoError(t, store.New(pool, "oxbow").Prune(t.Context(), 500))
	require.Less(t, read()-before, 12_000)
	require.Equal(t, 60_000, ct.Count(t, pool, `SELECT count(*) FROM oxbow.ended`))

	addEnded(t, pool, "daily", 1, 200*oneDay) // as if an alert had kept it
	exec(t, pool, `UPDATE oxbow.duties SET due_at = due_at - interval '1 day'`)
	require.Zero(t, keptAfterPruning(t, pool, "daily"))
}

func TestASagaIsOverdueByItsOwnDefinitionsSetting(t *testing.T) {
	t.Parallel()
	pool, ids := ct.Pool(t), map[string]string{}
	for name, after := range map[string]time.Duration{"patient": oneDay, "hasty": 200 * time.Millisecond} {
		def := named(name)
		client := ct.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{def}, OverdueAfter: after})
		require.NoError(t, client.Stop(t.Context()))
		ids[name] = ct.Enqueue(t, client, def.Request("r", order{}))
	}
	exec(t, pool, `DELETE FROM oxbow.duties`)
	ct.Start(t, pool, jobs.WithTiming(jobs.Config{OverdueAfter: time.Millisecond}, 0, 200*time.Millisecond))
	pgtest.Eventually(t, "both are unserved, and one is overdue", func() bool { return openAlerts(t, pool, "unserved") == 2 && openAlerts(t, pool, "overdue") > 0 })
	require.Equal(t, 1, ct.Count(t, pool, `SELECT count(*) FROM oxbow.alerts WHERE kind = 'overdue' AND message <> '' AND name = 'hasty'`))
	require.Equal(t, 1, openAlerts(t, pool, "overdue"))
}

func TestAClientWithoutTheCodeGoesByTheDefinitionsLimits(t *testing.T) {
	t.Parallel()
	pool, ctx := ct.Pool(t), t.Context()
	def := saga.Define("buy", 1, saga.Await("go", time.Hour, func(saga.Call[order], string) error { return nil }))
	visit(t, pool, jobs.Config{Sagas: []saga.Runnable{def}, Limits: jobs.Limits{Input: 100, Signal: 100}})
	strict, lax := ct.New(t, pool, jobs.Config{Limits: jobs.Limits{Input: 10, Signal: 10}}), ct.New(t, pool, jobs.Config{})
	id := ct.Enqueue(t, strict, def.Request("r", order{Note: strings.Repeat("x", 50)}))
	_, err := lax.Enqueue(ctx, def.Request("large", order{Note: strings.Repeat("x", 200)}))
	require.ErrorIs(t, err, jobs.ErrLimit)
	require.ErrorIs(t, lax.Signal(ctx, id, "go", strings.Repeat("x", 200)), jobs.ErrLimit)
	require.NoError(t, strict.Signal(ctx, id, "go", json.RawMessage(`"`+strings.Repeat("x", 50)+`"`)))
}

func TestAnApplicationsAlertsGoToItsOwnHook(t *testing.T) {
	t.Parallel()
	pool, ctx := ct.Pool(t), t.Context()
	type told struct{ hook, name string }
	heard := make(chan told, 100)
	app := func(hook string, defs ...saga.Runnable) *jobs.Client {
		return ct.Start(t, pool, jobs.Config{Sagas: defs, DashboardURL: "https://" + hook, OnAlert: func(_ context.Context, a jobs.Alert) error {
			heard <- told{strings.Split(a.URL, "/")[2], a.Name}
			return nil
		}})
	}
	raise := func(kind, name string) {
		exec(t, pool, `INSERT INTO oxbow.alerts (kind, name, version, code) VALUES ($1, $2, 1, gen_random_uuid())`, kind, name)
	}
	shop, bank := app("shop", named("order")), app("bank", named("payout"))
	pgtest.Eventually(t, "both are known", func() bool { return ct.Count(t, pool, `SELECT count(*) FROM oxbow.receivers`) == 2 })
	for range 2 {
		raise("stuck", "order")
		raise("stuck", "payout")
		require.ElementsMatch(t, []told{{"shop", "order"}, {"bank", "payout"}}, []told{<-heard, <-heard})
	}

	// An application that is away gets its alerts when it is back.
	require.NoError(t, bank.Stop(ctx))
	exec(t, pool, `UPDATE oxbow.receivers SET seen_at = now() - interval '10 minutes' WHERE names = '{payout}'`)
	raise("contradicted", "payout")
	raise("stuck", "has no hook")
	require.Equal(t, told{"shop", "has no hook"}, <-heard)
	require.NoError(t, bank.Start(ctx))
	require.Equal(t, told{"bank", "payout"}, <-heard)

	// A clear goes where its raise went, though a better receiver has come since.
	app("dashboard")
	pgtest.Eventually(t, "all are known", func() bool { return ct.Count(t, pool, `SELECT count(*) FROM oxbow.receivers`) == 3 })
	exec(t, pool, `UPDATE oxbow.alerts SET cleared_at = now() WHERE name = 'has no hook'`)
	require.Equal(t, told{"shop", "has no hook"}, <-heard)

	require.NoError(t, shop.Stop(ctx))
	exec(t, pool, `UPDATE oxbow.receivers SET seen_at = now() - interval '10 minutes' WHERE names = '{order}'`)
	raise("contradicted", "order")
	require.Equal(t, told{"dashboard", "order"}, <-heard)
}
