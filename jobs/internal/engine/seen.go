package engine

import (
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs/jobtype"
)

// AsOf returns the story that an operator saw at an earlier revision.
func (s *Story) AsOf(revision int64) *Story {
	if revision >= s.Run.Revision || s.Damaged {
		return s
	}
	state, seen := machine.New(s.state.Plan, s.origin), *s
	for _, row := range s.Rows {
		if row.Revision <= revision {
			state.Fold(row)
		}
	}
	state.Restore = s.state.Restore
	seen.Run, seen.Choices, seen.state = state.Run(), state.Choices(s.Now), state
	return &seen
}

// Choose finds the choice of an action on the whole saga, or says why there is none.
func (s *Story) Choose(action jobtype.Action) (jobtype.Choice, error) {
	return s.state.Choose(action, "", s.Now)
}

// Stale reports whether something that bears on a choice has changed since a revision.
func (s *Story) Stale(revision int64, choice jobtype.Choice) bool {
	return s.state.Stale(revision, choice.Action, choice.Step, s.Now) != nil
}
