package machine

import (
	"slices"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
)

// owed lists the calls, Finally aside, that stand between the saga and an
// ending. Past the pivot those are the steps left. Before it they are the steps
// in doubt and then the undos, newest first. Steps that may yet be skipped are
// listed apart: doing one of those by hand could be a mistake.
func (s *State) owed() (owed, undecided []string) {
	if s.head.Ending != "" {
		return nil, nil
	}
	if s.head.PastPivot {
		var left debts
		s.remaining(s.Plan.Root, "", true, &left)
		owed, undecided = s.sortOwed(left.sure)
		return owed, append(undecided, left.unsure...)
	}
	return slices.Clip(s.toUnwind(nil)), nil
}

// toUnwind lists what a rollback of part, or of the saga, has yet to settle and undo.
func (s *State) toUnwind(part *Record) (owed []string) {
	for _, r := range s.acting() {
		switch {
		case !s.inside(r, part):
		case r.Undo == Undoing:
			owed = append(owed, r.ID.Undo())
		case r.inDoubt() && (s.node(r).Role != plan.Kept || r.HasChild):
			owed = append(owed, string(r.ID))
		}
	}
	for _, inner := range append(s.openParts(), nil) {
		if inner == part || inner != nil && s.inside(inner, part) {
			for r := range s.stack(s.scope(inner)) {
				owed = append(owed, r.ID.Undo())
			}
		}
	}
	return owed
}

type debts struct{ sure, unsure []string }

func (d *debts) add(sure bool, calls ...string) {
	if sure {
		d.sure = append(d.sure, calls...)
	} else {
		d.unsure = append(d.unsure, calls...)
	}
}

// remaining lists what is left of n. Unless sure, a choice around it has yet to be made.
func (s *State) remaining(n *plan.Node, path address.Path, sure bool, left *debts) {
	if n == nil {
		return
	}
	r := s.records[n.On(path)]
	switch {
	case n.Form == plan.Choice:
		decided := r != nil && (r.Phase == Done || r.Phase == Skipped)
		if !decided || r.Phase == Done {
			s.remaining(n.Children[0], path, sure && decided, left)
		}
		if !decided || r.Phase == Skipped {
			s.remaining(n.Otherwise(), path, sure && decided, left)
		}
	case r != nil && (r.Phase == Done || r.Phase == Skipped):
	case n.Form == plan.Part:
		s.remainingOfPart(n, r, path, sure, left)
	case n.Form == plan.Loop:
		// Its name stands for the rounds to come.
		if r == nil {
			s.remaining(n.Children[0], n.Inside(path, 0), sure, left)
		} else if r.Phase == Open {
			s.remaining(n.Children[0], n.Inside(path, r.Started-1), sure, left)
		}
		left.add(false, string(n.On(path)))
	case n.Form == plan.FanOut && r != nil && r.Phase == Open:
		for i := range r.Members {
			s.remaining(n.Children[0], path.Item(i), sure, left)
		}
	case n.Name != "":
		left.add(sure, string(n.On(path)))
	default:
		for _, child := range n.Children {
			s.remaining(child, path, sure, left)
		}
	}
}

func (s *State) remainingOfPart(n *plan.Node, r *Record, path address.Path, sure bool, left *debts) {
	if r == nil || r.Phase == Open && !r.Scope.rollingBack() {
		round := 0
		if r != nil {
			round = r.Started - 1
		}
		s.remaining(n.Children[0], n.Inside(path, round), sure, left)
		if r == nil || !r.Scope.PastPivot {
			s.remaining(n.Otherwise(), path, false, left)
		}
		return
	}
	if heldAtEnd(r) {
		return
	}
	if r.Phase == Open {
		left.add(true, s.toUnwind(r)...)
	}
	again := r.Phase != Failed && n.HasRounds() && r.Started <= len(n.Again)
	if again {
		s.remaining(n.Children[0], n.Inside(path, r.Started), sure, left)
	} else if n.OrFail {
		left.add(sure, string(r.ID)) // the saga is not whole without it
	}
	s.remaining(n.Otherwise(), path, sure && !again, left)
}

// sortOwed parts the calls that are certain from those that are not.
func (s *State) sortOwed(calls []string) (owed, undecided []string) {
	for _, id := range calls {
		n, r := s.Plan.Node(id), s.records[address.Step(id)]
		if n != nil && (n.Form == plan.FanOut && conditional(n) || n.When && (r == nil || r.Stage == Deciding || r.Stage == Timing)) {
			undecided = append(undecided, id)
		} else {
			owed = append(owed, id)
		}
	}
	return owed, undecided
}

// conditional reports whether n, or anything inside it, has a condition or may be dropped.
func conditional(n *plan.Node) bool {
	return n.When && !n.Reminds() || n.Form == plan.Choice || n.Form == plan.Part || slices.ContainsFunc(n.Children, conditional)
}
