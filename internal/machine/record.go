package machine

import (
	"time"

	"github.com/oxbow/oxbow/saga"
)

// The JSON names in this file are a stored format.

// Head is what a saga knows apart from its steps.
type Head struct {
	// Cause is set once rollback is decided, and is never unset.
	Cause *saga.Cause `json:"cause,omitempty"`
	// Cancel is a rollback that waits for the pivot's answer.
	Cancel    *saga.Cause `json:"cancel,omitempty"`
	PastPivot bool        `json:"past_pivot,omitempty"`
	// Top is the step to undo next. Each record names the one below it.
	Top string `json:"top,omitempty"`
	// Ending is decided before Finally runs, and reported once EndedAt is set.
	Ending    saga.Status  `json:"ending,omitempty"`
	EndedAt   Instant      `json:"ended_at,omitempty"`
	Abandoned *abandonment `json:"abandoned,omitempty"`

	// Deadline is unset once it has been acted on.
	Deadline Instant `json:"deadline,omitempty"`
	// Late is set when the deadline came too late to roll back.
	Late bool `json:"late,omitempty"`
	// Stalled is the time of the last progress, once that is too long ago.
	Stalled Instant `json:"stalled,omitempty"`
	// Items counts the items of all fan-outs.
	Items int `json:"items,omitempty"`

	// Restore is the last restore that the saga has heard of. Unsure is the time
	// from which its history may be incomplete, until an operator says that it is not.
	Restore int64   `json:"restore,omitempty"`
	Unsure  Instant `json:"unsure,omitempty"`
	// Withheld is a rollback that waits for that.
	Withheld *saga.Cause `json:"withheld,omitempty"`
}

type abandonment struct {
	Cause     saga.Cause `json:"cause"`
	Owed      []string   `json:"owed,omitempty"`
	Undecided []string   `json:"undecided,omitempty"`
}

// Phase is how a step's action stands.
type Phase string

