//go:build system

package migrations_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/migrations"
)

func TestExportedSQLRunsStatementByStatementInPsql(t *testing.T) {
	url := pgtest.URL(t)
	scripts, err := migrations.SQL(migrations.Config{})
	require.NoError(t, err)
	var all strings.Builder
	for _, script := range scripts {
		all.WriteString(script.SQL)
	}
	psql := exec.CommandContext(t.Context(), "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", url)
	psql.Stdin = strings.NewReader(all.String())
	output, err := psql.CombinedOutput()
	require.NoError(t, err, string(output))
	requireMigrated(t, pgtest.Connect(t, url), migrations.Config{}, "oxbow")
}
