package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/internal/tracing"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// asChild is an action that runs def on the parent's input, and gives the child's ID.
func asChild(def *saga.Definition[order]) func(context.Context, saga.Call[order]) (string, error) {
	return saga.Child(def, func(c saga.Call[order]) order { return c.Input }, func(run *saga.Run) string { return run.ID })
}

func undoAsChild(def *saga.Definition[order]) func(context.Context, saga.Undo[order, string]) error {
	return saga.UndoChild(def, func(u saga.Undo[order, string]) order { return order{Note: u.Output} })
}

func stepOf(run *saga.Run, id string) saga.StepRun {
	for _, step := range run.Steps {
		if step.ID == id {
			return step
		}
	}
	return saga.StepRun{}
}

func childOf(t *testing.T, client *jobs.Client, id, step string) string {
	t.Helper()
	return stepOf(ct.Until(t, client, id, "the child starts", func(run *saga.Run) bool { return stepOf(run, step).Child != "" }), step).Child
}

func TestAChildRunsInOneProcessAndAcrossWorkersThatServeOnlyOneOfTheTwo(t *testing.T) {
	t.Parallel()
	for _, apart := range []bool{false, true} {
		t.Run(fmt.Sprint("apart=", apart), func(t *testing.T) {
			t.Parallel()
			d, pool := &diary{}, ct.Pool(t)
			book, unbook := saga.Define("book", 1, d.step("seat")), saga.Define("unbook", 1, d.step("release"))
			def := saga.Define("trip", 1, saga.Compensatable("flight", asChild(book), undoAsChild(unbook)), d.step("pay", saga.Fail(nil)))
			// With no sweep, only the ending's own job can wake the parent.
			cfg := unswept(def, book, unbook)
			if apart {
				cfg = unswept(def)
			}
			client := ct.Start(t, pool, cfg)
			id := ct.Enqueue(t, client, def.Request("r", order{Note: "window"}))
			if childOf(t, client, id, "flight"); apart {
				ct.Start(t, pool, unswept(book, unbook))
			}
			flight := stepOf(ct.Wait(t, client, id, saga.Compensated), "flight")
			require.Equal(t, []string{"seat", "pay", "release"}, d.all())

			child, undo := ct.Wait(t, client, flight.Child, saga.Completed), ct.Wait(t, client, flight.UndoChild, saga.Completed)
			require.Equal(t, []string{id + ":flight", id + ":flight:undo"}, []string{child.Parent, undo.Parent})
			require.Contains(t, string(child.Input), "window")
			require.Contains(t, string(undo.Input), child.ID, "the undo got the result made of the child")
			awaitRows(t, pool, 0, "river_job")
			awaitRows(t, pool, 0, "children WHERE awaited")
		})
	}
}

func TestAParentWaitsWithNoJobAndItsChildCostsItTwoChanges(t *testing.T) {
	t.Parallel()
	g, pool := newGate(), ct.Pool(t)
	child := saga.Define("child", 1, saga.Pivot("work", g.do))
	def := saga.Define("parent", 1, saga.Pivot("step", asChild(child)))
	client := ct.Start(t, pool, ct.Sagas(def, child))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	<-g.entered
	require.Equal(t, 1, ct.Count(t, pool, `SELECT count(*) FROM oxbow.live WHERE id = $1 AND waiting AND jobs = '{}'`, id))
	require.Equal(t, 1, ct.Count(t, pool, `SELECT count(*) FROM oxbow.sagas s JOIN oxbow.history h ON h.xmin = s.xmin AND h.saga_id = $1 WHERE name = 'child'`, id),
		"the child was inserted by the commit that records it")
	g.answer <- nil
	require.EqualValues(t, 2, ct.Wait(t, client, id, saga.Completed).Revision)
	require.Equal(t, 1, ct.Count(t, pool, `SELECT count(*) FROM oxbow.children c JOIN oxbow.ended e ON e.id = c.parent AND e.xmin = c.xmin`),
		"the parent's last commit also closed the wait")
}

