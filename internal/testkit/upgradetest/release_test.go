//go:build system

package upgradetest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
)

// books is the bank's database.
type books struct {
	*testing.T
	pool *pgxpool.Pool
}

func newBooks(t *testing.T) books {
	t.Helper()
	t.Parallel()
	return books{t, pgtest.Pool(t)}
}

func (b books) count(query string, args ...any) int {
	b.Helper()
	return ct.Count(b.T, b.pool, query, args...)
}

func (b books) exec(statement string, args ...any) {
	b.Helper()
	_, err := b.pool.Exec(b.Context(), statement, args...)
	require.NoError(b, err)
}

// work waits until each replica has enqueued more sagas and booked more entries.
func (b books) work(replicas ...*replica) {
	b.Helper()
	for _, table := range []string{"reported", "entries"} {
		for _, r := range replicas {
			query := `SELECT count(*) FROM ` + table + ` WHERE by = $1`
			enough := b.count(query, r.name) + 25
			pgtest.Eventually(b, r.name+" to add to "+table, func() bool { return b.count(query, r.name) >= enough })
		}
	}
}

// payOut enqueues a payout that stops for review, and waits until it has.
func (b books) payOut(sagaName, ref string, parts int) (id string) {
	b.Helper()
	input := fmt.Sprintf(`{"parts": %d, "account": %q, "review": true, "decline": false}`, parts, ref)
	require.NoError(b, b.pool.QueryRow(b.Context(),
		`INSERT INTO reported VALUES (oxbow.enqueue_or_raise($1, $2, $3), 'test', $3, false, false) RETURNING saga::text`, sagaName, ref, input).Scan(&id))
	pgtest.Eventually(b, ref+" to wait for review", func() bool {
		return b.count(`SELECT count(*) FROM oxbow.live WHERE id = $1 AND step = 'review' AND waiting`, id) == 1
	})
	return id
}

// follow has a replica "review" or "cancel" a saga, and waits for its end.
func (b books) follow(id, chore string) {
	b.Helper()
	b.exec(`UPDATE reported SET `+chore+` = true WHERE saga = $1`, id)
	pgtest.Eventually(b, "the end after its "+chore, func() bool { return b.count(`SELECT count(*) FROM oxbow.live WHERE id = $1`, id) == 0 })
}

// requireBalanced waits for every saga to end, and holds the bank's tables against their endings.
func (b books) requireBalanced() {
	b.Helper()
	pgtest.Eventually(b, "every saga to end and every event to go out", func() bool {
		return b.count(`SELECT (SELECT count(*) FROM oxbow.live) + (SELECT count(*) FROM oxbow.ended WHERE status = 'completed' AND id NOT IN (TABLE published))`) == 0
	})
	rows, _ := b.pool.Query(b.Context(), `
		SELECT concat_ws(' ', r, e.status, booked) FROM reported r LEFT JOIN oxbow.ended e ON e.id = r.saga, LATERAL (
			SELECT count(*) AS n, count(DISTINCT key) AS keys, count(*) FILTER (WHERE key LIKE '%:undo') AS undos, coalesce(sum(amount), 0) AS sum
			FROM entries WHERE saga = r.saga) booked
		WHERE (sum = 0 AND n = keys AND CASE e.status
			WHEN 'completed' THEN n = (input->'parts')::integer + 2 AND undos = 0 AND input->'decline' = 'false' AND cancelled IS DISTINCT FROM $1
			WHEN 'compensated' THEN n = 2 * undos AND (input->'decline' = 'true' OR cancelled IS NOT NULL) AND r.saga NOT IN (TABLE published)
		END) IS NOT TRUE`, jobs.CancelAccepted)
	wrong, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(b, err)
	require.Empty(b, wrong)
	require.Equal(b, b.count(`SELECT count(*) FROM reported`), b.count(`SELECT count(*) FROM oxbow.sagas`))
	require.Zero(b, b.count(`SELECT (SELECT count(*) FROM oxbow.alerts) + (SELECT count(*) FROM oxbow.locks)`))
}

