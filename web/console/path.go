package console

import (
	"fmt"
	"slices"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// toldInFull is how many of each kind get a sentence of their own.
const toldInFull = 3

// path tells the way that a saga took, in as few sentences for ten thousand parts as for ten.
func (o *Outline) path() (sentences []string) {
	if parent := o.story.Run.Parent; parent != "" {
		sentences = append(sentences, parentage(parent))
	}
	var parts, rounds, branches, defaults, parents []saga.StepRun
	for _, step := range o.story.Run.Steps {
		n := o.node(step.ID)
		_, dropped := o.dropped()[step.ID]
		switch {
		case dropped:
			parts = append(parts, step)
		case n.Form == plan.Loop || step.Rounds > 1:
			rounds = append(rounds, step)
		case n.Form == plan.Choice && (step.State == saga.StepDone || step.State == saga.StepSkipped):
			branches = append(branches, step)
		case n.Default && o.turns()[step.ID] == tookDefault:
			defaults = append(defaults, step)
		case AwaitsChild(step):
			parents = append(parents, step)
		}
	}
	standing := func(step saga.StepRun) string { return step.ID + " " + o.Standing(step) + "." }
	return slices.Concat(sentences,
		tellSome(parts, "Other parts that failed: ", func(part saga.StepRun) string { return "The part " + standing(part) }),
		tellSome(rounds, "Others with rounds: ", standing),
		tellSome(branches, "Other branches: ", standing),
		tellSome(defaults, "Others that took their default: ", standing),
		tellSome(parents, "Others that wait for a child: ", func(step saga.StepRun) string {
			return fmt.Sprintf("%s waits for its child, the saga %s.", callOf(step), ChildOf(step))
		}))
}

// AwaitsChild reports whether a step has nothing to do until its child ends.
func AwaitsChild(step saga.StepRun) bool {
	return ChildOf(step) != "" && underWay(step) && step.State != saga.StepStuck
}

// tellSome puts first the steps that are under way, and last those of earlier rounds.
func tellSome(steps []saga.StepRun, others string, tell func(saga.StepRun) string) (sentences []string) {
	rank := func(step saga.StepRun) int {
		return slices.Index([]bool{step.State == saga.StepStuck, underWay(step), !step.EarlierRound, true}, true)
	}
	slices.SortStableFunc(steps, func(a, b saga.StepRun) int { return rank(a) - rank(b) })
	var rest []string
	for i, step := range steps {
		if i < toldInFull {
			sentences = append(sentences, tell(step))
		} else {
			rest = append(rest, step.ID)
		}
	}
	if len(rest) > 0 {
		sentences = append(sentences, others+listed(rest)+".")
	}
	return sentences
}

// parentage says what a child's ending means above it, which an action on the child does not.
func parentage(key string) string {
	id, step, undo := address.SplitKey(key)
	if undo {
		return fmt.Sprintf("This saga is the undo of %s in its parent, the saga %s. Any ending but completion leaves the parent stuck.", step, id)
	}
	return fmt.Sprintf("This saga is the step %s of its parent, the saga %s. Rolling back fails that step, and abandoning leaves it in doubt.", step, id)
}

func callOf(step saga.StepRun) string {
	if step.Undo {
		return "The undo of " + step.ID
	}
	return step.ID
}
