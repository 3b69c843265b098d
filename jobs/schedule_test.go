package jobs_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func (tt *timetable) audited() (lines []string) {
	for _, e := range sure(tt.Audit(tt.Context(), jobs.AuditFilter{}, jobs.Paging{}))(tt.T).Items {
		lines = append([]string{strings.TrimSpace(fmt.Sprintf("%s %s %s %s", e.Actor, e.Action, e.Subject, e.Reason))}, lines...)
	}
	return lines
}

func TestSchedulingTheSameAgainChangesNothing(t *testing.T) {
	tt := newTimetable(t, renewals)
	s := jobs.Schedule{ID: "ann", Cron: "@every 720h", Request: renewals.Request("ignored", membership{Plan: "gold"})}
	var callers errgroup.Group
	for range 8 {
		callers.Go(func() error { return tt.Schedule(asAda(t), s) })
	}
	require.NoError(t, callers.Wait())
	first := tt.stored("ann")
	require.WithinRange(t, first.NextAt, first.CreatedAt.Add(720*time.Hour-time.Second), first.CreatedAt.Add(721*time.Hour))

	s.Cron, s.Zone, s.Request.Input = " @every  720h", "UTC", []byte(`{ "plan": "gold" }`)
	require.NoError(t, tt.Schedule(asAda(t), s))
	require.Equal(t, first, tt.stored("ann"))
	require.Equal(t, []string{"ada schedule ann"}, tt.audited())

	s.Request = gold
	require.NoError(t, tt.Schedule(asAda(t), s))
	require.JSONEq(t, string(gold.Input), string(tt.stored("ann").Input))
	require.Equal(t, first.NextAt, tt.stored("ann").NextAt, "a new request keeps the ticks")
}

func TestANewTimingCountsFromNowAndLosesNoTickThatIsDue(t *testing.T) {
	tt := newTimetable(t, renewals)
	tt.oweDays(dormant("ann", gold), 3)
	silver := renewals.Request("", membership{Plan: "silver"})
	require.NoError(t, tt.Schedule(t.Context(), jobs.Schedule{ID: "ann", Cron: "@every 1000h", Request: silver}))
	tt.work(renewals)
	require.Equal(t, januaryRefs("ann", 3), tt.caughtUp("ann"))
	require.JSONEq(t, string(silver.Input), string(tt.runOf(januaryRefs("ann", 1)[0], saga.Completed).Input))
	require.WithinDuration(t, time.Now().Add(1000*time.Hour), tt.stored("ann").NextAt, time.Hour)
	require.Zero(t, ct.Count(t, tt.pool, `SELECT count(earlier) FROM oxbow.schedules`))
}

func TestAPausedScheduleStartsNothingAndItsTicksAreSkippedOrStartedOnResuming(t *testing.T) {
	tt := newTimetable(t, renewals)
	ctx := asAda(t)
	for _, id := range []string{"ann", "bob"} {
		tt.oweDays(dormant(id, renewals.Request("", membership{Card: "tok_old_card"})), 2)
		for range 2 {
			require.NoError(t, tt.PauseSchedule(ctx, id, "tok_old_card is disputed"))
		}
		require.NoError(t, tt.Schedule(t.Context(), dormant(id, gold)))
	}
	tt.work(renewals)
	tt.passOver(gold)
	paused := tt.stored("ann")
	require.Equal(t, "paused ada [hidden] is disputed", fmt.Sprint(paused.State, " ", paused.PausedBy, " ", paused.PauseReason))
	require.Empty(t, append(tt.started("ann"), tt.started("bob")...))

	require.ErrorIs(t, tt.ResumeSchedule(ctx, "ann", "", "settled"), jobs.ErrInvalid)
	for range 2 {
		require.NoError(t, tt.ResumeSchedule(ctx, "ann", jobs.SkipMissed, "settled"))
		require.NoError(t, tt.ResumeSchedule(ctx, "bob", jobs.StartMissed, "settled"))
	}
	require.Equal(t, januaryRefs("bob", 2), tt.caughtUp("bob"))
	require.Empty(t, tt.caughtUp("ann"))
	require.NoError(t, tt.Unschedule(ctx, "ann", "left"))
	require.Equal(t, []string{
		"ada pause_schedule ann [hidden] is disputed", "ada pause_schedule bob [hidden] is disputed",
		"ada resume_schedule ann (skip the ticks from 2024-01-01T00:00:00Z) settled", "ada resume_schedule bob (start the ticks from 2024-01-01T00:00:00Z) settled",
		"ada unschedule ann left",
	}, tt.audited())
}

