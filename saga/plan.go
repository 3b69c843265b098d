package saga

import (
	"iter"
	"time"
)

// Kind says what a node of a plan is.
type Kind string

// The kinds of node.
const (
	KindCompensatable Kind = "compensatable"
	KindNoUndo        Kind = "no_undo"
	KindPivot         Kind = "pivot"
	KindRetriable     Kind = "retriable"
	KindAwait         Kind = "await"
	KindSequence      Kind = "sequence"
	KindParallel      Kind = "parallel"
	KindForEach       Kind = "for_each"
	KindTry           Kind = "try"
	KindIf            Kind = "if"
	KindRepeat        Kind = "repeat"
)

// Plan is a definition as data, with every default filled in. It is stored by
// name and version, so that a process without the code can work with the saga.
type Plan struct {
	Name     string        `json:"name"`
	Version  int           `json:"version"`
	Input    *Shape        `json:"input"`
	Nodes    []PlanNode    `json:"nodes"`
	Finally  *PlanNode     `json:"finally,omitempty"`
	Deadline time.Duration `json:"deadline,omitempty"`
	// LockTTL is zero for a saga that takes no locks.
	LockTTL time.Duration `json:"lock_ttl,omitempty"`
}

// PlanNode is a step or an arrangement of steps. Sequences and parallel groups
// have no name.
type PlanNode struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name,omitempty"`
	// ID names a group in a stored plan, as Name does a step.
	ID string `json:"id,omitempty"`
	// Nodes are a group's members, or an Await's reminders.
	Nodes []PlanNode `json:"nodes,omitempty"`
	// Else is the other path of a Try or an If.
	Else []PlanNode `json:"else,omitempty"`
	// Output is the shape of a step's result, a signal's payload or a fan-out's list.
	Output *Shape `json:"output,omitempty"`

	Timeout     time.Duration `json:"timeout,omitempty"`
	Deadline    time.Duration `json:"deadline,omitempty"`
	KeyTTL      time.Duration `json:"key_ttl,omitempty"`
	Delay       time.Duration `json:"delay,omitempty"`
	Within      time.Duration `json:"within,omitempty"`
	Retry       Policy        `json:"retry,omitzero"`
	UndoRetry   Policy        `json:"undo_retry,omitzero"`
	Probe       bool          `json:"probe,omitempty"`
	UndoByKey   bool          `json:"undo_by_key,omitempty"`
	When        bool          `json:"when,omitempty"`
	Service     string        `json:"service,omitempty"`
	Concurrency int           `json:"concurrency,omitempty"`
	NotBefore   bool          `json:"not_before,omitempty"`
	ReadOnly    bool          `json:"read_only,omitempty"`
	// Child and UndoChild name the sagas that the action and the undo are, as in "payout v1".
	Child     string `json:"child,omitempty"`
	UndoChild string `json:"undo_child,omitempty"`
	// Default is set for an Await that has one, and After is a reminder's time from the start of its wait.
	Default bool          `json:"default,omitempty"`
	After   time.Duration `json:"after,omitempty"`

	// Again holds a Try's wait before each further round, and Limit is the most rounds of a Repeat.
	Again  []time.Duration `json:"again,omitempty"`
	Limit  int             `json:"limit,omitempty"`
	OrFail bool            `json:"or_fail,omitempty"`
	// AfterPivot marks a Try that is a small saga of its own.
	AfterPivot bool `json:"after_pivot,omitempty"`
}

// FinallyStep is the name under which [Definition.Finally] runs.
const FinallyStep = "finally"

// Steps yields every named node in order: steps, named groups and then Finally.
func (p *Plan) Steps() iter.Seq[*PlanNode] {
	return func(yield func(*PlanNode) bool) {
		if walk(p.Nodes, yield) && p.Finally != nil {
			yield(p.Finally)
		}
	}
}

// Step returns the node called name, or nil.
func (p *Plan) Step(name string) *PlanNode {
	for node := range p.Steps() {
		if node.Name == name {
			return node
		}
	}
	return nil
}

func walk(nodes []PlanNode, yield func(*PlanNode) bool) bool {
	for i := range nodes {
		if node := &nodes[i]; node.Name != "" && !yield(node) || !walk(node.Nodes, yield) || !walk(node.Else, yield) {
			return false
		}
	}
	return true
}
