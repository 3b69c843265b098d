package machine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// finishPart goes on from a part whose steps are all done.
func (m *move) finishPart(part *Record) {
	unvouched := m.mayHaveFailed(part)
	m.closePart(part, Done)
	if part.Dropped = nil; unvouched {
		m.pause(part, m.Now)
	} else {
		m.leave(m.node(part), part.ID.Path())
	}
}

// closePart ends a part, and leaves what it has not undone to the scope around it.
func (m *move) closePart(part *Record, phase Phase) {
	m.edit(part.ID)
	if part.Scope.Top != "" && !part.Scope.PastPivot {
		var oldest *Record
		for r := range m.stack(&part.Scope) {
			oldest = r
		}
		outer := m.editScope(m.partOf(part))
		m.edit(oldest.ID).Below, outer.Top, part.Scope.Top = outer.Top, part.Scope.Top, ""
	}
	m.close(part, phase)
}

// giveUpRound follows a part's last undo: with another round, its Else, a failure
// of its own or the rest of the saga.
func (m *move) giveUpRound(part *Record) {
	n, path := m.node(part), part.ID.Path()
	m.closeGroups(n.Children[0], n.Inside(path, part.Started-1))
	m.closePart(part, Failed)
	switch {
	case !m.goesForward(m.partOf(part)):
	case part.Started <= len(n.Again) && n.HasRounds():
		m.pause(part, m.Now.Add(n.Again[part.Started-1]))
	case n.OrFail && m.unsure() && m.mayFail(part):
		m.pause(part, m.Now) // it would turn back more than itself
	default:
		m.dropPart(part)
	}
}

// dropPart gives a part up for good.
func (m *move) dropPart(part *Record) {
	n, cause := m.node(part), *part.Dropped
	switch {
	case n.Otherwise() != nil:
		m.pause(part, m.Now)
	case !n.OrFail:
		m.log(Entry{Kind: EntryDropped, Step: part.ID, Code: cause.Code, Message: cause.Message})
		m.leave(n, part.ID.Path())
	case m.mayFail(part):
		m.failScope(m.partOf(part), cause)
	default:
		m.reactivate(part, Idle, m.Now)
		m.stick(part, cause.Code, fmt.Sprintf("the part has undone its steps, and nothing is left to catch its failure at %s: %s", cause.Step, cause.Message))
	}
}

// closeGroups closes what a part's rollback cut short, before its scope is used again.
func (m *move) closeGroups(n *plan.Node, path address.Path) {
	r := m.records[n.On(path)]
	switch {
	case n.Form == plan.Part && r != nil:
		// It closed its own before it was closed itself.
		if otherwise := n.Otherwise(); otherwise != nil {
			m.closeGroups(otherwise, path)
		}
	case n.Form == plan.Sequence || n.Form == plan.Choice || n.Form == plan.Parallel:
		for _, child := range n.Children {
			m.closeGroups(child, path)
		}
	case r == nil || r.Phase != Open:
	case n.Form == plan.Loop:
		m.closeGroups(n.Children[0], n.Inside(path, r.Started-1))
	case n.Form == plan.FanOut:
		for i := range r.Started {
			m.closeGroups(n.Children[0], path.Item(i))
		}
	}
	if r != nil && r.Phase == Open {
		m.edit(r.ID).Phase = Unsent
	}
}

// unwindParts moves each part that is rolling back and has nothing under way. It
// reports whether that turned another scope back, which then needs a look too.
func (m *move) unwindParts() (again bool) {
	if !m.head.rollingBack() && !slices.ContainsFunc(m.parts, func(part *Record) bool { return part.Scope.rollingBack() }) {
		return false
	}
	busy := map[*Record]bool{}
	occupy := func(part *Record) {
		for ; part != nil && !busy[part]; part = m.partOf(part) {
			busy[part] = true
		}
	}
	for _, r := range m.active {
		occupy(m.partOf(r))
	}
	for _, part := range m.openParts() {
		switch n := m.node(part); {
		case busy[part] || part.Phase != Open || !m.turnedBack(part):
		case !part.Scope.rollingBack():
			m.closeGroups(n.Children[0], n.Inside(part.ID.Path(), part.Started-1))
			m.closePart(part, Unsent)
		case m.undoNext(part):
			occupy(part)
		default:
			if m.giveUpRound(part); n.OrFail {
				return true
			}
		}
	}
	return false
}

// openParts returns the parts under way, innermost first.
func (s *State) openParts() []*Record {
	return slices.SortedFunc(slices.Values(s.parts), func(a, b *Record) int {
		return cmp.Or(s.node(b).Depth-s.node(a).Depth, cmp.Compare(a.ID, b.ID))
	})
}

// droppedParts lists the parts that were given up, in the order they were reached.
func (s *State) droppedParts() (dropped []saga.DroppedPart) {
	if len(s.results.Dropped) == 0 {
		return nil
	}
	for _, id := range s.order {
		if r := s.records[id]; r.Dropped != nil {
			dropped = append(dropped, saga.DroppedPart{ID: string(id), Cause: *r.Dropped, EarlierRound: s.inEarlierRound(r)})
		}
	}
	return dropped
}

// heldAtEnd reports whether a part's steps are all done, and a restore keeps the saga from going on.
func heldAtEnd(part *Record) bool { return part.Stage == Pausing && part.Dropped == nil }

// stranded reports whether r is a part whose failure nothing was left to catch.
func (r *Record) stranded() bool { return r.Stuck != nil && r.Stage == Idle && r.Dropped != nil }
