package jobs_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/postgres"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

func TestADeclaredRestoreHoldsRollbacksUntilItIsConfirmed(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	def := saga.Define("s", 1, d.step("hold"), saga.Await[order, bool]("go", time.Hour, nil))
	client := ct.Start(t, pool, ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	ct.Until(t, client, id, "it waits", func(run *saga.Run) bool { return len(run.Outputs) > 0 })
	ctx := jobs.WithActor(t.Context(), "ops", "test")
	require.NoError(t, client.DeclareRestore(ctx, "a disk snapshot"))
	_, err := client.Cancel(ctx, id, "no")
	require.NoError(t, err)
	require.Equal(t, saga.CodeRestored, ct.Wait(t, client, id, saga.Stuck).Cause.Code)

	restore, err := client.Restore(ctx)
	require.NoError(t, err)
	require.NoError(t, client.AcknowledgeAlert(ctx, restore.AlertID, "seen"))
	restore, err = client.Restore(ctx)
	require.NoError(t, err)
	require.Equal(t, 1, restore.Unfinished, "to acknowledge is not to vouch")
	require.Equal(t, []string{"hold"}, d.all())

	require.ErrorIs(t, client.ConfirmNothingLost(ctx, restore.ID+1, "checked"), jobs.ErrNotFound)
	require.NoError(t, client.ConfirmNothingLost(ctx, restore.ID, "checked"))
	ct.Until(t, client, id, "it rolls back", func(run *saga.Run) bool { return run.Status == saga.Compensated })
	require.Equal(t, 2, ct.Count(t, pool, "SELECT count(*) FROM oxbow.audit WHERE action IN ('declare_restore', 'confirm_nothing_lost')"))
}

func TestARestoredSagaWaitsBeforeItBuildsOnAStepThatMayBeUndone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, stuckAt string
		vouch         bool
	}{{"a retry of the pivot", "pay", false}, {"a retry of the end", "$end", false}, {"nothing lost", "pay", true}} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			var paid atomic.Bool
			nodes := []saga.Node[order]{(&diary{}).step("hold"), saga.Await[order, bool]("go", time.Hour, nil)}
			if c.stuckAt == "pay" {
				nodes = append(nodes, saga.Pivot("pay", func(context.Context, saga.Call[order]) (int, error) { paid.Store(true); return 1, nil }))
			}
			def, ctx := saga.Define("s", 1, nodes...), asAda(t)
			client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
			id := ct.Enqueue(t, client, def.Request("r", order{}))
			ct.Until(t, client, id, "it waits", func(run *saga.Run) bool { return len(run.Outputs) > 0 })
			require.NoError(t, client.DeclareRestore(ctx, "a disk snapshot"))
			require.NoError(t, client.Signal(ctx, id, "go", true))

			run := ct.Wait(t, client, id, saga.Stuck)
			require.Equal(t, []string{c.stuckAt, saga.CodeRestored}, []string{run.Cause.Step, run.Cause.Code})
			require.False(t, paid.Load())
			if c.vouch {
				require.NoError(t, client.ConfirmNothingLost(ctx, sure(client.Restore(ctx))(t).ID, "checked"))
			} else {
				sure(client.Resolve(ctx, id, jobs.Resolution{Action: jobs.Retry, Revision: run.Revision, Reason: "the hold stands"}))(t)
			}
			ct.Until(t, client, id, "it completes", func(run *saga.Run) bool { return run.Status == saga.Completed })
		})
	}
}

func TestReservedJobIDsThatTheDatabaseHandsOutAgainStopNoSaga(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	def := saga.Define("s", 1, d.step("a"), d.step("b"))
	client := ct.Start(t, pool, ct.Sagas(def))
	ct.Run(t, client, def.Request("first", order{}), saga.Completed)
	// The first run of IDs is 32 long. Every other one of them now goes to a stranger.
	_, err := pool.Exec(t.Context(), `
		INSERT INTO oxbow.river_job (id, kind, args, queue) SELECT id, 'other', '{}', 'other' FROM generate_series(4, 96, 2) id;
		SELECT setval('oxbow.river_job_id_seq', 1000)`)
	require.NoError(t, err)
	ct.Run(t, client, def.Request("in a commit", order{}), saga.Completed)

	_, err = pool.Exec(t.Context(), `INSERT INTO oxbow.river_job (id, kind, args, queue) SELECT id, 'other', '{}', 'other' FROM generate_series(1001, 1128) id`)
	require.NoError(t, err)
	ct.Run(t, client, def.Request("in an insert", order{}), saga.Completed)
}

