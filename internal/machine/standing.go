package machine

import (
	"slices"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/internal/plan"
)

// Standing says how urgent a step's call is among those that wait for its service. A saga
// that the service has served goes first, or what it did for that saga could be wasted.
func (s *State) Standing(step address.Step) admission.Stage {
	r := s.records[step]
	switch {
	case r.Undo == Undoing || s.turnedBack(s.partOf(r)):
		return admission.Undo
	case r.Asked != 0:
		return admission.New // it polls, which need never end
	case s.head.PastPivot || r.Attempts > 0:
		return admission.Begun
	}
	stage, service := admission.New, s.node(r).Service
	for _, id := range slices.Backward(s.order) {
		if other := s.records[id]; other.Phase == Done || other.Phase == Failed {
			if n := s.node(other); n.Service == service {
				return admission.Begun
			} else if n.Form == plan.Call {
				stage = admission.Arriving
			}
		}
	}
	return stage
}
