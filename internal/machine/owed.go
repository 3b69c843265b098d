package machine

import (
	"slices"
	"strconv"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// owed lists the calls, Finally aside, that stand between the saga and an
// ending. Past the pivot those are the steps left. Before it they are the steps
// in doubt and then the undos, newest first.
func (s *State) owed() []string {
	var owed []string
	if s.head.Ending != "" {
		return nil
	}
	if s.head.PastPivot {
		s.remaining(s.Plan.Root, "", &owed)
		return owed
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
	return slices.Clip(owed)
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
