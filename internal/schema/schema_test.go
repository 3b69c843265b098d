package schema_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/schema"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

// set takes file names and their SQL, in turn.
func set(files ...string) schema.Set {
	dir := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		dir["sql/"+files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return schema.Set{Lines: []schema.Line{schema.Load("test", dir, "sql", 1)}, Remedy: "run the remedy"}
}

const createLog = `CREATE TABLE {{schema}}.log (n serial, entry text)`

func logs(entry string) string {
	return `INSERT INTO {{schema}}.log (entry) VALUES ('` + entry + `') -- no newline`
}

func TestNamesAreDefaultedAndValidated(t *testing.T) {
	name, err := schema.Name("")
	require.NoError(t, err)
	require.Equal(t, "oxbow", name)
	for _, good := range []string{"_a1", "order", strings.Repeat("a", 46)} {
		_, err := schema.Name(good)
		require.NoError(t, err)
	}
	for _, bad := range []string{"Oxbow", "1a", "a-b", `a"b`, "a'b", "a\n", "é", "pg_x", strings.Repeat("a", 47)} {
		_, err := schema.Name(bad)
		require.ErrorContains(t, err, "lower-case", bad)
	}
}

func TestBadlyNamedFilesAreCaught(t *testing.T) {
	require.Panics(t, func() { set("first.sql", "") })
	require.Panics(t, func() { set("001_a.sql", "", "01_b.sql", "") })
}

func TestFilesApplyInNumberOrderAndGapsFillLater(t *testing.T) {
	pool, ctx := pgtest.Pool(t), t.Context()
	files := []string{"1_log.sql", createLog, "10_ten.sql", logs("ten"), "9_nine.sql", logs("{{schema_name}}"), "11_empty.sql", "-- nothing"}
	require.NoError(t, set(files...).Up(ctx, pool))
	filled := set(append(files, "5_five.sql", logs("five"))...)
	err := filled.Check(ctx, pool)
	require.ErrorIs(t, err, schema.ErrOutdated)
	require.ErrorContains(t, err, "test_005_five: run the remedy")
	require.NoError(t, filled.Up(ctx, pool))

	var entries []string
	require.NoError(t, pool.QueryRow(ctx, `SELECT array_agg(entry ORDER BY n) FROM oxbow.log`).Scan(&entries))
	require.Equal(t, []string{"oxbow", "ten", "five"}, entries)
}

func TestAFailingFileLeavesNothingOfItself(t *testing.T) {
	pool, ctx := pgtest.Pool(t), t.Context()
	broken := set("1_log.sql", createLog, "2_two.sql", logs("two")+"\n; SELECT 1/0")
	require.ErrorContains(t, broken.Up(ctx, pool), "test_002_two")
	require.NoError(t, set("1_log.sql", createLog, "2_two.sql", logs("two")).Up(ctx, pool))
	var count int
	require.NoError(t, pool.QueryRow(ctx, `SELECT count(*) FROM oxbow.log`).Scan(&count))
	require.Equal(t, 1, count)
}

func TestCheckTellsSchemasApartInsideATransaction(t *testing.T) {
	pool, ctx := pgtest.Pool(t), t.Context()
	current := set("1_log.sql", createLog, "2_two.sql", "-- Oldest release: 99.0.0")
	check := func(s schema.Set) (found error) {
		require.NoError(t, pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			found = s.Check(ctx, tx)
			return nil
		}))
		return found
	}
	require.ErrorIs(t, check(current), schema.ErrMissing)
	require.NoError(t, current.Up(ctx, pool))
	require.NoError(t, check(current))

	older := set("1_log.sql", createLog, "3_three.sql", logs("three"))
	require.ErrorIs(t, check(older), schema.ErrNewer)
	require.ErrorIs(t, older.Up(ctx, pool), schema.ErrNewer)
	require.NoError(t, check(current), "the refused Up applied something")

	other := schema.Set{Lines: []schema.Line{schema.Participant}}
	require.ErrorIs(t, check(other), schema.ErrMissing)
	require.NoError(t, other.Up(ctx, pool))
	require.NoError(t, check(current))
	current.Whole = true
	require.ErrorIs(t, check(current), schema.ErrNewer)
}

func TestAMigrationGivesWayInADeadlock(t *testing.T) {
	t.Parallel()
	pool, ctx := pgtest.Pool(t), t.Context()
	files := []string{"1_tables.sql", `CREATE TABLE {{schema}}.a (); CREATE TABLE {{schema}}.b ()`}
	require.NoError(t, set(files...).Up(ctx, pool))
	writer, err := pool.Begin(ctx)
	require.NoError(t, err)
	defer writer.Rollback(ctx)
	// The writer closes in first, so it would be the one that Postgres ends.
	_, err = writer.Exec(ctx, `INSERT INTO oxbow.b DEFAULT VALUES`)
	require.NoError(t, err)
	done := make(chan error, 1)
	go func() {
		done <- set(append(files, "2_both.sql", `ALTER TABLE {{schema}}.a ADD n integer; SELECT pg_sleep(0.2); ALTER TABLE {{schema}}.b ADD n integer`)...).Up(ctx, pool)
	}()
	pgtest.Eventually(t, "the migration to hold its first table", func() (holds bool) {
		require.NoError(t, pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep')`).Scan(&holds))
		return holds
	})
	_, err = writer.Exec(ctx, `INSERT INTO oxbow.a DEFAULT VALUES`)
	require.NoError(t, err)
	require.NoError(t, writer.Commit(ctx))
	require.NoError(t, <-done)
}