func TestACompensatedChildIsAFailureWithItsCause(t *testing.T) {
	t.Parallel()
	d := &diary{}
	card := saga.Define("card", 1, d.step("authorize"), d.step("capture", saga.FailCode("declined", errors.New("no funds"))))
	pay := saga.Try("pay", saga.Pivot("card", asChild(card))).Else(saga.Pivot("bank", d.do()))
	def := saga.Define("s", 1, pay)
	run := ct.Run(t, ct.Start(t, ct.Pool(t), ct.Sagas(def, card)), def.Request("r", order{}), saga.Completed)
	require.Equal(t, []string{"authorize", "capture", "undo authorize", "bank"}, d.all())
	require.Equal(t, "declined", pay.Dropped(run).Code)
	require.Contains(t, pay.Dropped(run).Message, "no funds")
}

func TestCancellingAParentCancelsItsDescendantsAndWaitsForThem(t *testing.T) {
	t.Parallel()
	d := &diary{}
	grandchild := saga.Define("grandchild", 1, d.step("c"), approval(time.Hour), saga.Pivot("charge", d.do()))
	child := saga.Define("child", 1, d.step("b"), saga.Pivot("inner", asChild(grandchild)))
	def := saga.Define("parent", 1, d.step("a"), saga.Compensatable("outer", asChild(child), d.undo()))
	client := ct.Start(t, ct.Pool(t), unswept(def, child, grandchild))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	last := childOf(t, client, childOf(t, client, id, "outer"), "inner")
	ct.Until(t, client, last, "it waits", func(run *saga.Run) bool { return stepOf(run, "approve").State == saga.StepWaiting })
	require.Equal(t, jobs.CancelAccepted, sure(client.Cancel(t.Context(), id, "changed my mind"))(t))
	require.Equal(t, saga.CodeCancelled, ct.Wait(t, client, id, saga.Compensated).Cause.Code)
	require.Equal(t, []string{"a", "b", "c", "undo c", "undo b", "undo a"}, d.all())
}

func TestAParentCancelledAsItsChildPassesItsPivotUndoesTheCompletedChild(t *testing.T) {
	t.Parallel()
	d, g := &diary{}, newGate()
	child := saga.Define("child", 1, saga.Pivot("charge", g.do), saga.Retriable("receipt", d.do()))
	def := saga.Define("parent", 1, saga.Compensatable("pay", asChild(child), d.undo()), d.step("never"))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def, child))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	childID := (<-g.entered).SagaID
	require.Equal(t, jobs.CancelAccepted, sure(client.Cancel(t.Context(), id, "no"))(t))
	ct.Until(t, client, childID, "the cancel reaches it", func(run *saga.Run) bool { return run.CancelPending })
	g.answer <- nil
	ct.Wait(t, client, id, saga.Compensated)
	ct.Wait(t, client, childID, saga.Completed)
	require.Equal(t, []string{"receipt", "undo " + childID}, d.all())
}

func TestAStuckChildRaisesOneAlertAndOnceAbandonedLeavesItsParentInDoubt(t *testing.T) {
	t.Parallel()
	d := &diary{}
	child := saga.Define("child", 1, saga.Pivot("charge", d.do(errors.New("lost"))).Retry(hasty))
	def := saga.Define("parent", 1, saga.Try("pay", saga.Pivot("card", asChild(child))).Else(saga.Pivot("bank", d.do())))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def, child))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	stuck := ct.Wait(t, client, childOf(t, client, id, "card"), saga.Stuck)
	alerts := sure(client.Alerts(t.Context(), jobs.AlertFilter{}))(t)
	require.Len(t, alerts, 1)
	require.Equal(t, stuck.ID, alerts[0].SagaID)
	require.Contains(t, alerts[0].Message, id)

	resolve(t, client, stuck, jobs.Abandon, "", "")
	run := ct.Wait(t, client, id, saga.Stuck)
	require.Equal(t, saga.CodeInDoubt, run.Cause.Code)
	require.True(t, stepOf(run, "card").InDoubt)
	require.NotContains(t, d.all(), "bank")
}

