//go:build system && unix

package participant_test

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/postgres"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/migrations"
)

func TestCallsPruneAMillionRows(t *testing.T) { requirePrunedUnderLoad(t, 1_000_000) }

func TestMigrationsAndTheGuardWorkBehindPgBouncer(t *testing.T) {
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheDescribe, pgx.QueryExecModeExec} {
		t.Run(mode.String(), func(t *testing.T) {
			url := pgtest.PgBouncer(t, pgtest.Server(t, postgres.Options{TCP: true}).URL, pgtest.ForgetSessions)
			pool := pgtest.Connect(t, url) // migrating needs no setting
			require.NoError(t, errors.Join(atOnce(8, func(int) error { return migrations.Up(t.Context(), pool, migrations.Config{}) })...))

			b := bankAt(t, url, execMode(mode))
			requireLifeCycle(t, b)
			require.NoError(t, errors.Join(atOnce(200, func(i int) error { _, err := b.do(request(i / 4)); return err })...))
			require.Equal(t, 100-50*10, b.balance())
		})
	}
}
