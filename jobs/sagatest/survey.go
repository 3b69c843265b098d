package sagatest

import (
	"cmp"
	"maps"
	"slices"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// mostScouts bounds the runs that look for alternatives.
const mostScouts = 200

// visit is what came of the calls at one point.
type visit struct {
	// done means that an answer was, and child that the call asked for one.
	done, child bool
}

// sighting is what one trial saw.
type sighting struct {
	plans   plans
	reached map[point]visit
	// failed lists the steps that ended so, and byItself those among them that no fault struck.
	failed, byItself []point
	// locked holds the sagas that took locks, and rolledBack those that ended compensated.
	locked, rolledBack map[lineage]bool
}

// route is the faults that bring a saga to a point.
type route []injection

// survey is every point that the input can reach, given the right refusals, and a route to each.
type survey struct {
	plans
	reached map[point]visit
	// routes has none to an undo that only a cancel reaches.
	routes map[point]route
	// detours are the routes that found something new.
	detours []route
	// toRollback leads each saga to that ending.
	toRollback map[lineage]route
	locked     map[lineage]bool
	// failsByItself holds the families of steps that fail for this input with no fault of their own.
	failsByItself map[point]bool
}

// scout is a run that looks for new points.
type scout struct {
	name  string
	route route
	// within is the undo's child, if any, that the route is sure to reach.
	within lineage
}

// explore builds on the run with no fault. It refuses each step whose failure is caught,
// to find what runs then, and goes on from there. With children, it also looks into undos.
func explore(first sighting, children bool, skip func(string, Fault) bool, run func(scout) sighting) *survey {
	s := &survey{
		plans: plans{}, reached: map[point]visit{}, routes: map[point]route{}, toRollback: map[lineage]route{},
		locked: map[lineage]bool{}, failsByItself: map[point]bool{},
	}
	queue := s.learn(scout{}, first, skip)
	undos := map[point]bool{}
	for range mostScouts {
		if len(queue) == 0 && children {
			for _, at := range ends(slices.Collect(maps.Keys(s.reached))) {
				if to, ok := s.toUndo(at); ok && at.op == saga.OpDo && !undos[at] {
					undo := at.as(saga.OpUndo)
					undos[at], queue = true, append(queue, scout{undo.String(), to, undo.child()})
				}
			}
		}
		if len(queue) == 0 {
			break
		}
		queue = append(queue[1:], s.learn(queue[0], run(queue[0]), skip)...)
	}
	return s
}

// learn takes in what a scout saw, and returns the scouts to send from there. It leaves
// out what the route may miss another time, because parallel branches race.
func (s *survey) learn(by scout, seen sighting, skip func(string, Fault) bool) (next []scout) {
	maps.Copy(s.plans, seen.plans)
	maps.Copy(s.locked, seen.locked)
	for _, at := range seen.byItself {
		s.failsByItself[at.family()] = true
	}
	var fresh []point
	for at, visit := range seen.reached {
		_, known := s.routes[at]
		switch {
		case at.op == saga.OpUndo:
			s.reached[at] = visit
			if !known && at.undoRoot() == by.within && slices.ContainsFunc(seen.failed, func(failed point) bool { return s.precedes(at, failed) }) {
				s.routes[at] = by.route
			}
		case known || at.undoRoot() != by.within || at.op == saga.OpProbe || at.op == saga.OpUndoByKey:
		default:
			s.reached[at], s.routes[at], fresh = visit, by.route, append(fresh, at)
		}
	}
	if len(by.route) > 0 {
		if in := by.route[len(by.route)-1].at.in; seen.rolledBack[in] && s.toRollback[in] == nil {
			s.toRollback[in] = by.route
		}
		if len(fresh) > 0 {
			s.detours = append(s.detours, by.route)
		}
	}
	for _, at := range ends(fresh) {
		if fault := s.diversion(at); fault != "" && !skip(at.String(), fault) {
			next = append(next, scout{at.String(), by.route.with(at, fault), by.within})
		}
	}
	return next
}

// diversion returns the fault, if any, that may send the saga down another path from the point.
func (s *survey) diversion(at point) Fault {
	switch n := s.node(at); {
	case at.op == plumbing.OpAccept && (n.Default || s.caught(at)):
		return NoSignal
	case at.op == saga.OpDo && s.refusable(at) && s.caught(at) && !n.Reminds() && !s.reached[at].child:
		return Refused
	}
	return ""
}

// toUndo returns a route to the undo of the action at the point: a later refusal
// that is caught or, failing that, a cancel.
func (s *survey) toUndo(at point) (route, bool) {
	if to, ok := s.routes[at.as(saga.OpUndo)]; ok {
		return to, true
	}
	if s.reached[at].child {
		// A cancel any earlier would keep the child from completing.
		at.op = plumbing.OpChild
	}
	return s.routes[at].with(at, Cancel), s.node(at).Role == plan.Undoable && s.reached[at].done && s.cancellable(at)
}

func (r route) with(at point, fault Fault) route { return append(slices.Clip(r), injection{at, fault}) }

// ends keeps the first and the last point of each family, in an order that no race changes.
func ends(points []point) []point {
	sameFamily := func(a, b point) bool { return a.family() == b.family() }
	slices.SortFunc(points, func(a, b point) int {
		return cmp.Or(cmp.Compare(a.family().String(), b.family().String()), slices.Compare(a.index(), b.index()))
	})
	var kept []point
	for i, at := range points {
		if i == 0 || i == len(points)-1 || !sameFamily(at, points[i-1]) || !sameFamily(at, points[i+1]) {
			kept = append(kept, at)
		}
	}
	return kept
}
