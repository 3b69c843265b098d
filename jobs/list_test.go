package jobs_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// fillTables writes the summaries of n sagas, one a second up to now, of which
// the given share is unfinished. Rare names, steps and statuses are far apart.
func fillTables(t *testing.T, pool *pgxpool.Pool, n int, unfinished float64) {
	t.Helper()
	sure(pool.Exec(t.Context(), fmt.Sprintf(`
		SELECT setseed(0.5);
		CREATE TABLE made AS
		SELECT oxbow.new_id((extract(epoch FROM at) * 1000000)::bigint) AS id, i, at, 'order-' || i AS ref,
			CASE WHEN i %% 21001 = 7 THEN 'refund' ELSE 'pay' END AS name, CASE WHEN i < 50 THEN 1 ELSE 2 END AS version, status,
			CASE WHEN status = 'completed' THEN '' WHEN i %% 97 = 0 THEN 'ship' ELSE 'capture' END AS step,
			CASE WHEN status IN ('completed', 'running') THEN NULL WHEN i %% 5 = 0 THEN 'declined' ELSE 'in_doubt' END AS code,
			status = 'running' AND i %% 1009 = 0 AS retrying, status = 'running' AND i %% 499 = 0 AS overdue
		FROM (
			SELECT i, date_trunc('second', now()) - (%[1]d - i) * interval '1 second' AS at, CASE
				WHEN i %% 4001 = 0 THEN 'stuck' WHEN i %% 9001 = 0 THEN 'abandoned' WHEN i %% 11003 = 0 THEN 'compensating'
				WHEN random() < %[2]f THEN 'running' WHEN random() < 0.05 THEN 'compensated' ELSE 'completed' END AS status
			FROM generate_series(1, %[1]d) i) s;
		INSERT INTO oxbow.sagas SELECT id, at, at, 0, version, true, name, ref, NULL, '{}' FROM made;
		INSERT INTO oxbow.live SELECT id, 1, at, NULL, version, false, retrying, overdue, name, status, step, '{}', code, code
		FROM made WHERE status IN ('running', 'compensating', 'stuck');
		INSERT INTO oxbow.ended SELECT id, 5, at + interval '1 ms', version, name, status, step, code, code
		FROM made WHERE status NOT IN ('running', 'compensating', 'stuck');
		INSERT INTO oxbow.tally_totals SELECT name, version, status, step, count(*), max(ended_at) FROM oxbow.ended GROUP BY 1, 2, 3, 4;
		INSERT INTO oxbow.definitions (name, version, plan, queue, first_step, max_input, max_ref)
		SELECT name, version, json_build_object('name', name, 'version', version, 'nodes', '[{"kind": "pivot", "name": "capture"}]'::json), name || version, 'capture', 1, 1
		FROM (VALUES ('pay', 1), ('pay', 2), ('refund', 1), ('refund', 2), ('retired', 1)) d (name, version)`, n, unfinished)))(t)
}

