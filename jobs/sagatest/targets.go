package sagatest

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// target is a point and the faults that can strike there.
type target struct {
	name   string
	at     point
	faults []Fault
	// lead are the faults that bring the saga to the point.
	lead route
	// undoing is what else it takes for the action at the point to be undone.
	undoing route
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

// targets lists the points of one step in the sagas of one family. It is empty if none got there.
func (s *survey) targets(family lineage, node *plan.Node) (targets []target) {
	for _, op := range []saga.Op{saga.OpWhen, plumbing.OpNotBefore, plumbing.OpItems, plumbing.OpAccept, saga.OpDo} {
		for _, at := range s.points(point{family, node.Name, op}) {
			switch t := (target{name: at.String(), at: at, faults: decisionFaults, lead: s.routes[at]}); op {
			case saga.OpDo:
				targets = append(targets, s.callTargets(t)...)
			case plumbing.OpAccept:
				if t.faults = slices.Concat(awaitFaults, s.lockFaults(at)); at.in != "" || slices.ContainsFunc(node.Levels, (*plan.Node).HasRounds) {
					// It could not be sent before its saga or its round has begun.
					t.faults = slices.DeleteFunc(t.faults, func(f Fault) bool { return f == SignalEarly })
				}
				fallthrough
			default:
				targets = append(targets, t)
			}
		}
	}
	return targets
}

func (s *survey) lockFaults(at point) []Fault {
	if s.locked[at.in] {
		return []Fault{LockLost}
	}
	return nil
}

// callTargets returns an action with its faults, and then the step's other functions.
func (s *survey) callTargets(action target) []target {
	at, node := action.at, s.node(action.at)
	var others []target
	add := func(op saga.Op, faults []Fault, lead route) {
		if s.reached[at.as(op)].child {
			faults = decisionFaults
		}
		others = append(others, target{name: at.as(op).String(), at: at.as(op), faults: faults, lead: lead})
	}
	toUndo, undone := s.toUndo(at)
	if s.reached[at].child {
		// The handler sends nothing itself: the faults of services strike the child's steps.
		action.faults = slices.Concat(decisionFaults, s.lockFaults(at))
		if to, ok := s.routes[at.as(plumbing.OpChild)]; ok {
			add(plumbing.OpChild, decisionFaults, to)
		}
		if undone {
			add(saga.OpUndo, callFaults, toUndo)
		}
		return append([]target{action}, others...)
	}

	action.faults = slices.Concat(callFaults, s.lockFaults(at))
	if s.refusable(at) {
		action.faults = append(action.faults, RefusedLater)
	}
	if node.Probe {
		add(saga.OpProbe, probeFaults, action.lead.with(at, ReplyLost))
	}
	if undone {
		add(saga.OpUndo, callFaults, toUndo)
	}
	if undone && !s.reached[at.as(saga.OpUndo)].child {
		action.faults, action.undoing = append(action.faults, AfterUndo), toUndo
	}
	switch {
	case !node.UndoByKey:
	case s.cancellable(at):
		action.faults = append(action.faults, OvertakenByUndo)
		add(saga.OpUndoByKey, callFaults, action.lead.with(at, ReplyLost).with(at, Cancel))
	default:
		action.faults = append(action.faults, OvertakenByUndo)
		add(saga.OpUndoByKey, callFaults, action.lead.with(at, RepliesLost))
	}
	if to := s.rollback(at.in); to != nil && node.Name == saga.FinallyStep {
		others = append(others, target{name: at.String() + ":rollback", at: at, faults: callFaults, lead: to})
	}
	return append([]target{action}, others...)
}

// points returns those of a family that were reached: of items and rounds, the first and the last.
func (s *survey) points(family point) []point {
	return ends(slices.DeleteFunc(slices.Collect(maps.Keys(s.reached)), func(at point) bool { return at.family() != family }))
}

// rollback returns a route by which a saga ends compensated, or nil.
func (s *survey) rollback(in lineage) route {
	to := s.toRollback[in]
	if in != "" {
		return to
	}
	for node := range s.plans[in].Steps() {
		if at := s.points(point{in, node.Name, saga.OpDo}); len(at) > 0 && s.refusable(at[0]) && !s.caught(at[0]) && !s.reached[at[0]].child {
			to = s.routes[at[0]].with(at[0], Refused)
		}
	}
	return to
}

// child returns the plan of the sagas that a family of calls starts, or nil.
func (s *survey) child(family point) *plan.Plan {
	for _, at := range s.points(family) {
		if child := s.plans[at.child()]; child != nil {
			return child
		}
	}
	return nil
}

// under returns the faults that put one fault at the target.
func (t target) under(fault Fault) route {
	switch fault {
	case AfterUndo:
		return t.undoing.with(t.at, fault)
	case OvertakenByUndo:
		return t.lead.with(t.at, fault).with(t.at, Cancel)
	}
	return t.lead.with(t.at, fault)
}

// mix draws faults for about half of the targets. Only one, in two mixes out of
// three, is of a kind that turns the saga back, so that late steps get their share.
// Where there are detours, every other mix starts out on one.
func mix(targets []target, detours []route, draw *rand.Rand) scenario {
	sc := scenario{mixed: true}
	add := func(t target, allowed func(Fault) bool) {
		faults := slices.DeleteFunc(slices.Clone(t.faults), func(f Fault) bool { return !allowed(f) })
		if len(faults) == 0 {
			return
		}
		for _, next := range t.under(faults[draw.IntN(len(faults))]) {
			if !slices.Contains(t.lead, next) && !slices.ContainsFunc(sc.faults, next.clashes) {
				sc.faults = append(sc.faults, next)
			}
		}
	}
	turning := func(f Fault) bool { return slices.Contains(turningFaults, f) }
	forward := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return len(t.lead) > 0 })
	if len(forward) == 0 {
		return sc
	}
	if len(detours) > 0 && draw.IntN(2) == 0 {
		sc.faults = slices.Clone(detours[draw.IntN(len(detours))])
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
