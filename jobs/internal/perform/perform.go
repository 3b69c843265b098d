// Package perform turns a machine's task into handler calls, and those into the event
// that answers it. Workers do so on Postgres, and package sagatest in memory.
package perform

import (
	"encoding/json"
	"errors"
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
	// Ask runs a function of the definition that is Oxbow's own, and no handler.
	Ask(call saga.Invocation) saga.Answer
	// Vet holds an answer to the limits, and makes its text safe to keep.
	Vet(answer saga.Answer) saga.Answer
	// Signal returns what is stored for a wait, or nil.
	Signal(wait address.Step) (*Signal, error)
	// CloseWait stores fallback or, if that is nil, an expiry, unless a signal
	// came first. It returns what stands.
	CloseWait(wait address.Step, fallback []byte) (*Signal, error)
	// TakeLocks gets in line for keys, and returns the locks if it is the saga's turn.
	TakeLocks(keys []string) ([]saga.Lock, error)
	// Child reads a child, after applying the event if it is not nil. If it cannot, it gives the task's answer.
	Child(id string, event machine.Event) (*saga.Run, saga.Answer)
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
		return e.lookAtChild()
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

// Later is an error that is no trouble: the site is too busy for the task, for about this long.
type Later time.Duration

func (Later) Error() string { return "the worker is too busy" }

// Postponed is the answer of a task that Oxbow's own trouble has held up.
func Postponed(err error) saga.Answer {
	if wait, ok := errors.AsType[Later](err); ok {
		return saga.Answer{Outcome: saga.OutcomePostponed, Wait: time.Duration(wait)}
	}
	return saga.Answer{Outcome: saga.OutcomePostponed, Message: payload.Redact(err.Error())}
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
			answered.Answer = Postponed(err)
		} else if len(answered.Locks) == 0 {
			answered.Outcome = saga.OutcomeNothing
		}
	}
	return answered
}
