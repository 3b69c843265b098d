package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs/jobtype"
)

// Stale returns ErrStale if something that bears on a decision has changed since
// the revision that the operator saw: its step, or the saga's direction.
func (s *State) Stale(seen int64, action jobtype.Action, step string, now Instant) error {
	step = strings.TrimSuffix(step, ":undo")
	if declared, _ := ActionNamed(action); declared.Whole {
		return cmp.Or(s.staleIf(s.ended(), seen), s.staleAsWhole(seen))
	}
	if step == "" {
		// With no step named, what was meant depends on which were stuck.
		choice, err := s.Choose(action, "", now)
		if err != nil {
			return s.staleIf(true, seen)
		}
		if err := s.staleAsWhole(seen); err != nil {
			return err
		}
		step = choice.Step
	}
	r := s.records[address.Step(step)]
	_, touched := s.draft.before[address.Step(step)]
	return s.staleIf(r == nil || touched || r.revision > seen || s.turned > seen || s.turning() || s.partTurned(r, seen), seen)
}

// staleAsWhole is Stale for a decision about the whole saga.
func (s *State) staleAsWhole(seen int64) error {
	shifting := slices.ContainsFunc(s.draft.touched, func(id address.Step) bool { return s.shifts(s.draft.before[id], s.records[id]) })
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
}

func (sc *Scope) direction() direction {
	return direction{sc.Cause != nil, sc.Cancel != nil, sc.PastPivot}
}

// partTurned reports whether a part around r has changed direction since seen.
func (s *State) partTurned(r *Record, seen int64) bool {
	part := s.partOf(r)
	return part != nil && (part.Scope.Turned > seen || s.partTurned(part, seen))
}

// turning reports whether the draft changes the saga's direction, or parks or frees it.
func (s *State) turning() bool {
	_, parking := s.draft.before[plan.ParkedStep]
	return parking || s.head.direction() != s.draft.head.direction() || s.head.Ending != s.draft.head.Ending
}

// shifts reports whether a record's change is more than a retry, or progress in one of several branches.
func (s *State) shifts(was, now *Record) bool {
	switch {
	case was == nil:
		return !s.node(now).InBranch
	case was.Stuck != nil || was.Scope.direction() != now.Scope.direction() || was.Undo != now.Undo && now.Undo != Owed:
		return true
	}
	return (was.Phase != now.Phase || now.Stuck != nil) && !s.node(now).InBranch
}

// date notes the revisions of the draft's changes.
func (s *State) date() {
	revision := s.draft.rows[len(s.draft.rows)-1].Revision
	if s.turning() {
		s.turned = revision
	}
	for _, row := range s.draft.rows {
		if row.OutputOf != "" {
			s.edit(row.OutputOf).outputAt = row.Revision
		}
	}
	for _, id := range s.draft.touched {
		r := s.records[id]
		if r.revision = revision; s.shifts(s.draft.before[id], r) {
			s.shifted = revision
		}
	}
}
