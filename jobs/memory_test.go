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
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestAWorkerTakesOnOnlyAsManyLargeSagasAsItHasMemoryFor(t *testing.T) {
	t.Parallel()
	const sagas, size = 5, 100_000
	for _, large := range []string{"input", "result", "signal"} {
		t.Run(large, func(t *testing.T) {
			t.Parallel()
			value := map[string]string{large: strings.Repeat("x", size)}
			var called atomic.Int32
			release := make(chan struct{})
			quote := saga.NoUndo("quote", func(context.Context, saga.Call[string]) (string, error) { return value["result"], nil })
			wait := saga.Await[string, string]("go", time.Hour, nil)
			use := saga.NoUndo("use", func(ctx context.Context, c saga.Call[string]) (int, error) {
				called.Add(1)
				select {
				case <-release:
				case <-ctx.Done():
				}
				return len(c.Input+quote.Output(c)+wait.Output(c)) * c.Attempt, nil
			}).Timeout(time.Hour)
			def := saga.Define("s", 1, quote, wait, use)
			other := saga.Define("other", 1, saga.NoUndo("step", func(context.Context, saga.Call[string]) (int, error) { return 0, nil }))

			pool := ct.Pool(t)
			first := ct.Start(t, pool, ct.Sagas(def))
			var ids []string
			for i := range sagas {
				ids = append(ids, ct.Enqueue(t, first, def.Request(fmt.Sprint(i), value["input"])))
				ct.Until(t, first, ids[i], "it waits", func(run *saga.Run) bool { return run.Revision == 2 })
			}
			require.NoError(t, first.Stop(t.Context()))
			for _, id := range ids {
				require.NoError(t, first.Signal(t.Context(), id, "go", value["signal"]))
			}

			client := ct.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{def, other}, Memory: 4 * size})
			pgtest.Eventually(t, "each saga is called or put back", func() bool {
				return called.Load() >= 2 && ct.Count(t, pool, "SELECT count(*) FROM oxbow.live WHERE revision > 2") == sagas
			})
			ct.Run(t, client, other.Request("larger than all of memory", strings.Repeat("x", 5*size)), saga.Completed)
			require.EqualValues(t, 2, called.Load())
			close(release)
			for _, id := range ids {
				require.Equal(t, size, use.Output(ct.Wait(t, client, id, saga.Completed)), "whole, at the first attempt")
			}
		})
	}
}

func TestResultsThatAWorkerLetsGoOfStillReachHandlersAndUndos(t *testing.T) {
	t.Parallel()
	var undone atomic.Int32
	hold := saga.Compensatable("hold", func(_ context.Context, c saga.Call[int]) (quoted, error) {
		return quoted{c.Input, fmt.Sprint("vch-", c.Input), strings.Repeat("x", 5000)}, nil
	}, func(_ context.Context, u saga.Undo[int, quoted]) error {
		if u.Output.Cents == u.Input {
			undone.Add(1)
		}
		return nil
	})
	read := saga.NoUndo("read", func(_ context.Context, c saga.Call[int]) (int, error) { return hold.Output(c).Cents, nil })
	def := saga.Define("s", 1, saga.ForEach("each", itemsOf, hold, read), saga.ForEach("more", itemsOf,
		saga.NoUndo("unread", func(_ context.Context, c saga.Call[int]) (quoted, error) {
			return quoted{Voucher: fmt.Sprint("new-", c.Input)}, nil
		})),
		saga.Pivot("pay", func(context.Context, saga.Call[order]) (int, error) {
			return 0, saga.Fail(fmt.Errorf("vch-%d and new-7 are spent", 7))
		}))
	client := ct.Start(t, ct.Pool(t), jobs.Config{Sagas: []saga.Runnable{def}, Memory: 1})
	run := ct.Run(t, client, def.Request("r", order{Items: []int{5, 6, 7}}), saga.Compensated)
	require.Equal(t, []int{5, 6, 7}, read.Outputs(run))
	require.EqualValues(t, 3, undone.Load())
	require.Equal(t, "[hidden] and [hidden] are spent", run.Cause.Message)
}
