package jobs_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// itemKeys locks each of an order's items.
func itemKeys(o order) (keys []string) {
	for _, item := range o.Items {
		keys = append(keys, fmt.Sprint("item:", item))
	}
	return keys
}

// unswept has no repairs to fall back on, so only a wake-up moves a waiter.
func unswept(sagas ...saga.Runnable) jobs.Config {
	return jobs.WithTiming(clienttest.Sagas(sagas...), 0, time.Hour)
}

// joinLine starts a saga on items and returns once it has a place in line.
func joinLine(t *testing.T, pool *pgxpool.Pool, client *jobs.Client, def *saga.Definition[order], n int, items ...int) string {
	t.Helper()
	id := clienttest.Enqueue(t, client, def.Request(fmt.Sprint(n), order{ID: n, Items: items}))
	pgtest.Eventually(t, "the saga is in line", func() bool {
		return clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.live v WHERE id = $1 AND (jobs = '{}' OR step <> $2)
			AND EXISTS (SELECT FROM oxbow.locks WHERE saga_id = v.id)`, id, saga.LocksStep) == 1
	})
	return id
}

// nextCall returns the next call to reach g.
func nextCall(t *testing.T, g *gate) saga.Call[order] {
	t.Helper()
	pgtest.Eventually(t, "a step is called", func() bool { return len(g.entered) > 0 })
	return <-g.entered
}

func TestLocksGoFirstComeFirstServedWithRisingTokensAndNoPolling(t *testing.T) {
	t.Parallel()
	pool, g := clienttest.Pool(t), newGate()
	def := saga.Define("sell", 1, saga.NoUndo("work", g.do)).Locks(time.Hour, itemKeys)
	client := clienttest.Start(t, pool, unswept(def))
	var ids []string
	// The third could have item 2 at once, but the second asked for it first.
	for n, items := range [][]int{{1}, {2, 1, 1}, {2}, {1, 2}} {
		ids = append(ids, joinLine(t, pool, client, def, n, items...))
	}
	require.Equal(t, 1, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.river_job`), "waiters have no job")

	var token int64
	for n, keys := range []int{1, 2, 1, 2} {
		call := nextCall(t, g)
		require.Equal(t, n, call.Input.ID)
		require.Len(t, call.Locks, keys)
		require.Greater(t, call.Locks[0].Token, token)
		token = call.Locks[0].Token
		g.answer <- nil
	}
	awaitOrders(t, client, ids, saga.Completed)
	require.Zero(t, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.locks`))
}

// exclusion is a pair of steps that notice two sagas holding one key.
type exclusion struct {
	mu      sync.Mutex
	holders map[string]string
	tokens  map[string]int64
	faults  []string
}

func (e *exclusion) define() *saga.Definition[order] {
	e.holders, e.tokens = map[string]string{}, map[string]int64{}
	visit := func(enter bool) func(context.Context, saga.Call[order]) (string, error) {
		return func(_ context.Context, c saga.Call[order]) (string, error) {
			e.mu.Lock()
			defer e.mu.Unlock()
			for _, key := range itemKeys(c.Input) {
				if holder := e.holders[key]; holder != "" && holder != c.SagaID || c.Token(key) < max(1, e.tokens[key]) {
					e.faults = append(e.faults, fmt.Sprintf("%s has %s with token %d, and so has %q", c.SagaID, key, c.Token(key), holder))
				}
				if e.holders[key], e.tokens[key] = "", c.Token(key); enter {
					e.holders[key] = c.SagaID
				}
			}
			return "", nil
		}
	}
	return saga.Define("sell", 1, saga.NoUndo("enter", visit(true)), saga.NoUndo("leave", visit(false))).Locks(time.Hour, itemKeys)
}

func TestLocksExcludeUnderContentionAtLinearCost(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for name, test := range map[string]struct {
		sagas int
		items func(n int) []int
	}{
		"one hot key":               {300, func(int) []int { return []int{1} }},
		"several keys in any order": {200, func(int) []int { return random.Perm(8)[:3] }},
		"the most keys allowed": {40, func(n int) (items []int) {
			for i := range 1000 {
				items = append(items, n*1000+i)
			}
			return items
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool, e := clienttest.Pool(t), &exclusion{}
			def := e.define()
			client := clienttest.Start(t, pool, unswept(def))
			clienttest.Start(t, pool, unswept(def))
			var reqs []saga.Request
			for n := range test.sagas {
				reqs = append(reqs, def.Request(fmt.Sprint(n), order{Items: test.items(n)}))
			}
			runs, err := client.EnqueueMany(t.Context(), reqs)
			require.NoError(t, err)
			for _, run := range runs {
				clienttest.Wait(t, client, run.ID, saga.Completed)
			}
			require.Empty(t, e.faults)
			require.Less(t, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.history`), 6*test.sagas)
			require.Zero(t, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.locks`))
		})
	}
}

func TestLocksWaiterThatIsCancelledLeavesTheLineAtOnce(t *testing.T) {
	t.Parallel()
	pool, g := clienttest.Pool(t), newGate()
	// Its Finally never returns, so the cancelled saga does not end.
	def := saga.Define("sell", 1, saga.NoUndo("work", g.do)).Locks(time.Hour, itemKeys).Finally(func(ctx context.Context, e saga.Ended[order]) error {
		if e.Status == saga.Compensated {
			<-ctx.Done()
		}
		return ctx.Err()
	})
	client := clienttest.Start(t, pool, unswept(def))
	joinLine(t, pool, client, def, 0, 1)
	cancelled := joinLine(t, pool, client, def, 1, 1, 2)
	joinLine(t, pool, client, def, 2, 2)
	require.Equal(t, 0, nextCall(t, g).Input.ID)

	result, err := client.Cancel(t.Context(), cancelled, "tired of waiting")
	require.NoError(t, err)
	require.Equal(t, jobs.CancelAccepted, result)
	require.Equal(t, 2, nextCall(t, g).Input.ID)
}

func TestLocksWaiterKeepsItsSagasDeadline(t *testing.T) {
	t.Parallel()
	pool, g := clienttest.Pool(t), newGate()
	holder := saga.Define("sell", 1, saga.NoUndo("work", g.do)).Locks(time.Hour, itemKeys)
	hurried := saga.Define("hurry", 1, saga.NoUndo("work", g.do)).Locks(time.Hour, itemKeys).Deadline(time.Second)
	client := clienttest.Start(t, pool, unswept(holder, hurried))
	joinLine(t, pool, client, holder, 0, 1)
	require.Equal(t, saga.CodeDeadline, clienttest.Run(t, client, hurried.Request("1", order{Items: []int{1}}), saga.Compensated).Cause.Code)
	require.Equal(t, 1, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.locks`))
}

