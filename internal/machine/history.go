package machine

import (
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/saga"
)

// The JSON names in this file are a stored format.

// Row is one revision of a saga. The last row of each change carries the
// records and head that the change touched.
type Row struct {
	Revision int64          `json:"-"`
	At       Instant        `json:"at"`
	Entries  []Entry        `json:"entries,omitempty"`
	Head     *Head          `json:"head,omitempty"`
	Records  []StoredRecord `json:"records,omitempty"`
	// OutputOf names the step whose result Output is.
	OutputOf address.Step `json:"output_of,omitempty"`
	Output   []byte       `json:"-"`
	// LeftOut is the size of an output that a read did not load.
	LeftOut int `json:"-"`
}

// Entry is one line of a saga's story.
type Entry struct {
	Kind    EntryKind    `json:"kind"`
	Step    address.Step `json:"step,omitempty"`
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
	EntryRound        EntryKind = "round"         // a part begins again; Attempt counts its rounds from 1
	EntryElse         EntryKind = "else"          // a part's Else begins, for the cause given
	EntryDropped      EntryKind = "dropped"       // the saga goes on without a part
	EntryPartRollback EntryKind = "part_rollback" // Step is the part
	EntryChild        EntryKind = "child"         // Code is its name, and Message its ID
	EntryEnded        EntryKind = "ended"
)
