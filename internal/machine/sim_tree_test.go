package machine_test

import (
	"iter"
	"slices"
	"strconv"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/saga"
)

// mostSteps keeps a drawn saga small enough to check whole after every commit.
const mostSteps = 30

// instance is one run of a node, in a tree of all that the saga may come to. Verdicts
// and lists are drawn beforehand, so the order is known without asking the machine.
type instance struct {
	*saga.PlanNode
	id, input string
	parent    *instance
	// members are its nodes, items, rounds or reminders, or the path that an If takes.
	members   []*instance
	otherwise *instance

	// skipped means that its condition is false: if fickle, only once its delay is over.
	skipped, fickle bool
	// endless is a Repeat that always asks for more.
	endless bool

	do, undo key
	// signal is the verdict stored for an Await, if any.
	signal saga.Answer
	// notBefore is the time that was stored for it.
	notBefore machine.Instant
	partLedger
}

// draw gives the simulation a plan, and the tree of its runs.
func (s *sim) draw() {
	p := &planner{dice: s.dice, plain: s.oneIn(5)}
	for s.plan == nil || len(s.steps) > mostSteps {
		s.plan, s.steps, s.byID = p.plan(), nil, map[string]*instance{}
		s.root = s.unfoldAll(s.plan.Nodes, nil, "", "{}")
		if s.plan.Finally != nil {
			s.unfold(s.plan.Finally, nil, "", "{}")
		}
	}
	for _, in := range s.steps {
		if in.calls() && !p.plain {
			in.do.byChild, in.undo.byChild = s.oneIn(6), s.oneIn(6)
			in.do.declines = in.round() != nil && in.Kind != saga.KindRetriable && s.oneIn(4)
		}
	}
}

func (s *sim) unfoldAll(nodes []saga.PlanNode, parent *instance, path, input string) *instance {
	return s.unfold(&saga.PlanNode{Kind: saga.KindSequence, Nodes: nodes}, parent, path, input)
}

func (s *sim) unfold(n *saga.PlanNode, parent *instance, path, input string) *instance {
	in := &instance{PlanNode: n, id: n.Name + path, input: input, parent: parent, skipped: (n.When || n.Kind == saga.KindIf) && s.oneIn(3)}
	if in.fickle = in.skipped && n.Delay > 0 && s.oneIn(2); n.Name != "" {
		s.steps, s.byID[in.id] = append(s.steps, in), in
	}
	add := func(nodes []saga.PlanNode, path, input string) {
		in.members = append(in.members, s.unfoldAll(nodes, in, path, input))
	}
	indexed := func(i int) string { return path + "." + strconv.Itoa(i) }
	switch {
	case n.Kind == saga.KindForEach:
		for i := range s.IntN(4) {
			add(n.Nodes, indexed(i), in.item(i))
		}
	case n.Kind == saga.KindRepeat || len(n.Again) > 0:
		rounds := len(n.Again) + 1
		if n.Kind == saga.KindRepeat {
			rounds = 1 + s.IntN(n.Limit)
			in.endless = rounds == n.Limit && s.oneIn(4)
		}
		for i := range rounds {
			add(n.Nodes, indexed(i), input)
		}
	case n.Kind == saga.KindIf && in.skipped:
		add(n.Else, path, input)
	case n.Kind == saga.KindIf || n.Kind == saga.KindTry:
		add(n.Nodes, path, input)
	default:
		for i := range n.Nodes {
			in.members = append(in.members, s.unfold(&n.Nodes[i], in, path, input))
		}
	}
	if n.Kind == saga.KindTry && n.Else != nil {
		in.otherwise = s.unfoldAll(n.Else, in, path, input)
	}
	return in
}

func (in *instance) item(i int) string { return strconv.Quote(in.id + "#" + strconv.Itoa(i)) }

func (in *instance) output() []byte { return []byte(strconv.Quote(in.id)) }

func (in *instance) calls() bool {
	return in.Kind == saga.KindCompensatable || in.Kind == saga.KindNoUndo || in.Kind == saga.KindPivot || in.Kind == saga.KindRetriable
}

func (in *instance) isGroup() bool   { return !in.calls() && in.Kind != saga.KindAwait }
func (in *instance) reminds() bool   { return in.After > 0 }
func (in *instance) hasRounds() bool { return in.Kind == saga.KindRepeat || len(in.Again) > 0 }

func (in *instance) key(undo bool) *key {
	if undo {
		return &in.undo
	}
	return &in.do
}

// outward yields in and then each instance around it, short of the root.
func (in *instance) outward() iter.Seq[*instance] {
	return func(yield func(*instance) bool) {
		for at := in; at.parent != nil && yield(at); at = at.parent {
		}
	}
}

// contains reports whether is holds for in, or for anything inside it.
func (in *instance) contains(is func(*instance) bool) bool {
	return in != nil && (is(in) || in.otherwise.contains(is) || slices.ContainsFunc(in.members, func(m *instance) bool { return m.contains(is) }))
}

// within reports whether in lies inside outer. Everything lies inside nil, the saga.
func (in *instance) within(outer *instance) bool {
	return in == outer || in != nil && in.parent.within(outer)
}

// earlier returns the members of in's parent that come before it.
func (in *instance) earlier() []*instance {
	switch {
	case in == in.parent.otherwise:
		return in.parent.members
	case in.parent.Kind == saga.KindSequence || in.parent.hasRounds():
		return in.parent.members[:slices.Index(in.parent.members, in)]
	}
	return nil
}

// follows reports whether in can start only after other.
func (in *instance) follows(other *instance) bool {
	for at := range in.outward() {
		if slices.ContainsFunc(at.earlier(), other.within) {
			return true
		}
	}
	return false
}

// finished reports whether in really needs nothing more.
func (in *instance) finished() bool { return in.finishedBut(func(string) bool { return false }) }

// finishedBut reports whether in needs nothing but the calls that are owed.
func (in *instance) finishedBut(owed func(call string) bool) bool {
	switch {
	case !in.isGroup():
		return in.skipped || in.do.effectAt != 0 || in.signal.Outcome == saga.OutcomeDone || owed(in.id)
	case in.Kind != saga.KindTry:
		// The name of a fan-out or a Repeat stands for the items or rounds to come.
		return in.Name != "" && owed(in.id) || !in.endless && !slices.ContainsFunc(in.members, func(m *instance) bool { return !m.finishedBut(owed) })
	}
	for _, round := range in.members {
		if round.givenUpAt == 0 {
			return round.finishedBut(owed)
		}
		if !round.cleanBut(owed) {
			return false
		}
	}
	if in.otherwise != nil {
		return in.otherwise.finishedBut(owed)
	}
	return !in.OrFail || in.madeGood || owed(in.id)
}

// clean reports whether nothing in it stands or may yet take effect, but what is allowed to stay.
func (in *instance) clean() bool { return in.cleanBut(func(string) bool { return false }) }

func (in *instance) cleanBut(owed func(call string) bool) bool {
	return !in.contains(func(step *instance) bool {
		mayStay := step.Kind == saga.KindNoUndo && (step.reminds() || !step.do.child.running())
		return step.standing() && !mayStay && !owed(step.id) && !owed(step.id+":undo")
	})
}
