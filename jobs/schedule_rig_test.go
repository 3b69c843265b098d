package jobs_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/store"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/jobs/internal/calendar"
	"github.com/oxbow/oxbow/saga"
)

type membership struct {
	Plan string `json:"plan"`
	Card string `json:"card" oxbow:"secret"`
}

func renewalOf[In any](version int) *saga.Definition[In] {
	return saga.Define("renewal", version, saga.Pivot("charge", func(_ context.Context, c saga.Call[In]) (string, error) { return c.Key, nil }))
}

var (
	renewals = renewalOf[membership](1)
	// farOff keeps a schedule from having ticks but those that a test makes it owe.
	farOff = time.Now().AddDate(50, 0, 0)
)

func dayOf2024(month time.Month, day int) time.Time {
	return time.Date(2024, month, day, 0, 0, 0, 0, time.UTC)
}

// timetable is a database, and a client on it that starts no ticks.
type timetable struct {
	*testing.T
	*jobs.Client
	pool *pgxpool.Pool
}

func newTimetable(t *testing.T, defs ...saga.Runnable) *timetable {
	t.Parallel()
	pool := ct.Pool(t)
	return &timetable{t, ct.New(t, pool, ct.Sagas(defs...)), pool}
}

// work starts a worker that is quick to raise alerts and try held ticks again.
func (tt *timetable) work(defs ...saga.Runnable) *jobs.Client {
	return ct.Start(tt.T, tt.pool, jobs.WithTiming(ct.Sagas(defs...), 0, 300*time.Millisecond))
}

func dormant(id string, req saga.Request) jobs.Schedule {
	return jobs.Schedule{ID: id, Cron: "@daily", Anchor: farOff, Request: req}
}

// owe schedules s, and makes it as if an outage had kept it from starting the ticks of timing until then.
func (tt *timetable) owe(s jobs.Schedule, timing store.Timing, until time.Time) {
	tt.Helper()
	require.NoError(tt, tt.Schedule(tt.Context(), s))
	first := sure(sure(calendar.New(timing))(tt.T).After(timing.Since))(tt.T)
	exec(tt.T, tt.pool, `UPDATE oxbow.schedules SET earlier = $2, since = $3, next_at = $4, due_at = $4, next_local = $5, revision = DEFAULT WHERE id = $1`,
		s.ID, string(sure(json.Marshal([]store.Timing{timing}))(tt.T)), until, first.At, first.Local)
}

// oweDays is owe for the first days of January 2024, at midnight.
func (tt *timetable) oweDays(s jobs.Schedule, days int) {
	tt.Helper()
	tt.owe(s, store.Timing{Cron: "@daily", Zone: "UTC", Since: dayOf2024(time.January, 0)}, dayOf2024(time.January, days))
}

func (tt *timetable) stored(id string) *jobs.StoredSchedule {
	tt.Helper()
	return sure(tt.GetSchedule(tt.Context(), id))(tt.T)
}

// started lists the refs of a schedule's sagas in the order of their creation.
func (tt *timetable) started(id string) []string {
	tt.Helper()
	rows, _ := tt.pool.Query(tt.Context(), `SELECT ref FROM oxbow.sagas WHERE starts_with(ref, $1 || '@') ORDER BY created_at`, id)
	return sure(pgx.CollectRows(rows, pgx.RowTo[string]))(tt.T)
}

// caughtUp returns started once a dormant schedule owes nothing.
func (tt *timetable) caughtUp(id string) []string {
	tt.Helper()
	pgtest.Eventually(tt, id+" has caught up", func() bool { return tt.stored(id).NextAt.After(time.Now()) })
	return tt.started(id)
}

// passOver returns once a worker of def has been through the schedules that were due before the call.
func (tt *timetable) passOver(req saga.Request) {
	tt.Helper()
	id := fmt.Sprint("witness-", time.Now().UnixNano())
	tt.oweDays(dormant(id, req), 2) // its second turn is at the back of the line
	tt.caughtUp(id)
}

func (tt *timetable) runOf(ref string, want saga.Status) *saga.Run {
	tt.Helper()
	return ct.Wait(tt.T, tt.Client, sure(tt.Find(tt.Context(), "renewal", ref))(tt.T).ID, want)
}

// alerted waits for n open alerts of a kind.
func (tt *timetable) alerted(kind jobs.AlertKind, n int) (alerts []jobs.Alert) {
	tt.Helper()
	pgtest.Eventually(tt, fmt.Sprint(n, " alerts of kind ", kind), func() bool {
		alerts = sure(tt.Alerts(tt.Context(), jobs.AlertFilter{Kind: kind}))(tt.T)
		return len(alerts) == n
	})
	return alerts
}

func januaryRefs(id string, days int) (refs []string) {
	for day := range days {
		refs = append(refs, id+"@"+dayOf2024(time.January, day+1).Format(time.RFC3339))
	}
	return refs
}
