package plan

import (
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/saga"
)

// Form is a node's structure: how it is entered and left.
type Form uint8

// The forms. Oxbow's own records have none.
const (
	Call Form = iota + 1 // sends something under a key
	Wait                 // for a signal
	Sequence
	Parallel
	FanOut
	Part // a sequence with a scope of its own, which catches its failures
)

// Role is what a call means for a rollback.
type Role uint8

// The roles. Other forms have none.
const (
	Undoable Role = iota + 1
	Kept          // its effect may stay
	Pivot
	Onward // it is tried until it succeeds
)

// KindPart is the kind of a [Part].
const KindPart saga.Kind = "try"

// kinds is all that the runner knows of each kind of node.
var kinds = map[saga.Kind]struct {
	Form
	Role
}{
	saga.KindCompensatable: {Call, Undoable},
	saga.KindNoUndo:        {Call, Kept},
	saga.KindPivot:         {Call, Pivot},
	saga.KindRetriable:     {Call, Onward},
	saga.KindAwait:         {Form: Wait},
	saga.KindSequence:      {Form: Sequence},
	saga.KindParallel:      {Form: Parallel},
	saga.KindForEach:       {Form: FanOut},
	KindPart:               {Form: Part},
}

// Node is a step or a group, in its place.
type Node struct {
	*saga.PlanNode
	// ID is the step's name, or a made-up one for a group.
	ID     string
	Form   Form
	Role   Role
	Output *payload.Shape

	Parent          *Node
	Position, Depth int
	// Children of a fan-out or a part are one: the sequence that it runs.
	Children []*Node
	// Part is the innermost one around it, if any.
	Part *Node
	// Fans is how many fan-outs are around it.
	Fans int
	// InBranch means that other steps may run beside it.
	InBranch bool
}

// On returns n's address, as seen from itself or a node inside it on path.
func (n *Node) On(path address.Path) address.Step { return address.At(n.ID, path.Outer(n.Fans)) }

func (n *Node) placeIn(parent *Node, position int) {
	n.Parent, n.Position, n.Depth = parent, position, parent.Depth+1
	n.Part, n.Fans, n.InBranch = parent.Part, parent.Fans, parent.InBranch
	switch parent.Form {
	case Part:
		n.Part = parent
	case FanOut:
		n.Fans, n.InBranch = n.Fans+1, true
	case Parallel:
		n.InBranch = true
	default:
	}
}