func TestLocksLineIsRepaired(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]string{
		"a wake-up is deleted": `
			CREATE FUNCTION swallow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN CASE WHEN nextval(''nudges'') > 1 THEN NEW END; END';
			CREATE SEQUENCE nudges;
			CREATE TRIGGER swallow BEFORE INSERT ON oxbow.river_job FOR EACH ROW WHEN (NEW.kind = 'oxbow_nudge') EXECUTE FUNCTION swallow()`,
		"a waiter's place is deleted": `DELETE FROM oxbow.locks WHERE expires_at IS NULL`,
		"a saga that no longer waits is in line": `
			INSERT INTO oxbow.locks (key, ticket, saga_id) SELECT 'item:1', 0, id FROM oxbow.sagas WHERE name = 'other'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool, g := clienttest.Pool(t), newGate()
			def := saga.Define("sell", 1, saga.NoUndo("work", g.do)).Locks(time.Hour, itemKeys)
			other := saga.Define("other", 1, saga.NoUndo("work", g.do).Delay(time.Hour))
			client := clienttest.Start(t, pool, jobs.WithTiming(clienttest.Sagas(def, other), 0, 500*time.Millisecond))
			clienttest.Enqueue(t, client, other.Request("1", order{}))
			ids := []string{joinLine(t, pool, client, def, 0, 1), joinLine(t, pool, client, def, 1, 1)}
			_, err := pool.Exec(t.Context(), damage)
			require.NoError(t, err)
			g.answer <- nil
			g.answer <- nil
			awaitOrders(t, client, ids, saga.Completed)
		})
	}
}

func TestLocksWithBadKeysParkTheSagaAndNoKeysTakeNothing(t *testing.T) {
	t.Parallel()
	d := &diary{}
	def := saga.Define("sell", 1, d.step("work")).Locks(time.Hour, func(o order) []string {
		return [][]string{nil, {"fine", ""}, {"nul\x00"}, make([]string, 1001)}[o.ID]
	})
	client := clienttest.Start(t, clienttest.Pool(t), clienttest.Sagas(def))
	for _, id := range enqueueOrders(t, client, def, 1, 4) {
		require.Contains(t, clienttest.Wait(t, client, id, saga.Stuck).Cause.Message, "up to 1000 locks")
		_, err := client.Cancel(t.Context(), id, "bad keys")
		require.NoError(t, err)
		clienttest.Wait(t, client, id, saga.Compensated)
	}
	require.Empty(t, d.all())
	awaitOrders(t, client, enqueueOrders(t, client, def, 0, 1), saga.Completed)
}
