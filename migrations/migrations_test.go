package migrations_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/internal/postgres"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/migrations"
)

const migrateEnv = "OXBOW_TEST_MIGRATE"

// TestMain lets this binary stand in for an application that migrates at start.
func TestMain(m *testing.M) {
	url := os.Getenv(migrateEnv)
	if url == "" {
		os.Exit(m.Run())
	}
	pool, err := pgxpool.New(context.Background(), url)
	if err == nil {
		err = migrations.Up(context.Background(), pool, migrations.Config{})
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func run(t *testing.T, pool *pgxpool.Pool, sql string) {
	t.Helper()
	_, err := pool.Exec(t.Context(), sql)
	require.NoError(t, err)
}

func one[T any](t *testing.T, pool *pgxpool.Pool, sql string) (value T) {
	t.Helper()
	require.NoError(t, pool.QueryRow(t.Context(), sql).Scan(&value))
	return value
}

func requireMigrated(t *testing.T, pool *pgxpool.Pool, cfg migrations.Config, schema string) {
	t.Helper()
	require.NoError(t, migrations.Check(t.Context(), pool, cfg))
	scripts, err := migrations.SQL(cfg)
	require.NoError(t, err)
	require.Equal(t, len(scripts)-2, one[int](t, pool, `SELECT count(*) FROM (
		SELECT line, version FROM "`+schema+`".oxbow_migrations UNION SELECT line, version FROM "`+schema+`".oxbow_upgrades) m`))

	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Schema: schema})
	require.NoError(t, err)
	known, err := migrator.ExistingVersions(t.Context())
	require.NoError(t, err)
	require.Len(t, known, 8, "River's own tools see what was applied")
	require.Zero(t, one[int](t, pool, `SELECT count(*) FROM pg_class WHERE relnamespace = 'public'::regnamespace`))
}

func TestTenProcessesMigrateAtOnceAndOneIsKilled(t *testing.T) {
	url := pgtest.Server(t, postgres.Options{Settings: map[string]string{"default_transaction_isolation": "serializable"}}).URL
	pool, ctx := pgtest.Connect(t, url), t.Context()
	// Whoever creates River's job table then stops, halfway through that file.
	run(t, pool, `
		CREATE FUNCTION pause() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
			IF EXISTS (SELECT FROM pg_event_trigger_ddl_commands() WHERE object_identity = 'oxbow.river_job') THEN
				PERFORM pg_advisory_xact_lock(1);
			END IF;
		END $$;
		CREATE EVENT TRIGGER pause ON ddl_command_end EXECUTE FUNCTION pause()`)
	gate, err := pool.Begin(ctx)
	require.NoError(t, err)
	defer gate.Rollback(ctx)
	_, err = gate.Exec(ctx, `SELECT pg_advisory_xact_lock(1)`)
	require.NoError(t, err)

	var processes [10]*exec.Cmd
	var outputs [10]bytes.Buffer
	for i := range processes {
		p := exec.CommandContext(ctx, os.Args[0])
		p.Env = append(os.Environ(), migrateEnv+"="+url, "PGAPPNAME="+strconv.Itoa(i))
		p.Stdout, p.Stderr = &outputs[i], &outputs[i]
		require.NoError(t, p.Start())
		processes[i] = p
	}
	const waiting = ` FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND NOT granted`
	const paused = waiting + ` AND classid = 0 AND objid = 1`
	pgtest.Eventually(t, "all ten to be under way", func() bool {
		return one[int](t, pool, `SELECT count(*)`+paused) == 1 && one[int](t, pool, `SELECT count(*)`+waiting) == 10
	})
	victim := one[int](t, pool, `SELECT application_name::int`+paused)
	require.NoError(t, processes[victim].Process.Kill())
	require.Error(t, processes[victim].Wait())
	require.NoError(t, gate.Rollback(ctx))

	for i, p := range processes {
		if i != victim {
			require.NoError(t, p.Wait(), &outputs[i])
		}
	}
	requireMigrated(t, pool, migrations.Config{}, "oxbow")
}

