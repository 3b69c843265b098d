package plan

import (
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// Key returns the idempotency key of a call.
func Key(call saga.Invocation) string {
	return address.Key(call.SagaID, address.At(call.Step, address.PathOf(call.Index)), plumbing.IsUndo(call.Op))
}
