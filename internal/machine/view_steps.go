package machine

import (
	"strings"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// stepRuns lists the steps and named groups as users see them.
func (s *State) stepRuns() []saga.StepRun {
	steps := make([]saga.StepRun, 0, len(s.order))
	var cut map[address.Step]int
	for _, id := range s.order {
		r := s.records[id]
		if strings.HasPrefix(string(id), "$") && id != saga.LocksStep && id != plan.EndStep {
			continue
		}
		step := s.stepRun(r)
		if step.State == saga.StepUnsent && r.Started > 0 {
			put(&cut, id, len(steps))
		}
		// A group that was cut short stands as the worst of its steps, which come after it.
		for n := s.node(r).Parent; cut != nil && n != nil; n = n.Parent {
			if i, is := cut[n.On(id.Path())]; is && s.node(r).Form == plan.Call {
				steps[i].State = worse(steps[i].State, s.groupStateBy(r))
			}
		}
		steps = append(steps, step)
	}
	return steps
}

// groupStateBy is what one of its calls makes of a group that was cut short.
func (s *State) groupStateBy(r *Record) saga.StepState {
	switch {
	case (r.Undo == Owed || r.active()) && s.head.Abandoned == nil:
		return saga.StepUndoing
	case r.Undo == Undone && s.head.Abandoned == nil:
		return saga.StepUndone
	case r.Phase == Unsent || r.Phase == Skipped:
		return saga.StepUnsent
	}
	return saga.StepStopped
}

func worse(a, b saga.StepState) saga.StepState {
	for _, state := range []saga.StepState{saga.StepUndoing, saga.StepUndone, saga.StepStopped} {
		if a == state || b == state {
			return state
		}
	}
	return a
}

func (s *State) stepRun(r *Record) saga.StepRun {
	n, undo := s.node(r), r.Undo == Undoing || r.Undo == Undone || r.ActionSent != 0
	step := saga.StepRun{
		ID: string(r.ID), Name: address.Name(r.ID), State: s.stepState(r), Key: address.Key(s.ID, r.ID, undo),
		Undo:     undo,
		Attempts: r.Attempts, InDoubt: r.inDoubt() && !r.awaitsChild(), FirstSent: r.Sent.Time(), NextAt: r.Due.Time(),
		LastError: r.Error, Cause: cloned(r.Stuck), Items: r.Members,
		UndoneByPart: r.ByPart && r.Undo == Undone, EarlierRound: s.Plan.Chooses && s.inEarlierRound(r),
	}
	if r.Stage == Listening && r.Stuck == nil {
		step.NextAt = r.Expires.Time()
	}
	if n.HasRounds() {
		step.Rounds = r.Started
	}
	if r.ActionHadChild || r.HasChild && !undo {
		step.Child = s.childID(r, false)
	}
	if r.HasChild && undo {
		step.UndoChild = s.childID(r, true)
	}
	return step
}

func (s *State) stepState(r *Record) saga.StepState {
	switch {
	case r.Stuck != nil:
		return saga.StepStuck
	case r.Undo == Undoing || r.Phase == Open && r.Scope.rollingBack() && s.head.Abandoned == nil:
		return saga.StepUndoing
	case r.Undo == Undone:
		return saga.StepUndone
	case r.Phase == Open && !s.goesForward(s.partAround(s.node(r), r.ID.Path())):
		return saga.StepUnsent
	case r.Phase == Active && (r.waits() || r.Since > s.updatedAt):
		return saga.StepWaiting
	case r.Phase == Active || r.Phase == Open:
		return saga.StepRunning
	case r.Dropped != nil:
		return saga.StepDropped
	}
	return saga.StepState(r.Phase)
}
