//go:build unix

package crashtest

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/internal/postgres"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

// ledger is a saga of three guarded steps that each leave one row.
type ledger struct {
	*saga.Definition[int]
	calls atomic.Int64
}

func newLedger(t *testing.T, pool *pgxpool.Pool) *ledger {
	t.Helper()
	require.NoError(t, migrations.Up(t.Context(), pool, migrations.Config{}))
	_, err := pool.Exec(t.Context(), "CREATE TABLE effects (key text)")
	require.NoError(t, err)
	l, guard := &ledger{}, participant.NewGuard(pool, participant.Config{})
	do := func(ctx context.Context, tx pgx.Tx, c saga.Call[int]) (int, error) {
		l.calls.Add(1)
		_, err := tx.Exec(ctx, "INSERT INTO effects VALUES ($1)", c.Key)
		return c.Input, err
	}
	undo := func(ctx context.Context, tx pgx.Tx, u saga.Undo[int, int]) error {
		_, err := tx.Exec(ctx, "DELETE FROM effects WHERE key = $1", u.ForwardKey)
		return err
	}
	l.Definition = saga.Define("ledger", 1,
		participant.Compensatable(guard, "a", do, undo), participant.Pivot(guard, "b", do), participant.Retriable(guard, "c", do))
	return l
}

func (l *ledger) enqueue(t *testing.T, client *jobs.Client, n int) []*saga.Run {
	t.Helper()
	var requests []saga.Request
	for i := range n {
		requests = append(requests, l.Request(fmt.Sprint(i), i))
	}
	runs, err := client.EnqueueMany(t.Context(), requests)
	require.NoError(t, err)
	return runs
}

func (l *ledger) requireWhole(t *testing.T, client *jobs.Client, pool *pgxpool.Pool, runs []*saga.Run) {
	t.Helper()
	for _, run := range runs {
		ct.Wait(t, client, run.ID, saga.Completed)
	}
	require.Equal(t, 3*len(runs), ct.Count(t, pool, "SELECT count(*) FROM effects"))
	require.Equal(t, 3*len(runs), ct.Count(t, pool, "SELECT count(DISTINCT key) FROM effects"))
}

func TestPostgresStoppedHardUnderLoadLosesNothingAndKillsNoLease(t *testing.T) {
	t.Parallel()
	server := pgtest.Server(t, postgres.Options{})
	pool := pgtest.Connect(t, server.URL)
	l, log := newLedger(t, pool), ct.NewLog(t)
	cfg := jobs.Config{Sagas: []saga.Runnable{l}, Workers: 50, Logger: log.Logger()}
	client := ct.New(t, pool, cfg)
	runs := l.enqueue(t, client, 2000)
	require.NoError(t, client.Start(t.Context()))
	ct.Start(t, pool, cfg)

	for round := range 5 {
		seen := l.calls.Load()
		pgtest.Eventually(t, "work goes on", func() bool { return l.calls.Load() > min(seen+300, 5999) })
		require.NoError(t, server.Crash())
		if round == 2 {
			<-time.After(7 * time.Second) // the fault: an outage longer than a lease
		}
		require.NoError(t, server.Restart(t.Context()))
	}
	pool.Reset()
	l.requireWhole(t, client, pool, runs)
	require.NotContains(t, log.String(), "lost its lease")
}

func TestRetryingASagaWhoseGuardRowsWerePrunedNeitherRepeatsNorSkips(t *testing.T) {
	t.Parallel()
	pool, service := ct.Pool(t), pgtest.Pool(t)
	guard := participant.NewGuard(service, participant.Config{Retention: time.Second})
	require.NoError(t, guard.Migrate(t.Context()))
	var effects, undos atomic.Int32
	hasty := saga.Policy{MaxAttempts: 2, Max: time.Millisecond}
	hold := participant.Compensatable(guard, "hold",
		func(context.Context, pgx.Tx, saga.Call[int]) (int32, error) { return effects.Add(1), nil },
		func(context.Context, pgx.Tx, saga.Undo[int, int32]) error { undos.Add(1); return nil }).UndoRetry(hasty)
	def := saga.Define("s", 1, hold, saga.Await("go", time.Hour, func(saga.Call[int], int) error { return nil }))
	client := ct.Start(t, pool, ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", 0))
	ct.Until(t, client, id, "the hold is recorded", func(run *saga.Run) bool { return run.Revision > 0 })
	pgtest.Eventually(t, "its guard row is pruned", func() bool {
		_, err := guard.Prune(t.Context())
		require.NoError(t, err)
		return ct.Count(t, service, "SELECT count(*) FROM oxbow.processed_requests") == 0
	})

	_, err := client.Cancel(t.Context(), id, "too slow")
	require.NoError(t, err)
	run := ct.Wait(t, client, id, saga.Stuck)
	_, err = client.Resolve(t.Context(), id, jobs.Resolution{Action: jobs.Retry, Revision: run.Revision, Actor: "ops", Reason: "again"})
	require.NoError(t, err)
	run = ct.Wait(t, client, id, saga.Stuck)
	require.Equal(t, []string{"hold:undo"}, run.Owed)
	require.Contains(t, run.Cause.Message, "older than the guard's records")
	require.Equal(t, []int32{1, 0}, []int32{effects.Load(), undos.Load()})
}
