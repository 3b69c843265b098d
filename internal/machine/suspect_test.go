package machine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// lodger is a saga of one call, which may kill the worker that makes it.
type lodger struct {
	*machine.State
	kills bool
	// from is the round in which it is enqueued.
	from int
}

// round lets each worker start what fits in its room, in a random order. A worker with a killer
// dies before any of its calls returns, which is the worst case for the rest.
func round(t *testing.T, dice *rand.Rand, lodgers []*lodger, workers int, now machine.Instant, killAll bool) {
	apply := func(l *lodger, event machine.Event) {
		_, err := l.Apply(event, machine.World{Now: now})
		require.NoError(t, err)
		l.Seal(func() int64 { return l.Revision + 2 })
		l.Commit()
	}
	type worker struct {
		taken int64
		dies  bool
		calls []*lodger
	}
	fleet := make([]worker, workers)
	for _, i := range dice.Perm(len(lodgers)) {
		l, w := lodgers[i], &fleet[dice.IntN(workers)]
		if task := l.Task(l.Jobs()[0], now, now); w.taken+task.Share <= machine.SuspectRoom {
			w.taken, w.dies, w.calls = w.taken+task.Share, w.dies || l.kills, append(w.calls, l)
			if task.Suspect {
				apply(l, machine.Announced{Job: l.Jobs()[0]})
			}
		}
	}
	for _, w := range fleet {
		for _, l := range w.calls {
			if job := l.Jobs()[0]; w.dies || killAll {
				apply(l, machine.Lost{Job: job, Crashed: true, Claimed: now})
			} else {
				apply(l, l.Task(job, now, now).Answer(saga.Answer{Outcome: saga.OutcomeDone, Output: []byte(`""`)}, now, now))
			}
		}
	}
}

func TestSuspectsAreNarrowedDown(t *testing.T) {
	charge := step(saga.KindPivot, "charge")
	charge.Retry.MaxAttempts = 2
	indexed := plan.New(&saga.Plan{Name: "order", Version: 1, Nodes: []saga.PlanNode{charge}})
	for name, c := range map[string]struct {
		workers, kills int
		// killers holds the round in which each comes, and rounds is the most that the bystanders may need.
		killers []int
		rounds  int
	}{
		"two kills from outside":      {1, 2, nil, 2 + 1},
		"three kills from outside":    {1, 3, nil, 3 + 4},
		"a killer":                    {1, 0, []int{0}, 40},
		"a killer and four workers":   {4, 0, []int{0}, 12},
		"five killers":                {1, 0, []int{0, 0, 0, 0, 0}, 200},
		"killers that come in turn":   {1, 0, []int{0, 3, 6, 9, 12}, 200},
		"the same, with four workers": {4, 0, []int{0, 3, 6, 9, 12}, 20},
	} {
		t.Run(name, func(t *testing.T) {
			lodgers := make([]*lodger, 1000+len(c.killers))
			for i := range lodgers {
				lodgers[i] = &lodger{State: machine.New(indexed, machine.Origin{ID: fmt.Sprint(i), CreatedAt: epoch, StartAt: epoch, FirstJob: 1})}
			}
			for i, from := range c.killers {
				lodgers[i].kills, lodgers[i].from = true, from
			}
			dice, live, needed := rand.New(rand.NewPCG(1, 2)), slices.Clone(lodgers), 0
			for n := 0; len(live) > 0; n++ {
				require.Less(t, n, 1000, "it never ends")
				if slices.ContainsFunc(live, func(l *lodger) bool { return !l.kills }) {
					needed++
				}
				due := slices.DeleteFunc(slices.Clone(live), func(l *lodger) bool { return l.from > n })
				round(t, dice, due, c.workers, epoch.Add(time.Duration(n)*time.Second), n < c.kills)
				live = slices.DeleteFunc(live, func(l *lodger) bool { return len(l.Jobs()) == 0 })
			}
			t.Logf("the bystanders needed %d rounds", needed)
			require.LessOrEqual(t, needed, c.rounds)
			for _, l := range lodgers {
				require.Equal(t, map[bool]saga.Status{true: saga.Stuck, false: saga.Completed}[l.kills], l.Run().Status)
			}
		})
	}
}
