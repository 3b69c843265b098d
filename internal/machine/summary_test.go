package machine_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/saga"
)

func twoSteps(t *testing.T) *player {
	plan := &saga.Plan{Name: "s", Version: 1, Nodes: []saga.PlanNode{step(saga.KindCompensatable, "a"), step(saga.KindPivot, "b")}}
	return &player{rig: newRig(t, plan, epoch), calls: map[string]*call{}}
}

func TestAStuckSagaIsDatedFromWhenItStuck(t *testing.T) {
	p := twoSteps(t)
	p.now = epoch.Add(time.Minute)
	p.submit(machine.Declined{Job: 1, Broken: "unreadable"}, true)
	require.Equal(t, saga.Stuck, p.summary.Status)
	require.Equal(t, epoch.Add(time.Minute), p.summary.Since)

	p.now = epoch.Add(time.Hour)
	p.submit(machine.Parked{Message: "a fault"}, true)
	require.Equal(t, epoch.Add(time.Minute), p.summary.Since, "later trouble does not send it to the back of the queue")
}

// An empty step in a filter matches any, so its group would take in other groups' sagas.
func TestAParkedSagaHasAStepToBeGroupedBy(t *testing.T) {
	p := twoSteps(t)
	p.submit(machine.Parked{Message: "a fault"}, true)
	require.Equal(t, "$saga", p.summary.Step)
}

func TestAnAnswerThatContradictsAParkedSagaRaisesOneAlert(t *testing.T) {
	p := twoSteps(t)
	done := func(output string) machine.Answered {
		return machine.Answered{Step: "a", Op: saga.OpDo, Answer: saga.Answer{Outcome: saga.OutcomeDone, Output: json.RawMessage(output)}}
	}
	raisedBy := func(e machine.Event) []machine.Alert {
		_, err := p.apply(e)
		require.NoError(t, err)
		if !p.state.Pending() {
			return nil
		}
		change, jobs := p.seal()
		p.commit(change, jobs)
		return change.Raised
	}
	p.claim("a", "worker")
	raisedBy(machine.Settled{Step: "a", Answer: done(`"first"`).Answer})
	raisedBy(machine.Parked{Message: "a fault"})

	require.Empty(t, raisedBy(done(`"first"`)))
	raised := raisedBy(done(`"second"`))
	require.Len(t, raised, 1)
	require.Equal(t, []string{"contradicted", "a"}, []string{string(raised[0].Kind), raised[0].Step})
	require.Empty(t, raisedBy(done(`"second"`)))
}
