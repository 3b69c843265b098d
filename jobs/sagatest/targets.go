package sagatest

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// target is a point and the faults that can strike there.
type target struct {
	name   string
	at     point
	faults []Fault
	// lead are the faults that bring the saga to the point.
	lead []injection
}

var (
	callFaults = []Fault{
		Refused, ErrorBefore, ReplyLost, Down, RepliesLost, Duplicate, DuplicateAtOnce, AnsweredLater, WokenWorker, Cancel, Crash,
	}
	probeFaults    = []Fault{ErrorBefore, FindsNothing, Cancel, Crash}
	awaitFaults    = []Fault{SignalEarly, Duplicate, NoSignal, SignalRejected, Cancel, Crash}
	decisionFaults = []Fault{Cancel, Crash}
	// turningFaults can roll a saga back when they strike on its way forward.
	turningFaults = []Fault{Refused, Down, RepliesLost, RefusedLater, OvertakenByUndo, AfterUndo, NoSignal, SignalRejected, Cancel, LockLost}
)

// survey is what a saga did with no fault.
type survey struct {
	plan *saga.Plan
	// reached holds each point called, and whether its answer was done.
	reached map[point]bool
	locked  bool
}

// targets lists the node's points. It is empty if the saga never got there.
func (s survey) targets(node *saga.PlanNode) []target {
	var targets []target
	add := func(at point, faults []Fault, lead ...injection) {
		targets = append(targets, target{at.String(), at, faults, lead})
	}
	var lockFaults []Fault
	if s.locked {
		lockFaults = []Fault{LockLost}
	}
	for _, at := range slices.Concat(s.ends(node, saga.OpWhen), s.ends(node, plumbing.OpItems)) {
		add(at, decisionFaults)
	}
	for _, at := range s.ends(node, plumbing.OpAccept) {
		add(at, slices.Concat(awaitFaults, lockFaults))
	}
	for _, at := range s.ends(node, saga.OpDo) {
		undone := node.Kind == saga.KindCompensatable && s.reached[at]
		faults := slices.Concat(callFaults, lockFaults)
		if refusable(node) {
			faults = append(faults, RefusedLater)
		}
		if undone {
			faults = append(faults, AfterUndo)
		}
		if node.UndoByKey {
			faults = append(faults, OvertakenByUndo)
		}
		add(at, faults)
		if node.Probe {
			add(point{at.step, saga.OpProbe}, probeFaults, injection{at, ReplyLost})
		}
		if undone {
			add(point{at.step, saga.OpUndo}, callFaults, injection{at, Cancel})
		}
		if node.UndoByKey {
			add(point{at.step, saga.OpUndoByKey}, callFaults, injection{at, ReplyLost}, injection{at, Cancel})
		}
		if last, ok := s.lastRefusable(); ok && node == s.plan.Finally {
			targets = append(targets, target{"finally:rollback", at, callFaults, []injection{{last, Refused}}})
		}
	}
	return targets
}

// ends returns the points at which op of node was called: of a fan-out's, the
// first and the last.
func (s survey) ends(node *saga.PlanNode, op saga.Op) []point {
	var points []point
	for at := range s.reached {
		if at.op == op && address.Name(at.step) == node.Name {
			points = append(points, at)
		}
	}
	slices.SortFunc(points, func(a, b point) int { return slices.Compare(indexOf(a.step), indexOf(b.step)) })
	if len(points) > 2 {
		points = slices.Delete(points, 1, len(points)-1)
	}
	return points
}

func (s survey) lastRefusable() (last point, ok bool) {
	for node := range s.plan.Steps() {
		if points := s.ends(node, saga.OpDo); refusable(node) && len(points) > 0 {
			last, ok = points[0], true
		}
	}
	return last, ok
}

// indexOf returns the item indexes in a well-formed step ID.
func indexOf(id string) []int {
	var index []int
	for _, part := range strings.Split(id, ".")[1:] {
		i, _ := strconv.Atoi(part)
		index = append(index, i)
	}
	return index
}

// under returns the faults that put one fault at the target.
func (t target) under(fault Fault) []injection {
	faults := append(slices.Clone(t.lead), injection{t.at, fault})
	if fault == AfterUndo || fault == OvertakenByUndo {
		faults = append(faults, injection{t.at, Cancel})
	}
	return faults
}

// mix draws faults for about half of the targets. Only one, in two mixes out of
// three, is of a kind that turns the saga back, so that late steps get their share.
func mix(targets []target, draw *rand.Rand) scenario {
	sc := scenario{mixed: true}
	add := func(t target, allowed func(Fault) bool) {
		faults := slices.DeleteFunc(slices.Clone(t.faults), func(f Fault) bool { return !allowed(f) })
		if len(faults) == 0 {
			return
		}
		for _, next := range t.under(faults[draw.IntN(len(faults))])[len(t.lead):] {
			if !slices.ContainsFunc(sc.faults, next.clashes) {
				sc.faults = append(sc.faults, next)
			}
		}
	}
	turning := func(f Fault) bool { return slices.Contains(turningFaults, f) }
	forward := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return len(t.lead) > 0 })
	if len(forward) == 0 {
		return sc
	}
	if draw.IntN(3) > 0 {
		add(forward[draw.IntN(len(forward))], turning)
	}
	for _, t := range targets {
		if draw.IntN(2) == 0 {
			add(t, func(f Fault) bool { return plumbing.IsUndo(t.at.op) || !turning(f) })
		}
	}
	// One fault on the way forward makes sure that something fires.
	if len(sc.faults) == 0 || !slices.ContainsFunc(forward, func(t target) bool { return t.at == sc.faults[0].at }) {
		add(forward[draw.IntN(len(forward))], func(Fault) bool { return true })
	}
	return sc
}

func (i injection) clashes(other injection) bool {
	return i == other || i.at == other.at && !i.fault.strikesSaga() && !other.fault.strikesSaga()
}
