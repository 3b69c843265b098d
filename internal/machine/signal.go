package machine

import (
	"fmt"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
)

// Signallable reports why a first signal for step would come to nothing.
func (s *State) Signallable(step address.Step) error {
	r := s.records[step]
	switch {
	case r != nil && r.Phase == Skipped:
		return fmt.Errorf("%w: step %s was skipped", ErrTooLate, step)
	case r != nil && r.Phase != Active:
		return fmt.Errorf("%w: step %s has stopped waiting", ErrTooLate, step)
	case !s.goesForward(nil):
		return fmt.Errorf("%w: the saga is %s", ErrTooLate, s.status())
	}
	for n := s.Plan.Named(address.Name(step)); n.Parent != nil; n = n.Parent {
		if err := s.leadsTo(n, step.Path()); err != nil {
			return err
		}
	}
	return nil
}

// leadsTo reports why n's parent will not run n on path, as far as that is known.
func (s *State) leadsTo(n *plan.Node, path address.Path) error {
	parent, isElse := n.Parent, n.Position > 0
	group := s.records[parent.On(path)]
	switch {
	case parent.HasRounds() && !isElse:
		round, begun := path.Index()[len(parent.Levels)], 0
		if group != nil {
			begun = group.Started
		}
		if round >= begun {
			return fmt.Errorf("%w: round %d of %s has not begun (%d have, counted from 0); send the signal once it has", ErrNotFound, round, parent.On(path), begun)
		}
		if round < begun-1 || group.Phase != Open || group.Scope.rollingBack() {
			return fmt.Errorf("%w: round %d of %s is over", ErrTooLate, round, group.ID)
		}
	case group == nil:
	case parent.Form == plan.FanOut:
		if group.Phase != Active && path.Index()[len(parent.Levels)] >= group.Members {
			return fmt.Errorf("%w: %s has %d items, counted from 0", ErrNotFound, group.ID, group.Members)
		}
	case parent.Form == plan.Choice:
		if group.Phase != Active && isElse != (group.Phase == Skipped) {
			return fmt.Errorf("%w: %s took its other path", ErrTooLate, group.ID)
		}
	case parent.Form == plan.Part && isElse && group.Phase == Done:
		return fmt.Errorf("%w: the part %s succeeded, so its Else does not run", ErrTooLate, group.ID)
	case parent.Form == plan.Part && !isElse && (group.Phase != Open || group.Scope.rollingBack()):
		return fmt.Errorf("%w: the part %s was given up", ErrTooLate, group.ID)
	}
	return nil
}

// DefaultSender is who a wait's default is stored as coming from.
const DefaultSender = "the wait's default"
