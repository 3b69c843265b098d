//go:build linux && system

package crashtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/postgres"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// sharedDir can be read by the account that servers use when tests run as root.
func sharedDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "oxbow-test-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chmod(dir, 0o755))
	return dir
}

func TestEverythingRunsThroughPgBouncerInTransactionMode(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"cache_describe", "exec", "simple_protocol"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			direct := pgtest.Connect(t, pgtest.Server(t, postgres.Options{TCP: true}).URL)
			pool := pgtest.Connect(t, pgtest.PgBouncer(t, direct.Config().ConnString())+"&default_query_exec_mode="+mode)
			l, log := newLedger(t, pool), ct.NewLog(t)
			gated := saga.Define("gated", 1, saga.Await("go", time.Hour, func(saga.Call[int], int) error { return nil })).
				Locks(time.Hour, func(int) []string { return []string{"k"} })
			ct.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{l, gated}, Logger: log.Logger()})
			client := ct.New(t, pool, ct.Sagas(l, gated))
			l.requireWhole(t, client, pool, l.enqueue(t, client, 200))

			cancelled, signalled := ct.Enqueue(t, client, gated.Request("a", 0)), ct.Enqueue(t, client, gated.Request("b", 0))
			require.NoError(t, client.Signal(t.Context(), signalled, "go", 1))
			_, err := client.Cancel(t.Context(), cancelled, "test")
			require.NoError(t, err)
			ct.Wait(t, client, cancelled, saga.Compensated)
			ct.Wait(t, client, signalled, saga.Completed)
			pgtest.Eventually(t, "the log names the setting", func() bool { return strings.Contains(log.String(), "Config.ListenPool") })
			require.NotContains(t, log.String(), "failed")
		})
	}
}

func TestWorkersWorkBehindPgBouncerOnPgxDefaultsAndTheHostIsToldTheSetting(t *testing.T) {
	t.Parallel()
	direct := pgtest.Connect(t, pgtest.Server(t, postgres.Options{TCP: true}).URL)
	newLedger(t, direct)
	pool, log := pgtest.Connect(t, pgtest.PgBouncer(t, direct.Config().ConnString())), ct.NewLog(t)
	def := saga.Define("s", 1, saga.Pivot("p", func(context.Context, saga.Call[int]) (int, error) { return 0, nil }))
	client := ct.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{def}, ListenPool: direct, Logger: log.Logger()})
	for i := range 50 {
		ct.Run(t, client, def.Request(fmt.Sprint(i), 0), saga.Completed)
	}
	require.Empty(t, log.String())

	var err error
	for i := 0; err == nil && i < 50; i++ {
		pool.Reset()
		err = pgx.BeginFunc(t.Context(), pool, func(tx pgx.Tx) error {
			_, err := client.EnqueueTx(t.Context(), tx, def.Request(fmt.Sprint("tx", i), 0))
			return err
		})
	}
	require.ErrorContains(t, err, "default_query_exec_mode=cache_describe")
}

// skewedServer starts a Postgres whose clock is off. To the workers that is the
// same as their own being off the other way, and Go's cannot be faked.
func skewedServer(t *testing.T, skew time.Duration) *postgres.Server {
	t.Helper()
	return fakedServer(t, fmt.Sprintf("FAKETIME=%+d", int(skew.Seconds())))
}

func fakedServer(t *testing.T, environment string) *postgres.Server {
	t.Helper()
	servers, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	libraries, _ := filepath.Glob("/usr/lib/*/faketime/libfaketime.so.1")
	require.True(t, len(servers) > 0 && len(libraries) > 0, "install Debian's postgresql and faketime")
	dir := sharedDir(t)
	for _, name := range []string{"initdb", "postgres", "pg_ctl"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil,
			"#!/bin/sh\nLD_PRELOAD=%s %s DONT_FAKE_MONOTONIC=1 NO_FAKE_STAT=1 FAKETIME_DISABLE_SHM=1 exec %s/%s \"$@\"\n",
			libraries[0], environment, servers[0], name), 0o755))
	}
	return pgtest.Server(t, postgres.Options{BinDir: dir, Settings: map[string]string{"timezone": "Pacific/Chatham"}})
}

func TestBackoffDeadlinesAndLeasesFollowTheDatabasesClock(t *testing.T) {
	// Not parallel: writing a script while another test forks makes it unrunnable.
	for _, skew := range []time.Duration{10 * time.Minute, -10 * time.Minute} {
		pool := pgtest.Connect(t, skewedServer(t, skew).URL)
		var now time.Time
		require.NoError(t, pool.QueryRow(t.Context(), "SELECT now()").Scan(&now))
		require.InDelta(t, skew.Seconds(), time.Until(now).Seconds(), 60)
		l, log := newLedger(t, pool), ct.NewLog(t)
		flaky := saga.NoUndo("flaky", func(_ context.Context, c saga.Call[int]) (int, error) {
			if c.Attempt == 1 {
				return 0, saga.RetryAfter(errors.New("busy"), time.Second)
			}
			return 0, nil
		})
		def := saga.Define("s", 1, flaky, saga.Await("never", time.Hour, func(saga.Call[int], int) error { return nil })).Deadline(12 * time.Second)
		cfg := jobs.Config{Sagas: []saga.Runnable{def, l}, Logger: log.Logger()}
		client := ct.New(t, pool, cfg)
		id := ct.Enqueue(t, client, def.Request("r", 0))
		require.NoError(t, client.Start(t.Context()))
		ct.Start(t, pool, cfg)
		l.requireWhole(t, client, pool, l.enqueue(t, client, 10))

		run := ct.Wait(t, client, id, saga.Compensated)
		require.Equal(t, saga.CodeDeadline, run.Cause.Code)
		require.GreaterOrEqual(t, run.EndedAt.Sub(run.CreatedAt), 12*time.Second)
		story, err := client.Story(t.Context(), id)
		require.NoError(t, err)
		require.Equal(t, saga.OutcomeDone, story.History[1].Outcome)
		require.GreaterOrEqual(t, story.History[1].StartedAt.Sub(story.History[0].At), time.Second)
		require.NotContains(t, log.String(), "lease")
	}
}

func TestAClockThatStepsBackDuringAPivotDoesNotMakeItUnsent(t *testing.T) {
	// Not parallel, for the same reason.
	clock := filepath.Join(sharedDir(t), "clock")
	require.NoError(t, os.WriteFile(clock, []byte("+0"), 0o644))
	c := clusterOn(t, fakedServer(t, "FAKETIME_NO_CACHE=1 FAKETIME_TIMESTAMP_FILE="+clock).URL)
	doomed, id := c.spawn(hangs), c.pay("r", "")
	c.await("the call starts", 1, "SELECT count(*) FROM calls")
	require.NoError(t, os.WriteFile(clock+".new", []byte("-3600"), 0o644))
	doomed.kill()
	require.NoError(t, os.Rename(clock+".new", clock))

	c.spawn(hangs)
	run := ct.Until(t, c.Client, id, "a peer takes over", func(run *saga.Run) bool { return run.Revision > 0 })
	require.True(t, run.Steps[0].InDoubt)
	result, err := c.Cancel(t.Context(), id, "no")
	require.NoError(t, err)
	require.Equal(t, jobs.CancelPending, result)
}
