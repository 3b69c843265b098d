package sagatest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// explained reports whether the faults, and not the handler, are why the engine
// has no good answer from the point.
func (tr *trial) explained(at point) (explained bool) {
	tr.withKey(at, func(k *key) { explained = !k.ownError && (k.spoiled || tr.crashed) })
	return explained
}

// operate resolves one stuck step, if there is any, as a person would who has looked at the
// service and repaired it. It reports whether nothing is left to do or wait for.
func (tr *trial) operate(ctx context.Context) (done bool, err error) {
	deadEnds, underWay := 0, false
	for _, m := range tr.started() {
		if m.run.Status == saga.Stuck && !slices.ContainsFunc(m.run.Steps, func(s saga.StepRun) bool { return s.State == saga.StepStuck }) {
			return false, fmt.Errorf("the saga is stuck and should not be: %w", m.run.Err())
		}
		for _, step := range m.run.Steps {
			child := tr.childOf(step)
			switch rolledBack := child != nil && child.Status == saga.Compensated || m.plan.Named(step.Name).Form == plan.Part; {
			case step.State != saga.StepStuck:
				awaitsEnded := step.State != saga.StepDone && step.State != saga.StepUndone && step.State != saga.StepFailed && child != nil && child.Status.Finished()
				underWay = underWay || !step.NextAt.IsZero() || awaitsEnded || step.ID == saga.LocksStep && step.State == saga.StepWaiting
			case rolledBack && tr.isDiverted():
				deadEnds++
			default:
				return false, tr.resolve(ctx, m, step)
			}
		}
	}
	tr.deadEnd = deadEnds > 0 && !underWay
	return tr.deadEnd, nil
}

func (tr *trial) isDiverted() bool {
	diverted, _ := tr.diversions()
	return diverted
}

// resolve acts on a stuck step. One that the faults did not stick is a problem.
func (tr *trial) resolve(ctx context.Context, m *member, step saga.StepRun) error {
	run, at := m.run, point{m.in, step.ID, saga.OpDo}
	if step.Undo {
		at.op = saga.OpUndo
	}
	if !tr.explained(at) || step.Cause.Code == saga.CodeContradicted {
		return fmt.Errorf("the saga is stuck at %s and should not be (%s): %s", at, step.Cause.Code, step.Cause.Message)
	}

	decision := tr.decide(at, step)
	decision.Step, decision.Revision, decision.By = step.ID, run.Revision, machine.Author{Actor: "sagatest"}
	tr.withKey(at, func(k *key) {
		k.repaired = true
		tr.mayRollBack = tr.mayRollBack || decision.Action == jobtype.MarkNotDone && !step.Undo && tr.plans.refusable(at)
	})
	switch _, err := tr.rig.outside.Resolve(ctx, run.ID, decision, true); {
	case err == nil:
		tr.note("OPERATOR %s at %s: %s", decision.Action, at, decision.Reason)
	case !errors.Is(err, machine.ErrStale):
		return fmt.Errorf("resolving %s: %w", at, err)
	}
	return nil
}

func (tr *trial) decide(at point, step saga.StepRun) machine.Resolved {
	switch truth := tr.keyAt(at); {
	case tr.node(at).Kind == saga.KindAwait:
		return machine.Resolved{Action: jobtype.MarkDone, Output: tr.signals.of(at.step), Reason: "the right signal came by another road"}
	case truth.answer.Outcome == saga.OutcomeDone:
		return machine.Resolved{Action: jobtype.MarkDone, Output: truth.answer.Output, Reason: "the effect is there"}
	case step.InDoubt && (!truth.sent || truth.answer.Outcome == saga.OutcomeFailed):
		return machine.Resolved{Action: jobtype.MarkNotDone, Reason: "the call had no effect"}
	}
	return machine.Resolved{Action: jobtype.Retry, Force: step.InDoubt, Reason: "the service works again"}
}

// verdict lists what is wrong with how the saga went, business invariants aside.
func (tr *trial) verdict(run *saga.Run) (problems []string) {
	var may, must bool
	var unfired []injection
	tr.with(func() {
		problems, may, must = slices.Clone(tr.problems), tr.mayRollBack, tr.mustRollBack
		unfired = slices.DeleteFunc(slices.Clone(tr.faults), func(i injection) bool { return tr.fired[i] })
	})
	if len(problems) > 0 {
		return problems
	}
	if len(unfired) > 0 && (!tr.mixed || len(unfired) == len(tr.faults)) {
		problems = append(problems, fmt.Sprintf(
			"a planned fault never fired (%s), so nothing was tested; the saga must take the same path each time setup is called", listed(unfired)))
	}
	diverted, unexplained := tr.diversions()
	for _, at := range unexplained {
		problems = append(problems, fmt.Sprintf("%s failed by its handler's own answer, which it does not with no fault, and the saga went on without it", at))
	}
	problems = append(problems, tr.audit()...)
	switch {
	case tr.deadEnd:
	case run.Status == saga.Completed && (must || tr.want == saga.Compensated && !diverted):
		problems = append(problems, "the saga completed and should have rolled back")
	case run.Status == saga.Completed || tr.want == saga.Compensated || may || diverted:
	case run.Cause.Code == saga.CodeOutOfAttempts && tr.explained(point{step: run.Cause.Step, op: saga.OpDo}):
	case len(tr.faults) == 0:
		problems = append(problems, fmt.Sprintf("with no fault at all, %v; if that is meant, set Case.Want", run.Err()))
	default:
		problems = append(problems, fmt.Sprintf("the saga should have got over its faults and completed, but %v", run.Err()))
	}
	return problems
}
