package plumbing

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/oxbow/oxbow/internal/payload"
)

// The values of saga.Op that only the engine asks for. They are stored in histories.
const (
	OpItems  = "items"  // a fan-out's list
	OpAccept = "accept" // an Await's verdict on Payload
	OpLocks  = "locks"  // the lock keys, under saga.LocksStep
	OpDecode = "decode" // only checks that Payload decodes as the step's output
)

// IsUndo reports whether a saga.Op compensates.
func IsUndo[Op ~string](op Op) bool { return op == "undo" || op == "undo_by_key" }

// Loan is hidden in a saga.Invocation: what the engine lends a handler for one call.
type Loan struct {
	// KeyAge is how long the service must have remembered a key for the call to be safe.
	KeyAge time.Duration
	// Undone names, for Finally, the steps whose undo has succeeded.
	Undone []string
	// Outputs lends read the saga's results by step ID.
	Outputs func(read func(map[string]json.RawMessage))
	// Fetch loads results that Outputs holds as nil.
	Fetch  func(ids []string) []json.RawMessage
	Logger *slog.Logger
	// Scrubber, if set, is for what the handler logs.
	Scrubber func() *payload.Scrubber
	// Cancel, if set, ends the call's context, which then needs no child of its own.
	Cancel context.CancelFunc
}

// Marks are hidden in a saga.Answer, and refine its outcome.
type Marks struct {
	// Accepted marks a pending call that must not be sent again.
	Accepted bool
	// Unconfirmed marks an unknown that is a refusal of this attempt alone.
	Unconfirmed bool
}

// Typed is hidden in a saga.Request: the request as its definition made it.
type Typed struct {
	Name    string
	Version int
	Input   json.RawMessage
	// Err says why the input could not be encoded.
	Err error
}
