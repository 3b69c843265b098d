package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// till is a payment provider that gives no answer until it is mended.
type till struct {
	mu       sync.Mutex
	mended   bool
	captures map[string]int
}

func (p *till) capture(_ context.Context, c saga.Call[order]) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case c.Input.Note == "decline":
		return "", saga.FailCode("declined", errors.New("no funds"))
	case !p.mended && c.Input.Note != "fine":
		return "", errors.New("gateway timeout")
	}
	p.captures[c.Ref]++
	return "receipt", nil
}

func (p *till) mend() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.mended = true
}

func (p *till) captured(ref string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.captures[ref]
}

// newTill returns a saga that sticks at its pivot after one attempt. tune may change that step.
func newTill(tune ...func(*saga.Step[order, string]) *saga.Step[order, string]) (*till, *saga.Definition[order]) {
	p := &till{captures: map[string]int{}}
	capture := saga.Pivot("capture", p.capture).Retry(saga.Policy{MaxAttempts: 1})
	for _, change := range tune {
		capture = change(capture)
	}
	return p, saga.Define("pay", 1, (&diary{}).step("reserve"), capture)
}

// stickSagas enqueues n sagas, with the refs "stuck-0" and so on, and returns them once all are stuck.
func stickSagas(t *testing.T, client *jobs.Client, def *saga.Definition[order], n int) []*saga.Run {
	t.Helper()
	requests := make([]saga.Request, n)
	for i := range requests {
		requests[i] = def.Request(fmt.Sprint("stuck-", i), order{ID: i})
	}
	runs, err := client.EnqueueMany(t.Context(), requests)
	require.NoError(t, err)
	for i, run := range runs {
		runs[i] = ct.Wait(t, client, run.ID, saga.Stuck)
	}
	return runs
}

func asAda(t *testing.T) context.Context { return jobs.WithActor(t.Context(), "ada", "test") }

