package jobs_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestAReminderGoesOutWhileTheWaitIsOpenAndHoldsNothingUp(t *testing.T) {
	t.Parallel()
	d, g, pool := &diary{}, newGate(), ct.Pool(t)
	approve := approval(oneDay).Remind(time.Millisecond, saga.NoUndo("nudge", g.do)).Remind(time.Hour, saga.NoUndo("escalate", d.do()))
	def := saga.Define("s", 1, approve, d.step("pay"))
	client := ct.Start(t, pool, ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	<-g.entered
	require.NoError(t, client.Send(t.Context(), approve.Signal(def, "r", "yes")))
	ct.Wait(t, client, id, saga.Completed)
	g.answer <- nil
	awaitRows(t, pool, 0, "river_job")
	require.Equal(t, []string{"pay"}, d.all())
	require.Zero(t, ct.Count(t, pool, `SELECT count(*) FROM oxbow.alerts`))
}

func TestOfASignalAndAnExpiryThatFallDueWithAReminderOneWinsAndNoReminderFollows(t *testing.T) {
	t.Parallel()
	const within = 2 * time.Second
	d, pool := &diary{}, ct.Pool(t)
	approve := approval(within).Remind(within-time.Millisecond, saga.NoUndo("nudge", d.do()))
	def := saga.Define("s", 1, approve)
	first := ct.Start(t, pool, ct.Sagas(def))
	ids := enqueueOrders(t, first, def, 0, 30)
	for _, id := range ids {
		ct.Until(t, first, id, "it waits", func(run *saga.Run) bool { return run.Revision > 0 })
	}
	require.NoError(t, first.Stop(t.Context()))
	before := len(d.all())
	awaitRows(t, pool, 0, "river_job WHERE scheduled_at > now()")

	client, accepted := ct.New(t, pool, ct.Sagas(def)), make([]bool, len(ids))
	var signals sync.WaitGroup
	for i, id := range ids {
		signals.Go(func() {
			if err := client.Signal(t.Context(), id, "approve", "yes"); err != nil {
				assert.ErrorIs(t, err, jobs.ErrTooLate)
			} else {
				accepted[i] = true
			}
		})
		if i == len(ids)/3 {
			require.NoError(t, client.Start(t.Context()))
		}
	}
	signals.Wait()
	for i, id := range ids {
		ct.Wait(t, client, id, map[bool]saga.Status{true: saga.Completed, false: saga.Compensated}[accepted[i]])
	}
	require.Len(t, d.all(), before)
}

func TestADefaultIsStoredAsTheSignalOfAWaitThatExpires(t *testing.T) {
	t.Parallel()
	disputed, ctx := saga.Await[order, bool]("disputed", time.Millisecond, nil).Default(false), t.Context()
	def := saga.Define("s", 1, disputed)
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	require.False(t, disputed.Output(ct.Run(t, client, def.Request("r", order{}), saga.Completed)))
	require.NoError(t, client.Send(ctx, disputed.Signal(def, "r", false)))
	err := client.Send(ctx, disputed.Signal(def, "r", true))
	require.ErrorIs(t, err, jobs.ErrConflict)
	require.ErrorContains(t, err, "took its default")
}

func TestAStepWaitsUntilItsTimeAndIsAskedAgainThen(t *testing.T) {
	t.Parallel()
	d := &diary{}
	var at time.Time
	timed := d.step("timed").NotBefore(func(saga.Call[order]) time.Time {
		d.add("asked")
		at = time.Now().Add(300 * time.Millisecond)
		return at
	})
	overtaken := d.step("overtaken").Delay(time.Millisecond).When(func(saga.Call[order]) bool { return d.add("when") == 1 })
	def := saga.Define("s", 1, timed, overtaken)
	run := ct.Run(t, ct.Start(t, ct.Pool(t), ct.Sagas(def)), def.Request("r", order{}), saga.Completed)
	require.Equal(t, []string{"asked", "timed", "when", "when"}, d.all())
	require.False(t, run.EndedAt.Before(at.Truncate(time.Millisecond)))
	require.Equal(t, saga.StepSkipped, stepOf(run, "overtaken").State)
}

func TestAStepThatOnlyReadsPollsForLongerThanAKeyLasts(t *testing.T) {
	t.Parallel()
	d := &diary{}
	poll := saga.NoUndo("poll", func(_ context.Context, c saga.Call[order]) (string, error) {
		if d.add(fmt.Sprint(c.InDoubt)) < 4 {
			return "", saga.Pending(20 * time.Millisecond)
		}
		return "ready", nil
	}).KeyTTL(time.Millisecond).ReadOnly()
	def := saga.Define("s", 1, poll)
	ct.Run(t, ct.Start(t, ct.Pool(t), ct.Sagas(def)), def.Request("r", order{}), saga.Completed)
	require.Equal(t, slices.Repeat([]string{"false"}, 4), d.all())
}

func TestASignalByRefFindsASagaOfItsOwnTransactionAndNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	pool, ctx := ct.Pool(t), t.Context()
	rate := saga.Await[order, float64]("rate", time.Hour, nil)
	def := saga.Define("s", 1, rate)
	client := ct.Start(t, pool, ct.Sagas(def))
	tx := begin(t, pool)
	run := sure(client.EnqueueTx(ctx, tx, def.Request("r", order{})))(t)
	require.ErrorIs(t, client.SendTx(ctx, tx, rate.Signal(def, "other", 1)), jobs.ErrNotFound)
	require.ErrorIs(t, client.SendTx(ctx, tx, rate.Signal(def, "r", math.NaN())), jobs.ErrShape)
	require.NoError(t, client.SendTx(ctx, tx, rate.Signal(def, "r", 1.5)))
	require.NoError(t, tx.Commit(ctx))
	require.InDelta(t, 1.5, rate.Output(ct.Wait(t, client, run.ID, saga.Completed)), 0)
	require.NoError(t, client.SendSQL(ctx, beginSQL(t, pool), saga.Signal{Name: "s", Ref: "r", Wait: "rate", Value: []byte("1.5")}))
}
