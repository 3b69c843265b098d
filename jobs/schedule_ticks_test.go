package jobs_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/store"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

var gold = renewals.Request("", membership{Plan: "gold", Card: "tok_visa_77"})

func TestADailyScheduleStartsOneSagaADayAcrossBothChangesOfDaylightSaving(t *testing.T) {
	tt := newTimetable(t, renewals)
	for id, first := range map[string]time.Time{"spring": dayOf2024(time.March, 30), "autumn": dayOf2024(time.October, 26)} {
		tt.owe(dormant(id, gold), store.Timing{Cron: "30 2 * * *", Zone: "Europe/Berlin", Since: first}, first.Add(60*time.Hour))
	}
	tt.work(renewals)
	require.Equal(t, []string{"spring@2024-03-30T01:30:00Z", "spring@2024-03-31T01:00:00Z", "spring@2024-04-01T00:30:00Z"}, tt.caughtUp("spring"))
	require.Equal(t, []string{"autumn@2024-10-26T00:30:00Z", "autumn@2024-10-27T00:30:00Z", "autumn@2024-10-28T01:30:00Z"}, tt.caughtUp("autumn"))
}

func TestAMonthlyScheduleFromThe31stOfJanuaryKeepsToTheEndOfTheMonth(t *testing.T) {
	tt := newTimetable(t, renewals)
	signedUp := dayOf2024(time.January, 31)
	tt.owe(dormant("ann", gold), store.Timing{Cron: "@monthly", Zone: "UTC", Anchor: signedUp, Since: signedUp}, dayOf2024(time.April, 1))
	tt.work(renewals)
	require.Equal(t, []string{"ann@2024-02-29T00:00:00Z", "ann@2024-03-31T00:00:00Z"}, tt.caughtUp("ann"))
}

func TestARenewalInFlightEndsAsUsualWhenItIsUnscheduledAndNoOtherStarts(t *testing.T) {
	g := newGate()
	def := saga.Define("renewal", 1, saga.Pivot("charge", g.do))
	tt := newTimetable(t, def)
	require.NoError(t, tt.Schedule(t.Context(), jobs.Schedule{ID: "ann", Cron: "@every 1s", Request: def.Request("", order{})}))
	tt.work(def)
	call := nextCall(t, g)
	require.NoError(t, tt.Unschedule(t.Context(), "ann", "cancelled"))
	refs := tt.started("ann")

	_, tick, _ := jobs.TickOf(refs[len(refs)-1])
	pgtest.Eventually(t, "its next tick has passed", func() bool { return ct.Count(t, tt.pool, `SELECT (now() > $1)::integer`, tick.Add(time.Second)) == 1 })
	tt.passOver(def.Request("", order{}))
	for range len(refs) + 2 {
		g.answer <- nil
	}
	run := tt.runOf(call.Ref, saga.Completed)
	require.Equal(t, refs, tt.started("ann"))
	require.Equal(t, "ann@"+run.StartAt.UTC().Format(time.RFC3339), run.Ref)
	require.False(t, run.CreatedAt.Before(run.StartAt), "it started before its tick")
}

func TestManyWorkersStartOneSagaForEachTickOldestFirst(t *testing.T) {
	const schedules, days = 10, 12
	var mu sync.Mutex
	charges := map[string]map[string]bool{}
	def := saga.Define("renewal", 1, saga.Pivot("charge", func(_ context.Context, c saga.Call[int]) (int, error) {
		mu.Lock()
		defer mu.Unlock()
		if charges[c.Ref] == nil {
			charges[c.Ref] = map[string]bool{}
		}
		charges[c.Ref][c.Key] = true
		return 0, nil
	}))
	tt := newTimetable(t, def)
	for range 3 {
		tt.work(def)
	}
	for i := range schedules {
		tt.oweDays(dormant(fmt.Sprint("c", i), def.Request("", i)), days)
	}
	for i := range schedules {
		require.Equal(t, januaryRefs(fmt.Sprint("c", i), days), tt.caughtUp(fmt.Sprint("c", i)))
	}
	awaitRows(t, tt.pool, schedules*days, "ended")
	mu.Lock()
	defer mu.Unlock()
	require.Len(t, charges, schedules*days)
	for ref, keys := range charges {
		require.Len(t, keys, 1, ref)
	}
	require.Zero(t, ct.Count(t, tt.pool, `SELECT count(*) FROM oxbow.alerts WHERE kind = 'ref_taken'`))
}

