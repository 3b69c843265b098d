package postgres_test

import (
	"net/url"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/postgres"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

func TestCommittedRowsSurviveACrash(t *testing.T) {
	server := pgtest.Server(t, postgres.Options{TCP: true})
	pool := pgtest.Connect(t, server.URL)
	execute(t, pool, "CREATE TABLE kept AS SELECT 1; CREATE UNLOGGED TABLE lost AS SELECT 1")
	firstPID := server.PID()

	require.NoError(t, server.Crash())
	require.Zero(t, server.PID())
	require.Error(t, pool.Ping(t.Context()))

	require.NoError(t, server.Restart(t.Context()))
	require.NotContains(t, []int{0, firstPID}, server.PID())
	pool.Reset()
	require.Equal(t, 1, query[int](t, pool, "SELECT count(*) FROM kept"))
	require.Zero(t, query[int](t, pool, "SELECT count(*) FROM lost"), "only crash recovery empties an unlogged table")
}

func TestOptionsReachTheServer(t *testing.T) {
	const awkward = `it's a \ prefix # `
	server := pgtest.Server(t, postgres.Options{Durable: true, TCP: true, Settings: map[string]string{
		"max_connections": "17", "log_line_prefix": awkward,
	}})
	pool := pgtest.Connect(t, server.URL)
	for name, want := range map[string]string{
		"fsync": "on", "full_page_writes": "on", "synchronous_commit": "on",
		"listen_addresses": "127.0.0.1", "max_connections": "17", "log_line_prefix": awkward,
	} {
		require.Equal(t, want, query[string](t, pool, "SHOW "+name), name)
	}

	address, err := url.Parse(server.URL)
	require.NoError(t, err)
	address.User = url.UserPassword("postgres", "mistyped")
	_, err = pgx.Connect(t.Context(), address.String())
	require.ErrorContains(t, err, "password authentication failed")
}

func TestCloseRemovesTheServerForGood(t *testing.T) {
	server := pgtest.Server(t, postgres.Options{})
	pool := pgtest.Connect(t, server.URL)
	data := query[string](t, pool, "SHOW data_directory")

	require.NoError(t, server.Close())
	require.NoDirExists(t, filepath.Dir(data))
	require.Error(t, pool.Ping(t.Context()))
	require.ErrorContains(t, server.Restart(t.Context()), "closed")
}

func TestBadSettingIsReportedInPostgresWords(t *testing.T) {
	_, err := postgres.Start(t.Context(), postgres.Options{Settings: map[string]string{"max_conections": "5"}})
	require.ErrorContains(t, err, `unrecognized configuration parameter "max_conections"`)
}

func TestChosenBinariesAreNeverSwappedForOthers(t *testing.T) {
	fromEnv, fromOptions := t.TempDir(), t.TempDir()
	t.Setenv("OXBOW_POSTGRES_BIN", fromEnv)
	_, err := postgres.Start(t.Context(), postgres.Options{})
	require.ErrorContains(t, err, "cannot use the binaries in "+fromEnv)
	_, err = postgres.Start(t.Context(), postgres.Options{BinDir: fromOptions})
	require.ErrorContains(t, err, "cannot use the binaries in "+fromOptions)
}
