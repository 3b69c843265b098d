package jobs_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/store"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/jobs/internal/calendar"
	"github.com/oxbow/oxbow/saga"
)

// newSQLTimetable is a timetable whose database knows the saga.
func newSQLTimetable(t *testing.T) *timetable {
	tt := newTimetable(t, renewals, named("other"))
	require.NoError(t, tt.Schedule(t.Context(), dormant("taken", named("other").Request("", order{}))))
	return tt
}

// changes calls oxbow.schedule with the given arguments.
func (tt *timetable) changes(arguments string, values ...any) bool {
	tt.Helper()
	return ct.Count(tt.T, tt.pool, `SELECT changed::integer FROM oxbow.schedule(`+arguments+`)`, values...) == 1
}

func TestAScheduleFromSQLStartsItsTicksUntilSQLRemovesIt(t *testing.T) {
	tt := newSQLTimetable(t)
	require.True(t, tt.changes(`'ann', '@every 1s', 'renewal', '{"plan": "gold"}', reason => 'signed up'`))
	created := tt.stored("ann")
	require.Zero(t, created.NextAt)
	tt.work(renewals)
	pgtest.Eventually(t, "two ticks have started", func() bool { return len(tt.started("ann")) > 1 })
	first := tt.runOf(tt.started("ann")[0], saga.Completed)
	require.JSONEq(t, `{"plan": "gold"}`, string(first.Input))
	require.Equal(t, 1, ct.Count(t, tt.pool, `SELECT count(*) FROM oxbow.schedules WHERE date_trunc('second', since) + '1s' = $1 AND id = 'ann'`, first.StartAt))

	for _, removed := range []int{1, 0} {
		require.Equal(t, removed, ct.Count(t, tt.pool, `SELECT oxbow.unschedule('ann', 'left')::integer`))
	}
	require.Regexp(t, `^\[\S+ schedule ann signed up \S+ unschedule ann left\]$`, fmt.Sprint(tt.audited()))
	_, err := tt.pool.Exec(t.Context(), `SELECT oxbow.unschedule('taken', ' ')`)
	require.ErrorContains(t, err, "give a reason")
}

func TestSQLAndGoAgreeOnWhatIsTheSameSchedule(t *testing.T) {
	tt := newSQLTimetable(t)
	const same = `'ann', ' 0 9  * * *', 'renewal', '{"plan": "gold"}', 'Asia/Tokyo', $1, version => 1`
	s := jobs.Schedule{ID: "ann", Cron: "0 9 * * *", Zone: "Asia/Tokyo", Anchor: farOff, Request: renewals.Request("", membership{Plan: "gold"})}
	require.NoError(t, tt.Schedule(t.Context(), s))
	require.False(t, tt.changes(same, farOff))
	want := tt.stored("ann").NextAt

	require.NoError(t, tt.Unschedule(t.Context(), "ann", "again"))
	require.True(t, tt.changes(same, farOff))
	require.NoError(t, tt.Schedule(asAda(t), s))
	require.Len(t, tt.audited(), 1)
	tt.work(renewals)
	require.Empty(t, tt.caughtUp("ann"))
	require.Equal(t, want, tt.stored("ann").NextAt)
}

func TestANewTimingFromSQLKeepsAPauseAndLosesNoTickThatIsDue(t *testing.T) {
	tt := newSQLTimetable(t)
	tt.oweDays(dormant("ann", gold), 3)
	require.NoError(t, tt.Schedule(t.Context(), dormant("bob", gold)))
	require.NoError(t, tt.PauseSchedule(t.Context(), "ann", "disputed"))
	for _, id := range []string{"ann", "bob"} {
		require.True(t, tt.changes(`$1, '@every 1000h', 'renewal', '{"plan": "silver"}'`, id))
	}
	require.Equal(t, jobs.SchedulePaused, tt.stored("ann").State)
	require.NoError(t, tt.ResumeSchedule(t.Context(), "ann", jobs.StartMissed, "settled"))
	tt.work(renewals)
	require.Equal(t, januaryRefs("ann", 3), tt.caughtUp("ann"))
	require.Empty(t, tt.caughtUp("bob"))
	for _, id := range []string{"ann", "bob"} {
		require.WithinDuration(t, time.Now().Add(1000*time.Hour), tt.stored(id).NextAt, time.Hour)
	}
}

func TestInputFromSQLThatDoesNotFitIsHeldLongBeforeItsTick(t *testing.T) {
	tt := newSQLTimetable(t)
	require.NoError(t, tt.Schedule(t.Context(), dormant("changed", gold)))
	tt.work(renewals)
	for _, id := range []string{"new", "changed"} {
		require.True(t, tt.changes(`$1, '@daily', 'renewal', '{"card": 90817263}', anchor => $2`, id, farOff))
		pgtest.Eventually(t, id+" is held", func() bool { return tt.stored(id).State == jobs.ScheduleHeld })
		require.Contains(t, tt.stored(id).HeldFor, "card")
		require.NotContains(t, tt.stored(id).HeldFor, "90817263")

		require.True(t, tt.changes(`$1, '@daily', 'renewal', '{"card": "tok"}', anchor => $2`, id, farOff))
		pgtest.Eventually(t, id+" is in line", func() bool {
			return ct.Count(t, tt.pool, `SELECT count(*) FROM oxbow.schedules WHERE id = $1 AND due_at = date_trunc('second', $2::timestamptz)`, id, farOff) == 1
		})
		require.Empty(t, tt.started(id))
	}
}

