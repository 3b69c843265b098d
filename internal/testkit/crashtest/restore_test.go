//go:build linux && system

package crashtest

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/postgres"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func backUp(t *testing.T, server *postgres.Server, standby bool) *postgres.Server {
	t.Helper()
	backup, err := server.Backup(t.Context(), standby)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, backup.Close()) })
	return backup
}

func dump(t *testing.T, url string) func(url string) {
	t.Helper()
	script, err := exec.CommandContext(t.Context(), "pg_dump", "--clean", "--if-exists", url).Output()
	require.NoError(t, err)
	return func(url string) {
		load := exec.CommandContext(t.Context(), "psql", "--quiet", "--set", "ON_ERROR_STOP=1", url)
		load.Stdin = bytes.NewReader(script)
		said, err := load.CombinedOutput()
		require.NoError(t, err, "%s", said)
	}
}

// ways each take a backup, and return how to restore it and the address that it then has.
var ways = map[string]func(*testing.T, *postgres.Server) (restore func() string){
	"a dump, loaded in place": func(t *testing.T, s *postgres.Server) func() string {
		load := dump(t, s.URL)
		return func() string { load(s.URL); return s.URL }
	},
	"a base backup": func(t *testing.T, s *postgres.Server) func() string {
		backup := backUp(t, s, false)
		return func() string { require.NoError(t, backup.Restart(t.Context())); return backup.URL }
	},
	"an archive recovery, from a cluster with a synchronous standby": func(t *testing.T, s *postgres.Server) func() string {
		backup := backUp(t, s, true)
		return func() string {
			require.NoError(t, s.Crash())
			require.NoError(t, backup.Restart(t.Context()))
			execute(t, backup.URL, "SELECT pg_promote()")
			configure(t, backup.URL, "synchronous_standby_names", "")
			return backup.URL
		}
	},
}

// follow gives a server a standby, and returns when that is streaming.
func follow(t *testing.T, primary *postgres.Server, synchronous bool) *postgres.Server {
	t.Helper()
	standby := backUp(t, primary, true)
	require.NoError(t, standby.Restart(t.Context()))
	state, pool := "async", pgtest.Connect(t, primary.URL)
	if synchronous {
		state = "sync"
		configure(t, primary.URL, "synchronous_standby_names", "*")
	}
	pgtest.Eventually(t, "the standby streams", func() bool {
		return ct.Count(t, pool, "SELECT count(*) FROM pg_stat_replication WHERE state = 'streaming' AND sync_state = $1", state) == 1
	})
	return standby
}

func TestARestoredSagaIsNotRolledBackAroundItsCharge(t *testing.T) {
	t.Parallel()
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := pgtest.Server(t, postgres.Options{})
			if strings.Contains(name, "synchronous") {
				follow(t, server, true)
			}
			pool, _ := routed(t, server.URL)
			c := newCheckout(0)
			client := ct.Start(t, pool, ct.Sagas(c))
			charged, untouched := c.reserve(t, client, 1), c.reserve(t, client, 2)
			restore := way(t, server)
			c.finish(t, client, charged)
			c.finish(t, client, c.reserve(t, client, 3))
			lostToken := c.lastToken()
			require.NoError(t, client.Stop(t.Context()))

			alerted := make(chan jobs.Alert, 10)
			client = ct.Start(t, pgtest.Connect(t, restore()), jobs.Config{Sagas: []saga.Runnable{c}, OnAlert: func(_ context.Context, a jobs.Alert) error {
				alerted <- a
				return nil
			}})
			found, err := client.Restore(t.Context())
			require.NoError(t, err)
			require.NotNil(t, found)
			require.Equal(t, 2, found.Unfinished)
			require.Equal(t, jobs.AlertRestored, (<-alerted).Kind)
			for _, id := range []string{charged, untouched} {
				result, err := client.Cancel(t.Context(), id, "changed my mind")
				require.NoError(t, err)
				require.Equal(t, jobs.CancelPending, result)
			}
			run := ct.Wait(t, client, charged, saga.Stuck)
			require.True(t, run.Restored && run.Cause.Code == saga.CodeRestored)

			fresh := c.reserve(t, client, 4)
			require.Greater(t, c.lastToken(), lostToken)
			result, err := client.Cancel(t.Context(), fresh, "a new saga is trusted")
			require.NoError(t, err)
			require.Equal(t, jobs.CancelAccepted, result)

			_, err = client.Resolve(t.Context(), charged, jobs.Resolution{Action: jobs.Retry, Force: true, Revision: run.Revision, Actor: "ops", Reason: "it was charged"})
			require.NoError(t, err)
			c.finish(t, client, charged)
			require.False(t, c.did("1 release") || c.did("2 release"))

			require.NoError(t, client.ConfirmNothingLost(t.Context(), found.ID, "the rest is whole"))
			ct.Until(t, client, untouched, "it rolls back", func(run *saga.Run) bool { return run.Status == saga.Compensated })
			found, err = client.Restore(t.Context())
			require.NoError(t, err)
			require.Nil(t, found)
		})
	}
}

func TestADeadlineThatPassedBeforeTheRestoreUndoesNothing(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	pool, _ := routed(t, url)
	c := newCheckout(0)
	hurried := c.Deadline(2 * time.Second)
	client := ct.New(t, pool, ct.Sagas(hurried))
	id := ct.Enqueue(t, client, hurried.Request("1", 1))
	load := dump(t, url)
	pgtest.Eventually(t, "the deadline passes", func() bool { return ct.Count(t, pool, "SELECT count(*) FROM oxbow.live WHERE wake_at < now()") == 1 })
	load(url)

	client = ct.Start(t, pgtest.Connect(t, url), ct.Sagas(hurried))
	require.Contains(t, ct.Wait(t, client, id, saga.Stuck).Cause.Message, "deadline")
}

func TestNewSagasRunAfterAFailoverAndOnlyAnAsynchronousOneAlerts(t *testing.T) {
	t.Parallel()
	for _, synchronous := range []bool{true, false} {
		t.Run(fmt.Sprint("synchronous=", synchronous), func(t *testing.T) {
			t.Parallel()
			primary := pgtest.Server(t, postgres.Options{})
			pool, dns := routed(t, primary.URL)
			l := newLedger(t, pool)
			standby := follow(t, primary, synchronous)
			client := ct.Start(t, pool, ct.Sagas(l))
			if !synchronous {
				require.NoError(t, standby.Crash())
			}
			for i := range 60 {
				ct.Run(t, client, l.Request(fmt.Sprint("before ", i), i), saga.Completed)
			}
			require.NoError(t, primary.Crash())
			if !synchronous {
				require.NoError(t, standby.Restart(t.Context()))
			}
			dns.pointAt(t, standby.URL)
			pool.Reset()
			execute(t, standby.URL, "SELECT pg_promote()")

			var ids []string
			for i := range 200 {
				pgtest.Eventually(t, "it is enqueued", func() bool {
					run, err := client.Enqueue(t.Context(), l.Request(fmt.Sprint("after ", i), i))
					if err == nil {
						ids = append(ids, run.ID)
					}
					return err == nil
				})
			}
			for _, id := range ids {
				ct.Wait(t, client, id, saga.Completed)
			}
			found, err := client.Restore(t.Context())
			require.NoError(t, err)
			require.Equal(t, synchronous, found == nil, "%+v", found)
		})
	}
}
