package jobs_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// successor is a saga that only needs its turn at the lock.
var successor = saga.Define("next", 1, saga.NoUndo("work", func(context.Context, saga.Call[order]) (string, error) { return "", nil })).Locks(time.Hour, itemKeys)

func succeedToLock(t *testing.T, client *jobs.Client) {
	t.Helper()
	clienttest.Run(t, client, successor.Request("next", order{Items: []int{1}}), saga.Completed)
}

func TestLocksThatExpireRollBackOnlyBeforeThePivot(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		steps func(*diary, *gate) []saga.Node[order]
		want  saga.Status
		calls []string
	}{
		"before": {func(d *diary, g *gate) []saga.Node[order] {
			return []saga.Node[order]{saga.Compensatable("slow", g.do, d.undo()), saga.Pivot("pay", d.do())}
		}, saga.Compensated, []string{"undo slow"}},
		"during": {func(d *diary, g *gate) []saga.Node[order] {
			return []saga.Node[order]{d.step("hold"), saga.Pivot("slow", g.do), saga.Retriable("ship", d.do())}
		}, saga.Completed, []string{"hold", "ship"}},
		"after": {func(d *diary, g *gate) []saga.Node[order] {
			return []saga.Node[order]{saga.Pivot("pay", d.do()), saga.Retriable("slow", g.do)}
		}, saga.Completed, []string{"pay"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool, d, g := clienttest.Pool(t), &diary{}, newGate()
			def := saga.Define("sell", 1, test.steps(d, g)...).Locks(3*time.Second, itemKeys)
			client := clienttest.Start(t, pool, unswept(def, successor))
			id := joinLine(t, pool, client, def, 0, 1)
			expires := nextCall(t, g).Locks[0].ExpiresAt
			succeedToLock(t, client)
			require.Equal(t, 1, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.ended WHERE ended_at >= $1`, expires))

			g.answer <- nil
			run := clienttest.Wait(t, client, id, test.want)
			require.Equal(t, test.calls, d.all())
			if test.want == saga.Compensated {
				require.Equal(t, saga.CodeLockLost, run.Cause.Code)
			}
		})
	}
}

func TestLocksOfAStuckSagaAreKeptUntilItIsAbandonedOrTheyExpire(t *testing.T) {
	t.Parallel()
	for name, ttl := range map[string]time.Duration{"abandoned": time.Hour, "expired": 3 * time.Second} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool, d := clienttest.Pool(t), &diary{}
			def := saga.Define("sell", 1, saga.Pivot("pay", d.do(errors.New("timeout"))).Retry(hasty)).Locks(ttl, itemKeys)
			client := clienttest.Start(t, pool, unswept(def, successor))
			stuck := clienttest.Run(t, client, def.Request("1", order{Items: []int{1}}), saga.Stuck)
			if name == "expired" {
				succeedToLock(t, client)
				clienttest.Wait(t, client, stuck.ID, saga.Stuck)
				return
			}
			waiter := joinLine(t, pool, client, successor, 2, 1)
			_, err := client.Resolve(t.Context(), stuck.ID, jobs.Resolution{Action: jobs.Abandon, Revision: stuck.Revision, Actor: "on-call", Reason: "refunded by hand"})
			require.NoError(t, err)
			clienttest.Wait(t, client, waiter, saga.Completed)
		})
	}
}

func TestLocksStayWithASagaWhoseWorkerIsKilled(t *testing.T) {
	t.Parallel()
	pool, g := clienttest.Pool(t), newGate()
	def := saga.Define("sell", 1, saga.NoUndo("work", g.do)).Locks(time.Hour, itemKeys)
	cfg := jobs.WithTiming(clienttest.Sagas(def), time.Second, time.Hour)
	first := clienttest.Start(t, pool, cfg)
	ids := []string{joinLine(t, pool, first, def, 0, 1), joinLine(t, pool, first, def, 1, 1)}
	before := nextCall(t, g)
	first.Kill()

	second := clienttest.Start(t, pool, cfg)
	after := nextCall(t, g)
	require.Equal(t, before.SagaID, after.SagaID)
	require.Equal(t, before.Locks, after.Locks)
	g.answer <- nil
	g.answer <- nil
	awaitOrders(t, second, ids, saga.Completed)
}

func TestLocksLateConfirmationIsFencedOffAndItsSagaRollsBack(t *testing.T) {
	t.Parallel()
	pool, d, g := clienttest.Pool(t), &diary{}, newGate()
	_, err := pool.Exec(t.Context(), `CREATE TABLE sold (buyer integer)`)
	require.NoError(t, err)
	guard := participant.NewGuard(pool, participant.Config{})
	confirm := participant.Pivot(guard, "confirm", func(ctx context.Context, tx pgx.Tx, c saga.Call[order]) (string, error) {
		if c.Input.ID == 0 {
			if _, err := g.do(ctx, c); err != nil {
				return "", err
			}
		}
		if err := guard.Fence(ctx, tx, c.Locks...); err != nil {
			return "", err
		}
		_, err := tx.Exec(ctx, `INSERT INTO sold VALUES ($1)`, c.Input.ID)
		return "", err
	})
	def := saga.Define("sell", 1, d.step("hold"), confirm).Locks(3*time.Second, itemKeys)
	client := clienttest.Start(t, pool, unswept(def))
	late := joinLine(t, pool, client, def, 0, 1)
	nextCall(t, g)
	clienttest.Run(t, client, def.Request("1", order{ID: 1, Items: []int{1}}), saga.Completed)

	g.answer <- nil
	require.Equal(t, saga.CodeLockLost, clienttest.Wait(t, client, late, saga.Compensated).Cause.Code)
	require.Equal(t, []string{"hold", "hold", "undo hold"}, d.all())
	require.Equal(t, 1, clienttest.Count(t, pool, `SELECT (SELECT buyer FROM sold)`))
}
