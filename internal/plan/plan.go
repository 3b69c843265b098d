// Package plan indexes a definition for running, and says what one version of it may change.
package plan

import (
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/saga"
)

// Records that stand for no step of the plan. No step can have these names.
const (
	StartStep  = "$start" // holds the first job of a saga that does not begin with a plain call
	ParkedStep = "$saga"  // stuck while the saga as a whole is parked
)

// StepTitle spells a step's ID for people, who never named those records.
func StepTitle(id string) string {
	switch id {
	case StartStep:
		return "the start"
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
	Input    *payload.Shape
	Root     *Node
	HasPivot bool
	byName   map[string]*Node
}

// Node is a step or a group, in its place.
type Node struct {
	*saga.PlanNode
	// ID is the step's name, or a made-up one for a group.
	ID       string
	Output   *payload.Shape
	Parent   *Node
	Position int
	// Children of a fan-out are one: the sequence that each item runs.
	Children []*Node
	// Fans is how many fan-outs are around it.
	Fans int
	// InBranch means that other steps may run beside it.
	InBranch bool
}

// New indexes a valid plan.
func New(plan *saga.Plan) *Plan {
	p := &Plan{Plan: plan, Input: (*payload.Shape)(plan.Input), byName: map[string]*Node{}}
	p.Root = p.index(&saga.PlanNode{Kind: saga.KindSequence, Nodes: plan.Nodes}, nil, 0)
	if plan.Finally != nil {
		p.index(plan.Finally, nil, 0)
	}
	for _, name := range []string{StartStep, ParkedStep, saga.LocksStep} {
		p.index(&saga.PlanNode{Name: name, Timeout: ownTimeout, Retry: ownRetry}, nil, 0)
	}
	return p
}

func (p *Plan) index(from *saga.PlanNode, parent *Node, position int) *Node {
	n := &Node{PlanNode: from, ID: from.Name, Output: (*payload.Shape)(from.Output), Parent: parent, Position: position}
	if n.ID == "" {
		n.ID = "$" + strconv.Itoa(len(p.byName))
	}
	if parent != nil {
		n.Fans = parent.Fans
		n.InBranch = parent.InBranch || parent.Kind == saga.KindParallel || parent.Kind == saga.KindForEach
		if parent.Kind == saga.KindForEach {
			n.Fans++
		}
	}
	p.byName[n.ID] = n
	p.HasPivot = p.HasPivot || from.Kind == saga.KindPivot
	if from.Kind == saga.KindForEach {
		n.Children = []*Node{p.index(&saga.PlanNode{Kind: saga.KindSequence, Nodes: from.Nodes}, n, 0)}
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
	for n.Name == "" {
		n = n.Children[0]
	}
	return n.ID
}

// Calls reports whether n is a step that sends something under a key.
func (n *Node) Calls() bool {
	switch n.Kind {
	case saga.KindCompensatable, saga.KindNoUndo, saga.KindPivot, saga.KindRetriable:
		return true
	default:
		return false
	}
}

// OpensWithCall returns the first step if the saga's first job can call it
// without writing anything first.
func (p *Plan) OpensWithCall() *Node {
	n := p.Root
	for n.Kind == saga.KindSequence {
		n = n.Children[0]
	}
	if p.LockTTL > 0 || len(n.Children) > 0 || n.Kind == saga.KindAwait || n.When || n.Delay > 0 {
		return nil
	}
	return n
}

// Node returns the step that id names, or nil if id is not of the form that
// the plan gives its steps.
func (p *Plan) Node(id string) *Node {
	n := p.byName[address.Name(id)]
	if n == nil || strings.HasPrefix(id, "$") || strings.Count(id, ".") != n.Fans {
		return nil
	}
	for _, part := range strings.Split(id, ".")[1:] {
		if i, err := strconv.Atoi(part); err != nil || i < 0 || strconv.Itoa(i) != part {
			return nil
		}
	}
	return n
}

// Named returns the node whose ID is name, or nil.
func (p *Plan) Named(name string) *Node { return p.byName[name] }

// Steps yields every named node in order: steps, fan-outs and then Finally.
func (p *Plan) Steps() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for step := range p.Plan.Steps() {
			if !yield(p.byName[step.Name]) {
				return
			}
		}
	}
}
