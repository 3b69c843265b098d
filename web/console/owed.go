package console

import (
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// sorter gathers steps under the sentence that is true of them, in which %s stands for their list.
type sorter map[string][]string

func (s sorter) add(sentence, id string) { s[sentence] = append(s[sentence], id) }

// tell returns the sentences that have any steps, in the order given.
func (s sorter) tell(order ...string) []string {
	sentences := []string{}
	for _, sentence := range order {
		if ids := s[sentence]; len(ids) > 0 {
			sentences = append(sentences, strings.Replace(sentence, "%s", listed(ids), 1))
		}
	}
	return sentences
}

func (o *Outline) owed() []string {
	const (
		answer  = "A definite answer about %s."
		undo    = "Still to be undone, in this order: %s."
		unless  = "To be undone unless the saga goes forward: %s."
		do      = "Still to be done: %s."
		finally = "The saga's Finally step."
	)
	run, debts := o.story.Run, sorter{}
	settled := run.Status.Finished() && !slices.ContainsFunc(run.Owed, func(call string) bool {
		return call != saga.FinallyStep && !strings.HasSuffix(call, ":undo")
	})
	for _, call := range run.Owed {
		step, isUndo := strings.CutSuffix(call, ":undo")
		// A part that has turned back is owed its undos whichever way the saga goes.
		switch back := run.RollingBack || o.GivenUpWith(step) != ""; {
		case call == saga.FinallyStep:
			debts.add(finally, call)
		case isUndo && (back || settled):
			debts.add(undo, step)
		case isUndo:
			debts.add(unless, step)
		case run.PastPivot && !back:
			debts.add(do, step)
		default:
			debts.add(answer, step)
		}
	}
	return debts.tell(answer, undo, unless, do, finally)
}

func (o *Outline) undecided() []string {
	const (
		condition = "Owed only if a condition holds, which has not been asked: %s. Do none of these by hand until you have checked its When or If for this saga: it may be one that must not run."
		fallback  = "Owed only if a part is given up for good: %s. Do none of these by hand while that part may still succeed."
		rounds    = "May ask for further rounds: %s."
		items     = "Not listed yet, with parts that may be given up: %s."
		unlisted  = "Not listed yet: %s. For each item, the steps with no When or If are owed, and the others only if that holds."
	)
	if len(o.story.Run.Undecided) == 0 {
		return nil
	}
	open := sorter{}
	for _, id := range o.story.Run.Undecided {
		switch n := o.node(id); {
		case o.awaitsElse(id):
			open.add(fallback, id)
		case n.Form == plan.Loop:
			open.add(rounds, id)
		case n.Form == plan.FanOut && holdsPart(n):
			open.add(items, id)
		case n.Form == plan.FanOut && !o.chosenLater(n, id):
			open.add(unlisted, id)
		default:
			open.add(condition, id)
		}
	}
	return open.tell(condition, fallback, rounds, items, unlisted)
}

// chosenLater reports whether an If around n has yet to be decided.
func (o *Outline) chosenLater(n *plan.Node, id string) bool {
	for n = n.Parent; n != nil; n = n.Parent {
		if state := o.steps()[string(n.On(address.Step(id).Path()))].State; n.Form == plan.Choice && state != saga.StepDone && state != saga.StepSkipped {
			return true
		}
	}
	return false
}

func holdsPart(n *plan.Node) bool {
	return n.Form == plan.Part || slices.ContainsFunc(n.Children, holdsPart)
}
