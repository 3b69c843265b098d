package jobs_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/plumbing"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// pages makes a result of size bytes for each item, one at a time, and counts those that stand.
func pages(size int, standing *atomic.Int32) saga.Node[order] {
	return saga.Concurrency(1, saga.ForEach("each", itemsOf, saga.Compensatable("page",
		func(context.Context, saga.Call[int]) (string, error) {
			standing.Add(1)
			return strings.Repeat("x", size), nil
		},
		func(context.Context, saga.Undo[int, string]) error {
			standing.Add(-1)
			return nil
		})))
}

func withTotal(total int, def saga.Runnable) jobs.Config {
	return jobs.Config{Sagas: []saga.Runnable{def}, Limits: jobs.Limits{Input: 10_000, Total: total}}
}

func TestASagaPastItsTotalKeepsEveryAnswerAndSendsNoMore(t *testing.T) {
	t.Parallel()
	var standing atomic.Int32
	def, pool := saga.Define("s", 1, pages(1000, &standing)), ct.Pool(t)
	client := ct.Start(t, pool, withTotal(80_000, def))
	stick := func(ref string) *saga.Run {
		run := ct.Run(t, client, def.Request(ref, order{Items: make([]int, 90)}), saga.Stuck)
		require.Contains(t, run.Cause.Message, "Limits.Total is 80000")
		require.EqualValues(t, 80, standing.Load())
		require.Len(t, run.Outputs, 80+1)
		return run
	}
	retry := func(run *saga.Run, total int, want saga.Status) *saga.Run {
		require.NoError(t, client.Stop(t.Context()))
		client = ct.Start(t, pool, withTotal(total, def)) // it counts from a snapshot
		_, err := client.Resolve(t.Context(), run.ID, jobs.Resolution{Action: jobs.Retry, Revision: run.Revision, Actor: "ann", Reason: "checked"})
		require.NoError(t, err)
		return ct.Wait(t, client, run.ID, want)
	}

	id := stick("cancelled").ID
	_, err := client.Cancel(t.Context(), id, "too large")
	require.NoError(t, err)
	ct.Wait(t, client, id, saga.Compensated)
	require.Zero(t, standing.Load())

	retry(retry(stick("raised"), 80_000, saga.Stuck), 100_000, saga.Completed)
	require.EqualValues(t, 90, standing.Load())
}

// stopAtWait runs a saga up to its wait, and leaves it with no worker.
func stopAtWait(t *testing.T, pool *pgxpool.Pool, def *saga.Definition[order], input order) (id string) {
	client := ct.Start(t, pool, ct.Sagas(def))
	id = ct.Enqueue(t, client, def.Request("r", input))
	pgtest.Eventually(t, "it waits", func() bool { return ct.Count(t, pool, "SELECT count(*) FROM oxbow.live WHERE waiting") == 1 })
	require.NoError(t, client.Stop(t.Context()))
	return id
}

func TestASagaStoredBeforeThereWasATotalOrASnapshotFinishes(t *testing.T) {
	t.Parallel()
	const items = 1100 // more than a page of history
	page := saga.NoUndo("page", func(context.Context, saga.Call[int]) (string, error) { return strings.Repeat("x", 300), nil })
	sum := saga.Pivot("sum", func(_ context.Context, c saga.Call[order]) (int, error) {
		return len(strings.Join(page.Outputs(c), "")), nil
	})
	def, pool := saga.Define("s", 1, saga.ForEach("each", itemsOf, page), saga.Await[order, bool]("go", time.Hour, nil), sum), ct.Pool(t)
	id := stopAtWait(t, pool, def, order{Items: make([]int, items)})
	_, err := pool.Exec(t.Context(), `DELETE FROM oxbow.history WHERE revision < 0;
		UPDATE oxbow.history SET change = replace(change, ',"metered":true', '') WHERE change LIKE '%metered%'`)
	require.NoError(t, err)

	client := ct.Start(t, pool, withTotal(80_000, def))
	require.NoError(t, client.Signal(t.Context(), id, "go", true))
	require.Equal(t, items*300, sum.Output(ct.Wait(t, client, id, saga.Completed)))
}

