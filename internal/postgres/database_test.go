package postgres_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/postgres"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

func query[T any](t *testing.T, pool *pgxpool.Pool, sql string, args ...any) (value T) {
	t.Helper()
	require.NoError(t, pool.QueryRow(t.Context(), sql, args...).Scan(&value))
	return value
}

func execute(t *testing.T, pool *pgxpool.Pool, sql string, args ...any) {
	t.Helper()
	_, err := pool.Exec(t.Context(), sql, args...)
	require.NoError(t, err)
}

func databaseExists(t *testing.T, admin *pgxpool.Pool, name string) bool {
	t.Helper()
	return query[bool](t, admin, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", name)
}

func databaseName(t *testing.T, address string) string {
	t.Helper()
	config, err := pgxpool.ParseConfig(address)
	require.NoError(t, err)
	return config.ConnConfig.Database
}

func TestOpensShareOneThrowawayServer(t *testing.T) {
	t.Setenv("DATABASE_URL", "")
	first, second := pgtest.Pool(t), pgtest.Pool(t)
	require.Equal(t, query[string](t, first, "SHOW data_directory"), query[string](t, second, "SHOW data_directory"))
	require.NotEqual(t, query[string](t, first, "SELECT current_database()"), query[string](t, second, "SELECT current_database()"))
}

func TestOpenOnDatabaseURL(t *testing.T) {
	server := pgtest.Server(t, postgres.Options{TCP: true})
	admin := pgtest.Connect(t, server.URL)
	address, err := url.Parse(server.URL)
	require.NoError(t, err)
	password, _ := address.User.Password()
	asRole := func(role string) string {
		u := *address
		u.User = url.UserPassword(role, "secret")
		return u.String()
	}
	execute(t, admin, `CREATE ROLE app LOGIN CREATEDB PASSWORD 'secret'; CREATE ROLE reader LOGIN PASSWORD 'secret'`)

	for form, serverURL := range map[string]string{
		"a URL":                 server.URL,
		"a dbname parameter":    server.URL + "&dbname=postgres",
		"pool and session args": server.URL + "&pool_max_conns=2&options=-c%20work_mem%3D8MB",
		"a trailing line break": server.URL + "\r\n",
		"keywords":              "host=127.0.0.1 user=postgres dbname=postgres port=" + address.Port() + " password=" + password,
		"an ordinary role":      asRole("app"),
	} {
		t.Run("makes a database and drops it while in use, given "+form, func(t *testing.T) {
			t.Setenv("DATABASE_URL", serverURL)
			db, err := postgres.Open(t.Context())
			require.NoError(t, err)
			name := query[string](t, pgtest.Connect(t, db.URL), "SELECT current_database()")
			require.NotEqual(t, "postgres", name)
			require.True(t, databaseExists(t, admin, name))

			require.NoError(t, db.Close())
			require.False(t, databaseExists(t, admin, name))
			require.NoError(t, db.Close())
		})
	}

	t.Run("names the remedy when the role may not create databases", func(t *testing.T) {
		t.Setenv("DATABASE_URL", asRole("reader"))
		_, err := postgres.Open(t.Context())
		require.ErrorContains(t, err, `ALTER ROLE "reader" CREATEDB`)
		require.ErrorContains(t, err, "DATABASE_URL")
	})

	t.Run("keeps the password out of a parse error", func(t *testing.T) {
		t.Setenv("DATABASE_URL", strings.Replace(server.URL, "/postgres?", "x/postgres?", 1))
		_, err := postgres.Open(t.Context())
		require.ErrorContains(t, err, "DATABASE_URL")
		require.NotContains(t, err.Error(), password)
	})

	t.Run("sweeps only databases that lost their owner", func(t *testing.T) {
		t.Setenv("DATABASE_URL", server.URL)
		execute(t, admin, "CREATE DATABASE oxbow_tmp_mine")
		idle := databaseName(t, pgtest.URL(t))
		inUse := query[string](t, pgtest.Pool(t), "SELECT current_database()")
		orphan := databaseName(t, pgtest.URL(t))
		execute(t, admin, "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name IN ($1, $2)", inUse, orphan)

		pgtest.Eventually(t, "the orphan to be swept", func() bool {
			pgtest.URL(t)
			return !databaseExists(t, admin, orphan)
		})
		for _, name := range []string{"oxbow_tmp_mine", idle, inUse} {
			require.True(t, databaseExists(t, admin, name), name)
		}
	})
}
