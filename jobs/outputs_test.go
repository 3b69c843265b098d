package jobs_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestResultsThatAColdReadLeavesOutReachHandlersUndosAndCallers(t *testing.T) {
	t.Parallel()
	const items = 150 // enough for a snapshot
	large := strings.Repeat("x", 10_000)
	var undone atomic.Int32
	quote := saga.NoUndo("quote", func(context.Context, saga.Call[order]) (string, error) { return large, nil })
	hold := saga.Compensatable("hold", func(_ context.Context, c saga.Call[int]) (int, error) { return c.Input, nil },
		func(_ context.Context, u saga.Undo[int, int]) error {
			if u.Output == u.Input && u.Input == u.Index[0]+1 {
				undone.Add(1)
			}
			return nil
		})
	pay := saga.Pivot("pay", func(_ context.Context, c saga.Call[order]) (int, error) {
		return 0, saga.FailCode(fmt.Sprint(len(quote.Output(c)), " ", hold.Outputs(c)[items-1]), nil)
	})
	def := saga.Define("s", 1, quote, saga.ForEach("each", func(c saga.Call[order]) []int { return c.Input.Items }, hold),
		saga.Await[order, bool]("go", time.Hour, nil), pay)
	var input order
	for i := range items {
		input.Items = append(input.Items, i+1)
	}
	pool := ct.Pool(t)
	first := ct.Start(t, pool, ct.Sagas(def))
	id := ct.Enqueue(t, first, def.Request("r", input))
	ct.Until(t, first, id, "it waits", func(run *saga.Run) bool { return len(run.Outputs) == items+2 })
	require.NoError(t, first.Stop(t.Context()))
	require.Equal(t, 1, ct.Count(t, pool, "SELECT count(*) FROM oxbow.history WHERE revision < 0"))

	require.NoError(t, first.Settle(t.Context(), id+":hold.0", 1, nil), "a repeat")
	require.ErrorIs(t, ct.New(t, pool, jobs.Config{}).Settle(t.Context(), id+":hold.1", 7, nil), jobs.ErrConflict)
	require.NoError(t, first.Signal(t.Context(), id, "go", true))
	ct.Start(t, pool, ct.Sagas(def))
	run := ct.Wait(t, ct.New(t, pool, jobs.Config{}), id, saga.Compensated)
	require.Equal(t, fmt.Sprint(len(large), " ", items), run.Cause.Code)
	require.EqualValues(t, items, undone.Load())
	require.Equal(t, large, quote.Output(run))
	require.Equal(t, input.Items, hold.Outputs(run))
}

// quoted is large enough to be left out of a read.
type quoted struct {
	Cents   int
	Voucher string `oxbow:"secret"`
	Terms   string
}

// afterAQuote parks a saga between a large result and its pivot, and returns how to let it go on.
func afterAQuote(t *testing.T, policy saga.Policy, pay func(context.Context, func() quoted) error) (_ *pgxpool.Pool, _ *ct.Log, finish func(saga.Status) *saga.Run) {
	quote := saga.NoUndo("quote", func(context.Context, saga.Call[order]) (quoted, error) {
		return quoted{4200, "vch-9917", strings.Repeat("x", 5000)}, nil
	})
	def := saga.Define("s", 1, quote, saga.Await[order, bool]("go", time.Hour, nil),
		saga.Pivot("pay", func(ctx context.Context, c saga.Call[order]) (int, error) {
			return 0, pay(ctx, func() quoted { return quote.Output(c) })
		}).Retry(policy).Timeout(2*time.Second))
	pool, log := ct.Pool(t), ct.NewLog(t)
	client := ct.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{def}, Logger: log.Logger()})
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	ct.Until(t, client, id, "it waits", func(run *saga.Run) bool { return run.Revision == 2 })
	require.NoError(t, client.Stop(t.Context()))
	return pool, log, func(want saga.Status) *saga.Run {
		require.NoError(t, client.Signal(t.Context(), id, "go", true))
		require.NoError(t, client.Start(t.Context()))
		return ct.Wait(t, client, id, want)
	}
}

func TestAResultThatHasGoneMissingIsNeverTakenForZero(t *testing.T) {
	t.Parallel()
	var charged atomic.Bool
	pool, _, finish := afterAQuote(t, hasty, func(_ context.Context, quote func() quoted) error {
		charged.Store(quote().Cents >= 0)
		return nil
	})
	_, err := pool.Exec(t.Context(), "UPDATE oxbow.history SET output = NULL")
	require.NoError(t, err)
	require.Equal(t, saga.CodeBroken, finish(saga.Stuck).Cause.Code)
	require.False(t, charged.Load())
}

func TestASecretInAResultThatWasNotLoadedIsStillScrubbed(t *testing.T) {
	t.Parallel()
	_, log, finish := afterAQuote(t, hasty, func(ctx context.Context, _ func() quoted) error {
		saga.Logger(ctx).Warn("the provider echoed vch-9917")
		return saga.Fail(errors.New("vch-9917 is spent"))
	})
	require.Equal(t, "[hidden] is spent", finish(saga.Compensated).Cause.Message)
	require.Contains(t, log.String(), "the provider echoed [hidden]")
}

func TestWaitingForAResultToLoadSpendsNoAttempt(t *testing.T) {
	t.Parallel()
	for _, attempts := range []int{1, 2} {
		var pool *pgxpool.Pool
		var finish func(saga.Status) *saga.Run
		var calls atomic.Int32
		pool, _, finish = afterAQuote(t, saga.Policy{MaxAttempts: attempts, Max: time.Millisecond}, func(ctx context.Context, quote func() quoted) error {
			switch calls.Add(1) {
			case 1: // history cannot be read until the handler has returned or timed out
				tx, err := pool.Begin(t.Context())
				if err == nil {
					_, err = tx.Exec(t.Context(), "LOCK oxbow.history")
					context.AfterFunc(ctx, func() { _ = tx.Rollback(t.Context()) })
				}
				quote()
				return cmp.Or(err, ctx.Err())
			case 2:
				return errors.New("this spends the first of two attempts")
			}
			return nil
		})
		finish(saga.Completed)
	}
}