// sure returns a function that gives a call's result, which must have no error.
func sure[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

// allPages follows a list to its end.
func allPages[T any](t *testing.T, limit int, read func(jobs.Paging) (*jobs.Page[T], error)) (items []T) {
	t.Helper()
	for paging := (jobs.Paging{Limit: limit}); ; {
		page := sure(read(paging))(t)
		require.LessOrEqual(t, len(page.Items), limit)
		if items, paging.Cursor = append(items, page.Items...), page.Next; page.Next == "" {
			return items
		}
	}
}

func checkNamed(t *testing.T, checks []jobs.Check, name string) jobs.Check {
	t.Helper()
	for _, check := range checks {
		if check.Name == name {
			return check
		}
	}
	require.Failf(t, "no such check", "%s is not among %v", name, checks)
	return jobs.Check{}
}

func TestStatsAreExactBeforeAndAfterFoldingAndPruning(t *testing.T) {
	t.Parallel()
	pool := ct.Pool(t)
	_, def := newTill()
	worker, reader := ct.Start(t, pool, jobs.WithTiming(ct.Sagas(def), 5*time.Second, time.Hour)), ct.New(t, pool, jobs.Config{})
	stickSagas(t, worker, def, 2)
	for i := range 3 {
		ct.Run(t, worker, def.Request(fmt.Sprint("fine-", i), order{Note: "fine"}), saga.Completed)
	}
	ct.Run(t, worker, def.Request("declined", order{Note: "decline"}), saga.Compensated)
	require.NoError(t, worker.Stop(t.Context()))

	check := func(want jobs.Counts) {
		t.Helper()
		for _, window := range jobs.Windows() {
			stats := sure(reader.Stats(t.Context(), window))(t)
			require.Equal(t, want, stats.Counts)
			require.Equal(t, want, stats.Definitions[0].Counts)
			require.EqualValues(t, []int64{3, 1}, []int64{stats.Series.Total.Completed, stats.Series.Total.Compensated})
			require.Len(t, stats.Steps, 1)
			require.InDelta(t, 0.25, stats.Steps[0].CompensationRate, 0)
			require.Positive(t, stats.Steps[0].OldestStuckSeconds)
		}
	}
	require.Positive(t, ct.Count(t, pool, "SELECT count(*) FROM oxbow.tally_log"))
	check(jobs.Counts{Stuck: 2, Completed: 3, Compensated: 1})

	require.NoError(t, worker.Start(t.Context()))
	pgtest.Eventually(t, "the log is folded", func() bool { return ct.Count(t, pool, "SELECT count(*) FROM oxbow.tally_log") == 0 })
	check(jobs.Counts{Stuck: 2, Completed: 3, Compensated: 1})

	exec(t, pool, `UPDATE oxbow.ended SET ended_at = now() - interval '31 days'`)
	ct.Start(t, pool, jobs.Config{})
	pgtest.Eventually(t, "finished sagas are pruned", func() bool { return ct.Count(t, pool, "SELECT count(*) FROM oxbow.ended") == 0 })
	check(jobs.Counts{Stuck: 2})
}

func TestTheSeriesHasPercentilesInTheRightBucketAndForgetsOldOnes(t *testing.T) {
	t.Parallel()
	pool := ct.Pool(t)
	sure(pool.Exec(t.Context(), `
		INSERT INTO oxbow.tally_log SELECT now() - interval '10 minutes', n, 1, 1, 'pay', 'completed', '' FROM generate_series(1, 100) n;
		INSERT INTO oxbow.tally_log VALUES (now() - interval '3 hours', 0, 1, 1, 'pay', 'abandoned', 'capture')`))(t)
	client := ct.Start(t, pool, jobs.WithTiming(jobs.Config{}, 5*time.Second, 200*time.Millisecond))
	pgtest.Eventually(t, "the old minute is folded and pruned", func() bool {
		return ct.Count(t, pool, "SELECT count(DISTINCT width) FROM oxbow.tally_buckets WHERE status = 'abandoned'") == 3
	})
	stats := sure(client.Stats(t.Context(), ""))(t)
	require.Len(t, stats.Series.Points, 60)
	require.EqualValues(t, 100, stats.Series.Total.Ended())
	for _, point := range stats.Series.Points {
		if point.Ended() > 0 {
			require.WithinDuration(t, stats.Now.Add(-10*time.Minute), point.At, 2*time.Minute)
			require.InEpsilon(t, 50, point.P50Seconds, 0.1)
			require.InEpsilon(t, 95, point.P95Seconds, 0.1)
		}
	}
	require.EqualValues(t, 101, sure(client.Stats(t.Context(), jobs.LastDay))(t).Series.Total.Ended())
}

func TestTheQueueGroupsByCauseAndNotesLeaveTheRevisionAlone(t *testing.T) {
	t.Parallel()
	pool, ctx := ct.Pool(t), asAda(t)
	_, def := newTill()
	slow := saga.Define("slow", 1, saga.NoUndo("call", newGate().do).Timeout(time.Hour))
	client := ct.Start(t, pool, jobs.WithTiming(jobs.Config{Sagas: []saga.Runnable{def, slow}, OverdueAfter: 2 * time.Second}, 5*time.Second, 200*time.Millisecond))
	late := ct.Enqueue(t, client, slow.Request("late", order{}))
	runs := stickSagas(t, client, def, 3)
	ct.Until(t, client, late, "it is overdue", func(r *saga.Run) bool { return r.Overdue })

	group := sure(client.Queue(ctx))(t).Stuck[0]
	require.NoError(t, client.Assign(ctx, group.ID, "grace"))
	require.NoError(t, client.Assign(ctx, group.ID, " ada "))
	require.NoError(t, client.AddNote(ctx, group.ID, "the gateway\r\nis down"))
	require.NoError(t, client.AddNote(ctx, runs[1].ID, "customer rang"))
	require.ErrorIs(t, client.AddNote(ctx, runs[1].ID, " "), jobs.ErrInvalid)
	require.ErrorIs(t, client.AddNote(ctx, "00000000-0000-7000-8000-000000000000", "lost"), jobs.ErrNotFound)

	queue := sure(client.Queue(ctx))(t)
	require.Len(t, queue.Stuck, 1)
	group = queue.Stuck[0]
	require.Equal(t, "stuck:pay:capture:in_doubt 3 ada", fmt.Sprint(group.ID, " ", group.Count, " ", group.Owner))
	require.Equal(t, "the gateway\nis down", group.Notes[0].Text)
	require.Contains(t, group.Message, "gateway timeout")
	require.Len(t, queue.Overdue, 1)
	require.Equal(t, late, sure(client.QueueEntries(ctx, queue.Overdue[0].Filter(), jobs.Paging{}))(t).Items[0].Story.Run.ID)

	entries := allPages(t, 2, func(p jobs.Paging) (*jobs.Page[jobs.QueueEntry], error) {
		return client.QueueEntries(ctx, group.Filter(), p)
	})
	require.Len(t, entries, 3)
	for i, entry := range entries {
		require.Equal(t, runs[i].ID, entry.Story.Run.ID)
		require.Equal(t, runs[i].Revision, entry.Story.Run.Revision)
		require.Len(t, entry.Notes, i%2)
	}
	notes := allPages(t, 1, func(p jobs.Paging) (*jobs.Page[jobs.AuditEntry], error) {
		return client.Audit(ctx, jobs.AuditFilter{Actor: "ada", Action: "note"}, p)
	})
	require.Equal(t, []string{runs[1].ID, group.ID}, []string{notes[0].SagaID, notes[1].Subject})
	require.Len(t, sure(client.Audit(ctx, jobs.AuditFilter{SagaID: runs[1].ID}, jobs.Paging{}))(t).Items, 1)
	require.Empty(t, sure(client.Audit(ctx, jobs.AuditFilter{To: notes[1].At, Action: "note"}, jobs.Paging{}))(t).Items)

	require.NoError(t, client.AddNote(ctx, "stuck:pay:capture:long_gone", "over"))
	sure(pool.Exec(ctx, "UPDATE oxbow.notes SET at = at - interval '8 days'"))(t)
	pgtest.Eventually(t, "the empty group's note goes", func() bool { return ct.Count(t, pool, "SELECT count(*) FROM oxbow.notes") < 5 })
	require.Equal(t, 4, ct.Count(t, pool, "SELECT count(*) FROM oxbow.notes"))
}

func TestAPausedDefinitionRunsNothingUntilItIsResumed(t *testing.T) {
	t.Parallel()
	pool, ctx := ct.Pool(t), asAda(t)
	_, def := newTill()
	other := saga.Define("other", 1, (&diary{}).step("a"))
	worker, operator := ct.New(t, pool, ct.Sagas(def, other)), ct.New(t, pool, jobs.Config{})
	id := ct.Enqueue(t, worker, def.Request("1", order{Note: "fine"}))
	require.Equal(t, jobs.CheckFailed, checkNamed(t, sure(operator.Stats(ctx, ""))(t).Warnings, "unserved").Level)
	require.ErrorIs(t, operator.Pause(ctx, "pay", 0, " "), jobs.ErrInvalid)
	require.ErrorIs(t, operator.Pause(ctx, "pay", 2, "bad deploy"), jobs.ErrUnknownSaga)
	for range 2 {
		require.NoError(t, operator.Pause(ctx, "pay", 0, "bad deploy"))
	}

	require.NoError(t, worker.Start(ctx))
	ct.Run(t, worker, other.Request("1", order{}), saga.Completed)
	definitions, workers := sure(operator.Definitions(ctx))(t), sure(operator.Workers(ctx))(t)
	require.Equal(t, []string{"other v1", "pay v1"}, workers[0].Serves)
	require.Equal(t, []bool{false, true, true, false}, []bool{definitions[0].Paused, definitions[0].Drained, definitions[1].Paused, definitions[1].Drained})
	require.Equal(t, []string{workers[0].ID}, definitions[1].Workers)
	require.Equal(t, "pay", definitions[1].Plan.Name)
	require.Zero(t, sure(operator.Get(ctx, id))(t).Revision)

	require.NoError(t, operator.Resume(ctx, "pay", 1, "rolled back"))
	ct.Wait(t, operator, id, saga.Completed)
	audit := sure(operator.Audit(ctx, jobs.AuditFilter{}, jobs.Paging{}))(t).Items
	require.Len(t, audit, 2)
	require.Equal(t, []string{"ada", "pause", "pay v1", "bad deploy"}, []string{audit[1].Actor, audit[1].Action, audit[1].Subject, audit[1].Reason})
}

func TestLocksAreListedAskedAboutAndBroken(t *testing.T) {
	t.Parallel()
	pool, ctx := ct.Pool(t), asAda(t)
	wait := saga.Await("go", time.Hour, func(saga.Call[order], bool) error { return nil })
	def := saga.Define("s", 1, wait).Locks(time.Hour, func(order) []string { return []string{"seat:1", "wallet"} })
	client := ct.Start(t, pool, ct.Sagas(def))
	holder := ct.Enqueue(t, client, def.Request("holder", order{}))
	ct.Until(t, client, holder, "it has its locks", func(r *saga.Run) bool { return len(r.Steps) == 2 })
	waiter := ct.Enqueue(t, client, def.Request("waiter", order{}))
	line := func() (entries []string) {
		for _, e := range allPages(t, 1, func(p jobs.Paging) (*jobs.Page[jobs.LockEntry], error) { return client.Locks(ctx, "seat", p) }) {
			entries = append(entries, e.Key+" "+e.Ref+" "+e.State)
		}
		return entries
	}
	pgtest.Eventually(t, "the second is in line", func() bool { return len(line()) == 2 })
	require.Equal(t, []string{"seat:1 holder held", "seat:1 waiter waiting"}, line())
	require.True(t, sure(client.Locked(ctx, "seat:1"))(t))
	require.False(t, sure(client.Locked(ctx, "seat\x00"))(t))

	tx := sure(pool.Begin(ctx))(t)
	sure(tx.Exec(ctx, "UPDATE oxbow.locks SET expires_at = now() WHERE expires_at IS NOT NULL"))(t)
	require.False(t, sure(client.LockedTx(ctx, tx, "seat:1"))(t), "an expired lock is not held")
	require.NoError(t, tx.Rollback(ctx))

	require.ErrorIs(t, client.BreakLock(ctx, holder, "seat:1", ""), jobs.ErrInvalid)
	require.ErrorIs(t, client.BreakLock(ctx, waiter, "seat:1", "wrong saga"), jobs.ErrNotFound)
	require.NoError(t, client.BreakLock(ctx, holder, "seat:1", "customer left"))
	ct.Wait(t, client, holder, saga.Compensated)
	pgtest.Eventually(t, "the waiter holds it", func() bool { return fmt.Sprint(line()) == "[seat:1 waiter held]" })
}

func TestTheOverviewPointsAtAnOldTransaction(t *testing.T) {
	t.Parallel()
	pool := ct.Pool(t)
	client := ct.New(t, pool, jobs.WithTiming(jobs.Config{}, 5*time.Second, time.Nanosecond))
	tx := sure(pool.Begin(t.Context()))(t)
	defer tx.Rollback(t.Context())
	var pid int
	require.NoError(t, tx.QueryRow(t.Context(), "SELECT pg_backend_pid() FROM pg_current_xact_id()").Scan(&pid))
	require.Contains(t, checkNamed(t, sure(client.Stats(t.Context(), ""))(t).Warnings, "snapshots").Remedy, fmt.Sprint(pid))
}

func TestTheDoctorNamesWhatIsWrongAndTheRemedy(t *testing.T) {
	t.Parallel()
	empty := pgtest.Pool(t)
	unmigrated := ct.New(t, empty, jobs.Config{})
	require.Contains(t, checkNamed(t, unmigrated.Doctor(t.Context()), "schema").Finding, "oxbow migrate")
	empty.Close()
	require.Equal(t, jobs.CheckFailed, checkNamed(t, unmigrated.Doctor(t.Context()), "connection").Level)

	_, def := newTill()
	pool := ct.Pool(t)
	client := ct.Start(t, pool, ct.Sagas(def))
	checks := client.Doctor(t.Context())
	for _, name := range []string{"connection", "postgres", "schema", "workers", "unserved", "paused", "stuck", "listen"} {
		require.Equal(t, jobs.CheckOK, checkNamed(t, checks, name).Level, checkNamed(t, checks, name))
	}
	stickSagas(t, client, def, 1)
	require.NoError(t, client.Stop(t.Context()))
	checks = client.Doctor(t.Context())
	for _, name := range []string{"workers", "unserved", "stuck"} {
		require.NotEmpty(t, checkNamed(t, checks, name).Remedy, name)
	}
	deaf := ct.New(t, pool, jobs.Config{ListenPool: pgtest.Pool(t)})
	require.Equal(t, jobs.CheckWarning, checkNamed(t, deaf.Doctor(t.Context()), "listen").Level)

	cfg := pool.Config()
	cfg.ConnConfig.RuntimeParams["synchronous_commit"] = "off"
	lax := sure(pgxpool.NewWithConfig(t.Context(), cfg))(t)
	defer lax.Close()
	require.Contains(t, checkNamed(t, ct.New(t, lax, jobs.Config{}).Doctor(t.Context()), "durability").Remedy, "synchronous_commit")
}
