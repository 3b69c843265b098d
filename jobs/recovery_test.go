package jobs_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

var once = saga.Policy{MaxAttempts: 1}

func TestACommitWhoseReplyIsLostCountsOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ marker string }{"success": {`"output_of":"a"`}, "failure": {"flaky"}, "enqueue": {"the-ref"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := &diary{}
			pool, wire := pgtest.Wired(t, ct.Pool(t))
			def := saga.Define("s", 1, d.step("a"), d.step("b", errors.New("flaky"), nil).Retry(saga.Policy{MaxAttempts: 2, Max: time.Millisecond}))
			client := ct.Start(t, pool, ct.Sagas(def))
			wire.CutAfter.Store(&c.marker)
			if _, err := client.Enqueue(t.Context(), def.Request("the-ref", order{})); name == "enqueue" {
				require.Error(t, err)
			}
			run := ct.Run(t, client, def.Request("the-ref", order{}), saga.Completed)
			require.Nil(t, wire.CutAfter.Load(), "the fault fired")
			require.Equal(t, []string{"a", "b", "b"}, d.all())
			require.Equal(t, []string{"call a done", "call b unknown", "call b done", "ended"}, history(t, client, run.ID))
		})
	}
}

func TestAFetchWhoseReplyIsLostSpendsNothing(t *testing.T) {
	t.Parallel()
	g := newGate()
	pool, wire := pgtest.Wired(t, ct.Pool(t))
	def := saga.Define("s", 1, saga.Pivot("p", g.do).Retry(once))
	client := ct.New(t, pool, ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	wire.CutReply.Store(new(id))
	g.answer <- nil
	require.NoError(t, client.Start(t.Context()))
	ct.Wait(t, client, id, saga.Completed)
	require.Nil(t, wire.CutReply.Load(), "the fault fired")
	call := <-g.entered
	require.Equal(t, 1, call.Attempt)
	require.False(t, call.InDoubt)
}

func TestJobsThatWereTamperedWithAreReplaced(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		statement string
		inDoubt   bool
	}{
		"deleted":   {"DELETE FROM oxbow.river_job", true},
		"cancelled": {"UPDATE oxbow.river_job SET state = 'cancelled', finalized_at = now()", false},
		"discarded": {"UPDATE oxbow.river_job SET state = 'discarded', finalized_at = now(), attempt = 1, attempted_at = now()", true},
		"stranded":  {"UPDATE oxbow.river_job SET state = 'running', attempt = 1, attempted_at = now(), attempted_by = '{gone}'", true},
		"revived":   {"UPDATE oxbow.river_job SET attempt = 1, attempted_at = now(), attempted_by = '{gone}'", true},
		"repeated":  {"INSERT INTO oxbow.river_job (kind, args, queue) SELECT kind, args, queue FROM oxbow.river_job", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, pool := newGate(), ct.Pool(t)
			def := saga.Define("s", 1, saga.Pivot("p", g.do))
			client := ct.New(t, pool, ct.Sagas(def))
			id := ct.Enqueue(t, client, def.Request("r", order{}))
			exec(t, pool, c.statement)
			g.answer <- nil
			require.NoError(t, client.Start(t.Context()))
			ct.Wait(t, client, id, saga.Completed)
			pgtest.Eventually(t, "no row is left", func() bool {
				return ct.Count(t, pool, "SELECT count(*) FROM oxbow.river_job WHERE kind = 'oxbow_step'") == 0
			})
			require.Equal(t, c.inDoubt, (<-g.entered).InDoubt)
			require.Empty(t, g.entered)
		})
	}
}

func TestTheSweepReachesEveryPageAndReplacesASignalsJob(t *testing.T) {
	t.Parallel()
	pool := ct.Pool(t)
	def := saga.Define("s", 1, approval(time.Hour))
	client := ct.Start(t, pool, jobs.WithTiming(ct.Sagas(def), 0, time.Second))
	signalled := ct.Enqueue(t, client, def.Request("signalled", order{}))
	ct.Until(t, client, signalled, "it waits", func(run *saga.Run) bool { return run.Revision == 2 })
	require.NoError(t, client.Stop(t.Context()))
	require.NoError(t, client.Signal(t.Context(), signalled, "approve", "yes"))
	requests := numbered(def, 5100)
	for i := range requests {
		requests[i].StartAt = time.Now().Add(time.Hour)
	}
	runs, err := client.EnqueueMany(t.Context(), requests)
	require.NoError(t, err)
	last := runs[len(runs)-1].ID
	exec(t, pool, "DELETE FROM oxbow.river_job WHERE kind = 'oxbow_nudge' OR args->>'saga' = $1", last)

	require.NoError(t, client.Start(t.Context()))
	ct.Wait(t, client, signalled, saga.Completed)
	ct.Until(t, client, last, "its job is replaced", func(run *saga.Run) bool { return run.Revision == 1 })
	require.Equal(t, 5100, ct.Count(t, pool, "SELECT count(*) FROM oxbow.river_job WHERE state = 'scheduled'"))
}

