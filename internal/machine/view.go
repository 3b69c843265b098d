package machine

import (
	"maps"
	"strings"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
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
		Status: s.status(), Cause: cloned(s.cause()), Input: s.Input, Outputs: maps.Clone(s.outputs),
		RollingBack: s.head.rollingBack(), PastPivot: s.head.PastPivot, CancelPending: s.head.Cancel != nil || s.head.Withheld != nil,
		Restored: s.restored(),
		Overdue:  s.head.overdue(), Trace: s.Trace,
		CreatedAt: s.CreatedAt.Time(), StartAt: s.StartAt.Time(), UpdatedAt: s.updatedAt.Time(), EndedAt: s.head.EndedAt.Time(),
	}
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
	run.Steps = make([]saga.StepRun, 0, len(s.order))
	for _, id := range s.order {
		if !strings.HasPrefix(string(id), "$") || id == saga.LocksStep {
			run.Steps = append(run.Steps, s.stepRun(s.records[id]))
		}
	}
	return run
}

func (s *State) stepRun(r *Record) saga.StepRun {
	undo := r.Undo == Undoing || r.Undo == Undone || r.ActionSent != 0
	step := saga.StepRun{
		ID: string(r.ID), Name: address.Name(r.ID), State: s.stepState(r), Key: address.Key(s.ID, r.ID, undo),
		Undo:     undo,
		Attempts: r.Attempts, InDoubt: r.inDoubt(), FirstSent: r.Sent.Time(), NextAt: r.Due.Time(),
		LastError: r.Error, Cause: cloned(r.Stuck), Items: r.Members,
	}
	if r.Stage == Listening && r.Stuck == nil {
		step.NextAt = r.Expires.Time()
	}
	return step
}

func (s *State) stepState(r *Record) saga.StepState {
	switch {
	case r.Stuck != nil:
		return saga.StepStuck
	case r.Undo == Undoing:
		return saga.StepUndoing
	case r.Undo == Undone:
		return saga.StepUndone
	case r.Phase == Open && !s.goesForward(s.partAround(s.node(r), r.ID.Path())):
		return saga.StepUnsent
	case r.Phase == Active && (r.waits() || r.Since > s.updatedAt):
		return saga.StepWaiting
	case r.Phase == Active || r.Phase == Open:
		return saga.StepRunning
	}
	return saga.StepState(r.Phase)
}

func cloned(cause *saga.Cause) *saga.Cause {
	if cause == nil {
		return nil
	}
	return new(*cause)
}
