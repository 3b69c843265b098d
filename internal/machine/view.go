package machine

import (
	"maps"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

func (s *State) stuckCause() *saga.Cause {
	if s.parked() {
		return s.records[plan.ParkedStep].Stuck
	}
	var first *Record
	for _, r := range s.active {
		if r.Stuck != nil && (first == nil || r.ID < first.ID) {
			first = r
		}
	}
	if first == nil {
		return nil
	}
	return first.Stuck
}

func (s *State) status() saga.Status {
	switch {
	case s.ended():
		return s.head.Ending
	case s.stuckCause() != nil:
		return saga.Stuck
	case s.head.rollingBack():
		return saga.Compensating
	}
	return saga.Running
}

func (s *State) endingCause() *saga.Cause {
	if s.head.Abandoned != nil {
		return &s.head.Abandoned.Cause
	}
	return s.head.Cause
}

func (s *State) cause() *saga.Cause {
	if stuck := s.stuckCause(); stuck != nil {
		return stuck
	}
	return s.endingCause()
}

// Run returns the committed saga as users see it, once its results are loaded.
func (s *State) Run() *saga.Run {
	run := &saga.Run{
		ID: s.ID, Name: s.Plan.Name, Ref: s.Ref, Version: s.Plan.Version, Revision: s.Revision,
		Status: s.status(), Cause: cloned(s.cause()), Input: s.Input, Outputs: maps.Clone(s.results.Values),
		RollingBack: s.head.rollingBack(), PastPivot: s.head.PastPivot, CancelPending: s.head.pendingRollback() != nil,
		Restored: s.restored(), Parent: s.Parent, Steps: s.stepRuns(), Dropped: s.droppedParts(),
		Overdue: s.head.overdue(), Trace: s.Trace, Tenant: s.Tenant, Priority: s.Priority,
		CreatedAt: s.CreatedAt.Time(), StartAt: earliest(s.Tick, s.StartAt).Time(), UpdatedAt: s.updatedAt.Time(), EndedAt: s.head.EndedAt.Time(),
	}
	*plumbing.Of(run) = plumbing.Carried{Baggage: s.Baggage, Secrets: s.Secrets}
	if left := s.head.Abandoned; left != nil {
		// Format 1 stored both kinds in one list.
		run.Owed, run.Undecided = s.sortOwed(left.Owed)
		run.Undecided = append(run.Undecided, left.Undecided...)
	} else if run.Status == saga.Stuck {
		run.Owed, run.Undecided = s.owed()
	}
	if run.Status == saga.Stuck && s.Plan.Finally != nil {
		run.Owed = append(run.Owed, saga.FinallyStep)
	}
	return run
}

func cloned(cause *saga.Cause) *saga.Cause {
	if cause == nil {
		return nil
	}
	return new(*cause)
}
