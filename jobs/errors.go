package jobs

import (
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobtype"
)

// Refusals, for errors.Is. The error returned also names the cause and the remedy.
var (
	// ErrNotFound means that there is no such saga, key or lock.
	ErrNotFound = machine.ErrNotFound
	// ErrConflict means that something else was said first: other input under the
	// ref, another signal or answer, or another plan under the version.
	ErrConflict = machine.ErrConflict
	// ErrStale means that the saga has changed since the operator saw it.
	ErrStale = machine.ErrStale
	// ErrTooLate means that the step no longer waits for the signal.
	ErrTooLate = machine.ErrTooLate
	// ErrNeedsForce means that a retry could repeat an effect, because the service
	// may have forgotten the key.
	ErrNeedsForce = machine.ErrForce

	// ErrInvalid means that the request is wrong. Those below are kinds of it.
	ErrInvalid = machine.ErrInvalid
	// ErrUnknownSaga means that no definition has the name and version.
	ErrUnknownSaga = engine.ErrUnknownSaga
	// ErrUnknownSignal means that the saga has no Await of that name.
	ErrUnknownSignal = engine.ErrUnknownSignal
	// ErrShape means that an input, output or signal does not fit its type.
	ErrShape = engine.ErrShape
	// ErrEmptyOutput means that the output for [MarkDone] or [Client.Settle] is empty, or its ID is, and that was not allowed.
	ErrEmptyOutput = engine.ErrEmptyOutput
	// ErrLimit means that something is past one of the [Limits].
	ErrLimit = engine.ErrLimit
)

// RequestError is how EnqueueMany refuses. Its Index says which request, from 0,
// and its Err says why.
// Its fields are those of [jobtype.RequestError].
type RequestError = jobtype.RequestError
