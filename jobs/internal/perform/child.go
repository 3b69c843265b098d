package perform

import (
	"errors"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/saga"
)

// Launched turns a handler's request for a child into one that can be inserted or,
// given a refusal, into the answer that says why not.
// secrets knows the parent's, of which the child inherits those in its input.
func Launched(task *machine.Task, asked machine.Answered, secrets *payload.Scrubber, refusal error) machine.Answered {
	declared := task.Node.Child
	if task.Op == saga.OpUndo {
		declared = task.Node.UndoChild
	}
	switch {
	case task.Node.Reminds():
		refusal = errors.New("nothing would wait for a reminder's child, or cancel it; make the reminder a plain call")
	case declared == "" && task.InDoubt:
		refusal = errors.New("an earlier attempt of the handler around saga.Child may have had an effect of its own; check, and mark the step done or not done. A step whose handler is saga.Child itself never stops here")
	}
	if refusal != nil {
		asked.Answer = saga.Answer{Outcome: saga.OutcomeBroken, Message: "the child cannot start: " + refusal.Error()}
		return asked
	}
	asked.Launch = &machine.Launch{Name: asked.Child.Name(), Version: asked.Child.Version(), Input: asked.Output, Secrets: secrets.Within(asked.Output)}
	asked.Child, asked.Output = nil, nil
	return asked
}

// lookAtChild cancels a child if the task says to, and answers with how it stands.
// Once it has completed, the step's handler makes the result.
func (e errand) lookAtChild() machine.Answered {
	look := e.task.Look
	child, unseen := e.Child(look.ID, nil)
	recall := child != nil && !child.Status.Finished() && look.Cancel != ""
	if recall {
		child, unseen = e.Child(look.ID, machine.Cancelled{Reason: look.Cancel})
	}
	if child == nil {
		return e.answer(unseen)
	}
	if answer, unfinished := machine.Unfinished(child); unfinished {
		answered := e.answer(e.Vet(answer))
		answered.Recalled = recall
		return answered
	}
	e.task.Child = child
	return e.Call()
}