func TestAStarvedHostPoolCostsNoLeaseAndIsNamedInTheLog(t *testing.T) {
	t.Parallel()
	g, pool, log := newGate(), ct.Pool(t), ct.NewLog(t)
	def := saga.Define("s", 1, saga.Pivot("p", g.do).Timeout(time.Hour).Retry(once))
	client := ct.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{def}, Logger: log.Logger()})
	peerPool := pgtest.Connect(t, pool.Config().ConnString())
	ct.Start(t, peerPool, ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	<-g.entered
	for range pool.Config().MaxConns {
		begin(t, pool)
	}
	pgtest.Eventually(t, "the log names the pool, and both leases have lasted two more terms", func() bool {
		return strings.Contains(log.String(), "pool_max_conns") &&
			ct.Count(t, peerPool, "SELECT count(*) FROM oxbow.workers WHERE beat_at > started_at + interval '11 seconds'") == 2
	})
	g.answer <- nil
	require.Equal(t, 1, ct.Wait(t, client, id, saga.Completed).Steps[0].Attempts)
	require.Empty(t, g.entered)
}

func TestALockedSagaHoldsUpNoneOfItsBatch(t *testing.T) {
	t.Parallel()
	g, pool := newGate(), ct.Pool(t)
	def := saga.Define("s", 1, saga.Pivot("p", g.do))
	client := ct.Start(t, pool, ct.Sagas(def))
	runs, err := client.EnqueueMany(t.Context(), numbered(def, 100))
	require.NoError(t, err)
	tx := begin(t, pool)
	_, err = tx.Exec(t.Context(), "SELECT FROM oxbow.live WHERE id = $1 FOR UPDATE", runs[50].ID)
	require.NoError(t, err)
	for range runs {
		g.answer <- nil
	}
	for i, run := range runs {
		if i != 50 {
			ct.Wait(t, client, run.ID, saga.Completed)
		}
	}
	require.NoError(t, tx.Rollback(t.Context()))
	ct.Wait(t, client, runs[50].ID, saga.Completed)
	require.Len(t, g.entered, 100)
}

