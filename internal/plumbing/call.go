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
	OpItems     = "items"      // a fan-out's list
	OpAccept    = "accept"     // an Await's verdict on Payload
	OpLocks     = "locks"      // the lock keys, under saga.LocksStep
	OpNotBefore = "not_before" // a step's time
	OpChild     = "child"      // a look at the saga that a call started
	OpDefault   = "default"    // the value that an Await takes for its signal
	OpDecode    = "decode"     // only checks that Payload decodes as the step's output
)

// IsUndo reports whether a saga.Op compensates.
func IsUndo[Op ~string](op Op) bool { return op == "undo" || op == "undo_by_key" }

// Loan is hidden in a saga.Invocation: what the engine lends a handler for one call.
type Loan struct {
	// KeyAge is how long the service must have remembered a key for the call to be safe.
	KeyAge time.Duration
	// SagaInput is the saga's own, where the call's may be an item.
	SagaInput json.RawMessage
	// Results lends read what the saga has committed.
	Results func(read func(*Results))
	// Around, if set, is the client's middleware. next gives the handler's own error.
	Around func(ctx context.Context, next func(context.Context) error) error
	// Fetch loads values that Results holds as nil.
	Fetch  func(ids []string) []json.RawMessage
	Logger *slog.Logger
	// Scrubber, if set, is for what the handler logs.
	Scrubber func() *payload.Scrubber
	// Cancel, if set, ends the call's context, which then needs no child of its own.
	Cancel context.CancelFunc
}

// Results is what handlers can read of a saga, by step ID.
type Results struct {
	Values map[string]json.RawMessage
	// Counts holds each fan-out's items, and the rounds that each node with rounds has begun.
	Counts map[string]int
	// Undone has the steps whose undo has succeeded, with true for those that a part undid.
	Undone  map[string]bool
	Dropped map[string]Cause
}

// Cause is a saga.Cause.
type Cause struct{ Step, Code, Message string }

// Marks are hidden in a saga.Answer, and refine its outcome.
type Marks struct {
	// Accepted marks a pending call that must not be sent again.
	Accepted bool
	// Unconfirmed marks an unknown that is a refusal of this attempt alone.
	Unconfirmed bool
	// Panicked marks an unknown that is the handler's own fault.
	Panicked bool
	// At is the answer to OpNotBefore.
	At time.Time
	// Hearsay marks an output that came by Settle, where a mistake can leave it empty.
	Hearsay bool
}

// Typed is hidden in a saga.Request: the request as its definition made it.
type Typed struct {
	Name    string
	Version int
	Input   json.RawMessage
	// Err says why the input could not be encoded.
	Err error
}

// AsIs is an output for Settle that is right even if it is empty.
type AsIs struct{ Output any }

// Open takes an output out of any AsIs, and marks whether it is still to be judged.
func (m *Marks) Open(output any) any {
	confirmed, ok := output.(AsIs)
	if m.Hearsay = !ok; ok {
		return confirmed.Output
	}
	return output
}

// Carried is hidden in a saga.Run.
type Carried struct {
	// Baggage may hold secrets, which the doors must know in order to hide them.
	Baggage string
}
