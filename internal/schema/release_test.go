package schema_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/schema"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

func TestAnUnknownMigrationShutsOutOnlyReleasesBeforeItsOldest(t *testing.T) {
	t.Parallel()
	pool, ctx := pgtest.Pool(t), t.Context()
	for name, c := range map[string]struct {
		sql              string
		admitsThis, by01 bool
	}{
		"first":   {"-- Oldest release: 0.1.0", true, true},
		"this":    {"-- Oldest release: " + schema.Release, true, false},
		"silent":  {"", true, false},
		"later":   {"-- Oldest release: 100.0.0", false, false},
		"numbers": {"-- Oldest release: 0.100.0", false, false},
	} {
		newer, older := set("1_log.sql", createLog, "3_new.sql", c.sql), set("1_log.sql", createLog, "2_late.sql", "-- Oldest release: 0.1.0")
		newer.Schema, older.Schema = name, name
		require.NoError(t, newer.Up(ctx, pool))
		if c.admitsThis {
			require.NoError(t, older.Up(ctx, pool), name)
			require.NoError(t, older.Check(ctx, pool), name)
		} else {
			require.ErrorIs(t, older.Up(ctx, pool), schema.ErrNewer, name)
			require.ErrorContains(t, older.Check(ctx, pool), "needs release "+schema.OldestRelease(c.sql)+" or later", name)
		}
		var seen int
		require.NoError(t, pool.QueryRow(ctx, schema.Expand(`SELECT count(*) FROM {{schema}}.oxbow_migrations WHERE version > 1`, name)).Scan(&seen))
		require.Equal(t, c.by01, seen == 0, "%s: the first release refuses any row that it does not know", name)
	}
}

func TestEveryLaterMigrationNamesItsOldestRelease(t *testing.T) {
	first, err := os.ReadFile("../testkit/storedtest/testdata/0.1.0.sha256")
	require.NoError(t, err)
	t.Chdir("../..")
	for _, pattern := range []string{"migrations/sql/*.sql", "internal/schema/*/*.sql"} {
		files, err := filepath.Glob(pattern)
		require.NoError(t, err)
		require.NotEmpty(t, files)
		for _, file := range files {
			sql, err := os.ReadFile(file)
			require.NoError(t, err)
			require.True(t, strings.Contains(string(first), filepath.ToSlash(file)) || schema.OldestRelease(string(sql)) != "",
				`%s needs a line such as "-- Oldest release: 0.1.0"; see CONTRIBUTING.md`, file)
		}
	}
}

func TestTheVersionsInTheCodeAreThoseOfTheRepository(t *testing.T) {
	changes, err := os.ReadFile("../../CHANGELOG.md")
	require.NoError(t, err)
	_, newest, _ := strings.Cut(string(changes), "\n## ")
	require.Equal(t, strings.Fields(newest)[0], schema.Release)
	module, err := os.ReadFile("../../go.mod")
	require.NoError(t, err)
	require.Contains(t, string(module), "github.com/riverqueue/river "+schema.TestedRiver)
}