func TestAWorkerThatSawMoreThanARestartedServerHasCallsItARestore(t *testing.T) {
	t.Parallel()
	server := pgtest.Server(t, postgres.Options{})
	pool := pgtest.Connect(t, server.URL)
	require.NoError(t, migrations.Up(t.Context(), pool, migrations.Config{}))
	client := ct.Start(t, pool, jobs.WithTiming(jobs.Config{}, 500*time.Millisecond, time.Hour))
	beats := func() int { return ct.Count(t, pool, "SELECT beats FROM oxbow.this_copy") }
	restart := func() *jobs.Restore {
		require.NoError(t, server.Restart(t.Context()))
		pool.Reset()
		before := beats()
		pgtest.Eventually(t, "the worker is back", func() bool { return beats() > before })
		found, err := client.Restore(t.Context())
		require.NoError(t, err)
		return found
	}
	require.Nil(t, restart(), "a crash loses nothing")

	// The rest is what a disk snapshot would do. The trigger keeps the worker from beating again first.
	_, err := pool.Exec(t.Context(), `
		CREATE FUNCTION frozen() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF pg_postmaster_start_time() = OLD.server_started AND OLD.beats = 0 THEN RAISE 'frozen'; END IF;
			RETURN NEW;
		END $$;
		CREATE TRIGGER frozen BEFORE UPDATE ON oxbow.this_copy FOR EACH ROW WHEN (OLD.beats_at_start = -1) EXECUTE FUNCTION frozen();
		UPDATE oxbow.this_copy SET beats = 0, beats_at_start = -1, written_by = pg_current_xact_id()::xid`)
	require.NoError(t, err)
	require.Contains(t, restart().Sign, "a worker saw")
}

func TestAServerThatLayShutDownForLongMayBeACopy(t *testing.T) {
	t.Parallel()
	server, ctx := pgtest.Server(t, postgres.Options{}), t.Context()
	pool := pgtest.Connect(t, server.URL)
	require.NoError(t, migrations.Up(ctx, pool, migrations.Config{}))
	def := saga.Define("s", 1, (&diary{}).step("a"))
	var dataDir string
	require.NoError(t, pool.QueryRow(ctx, `SHOW data_directory`).Scan(&dataDir))
	// A later checkpoint hides when the server stopped, which leaves Oxbow's last sight of it to go by.
	restart := func(silence time.Duration, checkpoint bool) *jobs.Restore {
		sure(pool.Exec(ctx, `UPDATE oxbow.this_copy SET seen_at = now() - $1::interval, written_by = pg_current_xact_id()::xid`, silence))(t)
		require.NoError(t, sure(os.FindProcess(server.PID()))(t).Signal(os.Interrupt))
		pgtest.Eventually(t, "the server has shut down", func() bool {
			_, err := os.Stat(filepath.Join(dataDir, "postmaster.pid"))
			return errors.Is(err, fs.ErrNotExist)
		})
		require.NoError(t, server.Restart(ctx))
		pool.Reset()
		if checkpoint {
			pgtest.Eventually(t, "a checkpoint follows the start", func() bool {
				sure(pool.Exec(ctx, `CHECKPOINT`))(t)
				return ct.Count(t, pool, `SELECT count(*) FROM pg_control_checkpoint() WHERE checkpoint_time > pg_postmaster_start_time()`) == 1
			})
		}
		return sure(ct.New(t, pool, jobs.Config{}).Restore(ctx))(t)
	}
	require.Nil(t, sure(ct.New(t, pool, jobs.Config{}).Restore(ctx))(t))
	require.Nil(t, restart(2*time.Hour, true), "no saga was unfinished")
	ct.Enqueue(t, ct.New(t, pool, ct.Sagas(def)), def.Request("r", order{}))
	require.Nil(t, restart(2*time.Hour, false), "only the workers were away for long")
	require.Nil(t, restart(30*time.Minute, true), "maintenance takes that long")
	found := restart(2*time.Hour, true)
	require.NotNil(t, found)
	require.Contains(t, found.Sign, "shut down for over an hour")
	require.Equal(t, 1, found.Unfinished)
}

func TestDefinitionsThatAFailoverLostAreStoredAgain(t *testing.T) {
	t.Parallel()
	pool, def, ctx := ct.Pool(t), named("s"), t.Context()
	caller := ct.New(t, pool, ct.Sagas(def))
	sure(caller.Plan(ctx, "s", 1))(t)
	exec(t, pool, `DELETE FROM oxbow.definitions`)
	_, err := caller.Enqueue(ctx, def.Request("r", order{}))
	require.ErrorContains(t, err, "try again")
	id := ct.Enqueue(t, caller, def.Request("r", order{}))

	ct.Wait(t, ct.Start(t, pool, ct.Sagas(def)), id, saga.Completed)
	exec(t, pool, `DELETE FROM oxbow.workers; DELETE FROM oxbow.definitions`)
	awaitRows(t, pool, 1, "definitions")
}