func TestABacklogHoldsUpNoOtherScheduleAndStopsWhenItIsUnscheduled(t *testing.T) {
	tt := newTimetable(t, renewals)
	tt.owe(dormant("flood", gold), store.Timing{Cron: "@every 1s", Zone: "UTC", Since: dayOf2024(time.January, -400)}, dayOf2024(time.January, 0))
	tt.oweDays(dormant("ann", gold), 3)
	tt.work(renewals)
	require.Equal(t, januaryRefs("ann", 3), tt.caughtUp("ann"))

	require.NoError(t, tt.Unschedule(t.Context(), "flood", "a mistake"))
	refs := tt.started("flood")
	require.IsIncreasing(t, refs)
	tt.passOver(gold)
	require.Equal(t, refs, tt.started("flood"))
}

func TestATickThatAWorkerHasReadDoesNotStartOnceItsScheduleHasChanged(t *testing.T) {
	tt := newTimetable(t, renewals)
	ctx, db := t.Context(), store.New(tt.pool, "oxbow")
	for id, change := range map[string]func(id string) error{
		"removed": func(id string) error { return tt.Unschedule(ctx, id, "why") },
		"paused":  func(id string) error { return tt.PauseSchedule(ctx, id, "why") },
		"repriced": func(id string) error {
			return tt.Schedule(ctx, dormant(id, renewals.Request("", membership{Plan: "free"})))
		},
		"same": func(id string) error { return tt.Schedule(ctx, dormant(id, gold)) },
	} {
		tt.oweDays(dormant(id, gold), 1)
		read := sure(db.Schedule(ctx, db.Direct(), id, false))(t)
		require.NoError(t, change(id))
		req := gold.At(read.Next.At)
		req.Ref = januaryRefs(id, 1)[0]
		turn := store.Turn{Schedule: read, Request: req, SagaID: read.Revision, Next: store.Tick{At: farOff}, Timings: read.Timings}
		require.Empty(t, sure(db.TakeTurns(ctx, []store.Turn{turn}))(t))
		require.Equal(t, id == "same", len(tt.started(id)) == 1, id)
	}
}

func TestAScheduleMayAskForOnlyTheLatestOfItsMissedTicks(t *testing.T) {
	tt := newTimetable(t, renewals)
	s := dormant("report", gold)
	s.LatestOnly = true
	tt.oweDays(s, 20)
	tt.work(renewals)
	require.Equal(t, []string{"report@2024-01-20T00:00:00Z"}, tt.caughtUp("report"))
}

func TestALateTickIsItsSagasStartTimeAndLeavesItItsWholeDeadline(t *testing.T) {
	def := renewals.Deadline(time.Hour)
	tt := newTimetable(t, def)
	tt.oweDays(dormant("ann", gold), 1)
	tt.work(def)
	run := tt.runOf(tt.caughtUp("ann")[0], saga.Completed)
	require.Equal(t, dayOf2024(time.January, 1), run.StartAt.UTC())
	require.False(t, run.Overdue)
	require.JSONEq(t, string(gold.Input), string(run.Input))
	require.Equal(t, run.ID, tt.stored("ann").LastSagaID)
}

// restoreTo forgets all sagas and has a schedule owe its tick again, as a backup from before that would.
func (tt *timetable) restoreTo(s jobs.Schedule, worker *jobs.Client, def saga.Runnable) {
	require.NoError(tt, worker.Stop(tt.Context()))
	exec(tt.T, tt.pool, `TRUNCATE oxbow.sagas, oxbow.live, oxbow.ended, oxbow.history, oxbow.river_job CASCADE`)
	tt.oweDays(s, 1)
	tt.noteRestore()
	tt.work(def)
}

// noteRestore declares a restore and says that the schedules have been checked.
func (tt *timetable) noteRestore() {
	require.NoError(tt, tt.DeclareRestore(tt.Context(), "a disk snapshot"))
	require.NoError(tt, tt.AcknowledgeAlert(tt.Context(), sure(tt.Restore(tt.Context()))(tt.T).AlertID, "checked"))
}

