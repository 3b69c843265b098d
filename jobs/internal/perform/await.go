package perform

import (
	"fmt"
	"time"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// accept looks for the signal that a step waits for. At the end of the wait it
// claims the signal's place, so that exactly one of the two wins.
func (e errand) accept() machine.Answered {
	var fallback []byte
	if e.task.Closing && e.task.UseDefault {
		given := e.Ask(saga.Invocation{Op: plumbing.OpDefault, Step: e.task.Step})
		if given.Outcome != saga.OutcomeDone {
			return e.answer(e.Vet(given))
		}
		fallback = given.Output
	}
	var signal *Signal
	var err error
	if e.task.Closing {
		signal, err = e.CloseWait(e.task.StepID, fallback)
	} else {
		signal, err = e.Signal(e.task.StepID)
	}
	switch {
	case err != nil:
		return e.answer(Postponed(err))
	case signal == nil:
		return e.answer(saga.Answer{Outcome: saga.OutcomeNothing})
	case signal.Payload == nil:
		expired := fmt.Sprintf("no signal came within %v", e.task.Node.Within)
		return e.answer(saga.Answer{Outcome: saga.OutcomeFailed, Code: saga.CodeExpired, Message: expired})
	}
	e.task.Payload = signal.Payload
	answered := e.Call()
	answered.Actor = signal.Sender
	return answered
}

// remind calls a reminder unless its wait is over. The saga may have yet to hear of
// that, and ends the reminder when it does.
func (e errand) remind() machine.Answered {
	switch signal, err := e.Signal(e.task.Unless); {
	case err != nil:
		return e.answer(Postponed(err))
	case signal != nil:
		return e.answer(saga.Answer{Outcome: saga.OutcomePostponed, Wait: time.Second, Message: "its wait is over"})
	}
	return e.Call()
}
