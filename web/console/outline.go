package console

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// Outline reads a saga's steps against its plan, to say where each lies among
// parts, branches, items and rounds. No question about one step costs more in a larger saga.
type Outline struct {
	story    *jobs.Story
	plan     *plan.Plan
	steps    func() map[string]saga.StepRun
	dropped  func() map[string]saga.Cause
	refusals func() map[saga.Cause]bool
	turns    func() map[string]turn
}

// turn is the latest thing that the history, and no state, tells of a part or a wait.
type turn int

const (
	tookElse turn = iota + 1
	wentWithout
	madeGood
	tookDefault
)

// OutlineOf indexes a story as far as it is asked about.
func OutlineOf(story *jobs.Story) *Outline {
	o := &Outline{story: story, plan: plan.New(story.Plan)}
	o.steps = sync.OnceValue(func() map[string]saga.StepRun {
		steps := make(map[string]saga.StepRun, len(story.Run.Steps))
		for _, step := range story.Run.Steps {
			steps[step.ID] = step
		}
		return steps
	})
	o.dropped = sync.OnceValue(func() map[string]saga.Cause {
		causes := make(map[string]saga.Cause, len(story.Run.Dropped))
		for _, part := range story.Run.Dropped {
			causes[part.ID] = part.Cause
		}
		return causes
	})
	o.refusals = sync.OnceValue(func() map[saga.Cause]bool { return refusals(story.History) })
	o.turns = sync.OnceValue(func() map[string]turn {
		turns := map[string]turn{}
		for _, e := range story.History {
			if t := o.turnOf(e); t != 0 {
				turns[e.Step] = t
			}
		}
		return turns
	})
	return o
}

// node is never nil. What the plan does not know has no form.
func (o *Outline) node(id string) *plan.Node {
	if n := o.plan.Named(address.Name(id)); n != nil {
		return n
	}
	return &plan.Node{PlanNode: &saga.PlanNode{}}
}

// around returns the ID of the group that id lies in.
func around(group *plan.Node, id string) string { return string(group.On(address.Step(id).Path())) }

// indexIn returns the item or round of group that id lies in.
func indexIn(group *plan.Node, id string) int {
	if index := address.Step(id).Path().Index(); len(group.Levels) < len(index) {
		return index[len(group.Levels)]
	}
	return 0
}

// IsGroup reports whether id only arranges other steps, and so has no key or effect of its own.
func (o *Outline) IsGroup(id string) bool {
	form := o.node(id).Form
	return form == plan.FanOut || form == plan.Part || form == plan.Choice || form == plan.Loop
}

// IsWait reports whether id takes a signal.
func (o *Outline) IsWait(id string) bool { return o.node(id).Form == plan.Wait }

// Within reports whether id is, or lies inside, the step or group that has a name or an ID.
func (o *Outline) Within(id, nameOrID string) bool {
	name := address.Name(nameOrID)
	if address.Name(id) == name {
		return name == nameOrID || id == nameOrID
	}
	for n := o.node(id).Parent; n != nil; n = n.Parent {
		if n.Name == name {
			return name == nameOrID || around(n, id) == nameOrID
		}
	}
	return false
}

// Place spells out what an ID's numbers mean, and which path it lies on, outermost
// first: "item 1 of parcels, the Else of deliver". It is empty for a plain step.
func (o *Outline) Place(id string) string {
	var places []string
	for n := o.node(id); n.Parent != nil; n = n.Parent {
		switch group := n.Parent; {
		case group.Form == plan.Wait:
			places = append(places, "a reminder for "+group.Name)
		case group.Name == "":
		case n.Position > 0:
			places = append(places, "the Else of "+group.Name)
		case group.Form == plan.FanOut:
			places = append(places, fmt.Sprintf("item %d of %s", indexIn(group, id), group.Name))
		case group.HasRounds():
			places = append(places, fmt.Sprintf("round %d of %s", indexIn(group, id), group.Name))
		case group.Form == plan.Part:
			places = append(places, "the part "+group.Name)
		default:
			places = append(places, "the branch "+group.Name)
		}
	}
	slices.Reverse(places)
	return strings.Join(places, ", ")
}

// WhyDropped is the cause for which a part, or its latest failed round, was given up. It is zero for any other step.
func (o *Outline) WhyDropped(id string) saga.Cause { return o.dropped()[id] }

// GivenUpWith returns the innermost part around id that has turned back in id's round, if any has.
func (o *Outline) GivenUpWith(id string) string {
	for part := o.node(id).Part; part != nil; part = part.Part {
		cause, dropped := o.dropped()[around(part, id)]
		if dropped && (!part.HasRounds() || indexIn(part, cause.Step) == indexIn(part, id)) {
			return around(part, id)
		}
	}
	return ""
}

// awaitsElse reports whether id lies in the Else of a part that has not come to it.
func (o *Outline) awaitsElse(id string) bool {
	for n := o.node(id); n.Parent != nil; n = n.Parent {
		if part := n.Parent; part.Form == plan.Part && n.Position > 0 && o.turns()[around(part, id)] != tookElse {
			return true
		}
	}
	return false
}

// firstIn names what runs first in a sequence.
func firstIn(n *plan.Node) string {
	for n.Name == "" {
		n = n.Children[0]
	}
	return n.Name
}

// ChildOf returns the ID of the saga that does what a step is at, its action or its undo.
func ChildOf(step saga.StepRun) string {
	if step.Undo {
		return step.UndoChild
	}
	return step.Child
}

// Round names the latest round that a node has begun. Rounds count from 0, as the
// IDs of their steps do, so it gives the count as well.
func Round(node *saga.PlanNode, begun int) string {
	suffix := "th"
	if begun%100/10 != 1 && begun%10 >= 1 && begun%10 <= 3 {
		suffix = []string{"st", "nd", "rd"}[begun%10-1]
	}
	// A deploy may have lowered the limit since.
	return fmt.Sprintf("round %d (the %d%s of up to %d)", begun-1, begun, suffix, max(node.Limit, len(node.Again)+1, begun))
}
