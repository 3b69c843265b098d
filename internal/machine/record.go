package machine

import (
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// Phase is how a step's action stands.
type Phase string

// The phases.
const (
	Active  Phase = "active"
	Open    Phase = "open" // a group or part whose members are under way
	Done    Phase = "done"
	Failed  Phase = "failed"
	Skipped Phase = "skipped"
	Unsent  Phase = "unsent"
	Unknown Phase = "unknown" // given up while in doubt
)

// UndoPhase is how a step's compensation stands.
type UndoPhase string

// The undo phases. A step that needs no undo has none.
const (
	Owed    UndoPhase = "owed"
	Undoing UndoPhase = "undoing"
	Undone  UndoPhase = "undone"
)

// Stage is what an active record's next job does. A stuck record keeps its stage,
// for a retry to go on from.
type Stage uint8

// The stages.
const (
	Idle      Stage = iota
	Starting        // the saga's first job, where that is no plain call
	Locking         // in line for the saga's locks
	Deciding        // asking When
	Listing         // asking a fan-out for its items
	Listening       // waiting for a signal
	Sending         // the action or, once Undoing, the undo
	Probing
	Overruled // marked not done, and waiting out the last attempt
	Timing    // asking NotBefore
	Pausing   // before a round or an Else
	Parenting // waiting for the child that the call started
)

// unassigned stands for a job's ID until the change is sealed.
const unassigned int64 = -1

// Record is the state of one step, group or part.
type Record struct {
	ID    address.Step
	Phase Phase
	Stage Stage
	Stuck *saga.Cause
	// StuckAt is when Stuck was last set.
	StuckAt Instant

	// Job is the only job that may act for the step.
	Job int64
	Due Instant
	// Turn rises whenever a job is let go. An answer from an earlier turn is late.
	Turn int
	// Heard holds digests of the latest answers whose repeats nothing else would reveal.
	Heard []uint32
	// Expires is the end of a wait for a signal, or of the saga's locks.
	Expires Instant

	Effort
	Compensation
	Group
	Grant
	// Scope is a part's own.
	Scope Scope
	// Dropped is why a part, or its latest round, was given up.
	Dropped *saga.Cause

	// revision is when the record last changed, and outputAt the one that holds its result.
	revision, outputAt int64
}

// Effort is what has been tried under one key.
type Effort struct {
	// Since is when the step became due. Retries do not move it.
	Since    Instant
	Attempts int
	Error    string
	Budget
	Knowledge
	// Crashes counts the workers that died during the call. From two on, it is
	// Announced before each attempt.
	Crashes   int
	Announced bool
	// Asked is the end of a wait that the handler asked for.
	Asked Instant
	// Waited means that the step's delay is behind its condition. FromTurn, where a
	// record asks the same thing again, is the first turn whose answers count.
	Waited   bool
	FromTurn int
	// HasChild is set once the call has started one, and Recalled once that has been told to cancel.
	HasChild, Recalled bool
	// Vouched is the last restore after which an operator was asked whether the call may go
	// out or, for a part, said that the lost history left it standing.
	Vouched int64
}

// Budget is what an operator's Retry renews.
type Budget struct {
	// Spent is the attempts that count, and Began the first one's start.
	Spent int
	Began Instant
	// LastLook is set once a probe has run with the budget gone.
	LastLook bool
	// RidingSince is when the attempts ran out, for a call that is riding out an outage.
	RidingSince Instant
}

// Compensation is a step's part in a rollback.
type Compensation struct {
	Undo UndoPhase
	// Below is the step to undo after this one.
	Below address.Step
	// ActionSent keeps the action's Sent once Effort describes the undo.
	ActionSent Instant
	// ByKey is set when the undo began with the action's result unknown. It stays
	// so, since one key must not stand for two different calls.
	ByKey bool
	// ByPart is set when a part undoes the step, and not the saga.
	ByPart bool
	// ActionHadChild keeps the action's HasChild.
	ActionHadChild bool
}

// Group counts the branches of a parallel group, or the items of a fan-out. For a part
// or a loop, Started counts its rounds.
type Group struct{ Members, Started, Finished int }

// Grant is the saga's locks.
type Grant struct {
	Keys  []string
	Token int64
}

func (r *Record) active() bool { return r.Phase == Active || r.Undo == Undoing }

func (r *Record) stuckFor(code string) bool { return r.Stuck != nil && r.Stuck.Code == code }

// sends reports whether the step's job may have an effect outside the saga.
func (r *Record) sends() bool { return r.Stage == Sending }

// calls reports whether r is at its action or undo, or asking about it.
func (r *Record) calls() bool { return r.Stage == Sending || r.Stage == Probing }

// waits reports whether r waits for a signal, for locks or for a child.
func (r *Record) waits() bool {
	return r.Stage == Listening || r.Stage == Locking || r.Stage == Parenting
}

// stageOps names the handler that each stage calls. The names are stored, and
// some of them stand for no handler.
var stageOps = [...]saga.Op{
	Starting: "start", Locking: plumbing.OpLocks, Deciding: saga.OpWhen, Listing: plumbing.OpItems,
	Listening: plumbing.OpAccept, Sending: saga.OpDo, Probing: saga.OpProbe, Overruled: "not_done",
	Timing: plumbing.OpNotBefore, Pausing: "pause", Parenting: plumbing.OpChild,
}

func (r *Record) op() saga.Op {
	switch {
	case r.Stage != Sending || r.Undo != Undoing:
		return stageOps[r.Stage]
	case r.ByKey:
		return saga.OpUndoByKey
	}
	return saga.OpUndo
}