func TestALargeSagaIsShownAndCancelledWithoutReadingAllOfItsResults(t *testing.T) {
	t.Parallel()
	const items, size = 8, 1_000_000
	quote := saga.NoUndo("quote", func(context.Context, saga.Call[order]) (quoted, error) {
		return quoted{4200, "vch-9917", strings.Repeat("x", 5000)}, nil
	})
	def, pool := saga.Define("s", 1, pages(size, new(atomic.Int32)), quote, saga.Await[order, bool]("go", time.Hour, nil)), ct.Pool(t)
	id := stopAtWait(t, pool, def, order{Items: upTo(items), Note: strings.Repeat("x", 20_000)})
	wired, wire := pgtest.Wired(t, pool)
	client := ct.New(t, wired, jobs.Config{})

	_, err := client.Cancel(t.Context(), id, "vch-9917 was stolen")
	require.NoError(t, err)
	require.Less(t, wire.Received.Load(), int64(size))

	story, err := client.Story(plumbing.Abridge(t.Context()), id)
	require.NoError(t, err)
	require.Less(t, wire.Received.Load(), int64(items*size))
	require.Equal(t, "[hidden] was stolen", story.Run.Cause.Message)
	require.Contains(t, string(story.Run.Outputs["page.7"]), "left out")
	require.Equal(t, 4200, quote.Output(story.Run).Cents, "doors scrub by it")

	run, err := client.Get(t.Context(), id)
	require.NoError(t, err)
	require.Len(t, run.Outputs["page.7"], size+2)
	require.Len(t, saga.InputOf[order](run).Note, 20_000)
	require.Equal(t, run.Input, story.Run.Input)
}

func TestALargeValueOnTheWireHoldsUpNoNeighbour(t *testing.T) {
	t.Parallel()
	const mark = "a slow value"
	for _, large := range []string{"input", "result"} {
		t.Run(large, func(t *testing.T) {
			t.Parallel()
			value := map[string]string{large: strings.Repeat(mark, 10_000)}
			def := saga.Define("s", 1, saga.NoUndo("step", func(_ context.Context, c saga.Call[string]) (string, error) {
				if c.Ref == "large" {
					return value["result"], nil
				}
				return "", nil
			}))
			pool := ct.Pool(t)
			outside := ct.New(t, pool, ct.Sagas(def))
			id := ct.Enqueue(t, outside, def.Request("large", value["input"]))
			wired, wire := pgtest.Wired(t, pool)
			stall := &pgtest.Stall{Text: mark, Over: make(chan struct{})}
			end := sync.OnceFunc(func() { close(stall.Over) })
			defer end()
			wire.Stall.Store(stall)
			ct.Start(t, wired, ct.Sagas(def))
			pgtest.Eventually(t, "the value is on its way", stall.Met.Load)
			ct.Run(t, outside, def.Request("small", ""), saga.Completed)
			end()
			ct.Wait(t, outside, id, saga.Completed)
		})
	}
}

func TestNestedFanOutsTogetherKeepToTheLimitOnItems(t *testing.T) {
	t.Parallel()
	const outer, inner, limit = 4, 10, 25
	var listing sync.WaitGroup
	var ran atomic.Int32
	listing.Add(outer)
	def := saga.Define("s", 1, saga.ForEach("outer", itemsOf, saga.ForEach("inner", func(saga.Call[int]) []int {
		listing.Done()
		listing.Wait() // so that none knows of another's list
		return upTo(inner)
	}, saga.NoUndo("item", func(context.Context, saga.Call[int]) (int32, error) { return ran.Add(1), nil }))))
	pool := ct.Pool(t)
	client := ct.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{def}, Limits: jobs.Limits{Items: limit}})
	run := ct.Run(t, client, def.Request("r", order{Items: upTo(outer)}), saga.Stuck)
	require.Contains(t, run.Cause.Message, "34 fan-out items and Limits.Items is 25")
	pgtest.Eventually(t, "the other items end", func() bool { return ct.Count(t, pool, "SELECT cardinality(jobs) FROM oxbow.live") == 0 })
	require.EqualValues(t, 2*inner, ran.Load())
}

// tally counts how often it is decoded.
type tally struct{}

var tallied atomic.Int32

func (tally) MarshalText() ([]byte, error) { return []byte("t"), nil }
func (*tally) UnmarshalText([]byte) error  { tallied.Add(1); return nil }

func TestInputFromSQLIsNotCheckedAgainForEachItem(t *testing.T) {
	t.Parallel()
	const items = 100
	def := saga.Define("s", 1, saga.ForEach("each", func(saga.Call[[]tally]) []int { return upTo(items) },
		saga.NoUndo("item", func(context.Context, saga.Call[int]) (int, error) { return 0, nil })))
	pool := ct.Pool(t)
	client := ct.Start(t, pool, ct.Sagas(def))
	before := tallied.Load()
	_, err := pool.Exec(t.Context(), `SELECT oxbow.enqueue('s', 'r', '["t"]')`)
	require.NoError(t, err)
	run, err := client.Find(t.Context(), "s", "r")
	require.NoError(t, err)
	ct.Wait(t, client, run.ID, saga.Completed)
	require.Less(t, tallied.Load()-before, int32(items/2))
}
