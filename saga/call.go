package saga

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/payload"
)

// Call is what a handler is given.
type Call[In any] struct {
	SagaID, Ref, Step string
	// Tenant is that of the saga's request or, in a child, of its parent.
	Tenant string
	// Key is the same on every attempt. Send it as the idempotency key.
	Key string
	// Attempt counts from 1.
	Attempt int
	// InDoubt is set when an earlier attempt may have had an effect.
	InDoubt bool
	// FirstSent is when the action was first sent, by the database's clock. An
	// undo carries the time of its action.
	FirstSent time.Time
	// Index holds the item or round of each fan-out, Repeat and Again around the step, outermost first.
	Index []int
	// Locks are the saga's locks, if its definition takes any.
	Locks []Lock
	// Input is the saga's input or, inside [ForEach], the item. Each call gets
	// its own copy.
	Input In

	scope *scope
}

// Undo is what a compensation is given. Its Key is ForwardKey plus ":undo".
type Undo[In, Out any] struct {
	Call[In]
	ForwardKey string
	Output     Out
}

// Ended is what [Definition.Finally] is given.
type Ended[In any] struct {
	Call[In]
	Status Status
	Cause  *Cause
	// Dropped lists the parts that were given up.
	Dropped []DroppedPart
}

// Lock is a semantic lock that a saga holds.
type Lock struct {
	Key string `json:"key"`
	// Token is higher for each later holder of Key. A service that remembers
	// the highest it has seen can refuse a holder whose time is up.
	Token     int64     `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}

// UUID returns Key as a version 4 UUID, for a provider that takes nothing else or
// limits a key's length. It too is the same on every attempt, and Settle takes it.
func (c Call[In]) UUID() string { return address.UUID(c.Key) }

// CheckKey is [Step.KeyTTL] for a client library, which knows how long its service
// remembers a key but does not build the step. If the call must not be sent, it
// returns an error for the handler to return, and the saga is stuck.
func (c Call[In]) CheckKey(ttl time.Duration) error {
	if c.scope == nil || ttl <= 0 || c.scope.loan().KeyAge < ttl {
		return nil
	}
	err := fmt.Errorf("the call is in doubt and was first sent over %v ago, so the service may have forgotten its key", ttl)
	return &marked{err: err, outcome: OutcomeNoEffect, code: CodeKeyExpired}
}

// Token returns the fencing token of the lock on key, or 0 if the saga did not
// take that lock.
func (c Call[In]) Token(key string) int64 {
	for _, lock := range c.Locks {
		if lock.Key == key {
			return lock.Token
		}
	}
	return 0
}

type scopeKey struct{}

// Logger returns the client's logger with the saga's ID, name, step and attempt
// attached. Outside a handler it returns the default logger.
func Logger(ctx context.Context) *slog.Logger {
	s, ok := ctx.Value(scopeKey{}).(*scope)
	if !ok {
		return slog.Default()
	}
	logger := s.loan().Logger
	if logger == nil {
		logger = slog.Default()
	}
	logger = logger.With("saga_id", s.SagaID, "saga", s.saga, "step", string(s.stepID()), "attempt", s.Attempt)
	if scrubber := s.loan().Scrubber; scrubber != nil {
		return payload.Scrubbed(logger, scrubber)
	}
	return logger
}
