package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestAProviderWhoseRepliesAreLostIsNeverFollowedByTheSecond(t *testing.T) {
	t.Parallel()
	d := &diary{}
	def := saga.Define("s", 1, saga.Try("pay", saga.Pivot("card", d.do(errors.New("lost"))).Retry(hasty)).Else(saga.Pivot("bank", d.do())))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	run := ct.Run(t, client, def.Request("r", order{}), saga.Stuck)
	require.Equal(t, saga.CodeInDoubt, run.Cause.Code)
	require.Equal(t, []string{"card", "card", "card"}, d.all())

	require.NoError(t, client.Settle(t.Context(), run.ID+":card", "charged", nil))
	ct.Wait(t, client, run.ID, saga.Completed)
	require.NotContains(t, d.all(), "bank")
}

func TestAProviderThatIsUnreachableUntilItsDeadlineIsFollowedByTheSecondOnce(t *testing.T) {
	t.Parallel()
	d := &diary{}
	unreachable := func(context.Context, saga.Call[order]) (string, error) {
		return "", saga.NoEffect(errors.New("connection refused"))
	}
	// Its first wait outlasts its deadline, so that no call is cut short by that.
	card := saga.Pivot("card", unreachable).Retry(saga.Policy{Initial: 100 * oneDay}).Deadline(3 * time.Second)
	pay := saga.Try("pay", card).Else(saga.Pivot("bank", d.do()))
	def := saga.Define("s", 1, pay)
	run := ct.Run(t, ct.Start(t, ct.Pool(t), ct.Sagas(def)), def.Request("r", order{}), saga.Completed)
	require.Equal(t, []string{"bank"}, d.all())
	require.Equal(t, saga.CodeOutOfTime, pay.Dropped(run).Code)
}

func TestAPartsStuckUndoHoldsUpNoSiblingButARollbackWaitsForIt(t *testing.T) {
	t.Parallel()
	d := &diary{}
	reserve := saga.Compensatable("reserve", d.do(), d.undo(saga.Fail(nil), nil))
	def := saga.Define("s", 1, d.step("first"), saga.Parallel(
		saga.Try("left", reserve, d.step("label", saga.Fail(nil))).Else(d.step("other")),
		saga.Try("right", approval(time.Hour), d.step("sibling")),
	))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	id := ct.Run(t, client, def.Request("r", order{}), saga.Stuck).ID
	require.NoError(t, client.Signal(t.Context(), id, "approve", "yes"))
	ct.Until(t, client, id, "the sibling finishes", func(run *saga.Run) bool { return stepOf(run, "right").State == saga.StepDone })

	require.Equal(t, jobs.CancelAccepted, sure(client.Cancel(t.Context(), id, "no"))(t))
	run := ct.Wait(t, client, id, saga.Stuck)
	require.NotContains(t, d.all(), "undo first")
	resolve(t, client, run, jobs.Retry, "reserve", "")
	ct.Wait(t, client, id, saga.Compensated)
	require.Equal(t, []string{"first", "reserve", "label", "undo reserve", "sibling", "undo reserve", "undo sibling", "undo first"}, d.all())
}

func TestAPartSettlesABranchInDoubtBeforeItIsUndone(t *testing.T) {
	t.Parallel()
	d, left, right := &diary{}, newGate(), newGate()
	def := saga.Define("s", 1, saga.Try("part", d.step("a"), saga.Parallel(
		saga.Compensatable("left", left.do, d.undo()), saga.Compensatable("right", right.do, d.undo()).Retry(hasty),
	)).Else(d.step("other")))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	<-left.entered
	<-right.entered
	left.answer <- saga.Fail(nil)
	ct.Until(t, client, id, "the part turns back", func(run *saga.Run) bool { return stepOf(run, "part").State == saga.StepUndoing })
	right.answer <- errors.New("lost")
	require.True(t, (<-right.entered).InDoubt)
	require.Equal(t, []string{"a"}, d.all())
	right.answer <- nil
	ct.Wait(t, client, id, saga.Completed)
	require.Equal(t, []string{"a", "undo right", "undo a", "other"}, d.all())
}

