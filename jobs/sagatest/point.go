package sagatest

import (
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// point is one function of one step: where a fault can strike.
type point struct {
	in   lineage
	step string // its ID
	op   saga.Op
}

// lineage names a child by the calls that lead to it, each followed by ">", as in
// "payout>". It is empty for the saga under test.
type lineage string

func (p point) String() string {
	if p.op == saga.OpDo || p.op == plumbing.OpAccept || p.op == plumbing.OpItems {
		return string(p.in) + p.step
	}
	return string(p.in) + p.step + ":" + string(p.op)
}

// as returns another function of the same step.
func (p point) as(op saga.Op) point { return point{p.in, p.step, op} }

// child is the lineage of the saga that a call at p starts.
func (p point) child() lineage { return lineage(p.String() + ">") }

// starter returns the call that started the saga, unless that is the one under test.
func (l lineage) starter() (point, bool) {
	calls := strings.TrimSuffix(string(l), ">")
	cut := strings.LastIndex(calls, ">") + 1
	step, undo := address.SplitCall(calls[cut:])
	if undo {
		return point{l[:cut], string(step), saga.OpUndo}, true
	}
	return point{l[:cut], string(step), saga.OpDo}, l != ""
}

// descent returns the calls that lead to p, from the saga under test, and then p.
func (p point) descent() []point {
	if starter, ok := p.in.starter(); ok {
		return append(starter.descent(), p)
	}
	return []point{p}
}

// undoRoot returns the innermost child around p that is an undo, if any is.
func (p point) undoRoot() lineage {
	for _, call := range slices.Backward(p.descent()[:len(p.descent())-1]) {
		if call.op == saga.OpUndo {
			return call.child()
		}
	}
	return ""
}

// family is p without its indexes, and so is shared by all items and rounds.
func (p point) family() (family point) {
	for i, call := range p.descent() {
		if i > 0 {
			family.in = family.child()
		}
		family.step, family.op = address.Name(call.step), call.op
	}
	return family
}

// index returns p's items and rounds, its ancestors' first.
func (p point) index() (index []int) {
	for _, call := range p.descent() {
		index = append(index, address.Step(call.step).Path().Index()...)
	}
	return index
}

// plans holds the plan of each saga of a trial.
type plans map[lineage]*plan.Plan

func (ps plans) node(at point) *plan.Node { return ps[at.in].Named(address.Name(at.step)) }

// refusable reports whether a refusal at the point is final. Elsewhere the call is sent again.
func (ps plans) refusable(at point) bool {
	n := ps.node(at)
	if n.Form != plan.Call || n.Role == plan.Onward {
		return false
	}
	for ; n.Parent != nil; n = n.Parent {
		if part := n.Parent; part.Form == plan.Part && (n.Position == 0 || part.AfterPivot) {
			return n.Position == 0 || ps.node(at).Reminds()
		}
	}
	return true
}

// caught reports whether a failure at the point may lead to something else than the
// rollback of the saga under test.
func (ps plans) caught(at point) bool {
	n := ps.node(at)
	return at.in != "" || n.Part != nil || n.Reminds()
}

// cancellable reports whether a cancel can still turn back a saga that is at the point.
func (ps plans) cancellable(at point) bool {
	for _, call := range at.descent() {
		if call.op == saga.OpUndo || ps.node(call).Role == plan.Onward {
			return false
		}
		for n := ps.node(call); n != nil; n = n.Parent {
			if n.AfterPivot {
				return false
			}
		}
	}
	return true
}

// precedes reports whether the step at first always ends before later begins.
func (ps plans) precedes(first, later point) bool {
	i := slices.IndexFunc(later.descent(), func(call point) bool { return call.in == first.in })
	if i < 0 {
		return false
	}
	later = later.descent()[i]
	a, b := ps.node(first), ps.node(later)
	for a.Parent != b.Parent {
		if a.Depth > b.Depth {
			a = a.Parent
		} else {
			b = b.Parent
		}
	}
	around := a.Parent
	return around != nil && around.Form == plan.Sequence && a.Position < b.Position &&
		around.On(address.Step(first.step).Path()) == around.On(address.Step(later.step).Path())
}
