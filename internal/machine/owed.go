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
		s.remaining(s.Plan.Root, "", &owed)
		return s.sortOwed(owed)
	}
	for _, r := range s.acting() {
		if r.Undo == Undoing {
			owed = append(owed, r.ID.Undo())
		} else if r.inDoubt() && s.node(r).Role != plan.Kept {
			owed = append(owed, string(r.ID))
		}
	}
	for _, part := range append(s.openParts(), nil) {
		for r := range s.stack(s.scope(part)) {
			owed = append(owed, r.ID.Undo())
		}
	}
	return slices.Clip(owed), nil
}

func (s *State) remaining(n *plan.Node, path address.Path, owed *[]string) {
	r := s.records[n.On(path)]
	switch {
	case r != nil && (r.Phase == Done || r.Phase == Skipped):
	case n.Form == plan.FanOut && r != nil && r.Phase == Open:
		for i := range r.Members {
			s.remaining(n.Children[0], path.Item(i), owed)
		}
	case n.Form == plan.Part && r != nil && r.Scope.rollingBack():
		for _, undoing := range s.acting() {
			if undoing.Undo == Undoing && s.inside(undoing, r) {
				*owed = append(*owed, undoing.ID.Undo())
			}
		}
		for r := range s.stack(&r.Scope) {
			*owed = append(*owed, r.ID.Undo())
		}
	case n.Name != "" && n.Form != plan.Part:
		*owed = append(*owed, string(n.On(path)))
	default:
		for _, child := range n.Children {
			s.remaining(child, path, owed)
		}
	}
}

// sortOwed parts the calls that are certain from those that are not.
func (s *State) sortOwed(calls []string) (owed, undecided []string) {
	for _, id := range calls {
		n, r := s.Plan.Node(id), s.records[address.Step(id)]
		if n != nil && (n.Form == plan.FanOut && conditional(n) || n.When && (r == nil || r.Stage == Deciding)) {
			undecided = append(undecided, id)
		} else {
			owed = append(owed, id)
		}
	}
	return owed, undecided
}

// conditional reports whether n, or any step inside it, has a condition.
func conditional(n *plan.Node) bool { return n.When || slices.ContainsFunc(n.Children, conditional) }