func TestAnEndingWhoseJobHasGoneStillWakesTheParent(t *testing.T) {
	t.Parallel()
	g, pool := newGate(), ct.Pool(t)
	child := saga.Define("child", 1, saga.Pivot("work", g.do))
	def := saga.Define("parent", 1, saga.Pivot("step", asChild(child)))
	first, client := ct.Start(t, pool, unswept(def)), ct.Start(t, pool, unswept(child))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	childID := (<-g.entered).SagaID
	require.NoError(t, first.Stop(t.Context()))
	g.answer <- nil
	ct.Wait(t, client, childID, saga.Completed)
	require.Equal(t, 1, ct.Count(t, pool, `WITH gone AS (DELETE FROM oxbow.river_job WHERE kind = 'oxbow_nudge' RETURNING id) SELECT count(*) FROM gone`))
	exec(t, pool, `DELETE FROM oxbow.duties`)
	ct.Start(t, pool, brisk(def))
	ct.Wait(t, client, id, saga.Completed)
}

func TestAChildIsKeptWhileItsParentIsUnfinished(t *testing.T) {
	t.Parallel()
	pool, child := ct.Pool(t), named("child")
	def := saga.Define("parent", 1, saga.NoUndo("step", asChild(child)), approval(time.Hour))
	client := ct.Start(t, pool, keeping(oneDay, def, child))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	ct.Wait(t, client, childOf(t, client, id, "step"), saga.Completed)
	ct.Run(t, client, child.Request("no child", order{}), saga.Completed)
	exec(t, pool, `UPDATE oxbow.ended SET ended_at = now() - interval '2 days'`)
	pgtest.Eventually(t, "the other is pruned", func() bool { return keptAfterPruning(t, pool, "child") < 2 })
	require.Equal(t, 1, keptAfterPruning(t, pool, "child"))

	require.NoError(t, client.Signal(t.Context(), id, "approve", "yes"))
	ct.Wait(t, client, id, saga.Completed)
	pgtest.Eventually(t, "the child is pruned", func() bool { return keptAfterPruning(t, pool, "child") == 0 })
	require.Zero(t, ct.Count(t, pool, `SELECT count(*) FROM oxbow.children`))
}

func TestAChildThatCannotStartSticksItsStepAndSaysWhy(t *testing.T) {
	t.Parallel()
	d := &diary{}
	locked := func(def *saga.Definition[order]) *saga.Definition[order] {
		return def.Locks(time.Hour, func(order) []string { return []string{def.Name()} })
	}
	over := func(name string, child *saga.Definition[order]) *saga.Definition[order] {
		return saga.Define(name, 1, saga.Pivot("step", asChild(child)))
	}
	leaf := saga.Define("leaf", 1, d.step("never"))
	large := saga.Child(leaf, func(saga.Call[order]) order { return order{Note: strings.Repeat("x", 2000)} }, func(*saga.Run) string { return "" })
	for want, defs := range map[string][]*saga.Definition[order]{
		"take them all in the ancestor": {locked(over("top", over("middle", locked(leaf)))), over("middle", locked(leaf))},
		"Limits.Depth is 2":             {over("top", over("a", over("b", leaf))), over("a", over("b", leaf)), over("b", leaf)},
		"Limits.Input is 1000":          {saga.Define("top", 1, saga.Pivot("step", large))},
		`"twice"`:                       {over("top", saga.Define("wrong", 1, d.step("twice"), d.step("twice")))},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			cfg := jobs.Config{Limits: jobs.Limits{Depth: 2, Input: 1000}}
			for _, def := range defs {
				cfg.Sagas = append(cfg.Sagas, def)
			}
			pool := ct.Pool(t)
			client := ct.Start(t, pool, cfg)
			id := ct.Enqueue(t, client, defs[0].Request("r", order{}))
			for range defs[1:] {
				id = childOf(t, client, id, "step")
			}
			cause := ct.Wait(t, client, id, saga.Stuck).Cause
			require.Equal(t, "step", cause.Step)
			require.Contains(t, cause.Message, want)
			require.Equal(t, len(defs), ct.Count(t, pool, `SELECT count(*) FROM oxbow.sagas`))
		})
	}
}

