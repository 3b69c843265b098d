package machine_test

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

func TestWorkPerEventDoesNotGrowWithAFanOut(t *testing.T) {
	smallMemory, smallRows := fanOutCost(t, 1000)
	largeMemory, largeRows := fanOutCost(t, 10_000)
	require.Less(t, largeMemory, 1.5*smallMemory, "bytes allocated per item")
	require.Less(t, largeRows, 1.1*smallRows, "bytes stored per item")
}

// fanOutCost runs every item, fails the pivot and undoes them all.
func fanOutCost(t *testing.T, items int) (allocated, stored float64) {
	fan := step(saga.KindForEach, "seats")
	fan.Concurrency, fan.Nodes = 16, []saga.PlanNode{step(saga.KindCompensatable, "seat")}
	plan := plan.New(&saga.Plan{Nodes: []saga.PlanNode{fan, step(saga.KindPivot, "pay")}})
	state := machine.New(plan, machine.Origin{ID: "s", StartAt: epoch, FirstJob: 1})
	list := []byte("[0" + strings.Repeat(",0", items-1) + "]")

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	lastJob, undos := int64(1), 0
	for id := int64(1); id <= lastJob; id++ {
		var event machine.Event = machine.Declined{Job: id}
		if task := state.Task(id, epoch, epoch); task != nil {
			answer := saga.Answer{Outcome: saga.OutcomeDone, Output: []byte("1")}
			switch {
			case task.Op == plumbing.OpItems:
				answer.Output = list
			case task.Op == saga.OpUndo:
				undos++
			case task.StepID == "pay":
				answer = refusal
			}
			event = task.Answer(answer, epoch, epoch)
		}
		_, err := state.Apply(event, machine.World{Now: epoch})
		require.NoError(t, err)
		change := state.Seal(func(machine.Job) int64 { lastJob++; return lastJob })
		require.LessOrEqual(t, len(change.Summary.Jobs), fan.Concurrency)
		rows, err := json.Marshal(change.Rows)
		require.NoError(t, err)
		stored += float64(len(rows))
		state.Commit()
	}
	runtime.ReadMemStats(&after)
	require.Equal(t, saga.Compensated, state.Run().Status)
	require.Equal(t, items, undos)
	return float64(after.TotalAlloc-before.TotalAlloc) / float64(items), stored / float64(items)
}
