package perform

import (
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/saga"
)

// Launched turns a handler's request for a child into one that can be inserted or,
// given a refusal, into the answer that says why not.
func Launched(asked machine.Answered, refusal error) machine.Answered {
	if refusal != nil {
		asked.Answer = saga.Answer{Outcome: saga.OutcomeBroken, Message: "the child cannot start: " + refusal.Error()}
		return asked
	}
	asked.Launch = &machine.Launch{Name: asked.Child.Name(), Version: asked.Child.Version(), Input: asked.Output}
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
