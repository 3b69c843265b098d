package jobs_test

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func published(t *testing.T) *pgxpool.Pool {
	t.Parallel()
	pool := ct.Pool(t)
	sure(pool.Exec(t.Context(), `CREATE PUBLICATION everything FOR ALL TABLES`))(t)
	return pool
}

func TestEveryTableCanBeUpdatedAndEmptiedUnderAPublication(t *testing.T) {
	pool := published(t)
	rows, _ := pool.Query(t.Context(), `
		SELECT unnest(ARRAY[format('DELETE FROM %s', c.oid::regclass), format('UPDATE %s SET %I = DEFAULT', c.oid::regclass, attname)])
		FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum = 1
		WHERE relnamespace = 'oxbow'::regnamespace AND relkind IN ('r', 'p')`)
	statements := sure(pgx.CollectRows(rows, pgx.RowTo[string]))(t)
	require.Contains(t, statements, "DELETE FROM oxbow.tally_log")
	for _, statement := range statements {
		_, err := pool.Exec(t.Context(), statement+" WHERE false")
		require.NoError(t, err, statement)
	}
}

func TestTheDoctorNamesATableThatAPublicationFreezesAndTheUpkeepThatStopped(t *testing.T) {
	pool := published(t)
	def := saga.Define("s", 1, saga.Pivot("a", func(context.Context, saga.Call[int]) (int, error) { return 0, nil }))
	client := ct.Start(t, pool, ct.Sagas(def))
	check := func(name string) jobs.Check { return checkNamed(t, client.Doctor(t.Context()), name) }
	require.Equal(t, jobs.CheckOK, check("publications").Level)
	require.Equal(t, jobs.CheckOK, check("upkeep").Level)

	sure(pool.Exec(t.Context(), `ALTER TABLE oxbow.tally_log REPLICA IDENTITY DEFAULT`))(t)
	ct.Run(t, client, def.Request("r", 0), saga.Completed)
	sure(pool.Exec(t.Context(), `INSERT INTO oxbow.tally_log VALUES (now() - interval '1 hour', 1, 1, 1, 's', 'completed', '')`))(t)
	require.Equal(t, jobs.CheckFailed, check("publications").Level)
	require.Contains(t, check("publications").Finding, "tally_log (everything)")
	require.Contains(t, check("upkeep").Finding, "tally_log")

	sure(pool.Exec(t.Context(), `ALTER TABLE oxbow.tally_log REPLICA IDENTITY FULL`))(t)
	pgtest.Eventually(t, "the log drains", func() bool { return check("upkeep").Level == jobs.CheckOK })

	sure(pool.Exec(t.Context(), `CREATE PUBLICATION filtered FOR TABLE oxbow.live WHERE (name = 's'), oxbow.ended (name), oxbow.sagas (id, name)`))(t)
	require.Contains(t, check("publications").Finding, ": ended (filtered), live (filtered).")
}
