package machine

import (
	"iter"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// Scope is what rolls back together: the saga, or a part of it. Its JSON names
// are a stored format.
type Scope struct {
	// Cause is set once rollback is decided, and is never unset.
	Cause *saga.Cause `json:"cause,omitempty"`
	// Cancel is a rollback that waits for the pivot's answer.
	Cancel    *saga.Cause `json:"cancel,omitempty"`
	PastPivot bool        `json:"past_pivot,omitempty"`
	// Top is the step to undo next. Each record names the one below it.
	Top address.Step `json:"top,omitempty"`
	// Turned is the revision at which a part began to roll back, or passed its pivot.
	Turned int64 `json:"turned,omitempty"`
}

func (sc *Scope) rollingBack() bool { return sc.Cause != nil }

// Below, a part's record stands for its scope, and nil for the saga's.

func (s *State) scope(part *Record) *Scope {
	if part == nil {
		return &s.head.Scope
	}
	return &part.Scope
}

func (m *move) editScope(part *Record) *Scope {
	if m.changed = true; part != nil {
		m.edit(part.ID)
	}
	return m.scope(part)
}

// partAround returns the innermost part around n on path.
func (s *State) partAround(n *plan.Node, path address.Path) *Record {
	if n.Part == nil {
		return nil
	}
	return s.records[n.Part.On(path)]
}

func (s *State) partOf(r *Record) *Record {
	if len(s.parts) == 0 {
		return nil
	}
	return s.partAround(s.node(r), r.ID.Path())
}

// turnedBack reports whether part, or any scope around it, is rolling back.
func (s *State) turnedBack(part *Record) bool {
	return s.scope(part).rollingBack() || part != nil && s.turnedBack(s.partOf(part))
}

// goesForward reports whether new steps may start in part.
func (s *State) goesForward(part *Record) bool { return !s.turnedBack(part) && s.head.Ending == "" }

// inside reports whether r is in part, at any depth.
func (s *State) inside(r, part *Record) bool {
	around := s.partOf(r)
	return part == nil || around == part || around != nil && s.inside(around, part)
}

// passPivot closes the way back for part and every scope around it. So a pivot
// is the saga's if that has had none, and otherwise the part's own.
func (m *move) passPivot(part *Record) {
	if !m.scope(part).PastPivot {
		if m.editScope(part).PastPivot = true; part != nil {
			part.Scope.Turned = m.row.Revision
		}
	}
	if part != nil {
		m.passPivot(m.partOf(part))
	}
}

// owe puts r on top of the steps that its scope would undo. Newest first is also
// the reverse of every dependency.
func (m *move) owe(r *Record) {
	scope := m.editScope(m.partOf(r))
	r.Undo, r.Below, scope.Top = Owed, scope.Top, r.ID
}

// stack yields the steps that scope would undo, newest first.
func (s *State) stack(scope *Scope) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		// The bound stops a damaged list that loops.
		for r, left := s.records[scope.Top], len(s.records); r != nil && left > 0 && yield(r); r, left = s.records[r.Below], left-1 {
		}
	}
}