func TestACancelOrALostLockBetweenTwoRoundsRollsBackAndSendsNoFurtherRound(t *testing.T) {
	t.Parallel()
	for code, stop := range map[string]func(context.Context, *jobs.Client, string) error{
		saga.CodeCancelled: func(ctx context.Context, client *jobs.Client, id string) error {
			_, err := client.Cancel(ctx, id, "no")
			return err
		},
		saga.CodeLockLost: func(ctx context.Context, client *jobs.Client, id string) error {
			return client.BreakLock(ctx, id, "account", "no")
		},
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			d := &diary{}
			collect := saga.Try("collect", saga.Pivot("charge", d.do(saga.Fail(nil)))).Again(oneDay).Else(saga.Pivot("bank", d.do()))
			def := saga.Define("s", 1, d.step("hold"), collect).Locks(2*oneDay, func(order) []string { return []string{"account"} })
			client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
			id := ct.Enqueue(t, client, def.Request("r", order{}))
			ct.Until(t, client, id, "the first round is refused", func(run *saga.Run) bool { return collect.Dropped(run) != nil })
			require.NoError(t, stop(asAda(t), client, id))
			require.Equal(t, code, ct.Wait(t, client, id, saga.Compensated).Cause.Code)
			require.Equal(t, []string{"hold", "charge", "undo hold"}, d.all())
		})
	}
}

func TestASignalRedeliveredInALaterRoundApprovesNothingNew(t *testing.T) {
	t.Parallel()
	d, approve, ctx := &diary{}, approval(time.Hour), t.Context()
	def := saga.Define("s", 1, saga.Repeat("rounds", 2, func(c saga.Call[order]) bool { return c.Index[0] == 0 }, approve, d.step("pay")))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	require.ErrorContains(t, client.Send(ctx, approve.Signal(def, "r", "yes", 1)), "round")
	require.NoError(t, client.Send(ctx, approve.Signal(def, "r", "yes", 0)))
	waiting := ct.Until(t, client, id, "round 1 waits", func(run *saga.Run) bool { return stepOf(run, "approve.1").State == saga.StepWaiting })
	require.NoError(t, client.Send(ctx, approve.Signal(def, "r", "yes", 0)))
	require.ErrorIs(t, client.Send(ctx, approve.Signal(def, "r", "yes")), jobs.ErrUnknownSignal)

	require.NoError(t, client.Send(ctx, approve.Signal(def, "r", "no", 1)), "its place was still free")
	ct.Wait(t, client, waiting.ID, saga.Compensated)
	require.Equal(t, []string{"pay", "undo pay"}, d.all())
}

func TestNoAlternativeStartsWhileAContradictionIsUnacknowledged(t *testing.T) {
	t.Parallel()
	for _, told := range []bool{true, false} {
		t.Run(fmt.Sprint("told=", told), func(t *testing.T) {
			t.Parallel()
			d, g, pool := &diary{}, newGate(), ct.Pool(t)
			hold := saga.Compensatable("hold", d.do(), func(ctx context.Context, u saga.Undo[order, string]) error {
				_, err := g.do(ctx, u.Call)
				return err
			})
			def := saga.Define("s", 1, saga.Try("pay", hold, saga.Pivot("card", d.do(saga.Fail(nil)))).Else(saga.Pivot("bank", d.do())))
			cfg := unswept(def)
			if !told {
				cfg = brisk(def)
			}
			client := ct.Start(t, pool, cfg)
			id := ct.Enqueue(t, client, def.Request("r", order{}))
			<-g.entered
			require.ErrorIs(t, client.Settle(t.Context(), id+":card", "charged after all", nil), jobs.ErrConflict)
			g.answer <- nil
			require.Equal(t, saga.CodeContradicted, ct.Wait(t, client, id, saga.Stuck).Cause.Code)
			require.NotContains(t, d.all(), "bank")

			if told {
				alert := sure(client.Alerts(t.Context(), jobs.AlertFilter{Kind: jobs.AlertContradicted}))(t)[0]
				require.NoError(t, client.AcknowledgeAlert(asAda(t), alert.ID, "refunded by hand"))
			} else { // as by a process that died in between
				exec(t, pool, `UPDATE oxbow.alerts SET cleared_at = now() WHERE kind = 'contradicted'`)
			}
			ct.Until(t, client, id, "it completes", func(run *saga.Run) bool { return run.Status == saga.Completed })
			require.Equal(t, []string{"hold", "card", "bank"}, d.all())
		})
	}
}