func TestAChildIsNotStartedBesideWhatAnEarlierAttemptMayHaveDone(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	child := saga.Define("child", 1, d.step("charge"))
	var client *jobs.Client
	def := saga.Define("parent", 1, saga.Pivot("step", func(ctx context.Context, c saga.Call[order]) (string, error) {
		if c.Attempt > 1 { // a deploy has come between
			return asChild(child)(ctx, c)
		}
		_, err := client.Enqueue(ctx, child.Request(c.Key, c.Input))
		assert.NoError(t, err)
		return "", errors.New("lost")
	}).Retry(hasty))
	client = ct.Start(t, pool, ct.Sagas(def, child))
	run := ct.Run(t, client, def.Request("r", order{}), saga.Stuck)
	ct.Wait(t, client, sure(client.Find(t.Context(), "child", run.ID+":step"))(t).ID, saga.Completed)
	require.Contains(t, run.Cause.Message, "may have had an effect of its own")
	resolve(t, client, run, jobs.MarkDone, "step", `"by hand"`)
	ct.Wait(t, client, run.ID, saga.Completed)
	require.Equal(t, []string{"charge"}, d.all())
}

func TestEachOfManyChildrenRunsOnceOnCrowdedWorkers(t *testing.T) {
	t.Parallel()
	var calls [300]atomic.Int32
	work := saga.Pivot("work", func(_ context.Context, c saga.Call[int]) (int, error) {
		calls[c.Input].Add(1)
		return c.Input * 2, nil
	})
	child := saga.Define("child", 1, work)
	each := saga.NoUndo("one", saga.Child(child, func(c saga.Call[int]) int { return c.Input }, func(run *saga.Run) int { return work.Output(run) }))
	def := saga.Define("parent", 1, saga.ForEach("all", itemsOf, each))
	pool, cfg := ct.Pool(t), unswept(def, child)
	cfg.Workers = 3
	ct.Start(t, pool, cfg)
	run := ct.Run(t, ct.Start(t, pool, cfg), def.Request("r", order{Items: upTo(len(calls))}), saga.Completed)
	require.Len(t, each.Outputs(run), len(calls))
	for i, doubled := range each.Items(run) {
		require.Equal(t, []int{2 * i, 1}, []int{doubled, int(calls[i].Load())})
	}
}

func TestAChildHasItsParentsTraceAndItsSecretsStayOutOfTheParentsErrors(t *testing.T) {
	t.Parallel()
	type token struct {
		Value string `json:"value" oxbow:"secret"`
	}
	given := tracing.Context{Parent: "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01", State: "vendor=7", Baggage: "region=eu"}
	mint := saga.Pivot("mint", func(ctx context.Context, _ saga.Call[order]) (token, error) {
		got := tracing.Of(ctx)
		assert.Equal(t, []string{given.State, given.Baggage}, []string{got.State, got.Baggage})
		return token{"tok_live_123456"}, nil
	})
	child := saga.Define("child", 1, mint)
	def := saga.Define("parent", 1, saga.Pivot("step", saga.Child(child, func(c saga.Call[order]) order { return c.Input },
		func(run *saga.Run) string { panic("cannot use " + mint.Output(run).Value) })).Retry(hasty))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def, child))
	run := ct.Wait(t, client, sure(client.Enqueue(given.Into(t.Context()), def.Request("r", order{})))(t).ID, saga.Stuck)
	require.Equal(t, given.Parent, ct.Wait(t, client, stepOf(run, "step").Child, saga.Completed).Trace)
	require.Contains(t, run.Cause.Message, "cannot use [hidden]")
}

func TestARestoredChildPassesNoPointOfNoReturnWhileItsParentMayHaveRolledBack(t *testing.T) {
	t.Parallel()
	for kind, step := range map[string]func(string, func(context.Context, saga.Call[order]) (string, error)) *saga.Step[order, string]{
		"pivot": saga.Pivot[order, string], "retriable": saga.Retriable[order, string],
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			d, pool := &diary{}, ct.Pool(t)
			child := saga.Define("child", 1, step("charge", d.do()))
			def := saga.Define("parent", 1, d.step("hold"), saga.Pivot("pay", asChild(child)))
			client := ct.Start(t, pool, ct.Sagas(def))
			id := ct.Enqueue(t, client, def.Request("r", order{}))
			childID := childOf(t, client, id, "pay")
			require.NoError(t, client.DeclareRestore(asAda(t), "a disk snapshot"))
			ct.Start(t, pool, ct.Sagas(child))
			held := ct.Wait(t, client, childID, saga.Stuck)
			require.Equal(t, saga.CodeRestored, held.Cause.Code)
			require.Equal(t, []string{"hold"}, d.all())
			resolve(t, client, held, jobs.Retry, "", "")
			ct.Wait(t, client, id, saga.Completed)
		})
	}
}
