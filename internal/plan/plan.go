// Package plan indexes a definition for running, and says what one version of it may change.
package plan

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// Records that stand for no step of the plan. No step can have these names.
const (
	StartStep  = "$start" // holds the first job of a saga that does not begin with a plain call
	EndStep    = "$end"   // holds back the completion of a restored saga
	ParkedStep = "$saga"  // stuck while the saga as a whole is parked
	// ParentStep marks a saga that has started a child. Release 0.1.0 would misread such
	// a saga, whose plan may not show it, and parks one with a record that it does not know.
	ParentStep = "$parent"
)

// StepTitle spells a step's ID for people, who never named those records.
func StepTitle(id string) string {
	switch id {
	case StartStep:
		return "the start"
	case EndStep:
		return "the end"
	case ParkedStep:
		return "the whole saga"
	case saga.LocksStep:
		return "the locks"
	}
	return id
}

// The limits of those records, and of taking locks.
const ownTimeout = 30 * time.Second

var ownRetry = saga.Policy{MaxAttempts: 20, Initial: 500 * time.Millisecond, Max: 5 * time.Minute}

// Plan is a saga's plan, indexed for walking.
type Plan struct {
	*saga.Plan
	Input                  *payload.Shape
	Root                   *Node
	HasPivot, HasReminders bool
	// Chooses means that it has rounds, or a part with an Else.
	Chooses bool
	byName  map[string]*Node
}

// New indexes a valid plan.
func New(plan *saga.Plan) *Plan {
	p := &Plan{Plan: plan, Input: plumbing.Unseal(plan.Input), byName: map[string]*Node{}}
	p.Root = p.index(&saga.PlanNode{Kind: saga.KindSequence, Nodes: plan.Nodes}, nil, 0)
	if plan.Finally != nil {
		p.index(plan.Finally, nil, 0)
	}
	for _, name := range []string{StartStep, EndStep, ParkedStep, ParentStep, saga.LocksStep} {
		p.index(&saga.PlanNode{Name: name, Timeout: ownTimeout, Retry: ownRetry}, nil, 0)
	}
	return p
}

func (p *Plan) index(from *saga.PlanNode, parent *Node, position int) *Node {
	n := &Node{PlanNode: from, ID: cmp.Or(from.Name, from.ID), Form: kinds[from.Kind].Form, Role: kinds[from.Kind].Role, Output: plumbing.Unseal(from.Output)}
	if n.ID == "" {
		n.ID = "$" + strconv.Itoa(len(p.byName))
		if parent == nil || parent.wraps() {
			n.ID += "-body" // it is not stored, and must not take a stored group's ID
		}
	}
	if parent != nil {
		n.placeIn(parent, position)
	}
	p.byName[n.ID] = n
	p.HasPivot = p.HasPivot || n.Role == Pivot
	p.HasReminders = p.HasReminders || n.Reminds()
	p.Chooses = p.Chooses || n.HasRounds() || n.Form == Part && len(n.Else) > 0
	if n.wraps() {
		for i, nodes := range [][]saga.PlanNode{from.Nodes, from.Else} {
			if len(nodes) > 0 {
				n.Children = append(n.Children, p.index(&saga.PlanNode{Kind: saga.KindSequence, Nodes: nodes}, n, i))
			}
		}
		return n
	}
	for i := range from.Nodes {
		n.Children = append(n.Children, p.index(&from.Nodes[i], n, i))
	}
	return n
}

// FirstStep is the step that a new saga is shown at.
func (p *Plan) FirstStep() string {
	n := p.Root
	for n.Name == "" || n.Form == Part || n.Form == Loop {
		n = n.Children[0]
	}
	return n.ID
}

// OpensWithCall returns the first step if the saga's first job can call it
// without writing anything first.
func (p *Plan) OpensWithCall() *Node {
	n := p.Root
	for n.Form == Sequence || n.Form == Part || n.Form == Loop {
		n = n.Children[0]
	}
	if p.LockTTL > 0 || n.Form != Call || n.When || n.Delay > 0 || n.NotBefore {
		return nil
	}
	return n
}

// Node returns the step that id names, or nil if id is not of the form that
// the plan gives its steps.
func (p *Plan) Node(id string) *Node {
	n := p.byName[address.Name(id)]
	path := address.Step(id).Path()
	if index := path.Index(); n == nil || strings.HasPrefix(id, "$") || len(index) != len(n.Levels) || address.PathOf(index) != path {
		return nil
	}
	return n
}

// Named returns the node whose ID is name, or nil.
func (p *Plan) Named(name string) *Node { return p.byName[name] }

// Steps yields every named node in order: steps, named groups and then Finally.
func (p *Plan) Steps() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for step := range p.Plan.Steps() {
			if !yield(p.byName[step.Name]) {
				return
			}
		}
	}
}
