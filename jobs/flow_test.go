package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func upTo(n int) (items []int) {
	for i := range n {
		items = append(items, i)
	}
	return items
}

func itemsOf(c saga.Call[order]) []int { return c.Input.Items }

func stuckSteps(run *saga.Run) (ids []string) {
	for _, step := range run.Steps {
		if step.State == saga.StepStuck {
			ids = append(ids, step.ID)
		}
	}
	return ids
}

func TestAFailedBranchWaitsForItsSiblingInDoubt(t *testing.T) {
	t.Parallel()
	d, left, right := &diary{}, newGate(), newGate()
	def := saga.Define("s", 1, d.step("a"), saga.Parallel(
		saga.Compensatable("left", left.do, d.undo()),
		saga.Sequence(saga.Compensatable("right", right.do, d.undo()).Retry(hasty), d.step("never")),
	), d.step("join"))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	<-left.entered
	<-right.entered
	left.answer <- saga.Fail(nil)
	ct.Until(t, client, id, "it turns back", func(run *saga.Run) bool { return run.Status == saga.Compensating })
	right.answer <- errors.New("lost")
	require.True(t, (<-right.entered).InDoubt)
	require.Equal(t, []string{"a"}, d.all())
	right.answer <- nil
	ct.Wait(t, client, id, saga.Compensated)
	require.Equal(t, []string{"a", "undo right", "undo a"}, d.all())
}

