package machine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// Stale returns ErrStale if something that bears on a decision has changed since
// the revision that the operator saw: its step, or the saga's direction.
func (s *State) Stale(seen int64, action Action, step string, now Instant) error {
	step = strings.TrimSuffix(step, ":undo")
	if step == "" || action == Abandon {
		// With no step named, what was meant depends on which were stuck.
		choice, err := s.Choose(action, "", now)
		if err != nil {
			return s.staleIf(true, seen)
		}
		if err := s.staleAsWhole(seen); err != nil || action == Abandon {
			return err
		}
		step = choice.Step
	}
	r := s.records[step]
	_, touched := s.draft.before[step]
	return s.staleIf(r == nil || touched || r.revision > seen || s.turned > seen || s.turning(), seen)
}

// staleAsWhole is Stale for a decision about the whole saga.
func (s *State) staleAsWhole(seen int64) error {
	shifting := slices.ContainsFunc(s.draft.touched, func(id string) bool { return s.shifts(s.draft.before[id], s.records[id]) })
	return s.staleIf(max(s.turned, s.shifted) > seen || s.turning() || shifting, seen)
}

func (s *State) staleIf(changed bool, seen int64) error {
	// A revision that is yet to come was seen before a restore.
	if current := s.nextRevision() - 1; seen != current && (changed || seen > current || seen < 0 || s.damage != "") {
		return fmt.Errorf("%w: you saw revision %d and it is now at %d; read it again", ErrStale, seen, current)
	}
	return nil
}

// direction is what every decision depends on.
type direction struct {
	rollingBack, cancelPending, pastPivot bool
	ending                                saga.Status
}

func (h *Head) direction() direction {
	return direction{h.Cause != nil, h.Cancel != nil, h.PastPivot, h.Ending}
}

// turning reports whether the draft changes the saga's direction, or parks or frees it.
func (s *State) turning() bool {
	_, parking := s.draft.before[plan.ParkedStep]
	return parking || s.head.direction() != s.draft.head.direction()
}

// shifts reports whether a record's change is more than a retry, or progress in one of several branches.
func (s *State) shifts(was, now *Record) bool {
	switch {
	case was == nil:
		return !s.node(now).InBranch
	case was.Stuck != nil || was.Undo != now.Undo && now.Undo != Owed:
		return true
	}
	return (was.Phase != now.Phase || now.Stuck != nil) && !s.node(now).InBranch
}

// date notes the revision of the draft's changes, for Stale.
func (s *State) date() {
	if s.turning() {
		s.turned = s.Revision
	}
	for _, id := range s.draft.touched {
		r := s.records[id]
		if r.revision = s.Revision; s.shifts(s.draft.before[id], r) {
			s.shifted = s.Revision
		}
	}
}