func TestABadScheduleIsRefusedByNameAndLeavesTheTransactionUsable(t *testing.T) {
	tt := newTimetable(t, renewals, named("other"))
	// The transaction has the pool's only connection.
	config := tt.pool.Config()
	config.MaxConns = 1
	pool := sure(pgxpool.NewWithConfig(t.Context(), config))(t)
	t.Cleanup(pool.Close)
	ctx, client, tx := t.Context(), ct.New(t, pool, jobs.Config{}), begin(t, pool)
	require.NoError(t, tt.Schedule(ctx, dormant("taken", named("other").Request("", order{}))))
	for want, c := range map[string]struct {
		kind  error
		spoil func(*jobs.Schedule)
	}{
		`"61 * * * *"`:       {jobs.ErrInvalid, func(s *jobs.Schedule) { s.Cron = "61 * * * *" }},
		`"0 0 30 2 *" names`: {jobs.ErrInvalid, func(s *jobs.Schedule) { s.Cron = "0 0 30 2 *" }},
		`"Europe/Berln"`:     {jobs.ErrInvalid, func(s *jobs.Schedule) { s.Zone = "Europe/Berln" }},
		`ID "a\x00"`:         {jobs.ErrInvalid, func(s *jobs.Schedule) { s.ID = "a\x00" }},
		"set the anchor":     {jobs.ErrInvalid, func(s *jobs.Schedule) { s.Request = gold.At(farOff) }},
		"100 years":          {jobs.ErrInvalid, func(s *jobs.Schedule) { s.Anchor = farOff.AddDate(60, 0, 0) }},
		"Limits.Ref":         {jobs.ErrLimit, func(s *jobs.Schedule) { s.ID = strings.Repeat("x", 235) }},
		"unheard_of":         {jobs.ErrUnknownSaga, func(s *jobs.Schedule) { s.Request.Name = "unheard_of" }},
		"plann":              {jobs.ErrShape, func(s *jobs.Schedule) { s.Request.Input = []byte(`{"plann":""}`) }},
		`saga "other"`:       {jobs.ErrConflict, func(s *jobs.Schedule) { s.ID = "taken" }},
	} {
		s := dormant("ann", gold)
		c.spoil(&s)
		err := client.ScheduleTx(ctx, tx, s)
		require.ErrorIs(t, err, c.kind, want)
		require.ErrorContains(t, err, want)
	}
	require.ErrorIs(t, client.UnscheduleTx(ctx, tx, "ann", "typo"), jobs.ErrNotFound)
	require.ErrorIs(t, client.UnscheduleTx(ctx, tx, "\xff", "typo"), jobs.ErrNotFound)
	require.ErrorContains(t, client.UnscheduleTx(ctx, tx, "taken", " "), "give a reason")

	require.NoError(t, client.ScheduleTx(ctx, tx, dormant(strings.Repeat("x", 234), gold)))
	require.NoError(t, client.UnscheduleTx(ctx, tx, "taken", "moved"))
	require.NoError(t, tx.Commit(ctx))
	require.Equal(t, 234, ct.Count(t, tt.pool, `SELECT sum(length(id)) FROM oxbow.schedules`))
}

func TestSchedulesCommitWithADatabaseSQLTransaction(t *testing.T) {
	tt := newTimetable(t, renewals)
	ctx, tx := t.Context(), beginSQL(t, tt.pool)
	require.NoError(t, tt.ScheduleSQL(ctx, tx, jobs.Schedule{ID: "ann", Cron: "@daily", Request: gold}))
	require.NoError(t, tt.ScheduleSQL(ctx, tx, dormant("ann", gold)))
	require.NoError(t, tt.ScheduleSQL(ctx, tx, dormant("bob", gold)))
	require.NoError(t, tt.UnscheduleSQL(ctx, tx, "bob", "left"))
	require.Zero(t, ct.Count(t, tt.pool, `SELECT count(*) FROM oxbow.schedules`))
	require.NoError(t, tx.Commit())
	require.Equal(t, 1, ct.Count(t, tt.pool, `SELECT count(*) FROM oxbow.schedules`))
	require.Equal(t, farOff.Unix(), tt.stored("ann").Anchor.Unix())
}

func TestSchedulesAreListedByIDInPages(t *testing.T) {
	tt := newTimetable(t, renewals, named("other"))
	for _, id := range []string{"b/2", "a", "b/é", "b%", "b/1"} {
		require.NoError(t, tt.Schedule(t.Context(), dormant(id, gold)))
	}
	require.NoError(t, tt.Schedule(t.Context(), dormant("c", named("other").Request("", order{}))))
	require.NoError(t, tt.PauseSchedule(t.Context(), "b/2", "why"))
	tt.oweDays(dormant("a", gold), 1)
	for f, want := range map[jobs.ScheduleFilter]string{
		{}: "a b% b/1 b/2 b/é c", {Prefix: "b/"}: "b/1 b/2 b/é", {Prefix: "b%"}: "b%", {Prefix: "\x00"}: "", {Name: "other"}: "c",
		{State: jobs.ScheduleLate}: "a", {State: jobs.SchedulePaused}: "b/2", {Prefix: "b/", State: jobs.ScheduleActive}: "b/1 b/é",
	} {
		var ids []string
		for _, s := range allPages(t, 2, func(p jobs.Paging) (*jobs.Page[jobs.ScheduleSummary], error) { return tt.Schedules(t.Context(), f, p) }) {
			ids = append(ids, s.ID)
		}
		require.Equal(t, want, strings.Join(ids, " "), "%+v", f)
	}
	_, err := tt.Schedules(t.Context(), jobs.ScheduleFilter{State: "asleep"}, jobs.Paging{})
	require.ErrorContains(t, err, "asleep")
}
