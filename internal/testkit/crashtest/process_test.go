//go:build unix

package crashtest

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/saga"
)

const settledWorkers = "SELECT count(*) FROM oxbow.workers WHERE beat_at > started_at + interval '6 seconds'"

func TestAKilledWorkersStepResumesOnAPeer(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	doomed, id := c.spawn(hangs), c.pay("r", "")
	c.await("the call starts", 1, "SELECT count(*) FROM calls")
	c.spawn(finishes)
	c.await("a healthy long call is left alone", 2, settledWorkers)
	require.Equal(t, 1, c.count("SELECT count(*) FROM calls"))

	doomed.kill()
	killed := time.Now()
	run := ct.Wait(t, c.Client, id, saga.Completed)
	t.Logf("finished %v after the kill", time.Since(killed))
	require.Equal(t, 2, run.Steps[0].Attempts)
}

func TestAWokenWorkerChangesNothingAndAContraryAnswerAlerts(t *testing.T) {
	t.Parallel()
	for role, contradictions := range map[string]int{hangs: 0, refuses: 1} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			sleeper, id := c.spawn(role), c.pay("r", "")
			c.await("the call starts", 1, "SELECT count(*) FROM calls")
			c.signal(sleeper, syscall.SIGSTOP)
			c.spawn(finishes)
			before := ct.Wait(t, c.Client, id, saga.Completed)

			c.signal(sleeper, syscall.SIGCONT)
			c.await("it has a new lease and has let its call go", 2,
				"SELECT count(*) FROM oxbow.workers WHERE running = 0 AND beat_at > started_at + interval '2 seconds'")
			c.await("the alerts are in", contradictions, "SELECT count(*) FROM oxbow.alerts WHERE kind = 'contradicted'")
			after := ct.Wait(t, c.Client, id, saga.Completed)
			require.Equal(t, before.Steps, after.Steps)
			require.Equal(t, before.Revision+int64(contradictions), after.Revision)
			require.Equal(t, 3, c.count("SELECT count(*) FROM calls"))
			require.Zero(t, c.count("SELECT count(*) FROM oxbow.river_job WHERE kind = 'oxbow_step'"))
		})
	}
}

// There is no leader, but the first worker is the one that takes every duty.
func TestTimersAndDeadlinesGoOnWithoutTheFirstWorkerAndFireOnce(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "frozen": syscall.SIGSTOP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			first := c.spawn(finishes)
			c.await("it has the sweep", 1, "SELECT count(*) FROM oxbow.duties WHERE name = 'sweep'")
			id := ct.Enqueue(t, c.Client, timed(nil).Request("r", ""))
			c.await("the timer is set", 1, "SELECT count(*) FROM oxbow.river_job WHERE state = 'scheduled'")
			c.signal(first, signal)
			c.spawn(finishes)
			c.await("the timer fires", 1, "SELECT count(*) FROM calls")
			if signal == syscall.SIGSTOP {
				c.signal(first, syscall.SIGCONT)
			} else {
				c.spawn(finishes)
			}
			require.Equal(t, saga.CodeDeadline, ct.Wait(t, c.Client, id, saga.Compensated).Cause.Code)
			require.Equal(t, 1, c.count("SELECT count(*) FROM calls"))
		})
	}
}
