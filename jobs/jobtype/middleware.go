package jobtype

import (
	"context"
	"encoding/json"

	"github.com/oxbow/oxbow/saga"
)

// Middleware runs around every function of a saga that a worker calls, on that
// function's goroutine. next calls it with the context that it is given, and returns
// the function's own error or lets its panic through.
//
// What a middleware returns never changes the outcome of a call that was made. If it
// returns an error without calling next, nothing was sent: the step is tried again,
// at the cost of an attempt unless the error is a saga.Postpone.
type Middleware func(ctx context.Context, call HandlerCall, next func(context.Context) error) error

// HandlerCall tells a [Middleware] what is being called.
type HandlerCall struct {
	SagaID  string
	Name    string
	Version int
	Ref     string
	Tenant  string
	// Parent is the key of the call that started the saga, if it is a child.
	Parent string
	// Input is the saga's own, unmasked.
	Input json.RawMessage

	// Step is the step's name, and Index its place in each fan-out and round around it.
	Step  string
	Index []int
	// Op says which of the step's functions it is.
	Op      saga.Op
	Key     string
	Attempt int
	InDoubt bool
}
