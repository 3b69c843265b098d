package machine

import (
	"cmp"

	"github.com/oxbow/oxbow/saga"
)

// The JSON names in this file are a stored format.

// Head is what a saga knows apart from its steps.
type Head struct {
	// Scope is the outermost: the saga itself.
	Scope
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
	// Metered means that the saga is subject to a limit on its bytes. See [MeteredFrom].
	Metered bool `json:"metered,omitempty"`
	// Contradictions, and how many of them are Acknowledged, are counted where they hold up a choice.
	Contradictions int `json:"contradictions,omitempty"`
	Acknowledged   int `json:"acknowledged,omitempty"`

	// Restore is the last restore that the saga has heard of. Unsure is the time
	// from which its history may be incomplete, until an operator says that it is not.
	Restore int64   `json:"restore,omitempty"`
	Unsure  Instant `json:"unsure,omitempty"`
	// Vouched is the last restore after which an operator has said that the saga goes forward.
	Vouched int64 `json:"vouched,omitempty"`
	// Withheld is a rollback that waits for that.
	Withheld *saga.Cause `json:"withheld,omitempty"`
}

// pendingRollback is the cause of one that waits for the pivot's answer or, after a restore, for a person.
func (h *Head) pendingRollback() *saga.Cause { return cmp.Or(h.Cancel, h.Withheld) }

type abandonment struct {
	Cause     saga.Cause `json:"cause"`
	Owed      []string   `json:"owed,omitempty"`
	Undecided []string   `json:"undecided,omitempty"`
}
