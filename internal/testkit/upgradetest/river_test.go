//go:build system

package upgradetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/schema"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
)

const riverDriver = "github.com/riverqueue/river/riverdriver/riverpgxv5"

// otherRiver is a copy of the module that holds River's SQL, with one more
// migration, and with what testdata/river lets the environment change.
var otherRiver = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(scratch, "river")
	source, err := command(repository, "go", "list", "-m", "-f", "{{.Dir}}", riverDriver)
	if err != nil {
		return "", err
	}
	if err := os.CopyFS(dir, os.DirFS(source)); err != nil {
		return "", err
	}
	edit := func(from, to, old, changed string) error {
		text, err := os.ReadFile(from)
		if err == nil && !strings.Contains(string(text), old) {
			err = fmt.Errorf("%s no longer has %q", from, old)
		}
		return errors.Join(err, os.WriteFile(filepath.Join(dir, to), []byte(strings.Replace(string(text), old, changed, 1)), 0o644))
	}
	const driver, queries = "river_pgx_v5_driver.go", "internal/dbsqlc/river_job.sql.go"
	ups, err := filepath.Glob(filepath.Join(dir, "migration/main/*.up.sql"))
	next := filepath.Join(dir, fmt.Sprintf("migration/main/%03d_one_more", len(ups)+1))
	return dir, errors.Join(err,
		os.WriteFile(next+".up.sql", []byte("SELECT 1;"), 0o644), os.WriteFile(next+".down.sql", []byte("SELECT 1;"), 0o644),
		edit(filepath.Join(source, driver), driver, "return migrationFS", "return changedMigrations()"),
		edit(filepath.Join(source, queries), queries, "const jobGetAvailable ", "var jobGetAvailable "),
		edit("testdata/river/migrations.go", "changed.go", "", ""),
		edit("testdata/river/fetch.go", "internal/dbsqlc/changed.go", "", ""))
})

// withOtherRiver returns the flag that builds the module in dir on otherRiver.
func withOtherRiver(dir string) (string, error) {
	river, err := otherRiver()
	if err != nil {
		return "", err
	}
	module, err := os.MkdirTemp(scratch, "module")
	if err == nil {
		_, err = command(dir, "cp", "go.mod", "go.sum", module)
	}
	if err == nil {
		_, err = command(module, "go", "mod", "edit", "-replace", riverDriver+"="+river)
	}
	return "-modfile=" + filepath.Join(module, "go.mod"), err
}

var (
	oldBankOnOtherRiver = build("old-bank-other-river", firstSource, bankPackage, withOtherRiver)
	newBankOnOtherRiver = build("new-bank-other-river", thisSource, bankPackage, withOtherRiver)
)

const riverApplied = `SELECT count(*) FROM oxbow.river_migration`

func TestARiverWithOneMoreMigrationChangesNothing(t *testing.T) {
	b := newBooks(t)
	require.Equal(t, newBank.run(t, b.pool, "scripts"), newBankOnOtherRiver.run(t, b.pool, "scripts"))
	other := newBankOnOtherRiver.serve(t, b.pool, "other")
	pinned := newBank.serve(t, b.pool, "pinned", "-idle")
	b.work(other)
	other.stop(t)
	b.requireBalanced()
	pinned.stop(t)
	require.Equal(t, 8, b.count(riverApplied))
	oldBank.serve(t, b.pool, "old", "-idle").stop(t)
}

func TestASchemaThatTheFirstReleaseMigratedWithAnotherRiverShutsNobodyOut(t *testing.T) {
	b := newBooks(t)
	oldBankOnOtherRiver.run(t, b.pool, "migrate")
	require.Greater(t, b.count(riverApplied), 8)
	for _, p := range []program{newBank, newBankOnOtherRiver, oldBankOnOtherRiver} {
		r := p.serve(t, b.pool, "replica", "-idle")
		b.follow(b.payOut("payout", fmt.Sprint(r.cmd.Process.Pid), 1), "review")
		r.stop(t)
	}
	require.NoError(t, migrations.Check(t.Context(), b.pool, migrations.Config{}))
}

func TestARiverThatCannotBeUsedIsNamedBeforeAnySagaIsTouched(t *testing.T) {
	b := newBooks(t)
	refused := func(fault string, args ...string) {
		t.Helper()
		out, err := newBankOnOtherRiver.on(t, b.pool, args...).CombinedOutput()
		require.Error(t, err, fault)
		for _, part := range []string{"River v0.", "riverpgxv5", fault, schema.RiverRemedy} {
			require.Contains(t, string(out), part)
		}
	}
	refused("lacks its migration 7", "RIVER_LACKS=007", "serve")
	require.Zero(t, b.count(`SELECT count(*) FROM pg_namespace WHERE nspname = 'oxbow'`))

	newBank.serve(t, b.pool, "pinned", "-idle").stop(t)
	b.exec(`SELECT oxbow.enqueue('payout', 'waiting', '{"parts": 1, "account": "a"}')`)
	for _, c := range []struct{ fault, old, changed string }{
		{`column "shard" does not exist`, `AND queue =`, `AND shard = 0 AND queue =`},
		{`river_claim" does not exist`, `AND queue =`, `AND NOT EXISTS (SELECT FROM oxbow.river_claim) AND queue =`},
		{"at attempt 1", `attempt \+ 1`, `attempt`},
		{"which client", `array_append\(`, `array_remove(`},
		{"before it is due", `AND scheduled_at <=`, `AND scheduled_at - interval '1 day' <=`},
	} {
		change := []string{"RIVER_OLD=" + c.old, "RIVER_NEW=" + c.changed}
		refused(c.fault, append(change, "serve")...)

		var checks []jobs.Check
		require.NoError(t, json.Unmarshal([]byte(newBankOnOtherRiver.run(t, b.pool, append(change, "doctor")...)), &checks))
		check := checks[slices.IndexFunc(checks, func(c jobs.Check) bool { return c.Name == "river" })]
		require.Equal(t, jobs.CheckFailed, check.Level, c.fault)
		require.Contains(t, check.Finding, c.fault)
	}
	require.Zero(t, b.count(`SELECT count(*) FROM oxbow.history`))
	require.Equal(t, 1, b.count(`SELECT count(*) FROM oxbow.river_job`), "the probes leave nothing behind")
	require.Equal(t, 1, b.count(`SELECT count(*) FROM oxbow.river_job WHERE attempted_at IS NULL`))
}
