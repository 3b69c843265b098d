package saga

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/oxbow/oxbow/internal/plumbing"
)

// Status is where a saga stands.
type Status string

// The statuses. The last three are endings.
const (
	Running      Status = "running"      // going forward
	Compensating Status = "compensating" // rolling back
	Stuck        Status = "stuck"        // waiting for a person
	Completed    Status = "completed"    // every step is done
	Compensated  Status = "compensated"  // every effect is undone
	Abandoned    Status = "abandoned"    // an operator ended it; see Run.Owed
)

// Finished reports whether s is an ending.
func (s Status) Finished() bool { return s == Completed || s == Compensated || s == Abandoned }

// Cause says why a saga rolled back or is stuck.
type Cause struct {
	Step    string `json:"step,omitempty"`
	Code    string `json:"code"`
	Message string `json:"message,omitempty"`
}

// The codes that Oxbow gives a [Cause]. [FailCode] adds your own.
const (
	CodeRefused       = "refused"         // a handler returned Fail
	CodeCancelled     = "cancelled"       // Cancel was called
	CodeDeadline      = "deadline"        // the saga's deadline passed
	CodeLockLost      = "lock_lost"       // a lock expired or was broken
	CodeOutOfAttempts = "out_of_attempts" // the policy's attempts are spent
	CodeOutOfTime     = "out_of_time"     // the step's deadline passed
	CodeInDoubt       = "in_doubt"        // out of attempts or time, and the call may have had an effect
	CodeKeyExpired    = "key_expired"     // in doubt past KeyTTL, so a resend could repeat the effect
	CodeUndoRefused   = "undo_refused"    // an undo returned Fail
	CodeExpired       = "expired"         // no signal came in time
	CodeRejected      = "rejected"        // an Await's accept function returned an error
	CodeMarkedNotDone = "marked_not_done" // an operator said that the step had no effect
	CodeAbandoned     = "abandoned"       // an operator gave the saga up
	CodeRestored      = "restored"        // it would turn back or repeat a call, but a restore may have lost part of its history
	CodeOutOfRounds   = "out_of_rounds"   // a Repeat asked for more rounds than its limit
	CodeContradicted  = "contradicted"    // a round or an Else waits until a contradiction is acknowledged
	CodeEmptyOutput   = "empty_output"    // Settle said done, with an output that is empty or lacks its ID
	CodeBroken        = "broken"          // a value could not be stored or decoded, or the saga's record is damaged
)

type carried = plumbing.Hidden[plumbing.Carried] //nolint:unused // reached through plumbing

// Run is one saga as it stood when it was read.
type Run struct {
	carried //nolint:unused // reached through plumbing

	ID      string `json:"id"`
	Name    string `json:"name"`
	Ref     string `json:"ref"`
	Version int    `json:"version"`
	Status  Status `json:"status"`
	Cause   *Cause `json:"cause,omitempty"`
	// Revision rises with every change. Operators name it to show what they saw.
	Revision int64 `json:"revision"`

	Input json.RawMessage `json:"input"`
	// Outputs holds results by step ID. Read them typed with [Step.Output].
	Outputs map[string]json.RawMessage `json:"outputs,omitempty"`
	// Steps lists the steps reached so far, in the order they were reached.
	Steps []StepRun `json:"steps,omitempty"`
	// Owed lists, for a stuck or abandoned saga, the calls that would make it
	// whole or undone: "ship", "reserve:undo", "finally".
	Owed []string `json:"owed,omitempty"`
	// Undecided lists the further steps that are owed only if a condition holds or a part is dropped.
	// A fan-out whose list is not known yet stands for its steps.
	Undecided []string `json:"undecided,omitempty"`
	// Dropped lists the parts that were given up, or whose latest round was.
	Dropped []DroppedPart `json:"dropped,omitempty"`
	// Tenant and Priority are those of the request or, in a child, of its parent.
	Tenant   string `json:"tenant,omitempty"`
	Priority int    `json:"priority,omitempty"`
	// Parent is the key of the call that started this saga, if it is a child.
	Parent string `json:"parent,omitempty"`
	// Created is set in what an enqueue returns, if that call made the saga.
	Created bool `json:"created,omitempty"`

	// RollingBack is set once rollback is decided, and PastPivot once it is
	// ruled out.
	RollingBack bool `json:"rolling_back,omitempty"`
	PastPivot   bool `json:"past_pivot,omitempty"`
	// CancelPending is set while a cancel waits for the pivot's answer or, after a
	// restore, for an operator.
	CancelPending bool `json:"cancel_pending,omitempty"`
	Overdue       bool `json:"overdue,omitempty"`
	// Restored means that the database was restored while the saga was unfinished,
	// so it may have done more than is shown.
	Restored bool `json:"restored,omitempty"`

	// Trace is the W3C traceparent of the request that enqueued the saga.
	Trace     string    `json:"trace,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	StartAt   time.Time `json:"start_at"`
	UpdatedAt time.Time `json:"updated_at"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
}

