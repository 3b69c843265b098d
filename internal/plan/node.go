package plan

import (
	"slices"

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
	Part   // a sequence with a scope of its own, which catches its failures
	Choice // one sequence or another, by a verdict
	Loop   // a sequence, again while a verdict says so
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
	saga.KindTry:           {Form: Part},
	saga.KindIf:            {Form: Choice},
	saga.KindRepeat:        {Form: Loop},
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
	// Children of a named group are the sequence that it runs and then, if it has one,
	// its Else. A wait's are its reminders.
	Children []*Node
	// Part and FanOut are the innermost ones around it, if any. An Else is outside its part.
	Part, FanOut *Node
	// Levels are the fan-outs and rounds around it, each of which adds an index.
	Levels []*Node
	// InBranch means that other steps may run beside it.
	InBranch bool
}

// On returns n's address, as seen from itself or a node inside it on path.
func (n *Node) On(path address.Path) address.Step { return address.At(n.ID, path.Outer(len(n.Levels))) }

// HasRounds reports whether n runs its sequence in numbered rounds.
func (n *Node) HasRounds() bool { return n.Form == Loop || len(n.Again) > 0 }

// AddsIndex reports whether the steps inside n have an index for its item or round.
func (n *Node) AddsIndex() bool { return n.Form == FanOut || n.HasRounds() }

// Inside returns the path of n's sequence in a round, from any path inside or at n.
func (n *Node) Inside(path address.Path, round int) address.Path {
	if path = path.Outer(len(n.Levels)); n.HasRounds() {
		return path.Item(round)
	}
	return path
}

// Otherwise returns n's Else, or nil.
func (n *Node) Otherwise() *Node {
	if len(n.Else) == 0 {
		return nil
	}
	return n.Children[1]
}

// Reminds reports whether n is a wait's reminder.
func (n *Node) Reminds() bool { return n.After > 0 }

// wraps reports whether n is a named group, whose nodes make one sequence.
func (n *Node) wraps() bool {
	return n.Form == FanOut || n.Form == Part || n.Form == Choice || n.Form == Loop
}

func (n *Node) placeIn(parent *Node, position int) {
	n.Parent, n.Position, n.Depth = parent, position, parent.Depth+1
	n.Part, n.FanOut, n.Levels, n.InBranch = parent.Part, parent.FanOut, parent.Levels, parent.InBranch
	if parent.wraps() && position > 0 {
		return
	}
	if parent.AddsIndex() {
		n.Levels = append(slices.Clip(n.Levels), parent)
	}
	switch parent.Form {
	case Part:
		n.Part = parent
	case FanOut:
		n.FanOut, n.InBranch = parent, true
	case Parallel, Wait:
		n.InBranch = true
	default:
	}
}