func TestAScheduleThatARestoreMayHaveRevivedWaitsForAPerson(t *testing.T) {
	tt := newTimetable(t, renewals)
	tt.oweDays(dormant("ann", gold), 1)
	require.NoError(t, tt.DeclareRestore(t.Context(), "a disk snapshot"))
	ct.Start(t, tt.pool, brisk(renewals))
	awaitRows(t, tt.pool, 1, "schedules WHERE held_for LIKE '%restored%'")
	require.Empty(t, tt.started("ann"))
	require.NoError(t, tt.AcknowledgeAlert(t.Context(), sure(tt.Restore(t.Context()))(t).AlertID, "checked"))
	require.Len(t, tt.caughtUp("ann"), 1)
}

func TestATickThatARestoreRepeatsHasTheSameKeysAndIsInDoubt(t *testing.T) {
	calls := make(chan saga.Call[membership], 100)
	def := saga.Define("renewal", 1, saga.Pivot("charge", func(_ context.Context, c saga.Call[membership]) (string, error) {
		calls <- c
		return "", nil
	}).KeyTTL(100*365*24*time.Hour))
	tt := newTimetable(t, def)
	tt.oweDays(dormant("ann", gold), 1)
	worker := tt.work(def)
	tt.runOf(tt.caughtUp("ann")[0], saga.Completed)
	first := <-calls

	tt.restoreTo(dormant("ann", gold), worker, def)
	tt.runOf(tt.caughtUp("ann")[0], saga.Completed)
	for range len(calls) - 1 {
		<-calls
	}
	again := <-calls
	require.Equal(t, first.Key, again.Key)
	require.True(t, again.InDoubt)
}

func TestATickThatARestoreRepeatsIsNotResentOnceItsKeyMayBeForgotten(t *testing.T) {
	tt := newTimetable(t, renewals)
	tt.restoreTo(dormant("ann", gold), tt.Client, renewals)
	run := tt.runOf(tt.caughtUp("ann")[0], saga.Stuck)
	require.True(t, run.Restored)
	require.Empty(t, run.Outputs)
}

func TestTheChildOfATickThatARestoreRepeatsIsNotResentEither(t *testing.T) {
	var charges atomic.Int64
	payment := saga.Define("payment", 1, saga.Pivot("charge", func(context.Context, saga.Call[membership]) (int64, error) { return charges.Add(1), nil }))
	def := saga.Define("renewal", 1, saga.Pivot("pay", saga.Child(payment,
		func(c saga.Call[membership]) membership { return c.Input }, func(run *saga.Run) string { return run.ID })).KeyTTL(100*365*24*time.Hour))
	tt := newTimetable(t, def, payment)
	tt.oweDays(dormant("ann", gold), 1)
	tt.noteRestore()
	tt.work(def, payment)
	pgtest.Eventually(t, "a saga has stuck or ended", func() bool {
		return ct.Count(t, tt.pool, `SELECT (SELECT count(*) FROM oxbow.live WHERE status = 'stuck') + (SELECT count(*) FROM oxbow.ended)`) > 0
	})
	require.Zero(t, charges.Load())
}

func TestATickAfterARestoreIsNotInDoubt(t *testing.T) {
	tt := newTimetable(t, renewals)
	tt.restoreTo(dormant("ann", gold), tt.Client, renewals)
	tt.caughtUp("ann")
	require.NoError(t, tt.Schedule(t.Context(), jobs.Schedule{ID: "bob", Cron: "@every 1s", Request: gold}))
	pgtest.Eventually(t, "a tick has started", func() bool { return len(tt.started("bob")) > 0 })
	for _, event := range sure(tt.Story(t.Context(), tt.runOf(tt.started("bob")[0], saga.Completed).ID))(t).History {
		require.NotEqual(t, "restored", event.Kind)
	}
}

func TestAnotherApplicationOnTheSchemaStartsOnlyItsOwnTicks(t *testing.T) {
	other := named("other")
	tt := newTimetable(t, renewals, other)
	following := gold
	following.Version = 0
	tt.oweDays(dormant("pinned", gold), 1)
	tt.oweDays(dormant("following", following), 1)
	tt.work(other)
	tt.passOver(other.Request("", order{}))
	require.Empty(t, append(tt.started("pinned"), tt.started("following")...))
}