// DroppedPart is a [Try] that was given up.
type DroppedPart struct {
	// ID is the part's name, with an index per fan-out and round around it.
	ID    string `json:"id"`
	Cause Cause  `json:"cause"`
	// EarlierRound is set if it lies in a round that another has followed.
	EarlierRound bool `json:"earlier_round,omitempty"`
}

// Err is nil only when the saga has completed. Otherwise it is a [*RunError].
func (r *Run) Err() error {
	if r.Status == Completed {
		return nil
	}
	return &RunError{SagaID: r.ID, Status: r.Status, Cause: r.Cause}
}

// RunError describes a saga that has not completed.
type RunError struct {
	SagaID string
	Status Status
	Cause  *Cause
}

func (e *RunError) Error() string {
	text := fmt.Sprintf("saga %s is %s", e.SagaID, e.Status)
	if e.Cause == nil {
		return text
	}
	if e.Cause.Step != "" {
		text += " at " + e.Cause.Step
	}
	return fmt.Sprintf("%s (%s): %s", text, e.Cause.Code, e.Cause.Message)
}

// StepState is where one step stands.
type StepState string

// The states of a step.
const (
	StepRunning StepState = "running" // queued, being called or between attempts
	StepWaiting StepState = "waiting" // for a signal, a delay, locks, a child or its next round
	StepStuck   StepState = "stuck"
	StepDone    StepState = "done"
	StepFailed  StepState = "failed"  // it had no effect
	StepSkipped StepState = "skipped" // its condition was false
	StepUnsent  StepState = "unsent"  // the saga turned back first
	StepUnknown StepState = "unknown" // left in doubt
	StepUndoing StepState = "undoing"
	StepUndone  StepState = "undone"
	StepDropped StepState = "dropped" // a part that was given up
	StepStopped StepState = "stopped" // a group that was cut short after some of its steps ran
)

// StepRun is one step of one saga.
type StepRun struct {
	// ID is the step's name, with an index per fan-out and round around it: "ticket.3".
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	State StepState `json:"state"`
	// Undo is set once the fields below describe the step's undo.
	Undo      bool      `json:"undo,omitempty"`
	Key       string    `json:"key"`
	Attempts  int       `json:"attempts"`
	InDoubt   bool      `json:"in_doubt,omitempty"`
	FirstSent time.Time `json:"first_sent,omitzero"`
	// NextAt is when the next attempt is due, or a wait ends.
	NextAt    time.Time `json:"next_at,omitzero"`
	LastError string    `json:"last_error,omitempty"`
	// Cause says why the step is stuck.
	Cause *Cause `json:"cause,omitempty"`
	// Items is the length of a fan-out's list.
	Items int `json:"items,omitempty"`
	// Rounds is how many a Repeat, or a Try with Again, has begun.
	Rounds int `json:"rounds,omitempty"`
	// EarlierRound is set if the step lies in a round that another has followed.
	EarlierRound bool `json:"earlier_round,omitempty"`
	// UndoneByPart is set if a [Try] undid the step, and not the saga's rollback.
	UndoneByPart bool `json:"undone_by_part,omitempty"`
	// Child and UndoChild are the IDs of the sagas that its action and its undo started.
	Child     string `json:"child,omitempty"`
	UndoChild string `json:"undo_child,omitempty"`
}
