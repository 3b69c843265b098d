package console

import (
	"slices"

	"github.com/oxbow/oxbow/saga"
)

// Urgency orders what [StateOf] returns, most pressing first.
var Urgency = []string{"stuck", "unknown", "retrying", "failed", "dropped", "undoing", "running", "waiting", "stopped", "undone", "done", "unsent", "skipped"}

// StateOf is a step's state, with one that is between attempts told apart.
func StateOf(step saga.StepRun) string {
	if step.LastError != "" && (step.State == saga.StepRunning || step.State == saga.StepUndoing) {
		return "retrying"
	}
	return string(step.State)
}

// ByUrgency sorts steps so that a page of them holds what matters most. What has
// come to rest in an earlier round goes last.
func ByUrgency(steps []saga.StepRun) {
	byRank := make([][]saga.StepRun, 2*len(Urgency))
	for _, step := range steps {
		rank := max(slices.Index(Urgency, StateOf(step)), 0)
		if step.EarlierRound && !underWay(step) {
			rank += len(Urgency)
		}
		byRank[rank] = append(byRank[rank], step)
	}
	copy(steps, slices.Concat(byRank...))
}