func TestSQLRefusesABadScheduleByName(t *testing.T) {
	tt := newSQLTimetable(t)
	tx := begin(t, tt.pool)
	for arguments, want := range map[string]string{
		`'a', '61 * * * *', 'renewal', '{}'`:                       `'61 * * * *' cannot be used: write the minute`,
		`'a', '0 0 30 2 *', 'renewal', '{}'`:                       "names no day",
		`'a', NULL, 'renewal', '{}'`:                               "five fields",
		`'a', '@every 30d', 'renewal', '{}'`:                       "such as 90s",
		`'a', '@daily', 'unheard_of', '{}'`:                        "unknown saga 'unheard_of'",
		`'a', '@daily', 'renewal', NULL`:                           "SQL NULL",
		`'a', '@daily', 'renewal', to_jsonb(repeat('x', 1 << 20))`: "the limit",
		`'a', '@daily', 'renewal', '{}', anchor => 'infinity'`:     "100 years",
		`repeat('x', 235), '@daily', 'renewal', '{}'`:              "1 to 234 bytes",
		`'taken', '@daily', 'renewal', '{}'`:                       "already schedules saga 'other'",
		`'a', '@daily', 'renewal', '{}', 'Europe/Berln'`:           "'Europe/Berln' is not known",
		`'a', '@daily', 'renewal', '{}', 'Europe/BERLIN'`:          "is not known",
		`'a', '@daily', 'renewal', '{}', 'UTC+3'`:                  "is not known",
		`'a', '@daily', 'renewal', '{}', 'Etc/GMT+99'`:             "is not known",
		`'a', '@daily', 'renewal', '{}', 'PST'`:                    "is not known",
	} {
		_, err := tt.pool.Exec(t.Context(), `SELECT oxbow.schedule(`+arguments+`)`)
		require.ErrorContains(t, err, want)
		var why string
		require.NoError(t, tx.QueryRow(t.Context(), `SELECT error FROM oxbow.schedule(`+arguments+`, raise_errors => false)`).Scan(&why))
		require.Contains(t, why, want)
	}
	var zone string
	sure(tx.Exec(t.Context(), `SET LOCAL timezone = 'Asia/Tokyo'; SELECT oxbow.schedule('a', '@daily', 'renewal', '{}', 'Etc/GMT+3')`))(t)
	require.NoError(t, tx.QueryRow(t.Context(), `SHOW timezone`).Scan(&zone))
	require.Equal(t, "Asia/Tokyo", zone)
}

func TestSQLPassesTheUsualCronExpressionsAndNoneThatAWorkerRefuses(t *testing.T) {
	t.Parallel()
	usual := []string{
		"* * * * *", "*/15 9-17 * * MON-FRI", "0 0 L * *", "0 0 29 feb *", "0 0 30 2 1", "0 22-2 * NOV-FEB FRI-MON", "0 0 * * 7", "5/10 0 1,15 */3 *",
		"0 9 * * FRI#2", "0 9 * * 0#L", "@hourly", "@annually", "@every 1h30m", "@every 876000h",
	}
	items := strings.Fields(`* * * * 0 1 2 6 7 8 12 13 23 24 30 31 32 59 60 */1 */2 */7 */8 */12 */24 */31 */60 */0 1-5 5-1 30-31 31-30/2 1-5/4 1-5/5 30/1 7/2 6-0/2 7-1/2
		1,2 30,* 2,4 1, FEB feb-APR FEB/11 SUN sat-SUN MON/2 1MON MONTUE */MON L 1,L 5#5 7#1 8#1 MON#0 FEB#1 ? -1 1- 01 001 x`)
	crons, random := usual, rand.New(rand.NewPCG(1, 2))
	for range 4000 {
		fields := []string{"0", "0", "*", "*", "*"}
		if random.IntN(3) == 0 {
			fields[2], fields[3] = "30", "2"
		}
		for range 1 + random.IntN(2) {
			fields[random.IntN(5)] = items[random.IntN(len(items))]
		}
		crons = append(crons, strings.Join(fields, " "))
	}
	crons = append(crons, "@every ", "@every 0s", "@every 876001h", "@every 999999999h", "@Daily")
	rows, _ := ct.Pool(t).Query(t.Context(), `SELECT cron FROM unnest($1::text[]) cron WHERE oxbow.cron_fault(cron) IS NULL`, crons)
	passed := sure(pgx.CollectRows(rows, pgx.RowTo[string]))(t)
	require.Subset(t, passed, usual)
	for _, cron := range passed {
		ticks, err := calendar.New(store.Timing{Cron: cron, Zone: "UTC"})
		require.NoError(t, err)
		_, err = ticks.After(dayOf2024(time.January, 1))
		require.NoError(t, err)
	}
}
