package participant

import (
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

// CodeUndone is the code of the refusal that an action gets after its undo.
const CodeUndone = "undone"

// The guard's own answers. Test for them with [errors.Is].
var (
	// ErrUndone is a definite refusal: the action's undo has already run.
	ErrUndone = errors.New("participant: the action was undone, so it cannot run again under this key")
	// ErrMismatch leaves the outcome unknown, since the key's first call may
	// have had an effect.
	ErrMismatch = errors.New("participant: the key was first used for a different request: repeat that request exactly, or use a new key for a new one")
	// ErrPurged leaves the outcome unknown: the call is so old that its record
	// may have been pruned.
	ErrPurged = errors.New("participant: the call is older than the guard's records, so it cannot tell whether it ran: check the business tables and settle it by hand, and consider a longer Config.Retention")
	// ErrBusy postpones a call that could not get its key in time.
	ErrBusy = errors.New("participant: another call with this key is still running, or the database is not answering")
	// ErrInvalid marks a request that the guard cannot take. Nothing was done.
	ErrInvalid = errors.New("participant: invalid request")
	// ErrTxOwned is what business code gets for trying to end its transaction.
	ErrTxOwned = errors.New("participant: only the guard may end its transaction: return nil to commit, or an error to roll back")

	// errEnded is unknown, since SQL sent behind a ROLLBACK commits by itself.
	errEnded       = fmt.Errorf("the handler sent COMMIT or ROLLBACK: %w", ErrTxOwned)
	errUnconfirmed = errors.New("it is not known to be durable")
	errConflict    = errors.New("participant: the transaction collided with another and was rolled back")
)

// The SQLSTATEs that the guard tells apart.
const (
	uniqueViolation      = "23505"
	idleTooLong          = "25P03"
	serializationFailure = "40001"
	deadlock             = "40P01"
)

func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}

func collided(err error) bool {
	state := sqlState(err)
	return state == serializationFailure || state == deadlock
}

// rejected reports whether Postgres itself turned the transaction down: for bad
// data, a constraint, its state, a lost cursor or access, or a trigger's
// exception. Other classes may come from a pooler or a server on its way down.
func rejected(err error) bool {
	switch state := sqlState(err); state[:min(2, len(state))] {
	case "22", "23", "25", "34", "42", "P0":
		return true
	}
	return false
}
