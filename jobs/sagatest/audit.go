package sagatest

import (
	"fmt"
	"slices"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// audit holds each saga's account of its steps to what the handlers really did. Where a
// failure is caught the saga may still complete, so its ending alone shows nothing.
func (tr *trial) audit() (problems []string) {
	for _, m := range tr.started() {
		for _, step := range m.run.Steps {
			at := point{m.in, step.ID, saga.OpDo}
			n := tr.node(at)
			if n.Form != plan.Call || n.Role == plan.Kept || n.ReadOnly || !m.run.Status.Finished() {
				continue
			}
			undone := tr.keyAt(at.as(saga.OpUndo)).answer.Outcome == saga.OutcomeDone || step.UndoChild != "" && tr.childOf(step).Status == saga.Completed
			stands := tr.keyAt(at).answer.Outcome == saga.OutcomeDone && !undone
			if part := givenUp(m.run, n, address.Step(step.ID).Path()); stands && part != "" {
				problems = append(problems, fmt.Sprintf(
					"%s took effect and was never undone, yet the part %s was given up; a handler must answer a repeated key with its first result, and not with saga.Fail", at, part))
			}
		}
	}
	return problems
}

// givenUp names a part around n on path that was dropped, or whose round was.
func givenUp(run *saga.Run, n *plan.Node, path address.Path) address.Step {
	for part := n.Part; part != nil; part = part.Part {
		id := part.On(path)
		dropped := slices.ContainsFunc(run.Dropped, func(d saga.DroppedPart) bool { return d.ID == string(id) })
		if state, _ := stepOf(run, point{step: string(id)}); dropped || part.HasRounds() && path.Index()[len(part.Levels)] < state.Rounds-1 {
			return id
		}
	}
	return ""
}

// failures lists the calls and waits that failed, or that a part was given up for.
func (tr *trial) failures() (failed []point) {
	for _, m := range tr.started() {
		for _, step := range m.run.Steps {
			at := point{m.in, step.ID, saga.OpDo}
			n := tr.node(at)
			_, answered := m.run.Outputs[step.ID]
			givenUp := step.State == saga.StepUnknown || step.Undo && !answered
			if (n.Form == plan.Call || n.Form == plan.Wait) && !n.Reminds() && (step.State == saga.StepFailed || givenUp && tr.blamed(m, step.ID)) {
				failed = append(failed, at)
			}
		}
	}
	return failed
}

// blamed reports whether a step that was left in doubt turned its saga or a part back,
// and was not merely cut short by that.
func (tr *trial) blamed(m *member, step string) bool {
	var causes []saga.Cause
	if m.run.Cause != nil {
		causes = append(causes, *m.run.Cause)
	}
	for _, part := range m.run.Dropped {
		causes = append(causes, part.Cause)
	}
	at := point{m.in, step, saga.OpDo}
	// A round's cause is forgotten once a later one has succeeded.
	return slices.ContainsFunc(causes, func(c saga.Cause) bool { return c.Step == step }) || tr.explained(at) && tr.node(at).Part != nil
}

// diversions reports whether a fault has sent the saga down another path, and lists the
// caught failures that neither a fault nor the input explains.
func (tr *trial) diversions() (diverted bool, unexplained []point) {
	tr.with(func() { diverted = tr.diverted })
	for _, at := range tr.failures() {
		switch {
		case !tr.paths().caught(at):
		case tr.explained(at):
			diverted = true
		case tr.keyAt(at).ownError && tr.known != nil && !tr.known.failsByItself[at.family()]:
			unexplained = append(unexplained, at)
		}
	}
	if diverted && tr.mixed {
		return true, nil // no survey has seen what several refusals together lead to
	}
	return diverted, unexplained
}
