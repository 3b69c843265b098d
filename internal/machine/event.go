package machine

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// Why an event was refused.
var (
	ErrStale    = errors.New("the saga has changed")
	ErrConflict = errors.New("conflict")
	ErrInvalid  = errors.New("invalid request")
	ErrNotFound = errors.New("not found")
	ErrTooLate  = errors.New("too late")
	ErrForce    = errors.New("it needs force")
)

// Event is something that happened to a saga.
type Event interface{ apply(*move) error }

// Answered is a handler's answer, from the worker that was given the task.
type Answered struct {
	Step          address.Step
	Op            saga.Op
	Turn, Attempt int
	// Claimed is when the job was claimed, and Started when the call began.
	Claimed, Started Instant
	saga.Answer
	// Free means that the attempt does not count against the budget.
	Free bool
	// Interrupted means that Oxbow cut the call short. It is free, and due again at once.
	Interrupted bool
	// Actor is who sent the signal being answered.
	Actor string
	// Locks is set when the answer is that the saga's locks were granted.
	Locks []saga.Lock
	// Launch is set, with its name, version and input, when the call asks for a child.
	Launch *Launch
	// Recalled means that the child which was looked at has been told to cancel.
	Recalled bool
}

// Settled is an answer that arrived by another road, such as a webhook.
type Settled struct {
	Step address.Step
	Undo bool
	saga.Answer
	By Author
}

// Declined says that a claimed job sent nothing and is given back.
type Declined struct {
	Job int64
	// Wait delays the new job.
	Wait time.Duration
	// Hold names a service that must let the new job go.
	Hold string
	// Once says that the held call cannot be sent twice.
	Once bool
	// Broken, if set, says why the step cannot be called. It is then stuck.
	Broken string
}

// Announced says that a step suspected of killing its process is about to be called.
type Announced struct{ Job int64 }

// Lost says that a job is gone, and may have sent its call first.
type Lost struct {
	Job int64
	// Crashed means that its worker died, and Claimed is when it was claimed, if known.
	Crashed bool
	Claimed Instant
}

// Ticked asks the saga to look at the clock.
type Ticked struct {
	// OverdueAfter, if set, is how long the saga may go without progress.
	OverdueAfter time.Duration
}

// Cancelled asks for a rollback.
type Cancelled struct {
	Reason string
	By     Author
	// Seen, if set, is the revision that the saga must still be at.
	Seen *int64
}

// LockBroken takes away a saga's locks.
type LockBroken struct {
	Key, Reason string
	By          Author
}

// Parked stops a saga that the machine cannot go on with.
type Parked struct{ Message string }

// Resolved is an operator's decision.
type Resolved struct {
	Action   jobtype.Action
	Step     string
	Revision int64
	Reason   string
	Output   json.RawMessage
	Force    bool
	By       Author
	// Unserved means that no worker has the saga's code.
	Unserved bool
}

// Author is who acted, and through which interface.
type Author struct{ Actor, Via string }

// Reply is what the sender of an event learns, once the change is committed.
type Reply struct {
	Cancel jobtype.CancelResult
	// Contradicted means that the answer was recorded as contrary to the outcome.
	Contradicted bool
	// Lack says why a settlement's output was recorded and not taken.
	Lack string
}

// World is what the machine may know beyond the saga.
type World struct {
	Now Instant
	// Unclaimed lists jobs that no worker has claimed. A change that relies on
	// one names it in Change.Withdrawn, and holds only if it is still unclaimed.
	Unclaimed map[int64]bool
}

// NeedsClaims reports whether Apply decides better with World.Unclaimed filled in.
func (s *State) NeedsClaims(event Event) bool {
	if s.behind() || len(s.active) > 1 && s.alarm() != 0 && s.firstRetriableDue(nil) {
		return true // any event may be the one that finds the deadline passed
	}
	switch e := event.(type) {
	case Answered:
		r := s.records[e.Step]
		if r != nil && e.Op == plumbing.OpAccept {
			return len(s.node(r).Children) > 0 && e.definite() // its reminders end
		}
		return r != nil && r.Turn != e.Turn && e.Outcome == saga.OutcomeFailed && r.Job > 0
	case Declined, Announced, Lost, Parked, Acknowledged:
		return false
	}
	return len(s.active) > 0
}