func TestTwoStuckBranchesAreResolvedEachByItself(t *testing.T) {
	t.Parallel()
	d, lost, pool := &diary{}, errors.New("lost"), ct.Pool(t)
	def := saga.Define("s", 1, saga.Parallel(d.step("left", lost), d.step("right", lost, lost, lost, nil)), d.step("join"))
	client := ct.Start(t, pool, ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	run := ct.Until(t, client, id, "both stick", func(run *saga.Run) bool { return len(stuckSteps(run)) == 2 })
	require.Equal(t, 2, openAlerts(t, pool, "stuck"))
	_, err := client.Resolve(t.Context(), id, jobs.Resolution{Action: jobs.Retry, Revision: run.Revision, Actor: "ops", Reason: "r"})
	require.ErrorContains(t, err, "name one")

	run = resolve(t, client, run, jobs.MarkDone, "left", `"left"`)
	require.Equal(t, []string{"right"}, stuckSteps(run))
	require.Equal(t, 1, openAlerts(t, pool, "stuck"))
	resolve(t, client, run, jobs.Retry, "right", "")
	ct.Wait(t, client, id, saga.Completed)
	require.Equal(t, 2, d.add("join"), "the join ran once")
}

func TestWhenItem700FailsNoMoreStartAndEachEffectIsUndoneOnce(t *testing.T) {
	t.Parallel()
	var effects, undos [1000]atomic.Int32
	var running, most atomic.Int32
	failed := make(chan struct{})
	ticket := saga.Compensatable("ticket", func(_ context.Context, c saga.Call[int]) (int, error) {
		now := running.Add(1)
		defer running.Add(-1)
		for seen := most.Load(); now > seen && !most.CompareAndSwap(seen, now); seen = most.Load() {
		}
		assert.Equal(t, fmt.Sprintf("%s:ticket.%d", c.SagaID, c.Input), c.Key)
		if c.Input == 700 {
			return 0, saga.Fail(nil)
		}
		if c.Input > 700 {
			<-failed
		}
		effects[c.Input].Add(1)
		return c.Input, nil
	}, func(_ context.Context, u saga.Undo[int, int]) error {
		assert.Equal(t, u.Input, u.Output)
		undos[u.Input].Add(1)
		return nil
	})
	def := saga.Define("s", 1, saga.Concurrency(8, saga.ForEach("each", itemsOf, ticket)))
	pool := ct.Pool(t)
	cfg := jobs.Config{Sagas: []saga.Runnable{def}, Workers: 3}
	ct.Start(t, pool, ct.Sagas(def))
	client := ct.Start(t, pool, cfg)
	id := ct.Enqueue(t, client, def.Request("r", order{Items: upTo(1000)}))
	pgtest.Eventually(t, "it turns back", func() bool {
		return ct.Count(t, pool, "SELECT count(*) FROM oxbow.live WHERE status = 'compensating'") == 1
	})
	close(failed)
	require.Equal(t, "ticket.700", ct.Wait(t, client, id, saga.Compensated).Cause.Step)
	require.LessOrEqual(t, most.Load(), int32(8))
	for i := range effects {
		require.Equal(t, effects[i].Load(), undos[i].Load(), i)
		require.LessOrEqual(t, effects[i].Load(), int32(1), i)
		require.False(t, i > 707 && effects[i].Load() > 0, i)
	}
	require.Equal(t, int32(1), effects[0].Load())
}

func TestAFanOutPastItsLimitIsParkedBeforeAnyItemRuns(t *testing.T) {
	t.Parallel()
	var ran atomic.Int32
	def := saga.Define("s", 1, saga.ForEach("each", itemsOf,
		saga.NoUndo("item", func(context.Context, saga.Call[int]) (int32, error) { return ran.Add(1), nil })))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	run := ct.Run(t, client, def.Request("many", order{Items: upTo(10_001)}), saga.Stuck)
	require.Contains(t, run.Cause.Message, "Limits.Items is 10000")
	ct.Run(t, client, def.Request("none", order{}), saga.Completed)
	require.Zero(t, ran.Load())
}

func approval(within time.Duration) *saga.Step[order, string] {
	return saga.Await("approve", within, func(_ saga.Call[order], verdict string) error {
		if verdict != "yes" {
			return errors.New("turned down")
		}
		return nil
	})
}

func TestSignalsAreStoredOnceAndRefusedByName(t *testing.T) {
	t.Parallel()
	d, pool, ctx := &diary{}, ct.Pool(t), t.Context()
	def := saga.Define("s", 1, d.step("a"), approval(time.Hour))
	client := ct.Start(t, pool, ct.Sagas(def))

	tx := begin(t, pool)
	run, err := client.EnqueueTx(ctx, tx, def.Request("early", order{}))
	require.NoError(t, err)
	require.ErrorIs(t, client.SignalTx(ctx, tx, run.ID, "aprove", "yes"), jobs.ErrUnknownSignal)
	require.ErrorIs(t, client.SignalTx(ctx, tx, run.ID, "a", "yes"), jobs.ErrUnknownSignal)
	require.ErrorIs(t, client.SignalTx(ctx, tx, run.ID, "approve", 1), jobs.ErrShape)
	require.NoError(t, client.SignalTx(ctx, tx, run.ID, "approve", "yes"))
	require.ErrorIs(t, client.SignalTx(ctx, tx, run.ID, "approve", "no"), jobs.ErrConflict)
	require.NoError(t, tx.Commit(ctx))
	ct.Wait(t, client, run.ID, saga.Completed)
	require.NoError(t, client.Signal(ctx, run.ID, "approve", "yes"))
	require.ErrorIs(t, client.Signal(ctx, run.ID, "approve", "no"), jobs.ErrConflict)

	id := ct.Enqueue(t, client, def.Request("rejected", order{}))
	require.NoError(t, client.Signal(ctx, id, "approve", "no"))
	require.Equal(t, saga.CodeRejected, ct.Wait(t, client, id, saga.Compensated).Cause.Code)

	id = ct.Enqueue(t, client, def.Request("cancelled", order{}))
	_, err = client.Cancel(ctx, id, "never mind")
	require.NoError(t, err)
	require.ErrorIs(t, client.Signal(ctx, id, "approve", "yes"), jobs.ErrTooLate)
}

func TestASignalAndItsExpiryHaveExactlyOneWinner(t *testing.T) {
	t.Parallel()
	const within = 300 * time.Millisecond
	def := saga.Define("s", 1, approval(within))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	var wg sync.WaitGroup
	var won, lost atomic.Int32
	for i, request := range numbered(def, 120) {
		wg.Go(func() {
			run, err := client.Enqueue(t.Context(), request)
			if !assert.NoError(t, err) {
				return
			}
			// The first is surely too late; the rest are spread across the expiry.
			if i == 0 {
				_, _ = client.Wait(t.Context(), run.ID)
			}
			<-time.After(time.Duration(i) * within / 60)
			sent := client.Signal(t.Context(), run.ID, "approve", "yes")
			if run, err = client.Wait(t.Context(), run.ID); !assert.NoError(t, err) {
				return
			}
			if sent == nil {
				won.Add(1)
				assert.Equal(t, saga.Completed, run.Status)
			} else {
				lost.Add(1)
				assert.ErrorIs(t, sent, jobs.ErrTooLate)
				assert.Equal(t, saga.CodeExpired, run.Cause.Code)
			}
		})
	}
	wg.Wait()
	t.Logf("the signal won %d times and the expiry %d", won.Load(), lost.Load())
}

func TestASignalInAnOpenTransactionHoldsOffTheExpiry(t *testing.T) {
	t.Parallel()
	pool := ct.Pool(t)
	def := saga.Define("s", 1, approval(time.Millisecond))
	log := ct.NewLog(t)
	client := ct.New(t, pool, jobs.Config{Sagas: []saga.Runnable{def}, Logger: log.Logger()})
	id, tx := ct.Enqueue(t, client, def.Request("signalled", order{})), begin(t, pool)
	require.NoError(t, client.SignalTx(t.Context(), tx, id, "approve", "yes"))
	require.NoError(t, client.Start(t.Context()))
	pgtest.Eventually(t, "the expiry meets the signal", func() bool {
		return strings.Contains(log.String(), "lock timeout")
	})
	ct.Run(t, client, def.Request("other", order{}), saga.Compensated)
	require.NoError(t, tx.Commit(t.Context()))
	ct.Wait(t, client, id, saga.Completed)
}

func TestAnExpiredWaitPastThePivotIsStuckAndCanWaitAgain(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	def := saga.Define("s", 1, saga.Pivot("p", d.do()), approval(time.Millisecond))
	client := ct.Start(t, pool, ct.Sagas(def))
	run := ct.Run(t, client, def.Request("r", order{}), saga.Stuck)
	require.ErrorIs(t, client.Signal(t.Context(), run.ID, "approve", "yes"), jobs.ErrTooLate)
	require.NoError(t, client.Stop(t.Context()))
	resolve(t, client, run, jobs.Retry, "", "")
	require.NoError(t, client.Signal(t.Context(), run.ID, "approve", "yes"))
	require.NoError(t, client.Start(t.Context()))
	ct.Wait(t, client, run.ID, saga.Completed)
}

func TestLongWaitsHoldNoWorkerAreNotOverdueAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	const twoDays = 48 * time.Hour
	d, g, pool := &diary{}, newGate(), ct.Pool(t)
	def := saga.Define("s", 1, saga.Parallel(approval(twoDays), d.step("later").Delay(twoDays)))
	slow := saga.Define("slow", 1, saga.Pivot("p", g.do).Timeout(time.Hour))
	cfg := jobs.Config{Sagas: []saga.Runnable{def, slow}, Workers: 20, OverdueAfter: 3 * time.Second}
	client := ct.Start(t, pool, jobs.WithTiming(cfg, 0, time.Second))
	runs, err := client.EnqueueMany(t.Context(), append(numbered(def, 300), def.Request("unborn", order{}).At(time.Now().Add(twoDays))))
	require.NoError(t, err)
	pgtest.Eventually(t, "all wait", func() bool {
		return ct.Count(t, pool, "SELECT count(*) FROM oxbow.river_job WHERE state = 'scheduled' AND scheduled_at > now() + interval '1 day'") == 601
	})

	// A saga that really is slow shows that the sweep has had its chance.
	ct.Until(t, client, ct.Enqueue(t, client, slow.Request("r", order{})), "it is overdue", func(run *saga.Run) bool { return run.Overdue })
	require.Equal(t, 1, openAlerts(t, pool, "overdue"))
	require.Equal(t, 1, ct.Count(t, pool, "SELECT count(*) FROM oxbow.river_job WHERE state = 'running' AND kind = 'oxbow_step'"))

	for _, run := range slices.Concat(runs[:1], runs[300:]) {
		result, err := client.Cancel(t.Context(), run.ID, "no need")
		require.NoError(t, err)
		require.Equal(t, jobs.CancelAccepted, result)
		ct.Wait(t, client, run.ID, saga.Compensated)
	}
	require.Empty(t, d.all())
}

func TestADelayAndALaterStartSurviveARestartAndAreNotEarly(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	def := saga.Define("s", 1, d.step("a"), d.step("b").Delay(time.Second))
	first := ct.Start(t, pool, ct.Sagas(def))
	id := ct.Enqueue(t, first, def.Request("r", order{}).At(time.Now().Add(500*time.Millisecond)))
	ct.Until(t, first, id, "a is done", func(run *saga.Run) bool { return run.Revision > 0 })
	require.NoError(t, first.Stop(t.Context()))

	second := ct.Start(t, pool, ct.Sagas(def))
	ct.Wait(t, second, id, saga.Completed)
	story, err := second.Story(t.Context(), id)
	require.NoError(t, err)
	require.False(t, story.History[0].StartedAt.Before(story.Run.StartAt))
	require.GreaterOrEqual(t, story.History[1].StartedAt.Sub(story.History[0].At), time.Second)
}