func TestStopLetsACallFinishAndHandsTheNextStepBack(t *testing.T) {
	t.Parallel()
	first, second, pool := newGate(), newGate(), ct.Pool(t)
	def := saga.Define("s", 1, saga.NoUndo("a", first.do), saga.Pivot("b", second.do))
	client := ct.Start(t, pool, ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	<-first.entered
	stopped := make(chan error)
	go func() { stopped <- client.Stop(t.Context()) }()
	pgtest.Eventually(t, "it is stopping", client.Stopping)
	first.answer <- nil
	require.NoError(t, <-stopped)
	require.NoError(t, client.Stop(t.Context()))
	require.Empty(t, second.entered)
	require.Zero(t, ct.Count(t, pool, "SELECT count(*) FROM oxbow.workers"))

	second.answer <- nil
	ct.Wait(t, ct.Start(t, pool, ct.Sagas(def)), id, saga.Completed)
	require.False(t, (<-second.entered).InDoubt)
}

// Not parallel, so that the goroutines it finds are its own.
func TestStopCancelsCallsForAPeerToResumeAndLeaksNothing(t *testing.T) {
	g, pool := newGate(), ct.Pool(t)
	connections := func() int {
		return ct.Count(t, pool, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'") -
			int(pool.Stat().TotalConns())
	}
	before, goroutines := connections(), goleak.IgnoreCurrent()
	def := saga.Define("s", 1, saga.Pivot("p", g.do).Retry(saga.Policy{MaxAttempts: 2, Max: time.Millisecond}))
	// With a lease this long, only a hand-back can move the step.
	cfg := jobs.WithTiming(ct.Sagas(def), time.Hour, time.Hour)
	client := ct.Start(t, pool, cfg)
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	<-g.entered
	peer := ct.Start(t, pool, cfg)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, client.Stop(ended), context.Canceled)

	require.True(t, (<-g.entered).InDoubt)
	g.answer <- errors.New("both attempts are left")
	g.answer <- nil
	ct.Wait(t, peer, id, saga.Completed)
	require.NoError(t, peer.Stop(t.Context()))
	pgtest.Eventually(t, "its goroutines and connections are gone", func() bool { return goleak.Find(goroutines) == nil && connections() <= before })
}

func TestWorkAndWaitGoOnWithoutNotificationsAndListeningResumes(t *testing.T) {
	t.Parallel()
	def, _ := echo[order]()
	plain := ct.Pool(t)
	workerPool, workerWire := pgtest.Wired(t, plain)
	waiterPool, waiterWire := pgtest.Wired(t, plain)
	ct.Start(t, workerPool, ct.Sagas(def))
	waiter := ct.Start(t, waiterPool, jobs.Config{})
	listening := func(what string, nth int32) {
		t.Helper()
		pgtest.Eventually(t, what, func() bool { return workerWire.Listens.Load() >= nth && waiterWire.Listens.Load() >= nth })
	}
	listening("both listen", 1)
	ct.Run(t, waiter, def.Request("heard", order{}), saga.Completed)

	workerWire.Deafen.Store(1)
	waiterWire.Deafen.Store(1)
	ct.Run(t, waiter, def.Request("swallowed", order{}), saga.Completed)
	listening("both notice the silence", 2)

	pgtest.Eventually(t, "both listen again after being killed", func() bool {
		exec(t, plain, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'")
		return workerWire.Listens.Load() >= 4 && waiterWire.Listens.Load() >= 4
	})
	ct.Run(t, waiter, def.Request("killed", order{}), saga.Completed)
}

func TestAnOldSnapshotIsNamedAndSagasKeepFinishing(t *testing.T) {
	t.Parallel()
	def, _ := echo[order]()
	pool, log := ct.Pool(t), ct.NewLog(t)
	tx, err := pool.BeginTx(t.Context(), pgx.TxOptions{IsoLevel: pgx.RepeatableRead})
	require.NoError(t, err)
	defer tx.Rollback(context.Background())
	_, err = tx.Exec(t.Context(), "SET application_name = 'nightly-report'; SELECT count(*) FROM oxbow.live")
	require.NoError(t, err)

	client := ct.Start(t, pool, jobs.WithTiming(jobs.Config{Sagas: []saga.Runnable{def}, Logger: log.Logger()}, 0, 300*time.Millisecond))
	runs, err := client.EnqueueMany(t.Context(), numbered(def, 2000))
	require.NoError(t, err)
	ct.Wait(t, client, runs[len(runs)-1].ID, saga.Completed)
	pgtest.Eventually(t, "the log names the transaction", func() bool { return strings.Contains(log.String(), "application=nightly-report") })
}

func TestPruningLeavesNothingOfFinishedSagasAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	def := saga.Define("s", 1, d.step("a"), approval(time.Hour))
	client := ct.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{def}, Retention: time.Millisecond})
	runs, err := client.EnqueueMany(t.Context(), numbered(def, 30))
	require.NoError(t, err)
	for _, run := range runs[1:] {
		require.NoError(t, client.Signal(t.Context(), run.ID, "approve", "yes"))
	}
	pgtest.Eventually(t, "only the waiting saga is left", func() bool { return ct.Count(t, pool, "SELECT count(*) FROM oxbow.sagas") == 1 })
	require.Zero(t, ct.Count(t, pool, `
		SELECT (SELECT count(*) FROM oxbow.history WHERE saga_id <> $1) + (SELECT count(*) FROM oxbow.signals) + (SELECT count(*) FROM oxbow.ended)`, runs[0].ID))
	require.NotEqual(t, runs[1].ID, ct.Enqueue(t, client, def.Request(runs[1].Ref, order{ID: -1})), "a pruned ref is free again")
}

func TestLongHistoriesArePrunedAFewAtATime(t *testing.T) {
	t.Parallel()
	pool := ct.Pool(t)
	visit(t, pool, keeping(time.Hour, named("s")))
	exec(t, pool, `
		INSERT INTO oxbow.ended (id, revision, ended_at, version, name, status, step)
		SELECT gen_random_uuid(), 15000, now() - interval '1 day', 1, 's', 'completed', '' FROM generate_series(1, 5)`)
	require.Zero(t, keptAfterPruning(t, pool, "s"))
	require.Equal(t, 3, ct.Count(t, pool, "SELECT count(*) FROM oxbow.tally_log"), "each batch is tallied apart")
}