func TestTheFirstReleaseRunsThroughAnUpgradeARollbackAndAnotherUpgrade(t *testing.T) {
	b := newBooks(t)
	for _, p := range []program{oldBank, newBank, oldCLI} {
		_, err := p() // so that no load piles up during a build
		require.NoError(t, err)
	}
	// So many parts that the new build takes snapshots.
	const long = 300

	old := oldBank.serve(t, b.pool, "old")
	b.work(old)
	begunByOld := b.payOut("payout", "begun by the old", long)
	require.NoError(t, migrations.Up(t.Context(), b.pool, migrations.Config{}))
	b.work(old)
	upgraded := newBank.serve(t, b.pool, "new")
	shared := b.payOut("payout", "begun by both", long)
	b.work(old, upgraded)
	old.stop(t)

	b.follow(begunByOld, "review")
	toFinish, toUndo := b.payOut("payout", "to finish", long), b.payOut("payout", "to undo", long)
	require.Greater(t, b.count(`SELECT revision FROM oxbow.live WHERE id = $1`, toUndo), long)
	require.Positive(t, b.count(`SELECT count(*) FROM oxbow.history WHERE saga_id = $1 AND revision < 0`, toUndo), "it has a snapshot")

	oldCLI.run(t, b.pool, "migrate")
	oldCLI.run(t, b.pool, "migrate", "check")
	require.Contains(t, oldCLI.run(t, b.pool, "show", toUndo), "review")
	rolledBack := oldBank.serve(t, b.pool, "rolled back")
	b.work(upgraded, rolledBack)
	upgraded.stop(t)
	b.follow(toFinish, "review")
	b.follow(toUndo, "cancel")

	again := newBank.serve(t, b.pool, "new again")
	b.work(rolledBack, again)
	rolledBack.stop(t)
	b.follow(shared, "cancel")
	last := newBank.serve(t, b.pool, "last", "-idle")
	again.stop(t)
	b.requireBalanced()
	last.stop(t)

	require.Equal(t, strings.Split(oldBank.run(t, b.pool, "read"), "\n"), strings.Split(newBank.run(t, b.pool, "read"), "\n"))
}

func TestScriptsOfTheFirstReleaseKeepTheirNamesAndText(t *testing.T) {
	b := newBooks(t)
	var before []migrations.Script
	require.NoError(t, json.Unmarshal([]byte(oldBank.run(t, b.pool, "scripts")), &before))
	now, err := migrations.SQL(migrations.Config{})
	require.NoError(t, err)
	require.Subset(t, now, before)

	applied := map[string]bool{}
	for _, script := range append(before, now...) {
		if !applied[script.Name] {
			b.exec(script.SQL)
		}
		applied[script.Name] = true
	}
	require.NoError(t, migrations.Check(t.Context(), b.pool, migrations.Config{}))
	oldBank.serve(t, b.pool, "old", "-idle").stop(t)
}

func TestTheFirstReleasePrunesNothingThatThisOneWantsKept(t *testing.T) {
	b := newBooks(t)
	old := oldBank.serve(t, b.pool, "old", "-idle", "-saga", "fleeting", "-retention", "1ms")
	upgraded := newBank.serve(t, b.pool, "new", "-idle", "-retention", "24h")
	kept := b.payOut("payout", "kept", 1)
	b.follow(kept, "cancel")
	// The second shows that a whole round of pruning has passed.
	for _, ref := range []string{"first", "second"} {
		id := b.payOut("fleeting", ref, 1)
		b.follow(id, "review")
		pgtest.Eventually(t, "its own saga to be pruned", func() bool { return b.count(`SELECT count(*) FROM oxbow.sagas WHERE id = $1`, id) == 0 })
	}
	require.Equal(t, 1, b.count(`SELECT count(*) FROM oxbow.ended JOIN oxbow.sagas USING (id) WHERE id = $1`, kept))
	require.Equal(t, 1, b.count(`SELECT count(*) FROM oxbow.audit WHERE saga_id = $1`, kept))
	old.stop(t)
	upgraded.stop(t)
}

func TestAPlanThatTheFirstReleaseOverwritesGetsANewRevision(t *testing.T) {
	b := newBooks(t)
	newBank.serve(t, b.pool, "new", "-idle").stop(t)
	const revision = `SELECT revision FROM oxbow.definitions`
	before := b.count(revision)
	b.exec(`UPDATE oxbow.definitions SET ever_served = false`)
	oldBank.serve(t, b.pool, "old", "-idle", "-deadline", "2h").stop(t)
	require.Greater(t, b.count(revision), before, "clients trust the plan that they have for as long as its revision stands")
	require.Equal(t, 1, b.count(`SELECT count(*) FROM oxbow.definitions WHERE ever_served`))
}