// The phases.
const (
	Active  Phase = "active"
	Open    Phase = "open" // a group whose members are under way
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

// Jobs that call no handler.
const (
	opStart   saga.Op = "start"
	opNotDone saga.Op = "not_done" // an operator's verdict, waiting out the last attempt
)

// unassigned stands for a job's ID until the change is sealed.
const unassigned int64 = -1

// Record is the state of one step, fan-out or parallel group.
type Record struct {
	ID    string    `json:"id"`
	Phase Phase     `json:"phase"`
	Undo  UndoPhase `json:"undo,omitempty"`
	Below string    `json:"below,omitempty"`

	// Job is the only job that may act for the step, and Op is what it does.
	Job int64   `json:"job,omitempty"`
	Op  saga.Op `json:"op,omitempty"`
	Due Instant `json:"due,omitempty"`
	// Turn rises whenever a job is let go. An answer from an earlier turn is late.
	Turn  int         `json:"turn,omitempty"`
	Stuck *saga.Cause `json:"stuck,omitempty"`
	// StuckAt is when Stuck was last set.
	StuckAt Instant `json:"stuck_at,omitempty"`

	// revision is when the record last changed.
	revision int64

	Effort
	// ActionSent keeps the action's Sent once Effort describes the undo.
	ActionSent Instant `json:"action_sent,omitempty"`
	// ByKey is set when the undo began with the action's result unknown. It stays
	// so, since one key must not stand for two different calls.
	ByKey bool `json:"by_key,omitempty"`
	// Heard holds digests of the latest answers whose repeats nothing else would reveal.
	Heard []uint32 `json:"heard,omitempty"`

	// Expires is the end of a wait for a signal, or of the saga's locks.
	Expires Instant  `json:"expires,omitempty"`
	Keys    []string `json:"keys,omitempty"`
	Token   int64    `json:"token,omitempty"`

	// A group's members: how many there are, have started and have finished.
	Members  int `json:"members,omitempty"`
	Started  int `json:"started,omitempty"`
	Finished int `json:"finished,omitempty"`
}

// Effort is what has been tried under one key.
type Effort struct {
	// Since is when the step became due. Retries do not move it.
	Since    Instant `json:"since,omitempty"`
	Attempts int     `json:"attempts,omitempty"`
	// Spent and Began are the budget: attempts that count, and the first one's start.
	Spent int     `json:"spent,omitempty"`
	Began Instant `json:"began,omitempty"`
	Error string  `json:"error,omitempty"`

	Doubt bool `json:"doubt,omitempty"`
	// Sent and LastSent bound the attempts that may have had an effect.
	Sent     Instant `json:"sent,omitempty"`
	LastSent Instant `json:"last_sent,omitempty"`
	// Probed is when a probe found nothing, since the last send.
	Probed Instant `json:"probed,omitempty"`
	// LastLook is set once a probe has run with the budget spent.
	LastLook bool `json:"last_look,omitempty"`
	// Refusal is a Fail that waits for the probe to agree.
	Refusal *saga.Cause `json:"refusal,omitempty"`
	Forced  bool        `json:"forced,omitempty"`
	// Recheck is set while the service has accepted a call that must not be sent again.
	Recheck time.Duration `json:"recheck,omitempty"`
	// Restore is the restore for which the call was put in doubt, and Assumed says
	// that nothing else puts it in doubt.
	Restore int64 `json:"restore,omitempty"`
	Assumed bool  `json:"assumed,omitempty"`

	Crashes int `json:"crashes,omitempty"`
	// Announced is set while a step that crashed twice is being called.
	Announced bool `json:"announced,omitempty"`
}

func (r *Record) active() bool { return r.Phase == Active || r.Undo == Undoing }

// sends reports whether the step's job may have an effect outside the saga.
func (r *Record) sends() bool { return r.Op == saga.OpDo || r.Op.IsUndo() }

// calls reports whether r is at its action or undo, or asking about it.
func (r *Record) calls() bool { return r.sends() || r.Op == saga.OpProbe }

// waits reports whether r waits for a signal or for locks.
func (r *Record) waits() bool { return r.Op == saga.OpAccept || r.Op == saga.OpLocks }

// accepted reports whether only an answer, or an operator, can move r on.
func (r *Record) accepted() bool { return r.Recheck > 0 }

// suspect reports whether the step may be what kills its process.
func (r *Record) suspect() bool { return r.Crashes >= 2 }

// Row is one revision of a saga. The last row of each change carries the
// records and head that the change touched.
type Row struct {
	Revision int64     `json:"-"`
	At       Instant   `json:"at"`
	Entries  []Entry   `json:"entries,omitempty"`
	Head     *Head     `json:"head,omitempty"`
	Records  []*Record `json:"records,omitempty"`
	// OutputOf names the step whose result Output is.
	OutputOf string `json:"output_of,omitempty"`
	Output   []byte `json:"-"`
}

// Entry is one line of a saga's story.
type Entry struct {
	Kind    EntryKind    `json:"kind"`
	Step    string       `json:"step,omitempty"`
	Op      saga.Op      `json:"op,omitempty"`
	Outcome saga.Outcome `json:"outcome,omitempty"`
	Attempt int          `json:"attempt,omitempty"`
	Started Instant      `json:"started,omitempty"`
	Code    string       `json:"code,omitempty"`
	Message string       `json:"message,omitempty"`
	Actor   string       `json:"actor,omitempty"`
	// Next is when the step is due again.
	Next Instant `json:"next,omitempty"`
}

// EntryKind says what an entry reports.
type EntryKind string

// The kinds of entry.
const (
	EntryCall         EntryKind = "call"
	EntryLate         EntryKind = "late_answer"
	EntrySettled      EntryKind = "settled"
	EntryContradicted EntryKind = "contradicted"
	EntryLost         EntryKind = "lost"
	EntryHeld         EntryKind = "held"
	EntryCancel       EntryKind = "cancel"
	EntryRollback     EntryKind = "rollback"
	EntryStuck        EntryKind = "stuck"
	EntryOverdue      EntryKind = "overdue"
	EntryResolved     EntryKind = "resolved"
	EntryLockLost     EntryKind = "lock_lost"
	EntryRestored     EntryKind = "restored"
	EntryEnded        EntryKind = "ended"
)
