package migrations_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/postgres"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/migrations"
)

func TestEnqueueKeepsItsGrantsAndSettingsWhenItGainsAParameter(t *testing.T) {
	t.Parallel()
	pool := pgtest.Connect(t, pgtest.Server(t, postgres.Options{}).URL)
	scripts, err := migrations.SQL(migrations.Config{})
	require.NoError(t, err)
	for _, script := range scripts {
		if strings.HasPrefix(script.Name, "sagas_005") {
			break
		}
		run(t, pool, script.SQL)
	}
	run(t, pool, `
		CREATE ROLE shop; CREATE ROLE stranger; GRANT USAGE ON SCHEMA oxbow TO shop, stranger;
		ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;
		ALTER DEFAULT PRIVILEGES GRANT EXECUTE ON FUNCTIONS TO stranger;
		REVOKE ALL ON FUNCTION oxbow.enqueue FROM PUBLIC; GRANT EXECUTE ON FUNCTION oxbow.enqueue TO shop WITH GRANT OPTION;
		ALTER FUNCTION oxbow.enqueue SECURITY DEFINER SET search_path = oxbow, pg_temp SET lock_timeout = '3s';
		INSERT INTO oxbow.definitions (name, version, plan, queue, first_step, max_input, max_ref) VALUES ('buy', 1, '{}', 'q', 'a', 100, 100)`)
	const described = `SELECT concat(proacl, proowner, prosecdef, proconfig) FROM pg_proc WHERE proname = 'enqueue'`
	before := one[string](t, pool, described)

	require.NoError(t, migrations.Up(t.Context(), pool, migrations.Config{}))
	require.Equal(t, before, one[string](t, pool, described))
	run(t, pool, `SET LOCAL ROLE shop; SELECT oxbow.enqueue('buy', 'r', '{}'), oxbow.enqueue_or_raise('buy', 'r', '{}')`)
	_, err = pool.Exec(t.Context(), `SET LOCAL ROLE stranger; SELECT oxbow.enqueue('buy', 'other', '{}')`)
	require.ErrorContains(t, err, "permission denied for function enqueue")
}