func TestAHookHearsOfHeldTicksAndOfTheirEnd(t *testing.T) {
	tt := newTimetable(t, renewals)
	tt.oweDays(dormant("ann@example.com", saga.Request{Name: "renewal", Input: []byte(`{}`)}), 1)
	exec(t, tt.pool, `UPDATE oxbow.schedules SET zone = 'Mars/Olympus'`)
	heard := make(chan jobs.Alert, 1000)
	cfg := jobs.WithTiming(ct.Sagas(renewals), 0, 300*time.Millisecond)
	cfg.OnAlert = func(_ context.Context, alert jobs.Alert) error {
		heard <- alert
		return nil
	}
	ct.Start(t, tt.pool, cfg)
	hear := func(cleared bool) (alert jobs.Alert) {
		pgtest.Eventually(t, "the hook is called", func() bool {
			if len(heard) > 0 {
				alert = <-heard
			}
			return alert.Code == "held" && alert.Cleared() == cleared
		})
		return alert
	}
	raised := hear(false)
	require.Contains(t, raised.Message, "Mars/Olympus")
	require.NotContains(t, raised.Message, "ann@")
	require.NoError(t, tt.Unschedule(t.Context(), "ann@example.com", "damaged"))
	require.Equal(t, raised.Key, hear(true).Key)
}

func TestATickWhoseSagaWasPrunedIsNotStartedAgain(t *testing.T) {
	tt := newTimetable(t, renewals)
	tt.oweDays(dormant("ann", gold), 2)
	ct.Start(t, tt.pool, keeping(time.Millisecond, renewals))
	tt.caughtUp("ann")
	awaitRows(t, tt.pool, 0, "sagas")
	require.NoError(t, tt.Schedule(t.Context(), dormant("ann", renewals.Request("", membership{Plan: "free"}))))
	require.True(t, tt.stored("ann").NextAt.After(time.Now()))
	tt.passOver(gold)
	require.Equal(t, dayOf2024(time.January, 2), tt.stored("ann").LastAt)
	require.Empty(t, tt.started("ann"))
}

func TestASagaThatAlreadyHasATicksRefStandsForThatTick(t *testing.T) {
	tt := newTimetable(t, renewals)
	refs := januaryRefs("ann", 3)
	ct.Enqueue(t, tt.Client, renewals.Request(refs[0], membership{Plan: "gold", Card: "tok_visa_77"}))
	discounted := ct.Enqueue(t, tt.Client, renewals.Request(refs[1], membership{Plan: "half price"}))
	tt.oweDays(dormant("ann", gold), 3)
	tt.work(renewals)
	require.Equal(t, refs, tt.caughtUp("ann"))

	alert := tt.alerted(jobs.AlertRefTaken, 1)[0]
	require.Equal(t, discounted, alert.SagaID)
	require.NoError(t, tt.AcknowledgeAlert(t.Context(), alert.ID, "support gave a discount"))
	tt.alerted(jobs.AlertRefTaken, 0)
}

func TestAnOpenTransactionHoldsUpOnlyTheScheduleThatItChanges(t *testing.T) {
	tt := newTimetable(t, renewals)
	for _, id := range []string{"repeated", "removed", "enqueued", "bystander"} {
		tt.oweDays(dormant(id, gold), 2)
	}
	ctx, tx := t.Context(), begin(t, tt.pool)
	require.NoError(t, tt.ScheduleTx(ctx, tx, dormant("repeated", gold)))
	require.NoError(t, tt.ScheduleTx(ctx, tx, dormant("new", gold)))
	require.NoError(t, tt.UnscheduleTx(ctx, tx, "removed", "cancelled"))
	sure(tt.EnqueueTx(ctx, tx, renewals.Request(januaryRefs("enqueued", 1)[0], membership{})))(t)
	tt.work(renewals)
	require.Len(t, tt.caughtUp("repeated"), 2)
	require.Len(t, tt.caughtUp("bystander"), 2)
	require.Empty(t, tt.started("removed"))
	pgtest.Eventually(t, "the blocked tick says why", func() bool { return tt.stored("enqueued").State == jobs.ScheduleHeld })
	require.Contains(t, tt.stored("enqueued").HeldFor, "another transaction")

	require.NoError(t, tx.Rollback(ctx))
	require.Len(t, tt.caughtUp("removed"), 2)
	require.Len(t, tt.caughtUp("enqueued"), 2)
	_, err := tt.GetSchedule(ctx, "new")
	require.ErrorIs(t, err, jobs.ErrNotFound)
}

