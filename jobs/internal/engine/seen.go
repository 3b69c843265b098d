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
	seen.Run, seen.Choices, seen.state = state.Run(), state.Choices(s.Now), state
	return &seen
}

// Stale reports whether something that bears on a choice has changed since a revision.
func (s *Story) Stale(revision int64, choice jobtype.Choice) bool {
	return s.state.Stale(revision, choice.Action, choice.Step, s.Now) != nil
}
