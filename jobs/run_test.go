package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestUndosRunNewestFirstAndSpareTheStepThatFailed(t *testing.T) {
	t.Parallel()
	d, flaky := &diary{}, errors.New("flaky")
	third := saga.Compensatable("c", d.do(), d.undo(flaky, flaky, nil)).UndoRetry(hasty)
	def := saga.Define("s", 1, d.step("a"), d.step("b"), third, d.step("d", saga.FailCode("declined", errors.New("no"))))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))

	run := ct.Run(t, client, def.Request("1", order{}), saga.Compensated)
	require.Equal(t, []string{"a", "b", "c", "d", "undo c", "undo c", "undo c", "undo b", "undo a"}, d.all())
	require.Equal(t, &saga.Cause{Step: "d", Code: "declined", Message: "no"}, run.Cause)
}

func TestABacklogIsClearedAndLeavesNoJobs(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	def := saga.Define("s", 1, d.step("a"), saga.Pivot("b", d.do()), saga.Retriable("c", d.do()))
	client := ct.New(t, pool, ct.Sagas(def))
	var requests []saga.Request
	for i := range 300 {
		requests = append(requests, def.Request(fmt.Sprint(i), order{ID: i}))
	}
	runs, err := client.EnqueueMany(t.Context(), requests)
	require.NoError(t, err)
	require.Empty(t, d.all())

	require.NoError(t, client.Start(t.Context()))
	for _, run := range runs {
		ct.Wait(t, client, run.ID, saga.Completed)
	}
	require.Len(t, d.all(), 900)
	require.Zero(t, ct.Count(t, pool, "SELECT count(*) FROM oxbow.river_job WHERE kind = 'oxbow_step'"))
}

func TestEveryKindOfNodeRunsUnderLocks(t *testing.T) {
	t.Parallel()
	d := &diary{}
	item := saga.NoUndo("item", func(_ context.Context, c saga.Call[int]) (int, error) { return c.Input * 2, nil })
	approve := saga.Await("approve", time.Hour, func(saga.Call[order], bool) error { return nil })
	def := saga.Define("s", 1,
		saga.Parallel(d.step("a"), saga.Sequence(d.step("b").Delay(time.Millisecond), d.step("never").When(func(saga.Call[order]) bool { return false }))),
		saga.ForEach("each", func(c saga.Call[order]) []int { return c.Input.Items }, item),
		approve,
	).Locks(time.Hour, func(order) []string { return []string{"k"} })
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	waiting := func(run *saga.Run) bool { return len(run.Steps) > 0 && run.Steps[len(run.Steps)-1].ID == "approve" }

	first := ct.Enqueue(t, client, def.Request("1", order{Items: []int{1, 2, 3}}))
	ct.Until(t, client, first, "the first waits for its signal", waiting)
	second := ct.Enqueue(t, client, def.Request("2", order{}))
	require.NoError(t, client.Signal(t.Context(), second, "approve", true))
	require.ElementsMatch(t, []string{"a", "b"}, d.all())

	require.NoError(t, client.Signal(t.Context(), first, "approve", true))
	require.Equal(t, []int{2, 4, 6}, item.Outputs(ct.Wait(t, client, first, saga.Completed)))
	require.True(t, approve.Output(ct.Wait(t, client, second, saga.Completed)))
}

func TestAPeerTakesOverAKilledWorkersStepInDoubt(t *testing.T) {
	t.Parallel()
	g, pool := newGate(), ct.Pool(t)
	def := saga.Define("s", 1, saga.Pivot("charge", g.do))
	cfg := jobs.WithTiming(ct.Sagas(def), time.Second, 0)
	doomed := ct.Start(t, pool, cfg)
	id := ct.Enqueue(t, doomed, def.Request("1", order{}))
	first := <-g.entered
	doomed.Kill()

	peer := ct.Start(t, pool, cfg)
	second := <-g.entered
	require.Equal(t, first.Key, second.Key)
	require.True(t, second.InDoubt)
	result, err := peer.Cancel(t.Context(), id, "changed my mind")
	require.NoError(t, err)
	require.Equal(t, jobs.CancelPending, result)
	g.answer <- nil
	ct.Wait(t, peer, id, saga.Completed)
}

func TestAnOperatorSettlesAPivotInDoubt(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	def := saga.Define("s", 1, d.step("a"), saga.Pivot("charge", d.do(errors.New("lost"))).Retry(hasty), saga.Retriable("ship", d.do()))
	run := ct.Run(t, ct.Start(t, pool, ct.Sagas(def)), def.Request("1", order{}), saga.Stuck)
	require.Equal(t, saga.CodeInDoubt, run.Cause.Code)

	withoutCode := ct.New(t, pool, jobs.Config{})
	decision := jobs.Resolution{Action: jobs.MarkDone, Revision: run.Revision - 1, Actor: "ops", Reason: "it is there", Output: []byte(`1`)}
	_, err := withoutCode.Resolve(t.Context(), run.ID, decision)
	require.ErrorIs(t, err, jobs.ErrStale)
	decision.Revision++
	_, err = withoutCode.Resolve(t.Context(), run.ID, decision)
	require.ErrorIs(t, err, jobs.ErrShape)
	decision.Output = []byte(`"charge"`)
	_, err = withoutCode.Resolve(t.Context(), run.ID, decision)
	require.NoError(t, err)

	ct.Wait(t, withoutCode, run.ID, saga.Completed)
	require.Equal(t, 1, ct.Count(t, pool, "SELECT count(*) FROM oxbow.alerts WHERE kind = 'stuck' AND cleared_at IS NOT NULL"))
	require.Equal(t, 1, ct.Count(t, pool, "SELECT count(*) FROM oxbow.audit WHERE actor = 'ops'"))
}

func TestUpkeepRunsWithoutErrors(t *testing.T) {
	t.Parallel()
	d, pool, log := &diary{}, ct.Pool(t), ct.NewLog(t)
	def := saga.Define("s", 1, d.step("a"), d.step("b").Delay(time.Hour)).Deadline(time.Second)
	cfg := jobs.Config{Sagas: []saga.Runnable{def}, Logger: log.Logger(), Retention: time.Second}
	client := ct.Start(t, pool, jobs.WithTiming(cfg, 0, time.Second))
	id := ct.Run(t, client, def.Request("1", order{}), saga.Compensated).ID

	require.Eventually(t, func() bool {
		_, err := client.Get(t.Context(), id)
		return errors.Is(err, jobs.ErrNotFound)
	}, time.Minute, 20*time.Millisecond)
	require.NoError(t, client.Stop(t.Context()))
	require.NotContains(t, log.String(), "failed")
}
