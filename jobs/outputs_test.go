package jobs_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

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