func TestAPartThatSucceedsCostsNoExtraChange(t *testing.T) {
	t.Parallel()
	d := &diary{}
	plain := saga.Define("plain", 1, d.step("a"), d.step("b"), d.step("c"))
	parted := saga.Define("parted", 1, saga.Try("one", d.step("a")).Again(oneDay), saga.Try("two", d.step("b"), saga.Try("three", d.step("c"))).Else(d.step("d")))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(plain, parted))
	require.Equal(t, ct.Run(t, client, plain.Request("r", order{}), saga.Completed).Revision, ct.Run(t, client, parted.Request("r", order{}), saga.Completed).Revision)
}

// Each call in turn kills the worker, and so does each commit, before and after it lands.
func TestAWorkerKilledAtEveryPointMakesEachUndoRoundAndChildOnce(t *testing.T) {
	t.Parallel()
	want := []string{"hold.0", "undo hold.0", "hold.1", "seat", "undo seat", "undo hold.1", "bank"}
	play := func(t *testing.T, arm func(*pgtest.Wire), dies string) {
		t.Parallel()
		d, direct, died := &diary{}, ct.Pool(t), make(chan struct{}, 1)
		// It honours keys, as a service must.
		effect := func(ctx context.Context, key, what string) {
			if d.add(key) == 1 {
				if d.add(what); what == dies {
					died <- struct{}{}
					<-ctx.Done()
				}
			}
		}
		step := func(name string) *saga.Step[order, string] {
			return saga.Compensatable(name, func(ctx context.Context, c saga.Call[order]) (string, error) {
				id := c.Key[len(c.SagaID)+1:]
				effect(ctx, c.Key, id)
				return id, nil
			}, func(ctx context.Context, u saga.Undo[order, string]) error {
				effect(ctx, u.Key, "undo "+u.Output)
				return nil
			}).Retry(hasty).UndoRetry(hasty)
		}
		refuse := func(context.Context, saga.Call[order]) (string, error) { return "", saga.Fail(nil) }
		child := saga.Define("child", 1, step("seat"), saga.Pivot("ticket", refuse).Retry(hasty))
		def := saga.Define("s", 1, saga.Try("book", step("hold"),
			saga.If("first", func(c saga.Call[order]) bool { return c.Index[0] == 0 }, saga.NoUndo("refuse", refuse).Retry(hasty)).
				Else(saga.NoUndo("trip", asChild(child)).Retry(hasty)),
		).Again(time.Millisecond).Else(step("bank")))

		pool, wire := pgtest.Wired(t, direct)
		cfg := jobs.WithTiming(ct.Sagas(def, child), time.Second, 0)
		doomed, reader := ct.New(t, pool, cfg), ct.New(t, direct, cfg)
		id := ct.Enqueue(t, reader, def.Request("r", order{}))
		wire.Sever.Store(true)
		arm(wire)
		require.NoError(t, doomed.Start(t.Context()))
		pgtest.Eventually(t, "the point is reached", func() bool { return len(died) > 0 || wire.Cuts.Load() > 0 })
		doomed.Kill()
		ct.Start(t, direct, cfg)
		ct.Wait(t, reader, id, saga.Completed)
		require.Equal(t, want, slices.DeleteFunc(d.all(), func(call string) bool { return len(call) > len(id) }))
		require.Equal(t, 1, ct.Count(t, direct, `SELECT count(*) FROM oxbow.sagas WHERE name = 'child'`))
	}
	for _, call := range want {
		t.Run("in "+call, func(t *testing.T) { play(t, func(*pgtest.Wire) {}, call) })
	}
	for _, commit := range []string{`"part_rollback"`, `"op":"pause"`, `"round"`, `"kind":"child"`, `"ended"`, `"op":"child","outcome"`, `"kind":"else"`} {
		t.Run("before "+commit, func(t *testing.T) { play(t, func(w *pgtest.Wire) { w.CutBefore.Store(&commit) }, "") })
		t.Run("after "+commit, func(t *testing.T) { play(t, func(w *pgtest.Wire) { w.CutAfter.Store(&commit) }, "") })
	}
}
