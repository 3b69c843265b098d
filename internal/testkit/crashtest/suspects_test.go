//go:build unix

package crashtest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/saga"
)

const neighbours = 20

// crowded returns a cluster that soon gets over a crash, and the sagas that wait in it.
func crowded(t *testing.T, input string) (c *cluster, ids []string) {
	c = newCluster(t)
	c.lease = time.Second
	for i := range neighbours {
		ids = append(ids, c.pay(fmt.Sprint(i), input))
	}
	return c, ids
}

func TestBystandersOfKillsRunTogetherAndKeepTheirAttempts(t *testing.T) {
	t.Parallel()
	c, ids := crowded(t, "")
	for kills := range 3 { // as many as they have attempts
		doomed := c.spawn(hangs)
		c.await("all of the calls are in flight at once", (kills+1)*neighbours, "SELECT count(*) FROM calls")
		doomed.kill()
	}
	c.spawn(finishes)
	for _, id := range ids {
		ct.Wait(t, c.Client, id, saga.Completed)
	}
}

func TestStepsThatKillTheirProcessEndUpStuckAndTakeNoNeighbourAlong(t *testing.T) {
	t.Parallel()
	for name, size := range map[string]int{"one killer and one worker": 1, "two of each": 2} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, ids := crowded(t, "neighbour")
			workers := []*process{c.spawn(finishes)}
			c.await("the neighbours are running", neighbours, "SELECT count(*) FROM calls")
			var killers []string
			for i := range size {
				killers = append(killers, c.pay(fmt.Sprint("poison", i), "poison"))
			}
			<-workers[0].exited

			over := func() bool { return c.count("SELECT count(*) FROM oxbow.live WHERE status <> 'stuck'") == 0 }
			for deaths := 0; !over(); deaths++ {
				require.Less(t, deaths, 10*size+1, "a killer goes on killing")
				for workers = slices.DeleteFunc(workers, (*process).gone); len(workers) < size; {
					workers = append(workers, c.spawn(finishes))
				}
				pgtest.Eventually(t, "a worker dies, or nothing is left to run", func() bool {
					return slices.ContainsFunc(workers, (*process).gone) || over()
				})
			}
			for _, id := range killers {
				require.Equal(t, saga.CodeInDoubt, ct.Wait(t, c.Client, id, saga.Stuck).Cause.Code)
			}
			for _, id := range ids {
				ct.Wait(t, c.Client, id, saga.Completed)
			}
		})
	}
}

func (p *process) gone() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}
