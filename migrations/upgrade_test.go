package migrations_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/schema"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/migrations"
)

// firstRelease returns a database as release 0.1.0 left it, with sagas in every state.
func firstRelease(t *testing.T) *pgxpool.Pool {
	t.Helper()
	dump, err := os.ReadFile("../internal/testkit/storedtest/testdata/0.1.0.sql")
	require.NoError(t, err)
	pool := pgtest.Pool(t)
	run(t, pool, string(dump))
	pool.Reset() // a dump changes its session's settings
	return pool
}

func laterScripts(t *testing.T) []migrations.Script {
	t.Helper()
	scripts, err := migrations.SQL(migrations.Config{})
	require.NoError(t, err)
	return slices.DeleteFunc(scripts, func(s migrations.Script) bool { return s.Name != "upgrades" && schema.OldestRelease(s.SQL) == "" })
}

func TestAnUpgradeAddsNothingThatTheFirstReleaseWouldRefuse(t *testing.T) {
	t.Parallel()
	pool := firstRelease(t)
	const seen = `SELECT count(*) FROM oxbow.oxbow_migrations`
	before := one[int](t, pool, seen)
	require.NoError(t, migrations.Up(t.Context(), pool, migrations.Config{}))
	require.Equal(t, before, one[int](t, pool, seen))
}

func TestNoUpgradeScansOrRewritesATableThatGrows(t *testing.T) {
	t.Parallel()
	pool, ctx := firstRelease(t), t.Context()
	// Building an index and checking a constraint count as scans too.
	const touched = `
		SELECT array_agg(concat_ws(' ', relname, pg_relation_filenode(relid), seq_scan + coalesce(idx_scan, 0), n_tup_upd + n_tup_del) ORDER BY relname)
		FROM pg_stat_xact_user_tables WHERE relid = ANY ($1)`
	growing := one[[]uint32](t, pool, `SELECT array_agg(relid) FROM pg_stat_user_tables WHERE relname NOT IN ('definitions', 'oxbow_migrations')`)
	touches := func(sql string) bool {
		var before, after []string
		require.NoError(t, pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			require.NoError(t, tx.QueryRow(ctx, touched, growing).Scan(&before))
			_, err := tx.Exec(ctx, sql)
			require.NoError(t, err)
			return tx.QueryRow(ctx, touched, growing).Scan(&after)
		}))
		return !slices.Equal(before, after)
	}
	for _, script := range laterScripts(t) {
		require.False(t, touches(script.SQL), "%s takes time that grows with the data", script.Name)
	}
	require.NoError(t, migrations.Check(ctx, pool, migrations.Config{}))
	for _, slow := range []string{
		`CREATE INDEX ON oxbow.ended (step)`, `ALTER TABLE oxbow.sagas ADD CHECK (version > 0)`,
		`ALTER TABLE oxbow.history ADD noise float8 DEFAULT random()`, `UPDATE oxbow.live SET overdue = false`,
	} {
		require.True(t, touches(slow), "this test would miss %s", slow)
	}
}

func TestWritersDoNotQueueBehindAnUpgradeThatWaitsForALock(t *testing.T) {
	t.Parallel()
	for name, upgrade := range map[string]func(context.Context, *pgxpool.Pool, []migrations.Script) error{
		"Up": func(ctx context.Context, pool *pgxpool.Pool, _ []migrations.Script) error {
			return migrations.Up(ctx, pool, migrations.Config{})
		},
		"scripts": func(ctx context.Context, pool *pgxpool.Pool, scripts []migrations.Script) (err error) {
			for i := 0; i < len(scripts) && err == nil; i++ {
				_, err = pool.Exec(ctx, scripts[i].SQL)
			}
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool, ctx, scripts := firstRelease(t), t.Context(), laterScripts(t)
			long, err := pool.Begin(ctx)
			require.NoError(t, err)
			defer long.Rollback(ctx)
			_, err = long.Exec(ctx, `SELECT oxbow.enqueue_or_raise('order', 'in a long transaction', '"x"')`)
			require.NoError(t, err)
			done := make(chan error, 1)
			go func() { done <- upgrade(ctx, pool, scripts) }()

			waiting := func() bool {
				return one[bool](t, pool, `SELECT EXISTS (SELECT FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE datname = current_database() AND NOT granted)`)
			}
			for i := range 4 {
				pgtest.Eventually(t, "the migration to wait for its lock", waiting)
				run(t, pool, fmt.Sprintf(`SET LOCAL lock_timeout = '2s'; SELECT oxbow.enqueue_or_raise('order', 'beside %d', '"x"')`, i))
			}
			require.Empty(t, done)

			require.NoError(t, long.Commit(ctx))
			require.NoError(t, <-done)
			require.NoError(t, migrations.Check(ctx, pool, migrations.Config{}))
		})
	}
}

func TestAnUpgradeThatRunsOutOfTimeNamesWhoHeldItUp(t *testing.T) {
	t.Parallel()
	pool := firstRelease(t)
	long, err := pool.Begin(t.Context())
	require.NoError(t, err)
	defer long.Rollback(t.Context())
	_, err = long.Exec(t.Context(), `SET LOCAL application_name = 'report'; SELECT FROM oxbow.definitions`)
	require.NoError(t, err)

	pgtest.Eventually(t, "Up to get as far as the lock", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err = migrations.Up(ctx, pool, migrations.Config{})
		require.Error(t, err)
		return strings.Contains(err.Error(), `application "report"`)
	})
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestAnEnqueueThatWaitsForAMigrationSucceedsAfterIt(t *testing.T) {
	t.Parallel()
	pool, ctx := firstRelease(t), t.Context()
	for _, script := range laterScripts(t) {
		// A new connection has yet to compile the function, and a used one is inside it when it waits.
		used, fresh := pgtest.Connect(t, pool.Config().ConnString()), pgtest.Connect(t, pool.Config().ConnString())
		enqueue := func(pool *pgxpool.Pool, function string) error {
			_, err := pool.Exec(ctx, `SELECT oxbow.`+function+`('order', gen_random_uuid()::text, '"x"')`)
			return err
		}
		require.NoError(t, enqueue(used, "enqueue"))
		done := make(chan error, 3)
		require.NoError(t, pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, script.SQL)
			go func() { done <- enqueue(used, "enqueue") }()
			go func() { done <- enqueue(fresh, "enqueue") }()
			go func() { done <- enqueue(fresh, "enqueue_or_raise") }()
			pgtest.Eventually(t, "each to end or wait", func() bool {
				return len(done)+one[int](t, pool, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`) >= cap(done)
			})
			return err
		}))
		for range cap(done) {
			require.NoError(t, <-done, script.Name)
		}
		used.Close()
		fresh.Close()
	}
}
