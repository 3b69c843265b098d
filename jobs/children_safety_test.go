package jobs_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestNoDeploySwapsAStepsChildUnderTheSameVersion(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	v1, v2 := saga.Define("pay", 1, d.step("a")), saga.Define("pay", 2, d.step("b"))
	parent := func(do func(context.Context, saga.Call[order]) (string, error), undo func(context.Context, saga.Undo[order, string]) error) jobs.Config {
		return ct.Sagas(saga.Define("s", 1, saga.Compensatable("step", do, undo)))
	}
	visit(t, pool, parent(asChild(v1), d.undo()))
	for want, cfg := range map[string]jobs.Config{
		`step "step" was the child pay v1 and is now a call of its own`:             parent(d.do(), d.undo()),
		`step "step" was the child pay v1 and is now the child pay v2`:              parent(asChild(v2), d.undo()),
		`the undo of step "step" was a call of its own and is now the child pay v1`: parent(asChild(v1), undoAsChild(v1)),
	} {
		require.ErrorContains(t, ct.New(t, pool, cfg).Start(t.Context()), want)
	}
}

func TestAFunctionAroundAChildCannotOverruleWhatTheChildDid(t *testing.T) {
	t.Parallel()
	d := &diary{}
	v1, v2 := saga.Define("pay", 1, saga.Pivot("charge", d.do())), saga.Define("pay", 2, saga.Pivot("renamed", d.do()))
	for name, second := range map[string]func(context.Context, saga.Call[order]) (string, error){
		"a refusal": d.do(saga.Fail(nil)), "a result of its own": d.do(), "another version": asChild(v2),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			calls := &diary{}
			def := saga.Define("s", 1, saga.Try("pay", saga.Pivot("card", func(ctx context.Context, c saga.Call[order]) (string, error) {
				if calls.add("card") > 1 {
					return second(ctx, c)
				}
				return asChild(v1)(ctx, c)
			})).Else(saga.Pivot("bank", calls.do())))
			run := ct.Run(t, ct.Start(t, ct.Pool(t), ct.Sagas(def, v1)), def.Request("r", order{}), saga.Stuck)
			require.Contains(t, run.Cause.Message, "mark it done by hand")
			require.NotContains(t, calls.all(), "bank")
		})
	}
}

func TestAReminderStartsNoChild(t *testing.T) {
	t.Parallel()
	pool, child := ct.Pool(t), named("child")
	reminding := func(do func(context.Context, saga.Call[order]) (string, error)) *saga.Definition[order] {
		return saga.Define("s", 1, approval(time.Hour).Remind(time.Millisecond, saga.NoUndo("nudge", do)))
	}
	_, err := jobs.NewClient(pool, ct.Sagas(reminding(asChild(child))))
	require.ErrorContains(t, err, "make the reminder a plain call")

	def := reminding(func(ctx context.Context, c saga.Call[order]) (string, error) { return asChild(child)(ctx, c) })
	client := ct.Start(t, pool, ct.Sagas(def, child))
	ct.Until(t, client, ct.Enqueue(t, client, def.Request("r", order{})), "the reminder is refused", func(run *saga.Run) bool {
		return stepOf(run, "nudge").Attempts > 0
	})
	require.Equal(t, 1, ct.Count(t, pool, `SELECT count(*) FROM oxbow.sagas`))
}

func TestACancelReachesEveryDescendantBeforeItReturnsThoughNoWorkerIsUp(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	grandchild := saga.Define("grandchild", 1, approval(time.Hour), saga.Pivot("charge", d.do()))
	child := saga.Define("child", 1, saga.Pivot("inner", asChild(grandchild)))
	def := saga.Define("parent", 1, saga.NoUndo("outer", asChild(child)))
	worker, operator := ct.Start(t, pool, ct.Sagas(def, child, grandchild)), ct.New(t, pool, jobs.Config{})
	id := ct.Enqueue(t, worker, def.Request("r", order{}))
	last := childOf(t, worker, childOf(t, worker, id, "outer"), "inner")
	require.NoError(t, worker.Stop(t.Context()))
	require.Equal(t, jobs.CancelAccepted, sure(operator.Cancel(t.Context(), id, "no"))(t))
	require.True(t, sure(operator.Get(t.Context(), last))(t).RollingBack)
	ct.Wait(t, ct.Start(t, pool, ct.Sagas(def, child, grandchild)), id, saga.Compensated)
}

func TestAParentsSecretStaysOneInAChildWhoseInputHasNoMark(t *testing.T) {
	t.Parallel()
	type payment struct {
		Token string `oxbow:"secret"`
	}
	child := saga.Define("child", 1, saga.Pivot("charge", func(_ context.Context, c saga.Call[string]) (int, error) {
		return 0, saga.Fail(errors.New("bad token " + c.Input))
	}))
	def := saga.Define("s", 1, saga.Pivot("pay", saga.Child[payment, string, int](child, func(c saga.Call[payment]) string { return c.Input.Token }, nil)))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def, child))
	run := ct.Run(t, client, def.Request("r", payment{"tok_live_123456"}), saga.Compensated)
	require.Equal(t, "bad token [hidden]", ct.Wait(t, client, stepOf(run, "pay").Child, saga.Compensated).Cause.Message)
}
