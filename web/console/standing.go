package console

import (
	"fmt"
	"time"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// Standing says what a step's state leaves untold, in words that follow its ID: why a
// part was given up, which round it is in, which way a branch went. It is often empty.
func (o *Outline) Standing(step saga.StepRun) string {
	switch n := o.node(step.ID); {
	case n.Form == plan.Part:
		return o.partStanding(n, step)
	case n.Form == plan.Loop:
		return roundStanding(n, step)
	case n.Form == plan.Choice && (step.State == saga.StepDone || step.State == saga.StepSkipped):
		return verdict(n, step.State == saga.StepDone)
	case n.Default && o.turns()[step.ID] == tookDefault:
		return defaulted
	case n.Default && step.State == saga.StepWaiting:
		return "takes its default if no signal comes"
	case n.Reminds() && step.State == saga.StepWaiting:
		return "is sent only if the wait is still open"
	case n.Reminds() && step.State == saga.StepUnsent:
		return "was not needed"
	case step.UndoneByPart:
		return "was undone by its part"
	}
	return ""
}

const defaulted = "got no signal in time, and took its default"

func verdict(branch *plan.Node, held bool) string {
	switch {
	case held:
		return "found its condition true, and chose " + firstIn(branch.Children[0])
	case branch.Otherwise() != nil:
		return "found its condition false, and chose " + firstIn(branch.Otherwise())
	}
	return "found its condition false, and skipped its steps"
}

func underWay(step saga.StepRun) bool {
	return step.State == saga.StepRunning || step.State == saga.StepWaiting || step.State == saga.StepStuck || step.State == saga.StepUndoing
}

func roundStanding(n *plan.Node, step saga.StepRun) string {
	switch {
	case step.Rounds == 0:
		return ""
	case underWay(step) && step.State != saga.StepUndoing:
		return "is in " + Round(n.PlanNode, step.Rounds)
	case step.State == saga.StepDone:
		return "finished in " + Round(n.PlanNode, step.Rounds)
	}
	return "got as far as " + Round(n.PlanNode, step.Rounds)
}

func (o *Outline) partStanding(n *plan.Node, part saga.StepRun) string {
	cause, dropped := o.dropped()[part.ID]
	if !dropped {
		return roundStanding(n, part)
	}
	failure := fmt.Sprintf("at %s because %s", cause.Step, o.why(cause))
	if n.HasRounds() {
		if failed := indexIn(n, cause.Step); failed < part.Rounds-1 {
			return fmt.Sprintf("%s. Round %d failed %s", roundStanding(n, part), failed, failure)
		}
		failure = "in " + Round(n.PlanNode, part.Rounds) + " " + failure
	}
	if underWay(part) {
		return "failed " + failure + ". " + o.outlook(n, part)
	}
	switch failure = "was given up " + failure; o.turns()[part.ID] {
	case tookElse:
		return failure + ". The saga turned to " + firstIn(n.Otherwise()) + " instead"
	case wentWithout:
		return failure + ". The saga went on without it"
	case madeGood:
		return failure + ". An operator made it good by hand"
	default:
		return failure
	}
}

// outlook says what a part that has failed is at, and what comes of that.
func (o *Outline) outlook(n *plan.Node, part saga.StepRun) string {
	run, again := o.story.Run, n.HasRounds() && part.Rounds <= len(n.Again)
	next := "the saga goes on without it"
	switch {
	case run.RollingBack || o.GivenUpWith(part.ID) != "":
		next = "the rollback around it goes on"
	case again:
		next = fmt.Sprintf("round %d starts, under new keys", part.Rounds)
	case n.Otherwise() != nil:
		next = "the saga tries " + firstIn(n.Otherwise())
	case n.OrFail:
		next = "its failure passes outward"
	}
	switch {
	case part.State == saga.StepUndoing:
		return "Once its steps are undone, " + next
	case part.Cause != nil && part.Cause.Code == saga.CodeContradicted:
		return "Once the contradiction is acknowledged, " + next
	case part.Cause != nil && !again && n.OrFail:
		return "Its steps are undone, and nothing is left to catch that"
	case part.Cause != nil:
		return "Once a person lets it, " + next
	case !part.NextAt.IsZero():
		return "On " + part.NextAt.UTC().Format(time.DateTime) + " UTC " + next
	}
	return "Next, " + next
}