func TestAnyValidSchemaNameWorks(t *testing.T) {
	pool := pgtest.Pool(t)
	for _, name := range []string{"order", "a234567890123456789012345678901234567890123456"} {
		cfg := migrations.Config{Schema: name}
		require.ErrorIs(t, migrations.Check(t.Context(), pool, cfg), migrations.ErrMissing)
		require.NoError(t, migrations.Up(t.Context(), pool, cfg))
		requireMigrated(t, pool, cfg, name)
		_, err := river.NewClient(riverpgxv5.New(pool), &river.Config{Schema: name})
		require.NoError(t, err)
	}
	require.ErrorContains(t, migrations.Up(t.Context(), pool, migrations.Config{Schema: "My Sagas"}), "lower-case")
}

func TestCheckNamesCauseAndRemedy(t *testing.T) {
	pool, ctx, cfg := pgtest.Pool(t), t.Context(), migrations.Config{}
	guard := participant.NewGuard(pool, participant.Config{})
	require.NoError(t, guard.Migrate(ctx))
	err := migrations.Check(ctx, pool, cfg)
	require.ErrorIs(t, err, migrations.ErrMissing)
	require.ErrorContains(t, err, "migrations.Up")

	require.NoError(t, migrations.Up(ctx, pool, cfg))
	require.NoError(t, guard.Migrate(ctx))
	run(t, pool, `DELETE FROM oxbow.oxbow_migrations WHERE line = 'sagas' AND version = 1`)
	err = migrations.Check(ctx, pool, cfg)
	require.ErrorIs(t, err, migrations.ErrOutdated)
	require.ErrorContains(t, err, "sagas_001")

	run(t, pool, `INSERT INTO oxbow.oxbow_migrations VALUES ('sagas', 1), ('sagas', 999)`)
	err = migrations.Check(ctx, pool, cfg)
	require.ErrorIs(t, err, migrations.ErrNewer)
	require.ErrorContains(t, err, "upgrade Oxbow")
}

func TestExportedSQLLeavesUpNothingToDo(t *testing.T) {
	pool, cfg := pgtest.Pool(t), migrations.Config{Schema: "flows"}
	scripts, err := migrations.SQL(cfg)
	require.NoError(t, err)
	for _, script := range scripts {
		run(t, pool, script.SQL)
	}
	requireMigrated(t, pool, cfg, "flows")
	const ledger = `SELECT ARRAY(SELECT m::text FROM flows.oxbow_migrations m UNION ALL SELECT u::text FROM flows.oxbow_upgrades u ORDER BY 1)`
	before := one[[]string](t, pool, ledger)
	require.NoError(t, migrations.Up(t.Context(), pool, cfg))
	require.Equal(t, before, one[[]string](t, pool, ledger))
}

func TestRolesThatAreNoSuperuser(t *testing.T) {
	url, ctx := pgtest.Server(t, postgres.Options{}).URL, t.Context()
	admin := pgtest.Connect(t, url)
	run(t, admin, `CREATE ROLE owner; CREATE ROLE tenant; CREATE ROLE app; ALTER DATABASE postgres OWNER TO owner;
		CREATE SCHEMA rented AUTHORIZATION tenant`)
	as := func(role string) *pgxpool.Pool {
		cfg := admin.Config()
		cfg.ConnConfig.RuntimeParams["role"] = role
		pool, err := pgxpool.NewWithConfig(ctx, cfg)
		require.NoError(t, err)
		t.Cleanup(pool.Close)
		return pool
	}
	owner, tenant, app := as("owner"), as("tenant"), as("app")

	require.ErrorContains(t, migrations.Up(ctx, tenant, migrations.Config{}), "a role that owns")
	require.NoError(t, migrations.Up(ctx, tenant, migrations.Config{Schema: "rented"}))
	requireMigrated(t, tenant, migrations.Config{Schema: "rented"}, "rented")
	require.NoError(t, migrations.Up(ctx, owner, migrations.Config{}))

	require.NoError(t, pgx.BeginFunc(ctx, app, func(tx pgx.Tx) error {
		require.ErrorContains(t, migrations.Check(ctx, tx, migrations.Config{}), `role "app" may not read`)
		return nil
	}))
	run(t, owner, `GRANT USAGE ON SCHEMA oxbow TO app; GRANT SELECT ON ALL TABLES IN SCHEMA oxbow TO app`)
	require.NoError(t, migrations.Up(ctx, app, migrations.Config{}), "with nothing to apply, reading is enough")
}
