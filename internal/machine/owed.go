package machine

import (
	"slices"
	"strconv"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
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
			owed = append(owed, r.ID+":undo")
		} else if r.Doubt && s.node(r).Kind != saga.KindNoUndo {
			owed = append(owed, r.ID)
		}
	}
	// The bound stops a damaged list that loops.
	for r := s.records[s.head.Top]; r != nil && len(owed) <= len(s.records); r = s.records[r.Below] {
		owed = append(owed, r.ID+":undo")
	}
	return slices.Clip(owed), nil
}

func (s *State) remaining(n *plan.Node, path string, owed *[]string) {
	r := s.records[n.ID+path]
	switch {
	case r != nil && (r.Phase == Done || r.Phase == Skipped):
	case n.Kind == saga.KindForEach && r != nil && r.Phase == Open:
		for i := range r.Members {
			s.remaining(n.Children[0], path+"."+strconv.Itoa(i), owed)
		}
	case n.Name != "":
		*owed = append(*owed, n.ID+path)
	default:
		for _, child := range n.Children {
			s.remaining(child, path, owed)
		}
	}
}

// sortOwed parts the calls that are certain from those that are not.
func (s *State) sortOwed(calls []string) (owed, undecided []string) {
	for _, id := range calls {
		n, r := s.Plan.Node(id), s.records[id]
		if n != nil && (n.Kind == saga.KindForEach && conditional(n) || n.When && (r == nil || r.Op == saga.OpWhen)) {
			undecided = append(undecided, id)
		} else {
			owed = append(owed, id)
		}
	}
	return owed, undecided
}

// conditional reports whether n, or any step inside it, has a condition.
func conditional(n *plan.Node) bool { return n.When || slices.ContainsFunc(n.Children, conditional) }