func TestEveryFilterFindsExactlyItsSagasAcrossPages(t *testing.T) {
	t.Parallel()
	pool := ct.Pool(t)
	fillTables(t, pool, 45_000, 0.5)
	client := ct.New(t, pool, jobs.Config{})
	type made struct {
		ID, Ref, Name     string
		Version           int
		Status            saga.Status
		Step, Code        string
		Retrying, Overdue bool
		At                time.Time
	}
	rows, _ := pool.Query(t.Context(), "SELECT id::text, ref, name, version, status, step, coalesce(code, ''), retrying, overdue, at FROM made ORDER BY i DESC")
	all := sure(pgx.CollectRows(rows, pgx.RowToStructByPos[made]))(t)
	some := all[30_000]
	filters := []jobs.Filter{
		{Name: "refund"}, {Version: 1}, {Name: "none"}, {Name: "\x00\xff"}, {Step: "ship"}, {Code: "declined"}, {Code: "none"}, {Retrying: true}, {Overdue: true},
		{Status: saga.Stuck}, {Status: saga.Compensating}, {Status: saga.Abandoned}, {Status: saga.Completed, Step: "ship"}, {Version: 1 << 40},
		{From: some.At, To: some.At.Add(time.Minute)}, {Search: some.Ref}, {Search: " " + strings.ToUpper(some.ID) + ":capture:undo\n"}, {Search: "order-"},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		m, f := all[random.IntN(len(all))], jobs.Filter{}
		for _, set := range []func(){
			func() { f.Name = m.Name }, func() { f.Version = m.Version }, func() { f.Status = jobs.Statuses()[random.IntN(6)] },
			func() { f.Step = "ship" }, func() { f.Code = m.Code }, func() { f.From = m.At }, func() { f.To = m.At.Add(time.Hour) },
		} {
			if random.IntN(2) == 0 {
				set()
			}
		}
		filters = append(filters, f)
	}
	for _, f := range filters {
		var want, got []string
		for _, m := range all {
			if (f.Search == "" || f.Search == m.Ref || strings.Contains(strings.ToLower(f.Search), m.ID)) && (f.Name == "" || f.Name == m.Name) &&
				(f.Version == 0 || f.Version == m.Version) && (f.Status == "" || f.Status == m.Status) && (f.Step == "" || f.Step == m.Step) &&
				(f.Code == "" || f.Code == m.Code) && (!f.Retrying || m.Retrying) && (!f.Overdue || m.Overdue) &&
				!m.At.Before(f.From) && (f.To.IsZero() || m.At.Before(f.To)) {
				want = append(want, m.Ref)
			}
		}
		for _, s := range allPages(t, min(len(want)/3+1, 500), func(p jobs.Paging) (*jobs.Page[jobs.Summary], error) { return client.List(t.Context(), f, p) }) {
			got = append(got, s.Ref)
		}
		require.True(t, slices.Equal(want, got), "%v: want %d, got %d", f, len(want), len(got))
	}
}

func TestPagingNeitherRepeatsNorSkipsWhileSagasStartAndEnd(t *testing.T) {
	t.Parallel()
	_, def := newTill()
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	runs := stickSagas(t, client, def, 3)
	first := sure(client.List(t.Context(), jobs.Filter{Name: "pay"}, jobs.Paging{Limit: 1}))(t)
	ct.Run(t, client, def.Request("newer", order{}), saga.Stuck)
	sure(client.Resolve(asAda(t), runs[1].ID, jobs.Resolution{Action: jobs.Abandon, Revision: runs[1].Revision, Reason: "test order"}))(t)

	rest := sure(client.List(t.Context(), jobs.Filter{Name: "pay"}, jobs.Paging{Cursor: first.Next}))(t)
	require.Len(t, rest.Items, 2)
	require.Equal(t, []string{"stuck-2", "stuck-1", "stuck-0", ""}, []string{first.Items[0].Ref, rest.Items[0].Ref, rest.Items[1].Ref, rest.Next})
	require.Equal(t, []bool{false, true}, []bool{rest.Items[0].EndedAt.IsZero(), rest.Items[1].EndedAt.IsZero()})

	for _, bad := range []jobs.Paging{{Cursor: first.Next[:len(first.Next)-4]}, {Cursor: "?"}, {Limit: 501}, {Limit: -1}} {
		_, err := client.List(t.Context(), jobs.Filter{}, bad)
		require.ErrorIs(t, err, jobs.ErrInvalid)
	}
	_, err := client.Audit(t.Context(), jobs.AuditFilter{}, jobs.Paging{Cursor: first.Next})
	require.ErrorContains(t, err, "not from this list")
}

func TestAHugeBacklogIsALowerBoundButStuckSagasAreAllCounted(t *testing.T) {
	t.Parallel()
	pool := ct.Pool(t)
	fillTables(t, pool, 105_000, 1)
	stats := sure(ct.New(t, pool, jobs.Config{}).Stats(t.Context(), ""))(t)
	require.True(t, stats.Counts.AtLeast)
	require.EqualValues(t, 100_000, stats.Counts.Running+stats.Counts.Compensating)
	require.EqualValues(t, 105_000/4001, stats.Counts.Stuck)
	require.InDelta(t, 105_000, stats.Steps[0].OldestSeconds, 600)
	require.False(t, slices.ContainsFunc(stats.Definitions, func(d jobs.Definition) bool { return d.Drained }), "a bounded count proves no version empty")
}