func TestTicksWithNoWorkerWaitAndRaiseAnAlert(t *testing.T) {
	v2 := renewalOf[membership](2)
	tt := newTimetable(t, renewals)
	tt.oweDays(dormant("ann", gold), 2)
	tt.work(v2, named("other"))
	alert := tt.alerted(jobs.AlertSchedule, 1)[0]
	require.Equal(t, "renewal has scheduled ticks that are not starting (unserved)", alert.Summary())
	require.Contains(t, alert.Message, "renewal v1")
	require.Empty(t, tt.started("ann"))
	require.Equal(t, jobs.ScheduleLate, tt.stored("ann").State)
	require.Equal(t, jobs.CheckFailed, checkNamed(t, tt.Doctor(t.Context()), "schedules").Level)
	drained := func() bool {
		definitions := sure(tt.Definitions(t.Context()))(t)
		return definitions[len(definitions)-1].Drained
	}
	require.False(t, drained(), "a schedule still names v1")

	require.NoError(t, tt.Schedule(t.Context(), dormant("ann", v2.Request("", membership{}))))
	require.Equal(t, januaryRefs("ann", 2), tt.caughtUp("ann"))
	require.Equal(t, 2, tt.runOf(januaryRefs("ann", 1)[0], saga.Completed).Version)
	tt.alerted(jobs.AlertSchedule, 0)
	require.True(t, drained())
}

func TestATickThatNoWorkerTakesRaisesAnAlertThoughItsSagaIsServed(t *testing.T) {
	tt := newTimetable(t, renewals)
	tt.oweDays(dormant("ann", gold), 1)
	tx := begin(t, tt.pool)
	require.NoError(t, tt.UnscheduleTx(t.Context(), tx, "ann", "never committed"))
	tt.work(renewals)
	pgtest.Eventually(t, "the alert says that it is late", func() bool { return tt.alerted(jobs.AlertSchedule, 1)[0].Code == "late" })
}

func TestInputThatADeployCannotTakeHoldsItsTicksUntilTheRollback(t *testing.T) {
	type slimmer struct {
		Plan string `json:"plan"`
	}
	tt := newTimetable(t, renewals)
	following := gold
	following.Version = 0
	tt.oweDays(dormant("ann", following), 2)
	tt.oweDays(dormant("bob", saga.Request{Name: "renewal", Input: []byte(`{"plan":"free"}`)}), 1)
	deployed := tt.work(renewalOf[slimmer](2))
	require.Equal(t, 2, tt.runOf(tt.caughtUp("bob")[0], saga.Completed).Version)

	pgtest.Eventually(t, "an alert names the field", func() bool {
		alerts := sure(tt.Alerts(t.Context(), jobs.AlertFilter{Kind: jobs.AlertSchedule}))(t)
		return len(alerts) == 1 && alerts[0].Code == "held" && strings.Contains(alerts[0].Message, "card is not a known field")
	})
	held := sure(tt.Schedules(t.Context(), jobs.ScheduleFilter{State: jobs.ScheduleHeld}, jobs.Paging{}))(t).Items
	require.Len(t, held, 1)
	require.Equal(t, "ann", held[0].ID)
	require.Empty(t, tt.started("ann"))

	require.NoError(t, deployed.Stop(t.Context()))
	tt.work(renewals)
	require.Equal(t, januaryRefs("ann", 2), tt.caughtUp("ann"))
	require.Equal(t, 1, tt.runOf(januaryRefs("ann", 1)[0], saga.Completed).Version)
	require.Equal(t, jobs.ScheduleActive, tt.stored("ann").State)
	tt.alerted(jobs.AlertSchedule, 0)
}

func TestADamagedScheduleIsHeldAndCanBeRemoved(t *testing.T) {
	tt := newTimetable(t, renewals)
	for id, damage := range map[string]string{"zone": `zone = 'Mars/Olympus'`, "earlier": `earlier = '{'`, "encrypted": `input = '\x01ff'`} {
		tt.oweDays(dormant(id, gold), 1)
		exec(t, tt.pool, `UPDATE oxbow.schedules SET `+damage+` WHERE id = $1`, id)
	}
	tt.work(renewals)
	tt.passOver(gold)
	for _, id := range []string{"zone", "earlier", "encrypted"} {
		pgtest.Eventually(t, id+" is held for that", func() bool { return strings.Contains(tt.stored(id).HeldFor, id) })
		require.NoError(t, tt.Unschedule(t.Context(), id, "damaged"))
	}
}
