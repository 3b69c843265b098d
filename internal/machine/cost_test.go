package machine_test

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

func succeed(context.Context, saga.Call[int]) (int, error) { return 1, nil }
func refuse(context.Context, saga.Call[int]) (int, error)  { return 0, saga.Fail(errors.New("no")) }
func takeBack(context.Context, saga.Undo[int, int]) error  { return nil }

func undoable(name string) *saga.Step[int, int] { return saga.Compensatable(name, succeed, takeBack) }

func each(n int, nodes ...saga.Node[int]) saga.Node[int] {
	return saga.ForEach("each", func(saga.Call[int]) []int { return make([]int, n) }, nodes...)
}

// growing holds sagas of n items, rounds, parts or children. Each ends with a refused pivot, and is undone.
var growing = map[string]func(n int) saga.Node[int]{
	"items":              func(n int) saga.Node[int] { return each(n, undoable("seat")) },
	"parts that succeed": func(n int) saga.Node[int] { return each(n, saga.Try("part", undoable("seat"))) },
	"parts that fall back": func(n int) saga.Node[int] {
		part := saga.Try("part", undoable("seat"), saga.NoUndo("check", refuse))
		return each(n, part.Else(saga.NoUndo("tell", func(_ context.Context, c saga.Call[int]) (string, error) { return part.Dropped(c).Code, nil })))
	},
	"rounds of Again": func(n int) saga.Node[int] {
		return saga.Try("part", undoable("seat"), saga.NoUndo("check", refuse)).Again(make([]time.Duration, n-1)...)
	},
	"rounds of Repeat": func(n int) saga.Node[int] {
		var page *saga.Step[int, int]
		page = saga.Compensatable("page", func(_ context.Context, c saga.Call[int]) (int, error) {
			read, _ := page.Previous(c)
			return read + 1, nil
		}, takeBack)
		return saga.Repeat("pages", n, func(c saga.Call[int]) bool { return page.Output(c) < n }, saga.Try("part", page))
	},
	"children": func(n int) saga.Node[int] {
		kid := saga.Define("kid", 1, undoable("seat"))
		return each(n, saga.Compensatable("trip",
			saga.Child[int, int, int](kid, func(c saga.Call[int]) int { return c.Input }, nil),
			saga.UndoChild(kid, func(u saga.Undo[int, int]) int { return u.Input })))
	},
}

func TestWorkPerItemDoesNotGrowWithASaga(t *testing.T) {
	for name, node := range growing {
		t.Run(name, func(t *testing.T) {
			perItem := func(n int) (allocated, stored float64) {
				cost := costOf(t, node(n), saga.Pivot("pay", refuse))
				require.Equal(t, saga.Compensated, cost.run.Status)
				require.GreaterOrEqual(t, cost.commits, 2*n)
				return float64(cost.allocated) / float64(n), float64(cost.stored) / float64(n)
			}
			smallMemory, smallRows := perItem(500)
			largeMemory, largeRows := perItem(5000)
			require.Less(t, largeMemory, 1.2*smallMemory, "bytes allocated per item")
			require.Less(t, largeRows, 1.1*smallRows, "bytes stored per item")
		})
	}
}

func TestAPartThatSucceedsCostsNoCommit(t *testing.T) {
	a, b, c := undoable("a"), undoable("b"), undoable("c")
	pay, ship := saga.Pivot("pay", succeed), saga.Retriable("ship", succeed)
	plain := costOf(t, a, each(3, b), saga.Parallel(c), pay, ship)
	parts := costOf(t,
		saga.Try("first", saga.Try("inner", a)).Again(time.Hour), each(3, saga.Try("item", b)), saga.Parallel(saga.Try("branch", c).OrFail()),
		saga.Try("charge", pay).Else(saga.Pivot("bank", succeed)), saga.Try("last", ship))
	require.Equal(t, saga.Completed, parts.run.Status)
	require.Equal(t, plain.commits, parts.commits)
	require.Equal(t, plain.jobs, parts.jobs)
}

// cost is what it took to run one saga to its end, with its handlers' reading and its snapshots.
type cost struct {
	allocated       uint64
	stored, commits int
	jobs            int64
	run             *saga.Run
}

func costOf(t testing.TB, nodes ...saga.Node[int]) (c cost) {
	def := saga.Define("costly", 1, nodes...)
	described, err := def.Plan()
	require.NoError(t, err)
	state := machine.New(plan.New(described), machine.Origin{ID: "s", Input: []byte("0"), StartAt: epoch, FirstJob: 1})

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var children []address.Step
	for job := int64(0); job <= c.jobs || len(children) > 0; {
		var event machine.Event
		if len(children) > 0 {
			event, children = state.Woken(children[0], epoch).Answer(saga.Answer{Outcome: saga.OutcomeDone, Output: []byte("1")}, epoch, epoch), children[1:]
		} else {
			job++
			event = perform(def, state, job)
		}
		_, err := state.Apply(event, machine.World{Now: epoch})
		require.NoError(t, err)
		if !state.Pending() {
			continue
		}
		change := state.Seal(func() int64 { c.jobs++; return c.jobs + 1 })
		rows, err := json.Marshal(change.Rows)
		require.NoError(t, err)
		for _, launch := range change.Launches {
			children = append(children, launch.Step)
		}
		c.stored, c.commits = c.stored+len(rows), c.commits+1
		state.Commit()
	}
	runtime.ReadMemStats(&after)
	c.allocated, c.run = after.TotalAlloc-before.TotalAlloc, state.Run()
	return c
}

// perform does a job as a worker would.
func perform(def saga.Runnable, state *machine.State, job int64) machine.Event {
	task := state.Task(job, epoch, epoch)
	if task == nil {
		return machine.Declined{Job: job}
	}
	task.Loan().Results = func(read func(*plumbing.Results)) { read(state.Results()) }
	answered := task.Answer(<-def.Invoke(context.Background(), task.Invocation), epoch, epoch)
	if answered.Child != nil {
		answered.Launch = &machine.Launch{Name: "kid", Version: 1}
	}
	return answered
}
