package saga

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// checkOrder holds every step, on every path, to its side of the point of no return.
func (c *compiler) checkOrder() { c.checkSaga(c.plan.Nodes, nil) }

// course is what all paths to one node have in common.
type course struct {
	// pivot or, with none, the retriable step called onward is the point of no return that they have passed.
	pivot, onward string
	// undoable is a compensatable step that lies on one of them.
	undoable string
	// split says how they disagree on the pivot, which is fine only if nothing follows.
	split string
}

func (at course) past() bool { return at.pivot != "" || at.onward != "" }

// setting is where a node stands in its saga, or in the part that counts as one.
type setting struct {
	// via names the choices that lead to it.
	via []string
	// group names what would run beside, or repeat, a pivot there.
	group string
	// hasPivot means that a pivot is to come, so no retriable step stands in for one.
	hasPivot bool
	// lastResort marks the Else of a part after the pivot, whose failure nothing undoes.
	lastResort bool
}

func (in setting) by(choice string) setting {
	in.via = append(slices.Clip(in.via), choice)
	return in
}

func (c *compiler) checkSaga(nodes []PlanNode, via []string) {
	c.checkAll(nodes, course{}, setting{via: via, hasPivot: firstOf(KindPivot, nodes, false) != ""})
}

// firstOf names the first step of a kind among nodes.
func firstOf(kind Kind, nodes []PlanNode, inParts bool) (name string) {
	for _, n := range nodes {
		if n.Kind == kind {
			return n.Name
		}
		if inParts || n.Kind != KindTry {
			if name = cmp.Or(firstOf(kind, n.Nodes, inParts), firstOf(kind, n.Else, inParts)); name != "" {
				break
			}
		}
	}
	return name
}

func (c *compiler) checkAll(nodes []PlanNode, at course, in setting) course {
	for i := range nodes {
		at = c.check(&nodes[i], at, in)
	}
	return at
}

func (c *compiler) misplaced(step string, in setting, problem, remedy string) {
	if len(in.via) > 0 {
		problem += ", on the path through " + strings.Join(in.via, " and ")
	}
	c.require(false, step, problem+"; "+remedy)
}

func (c *compiler) check(n *PlanNode, at course, in setting) course {
	if at.split != "" && n.Name != "" {
		c.misplaced(n.Name, in, "is reached both before and after the pivot: "+at.split, "give every path a pivot, or move the step into the paths that need it")
		at.split = ""
	}
	switch n.Kind {
	case KindSequence:
		return c.checkAll(n.Nodes, at, in)
	case KindParallel, KindForEach, KindRepeat:
		return c.checkGroup(n, at, in)
	case KindIf:
		name := fmt.Sprintf("%q", n.Name)
		return join(name, c.checkAll(n.Nodes, at, in.by(name)), c.checkAll(n.Else, at, in.by("the Else of "+name)))
	case KindTry:
		return c.checkPart(n, at, in)
	case KindAwait:
		return at
	default:
		return c.checkStep(n, at, in)
	}
}

func (c *compiler) checkGroup(n *PlanNode, at course, in setting) course {
	in.group = map[Kind]string{KindParallel: "Parallel", KindForEach: "ForEach", KindRepeat: "Repeat"}[n.Kind]
	if !at.past() && !in.hasPivot {
		// Its branches, items or rounds are in no order, so one retriable step is past for them all.
		if first := firstOf(KindRetriable, n.Nodes, true); first != "" {
			at = c.checkStep(&PlanNode{Kind: KindRetriable, Name: first}, at, in)
		}
	}
	return c.checkAll(n.Nodes, at, in)
}

func (c *compiler) checkPart(n *PlanNode, at course, in setting) course {
	name := fmt.Sprintf("%q", n.Name)
	orElse := in.by("the Else of " + name)
	if at.past() {
		n.AfterPivot, orElse.lastResort = true, true
		c.checkSaga(n.Nodes, in.by(name).via)
		c.checkAll(n.Else, at, orElse)
		return at
	}
	body := c.checkAll(n.Nodes, at, in.by(name))
	switch {
	case n.OrFail:
		return body
	case len(n.Else) == 0 && body.pivot != "":
		c.misplaced(n.Name, in, fmt.Sprintf("holds the pivot %q, so the saga cannot go on without it", body.pivot), "add Else or OrFail")
		return body
	}
	return join(name, body, c.checkAll(n.Else, at, orElse))
}

// join is the course after a choice between two paths.
func join(choice string, first, orElse course) course {
	at := course{cmp.Or(first.pivot, orElse.pivot), cmp.Or(first.onward, orElse.onward), cmp.Or(first.undoable, orElse.undoable), cmp.Or(first.split, orElse.split)}
	switch {
	case first.pivot != "" && !orElse.past():
		at.split = fmt.Sprintf("%s passes %q and its other path has no pivot", choice, first.pivot)
	case orElse.pivot != "" && !first.past():
		at.split = fmt.Sprintf("the Else of %s passes %q and its other path has no pivot", choice, orElse.pivot)
	case first.onward != "" && !orElse.past() && orElse.undoable != "", orElse.onward != "" && !first.past() && first.undoable != "":
		at.split = fmt.Sprintf("one path of %s sends the retriable step %q and the other has yet to undo %q", choice, at.onward, at.undoable)
	}
	return at
}

func (c *compiler) checkStep(n *PlanNode, at course, in setting) course {
	wrong := func(step, problem, remedy string) { c.misplaced(step, in, problem, remedy) }
	noPivot := func(step string) {
		wrong(step, "shares a saga with retriable steps but no pivot", "mark the point of no return with Pivot")
	}
	switch {
	case in.lastResort && n.Kind == KindCompensatable:
		wrong(n.Name, "is in an Else after the pivot, where nothing would undo it", "put it in a Try of its own, or make it Retriable")
	case in.lastResort:
	case n.Kind == KindPivot:
		c.require(!n.When, n.Name, "is a conditional pivot; remove When, and use If")
		switch {
		case at.pivot != "":
			wrong(n.Name, fmt.Sprintf("is a second pivot after %q", at.pivot), "make it Retriable, or put it in a Try")
		case in.group != "":
			wrong(n.Name, "is a pivot inside a group that runs steps side by side or many times ("+in.group+")", "move it out, or put it in a Try after the saga's pivot")
		case at.onward != "":
			wrong(at.onward, "is retriable but comes before the pivot", "move it after, or make it Compensatable or NoUndo")
		default:
			at.pivot = n.Name
		}
	case n.Kind == KindRetriable && at.past():
	case n.Kind == KindRetriable && in.hasPivot:
		wrong(n.Name, "is retriable but comes before the pivot", "move it after, or make it Compensatable or NoUndo")
	case n.Kind == KindRetriable:
		if at.onward = n.Name; at.undoable != "" {
			noPivot(at.undoable)
		}
	case at.pivot != "":
		wrong(n.Name, "comes after the pivot, where nothing is undone", "move it before the pivot, make it Retriable or put it in a Try")
	case at.onward != "" && n.Kind == KindCompensatable:
		noPivot(n.Name)
	case at.onward != "":
		wrong(n.Name, "does not come before the first retriable step", "move it there or make it Retriable")
	case n.Kind == KindCompensatable:
		at.undoable = cmp.Or(at.undoable, n.Name)
	}
	return at
}
