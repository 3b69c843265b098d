// Package perform turns a machine's task into handler calls, and those into the event
// that answers it. Workers do so on Postgres, and package sagatest in memory.
package perform

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// Site is where one task is carried out. An error from it postpones the task.
type Site interface {
	// Call runs the handler that the task names, and vets its answer.
	Call() machine.Answered
	// Default asks the task's wait for its default, and vets that answer.
	Default() saga.Answer
	// Signal returns what is stored for a wait, or nil.
	Signal(wait address.Step) (*Signal, error)
	// CloseWait stores fallback or, if that is nil, an expiry, unless a signal
	// came first. It returns what stands.
	CloseWait(wait address.Step, fallback []byte) (*Signal, error)
	// TakeLocks gets in line for keys, and returns the locks if it is the saga's turn.
	TakeLocks(keys []string) ([]saga.Lock, error)
	Child(look machine.ChildLook) (*saga.Run, error)
}

// Signal is what is stored for one wait.
type Signal struct {
	// Payload is nil if the wait expired first.
	Payload []byte
	Sender  string
}

// Task carries out a task whose job was claimed at the given time.
func Task(site Site, task *machine.Task, claimed machine.Instant) machine.Answered {
	switch e := (errand{site, task, claimed}); {
	case task.Op == plumbing.OpAccept:
		return e.accept()
	case task.Op == plumbing.OpLocks:
		return e.takeLocks()
	case task.Look != nil:
		run, _ := site.Child(*task.Look)
		answer, unfinished := machine.Unfinished(run)
		answered := e.answer(answer)
		if !unfinished {
			task.Op, task.Child = task.Look.Op, run
			answered = site.Call()
			answered.Op = plumbing.OpChild
		}
		answered.Recalled = task.Look.Cancel != ""
		return answered
	case task.Unless != "":
		return e.remind()
	default:
		return site.Call()
	}
}

type errand struct {
	Site
	task    *machine.Task
	claimed machine.Instant
}

// answer is the event for a task that called no handler.
func (e errand) answer(answer saga.Answer) machine.Answered {
	return e.task.Answer(answer, e.claimed, e.claimed)
}

func postponed(err error) saga.Answer {
	return saga.Answer{Outcome: saga.OutcomePostponed, Message: payload.Redact(err.Error())}
}

// accept looks for the signal that a step waits for. At the end of the wait it
// claims the signal's place, so that exactly one of the two wins.
func (e errand) accept() machine.Answered {
	var fallback []byte
	if e.task.Closing && e.task.UseDefault {
		given := e.Default()
		if given.Outcome != saga.OutcomeDone {
			return e.answer(given)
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
		return e.answer(postponed(err))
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
		return e.answer(postponed(err))
	case signal != nil:
		return e.answer(saga.Answer{Outcome: saga.OutcomePostponed, Wait: time.Second, Message: "its wait is over"})
	}
	return e.Call()
}

// takeLocks asks the definition for its keys and gets in line for them.
func (e errand) takeLocks() machine.Answered {
	answered := e.Call()
	if answered.Outcome != saga.OutcomeDone {
		return answered
	}
	var keys []string
	err := json.Unmarshal(answered.Output, &keys)
	if answered.Output = nil; err != nil {
		answered.Outcome, answered.Message = saga.OutcomeBroken, err.Error()
	} else if len(keys) > 0 {
		if answered.Locks, err = e.TakeLocks(keys); err != nil {
			answered.Answer = postponed(err)
		} else if len(answered.Locks) == 0 {
			answered.Outcome = saga.OutcomeNothing
		}
	}
	return answered
}
