package saga

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
)

// Definition is a named, versioned saga over input In. It is immutable: each
// option returns a copy.
type Definition[In any] struct {
	name     string
	version  int
	nodes    []Node[In]
	deadline time.Duration
	finally  *Step[In, struct{}]
	lockTTL  time.Duration
	lockKeys *func(In) []string

	compiled func() *compiler
}

// Define makes a saga of nodes, run in order. Mistakes are reported together by
// jobs.NewClient. Change version, which counts from 1, whenever the steps or
// their types change.
func Define[In any](name string, version int, nodes ...Node[In]) *Definition[In] {
	return Definition[In]{name: name, version: version, nodes: slices.Clone(nodes)}.sealed()
}

func (d Definition[In]) sealed() *Definition[In] {
	d.compiled = sync.OnceValue(d.compile)
	return &d
}

// Deadline acts as a cancel when the saga has run for limit. Past the pivot it
// only marks the saga overdue.
func (d Definition[In]) Deadline(limit time.Duration) *Definition[In] {
	d.deadline = limit
	return d.sealed()
}

// Finally runs fn as a retriable step called "finally" on every ending, before
// the saga reports that ending.
func (d Definition[In]) Finally(fn func(context.Context, Ended[In]) error) *Definition[In] {
	return d.EndWith(Finally(fn))
}

// EndWith is [Definition.Finally] with a step's options. Make the step with [Finally].
func (d Definition[In]) EndWith(step *Step[In, struct{}]) *Definition[In] {
	d.finally = cmp.Or(step, Finally[In](nil))
	return d.sealed()
}

// Finally makes the step for [Definition.EndWith]. It takes any option of a
// [Retriable] step but When, Delay and NotBefore.
func Finally[In any](fn func(context.Context, Ended[In]) error) *Step[In, struct{}] {
	step := Retriable[In, struct{}](FinallyStep, nil)
	if fn != nil {
		step.do = func(ctx context.Context, c Call[In]) (struct{}, error) {
			ended := Ended[In]{Call: c, Status: c.scope.Status, Cause: c.scope.Cause, Dropped: c.scope.Dropped}
			return struct{}{}, fn(ctx, ended)
		}
	}
	return step
}

// Name returns the name that the saga was given.
func (d *Definition[In]) Name() string { return d.name }

// Version returns the version that the saga was given.
func (d *Definition[In]) Version() int { return d.version }

// Locks takes all of the keys together before the first step, first come first
// served, and frees them when the saga ends or ttl has passed. Losing them
// before the pivot is dispatched rolls the saga back.
func (d Definition[In]) Locks(ttl time.Duration, keys func(In) []string) *Definition[In] {
	d.lockTTL, d.lockKeys = ttl, &keys
	return d.sealed()
}

// The priorities of a [Request].
const Low, Normal, High = -1, 0, 1

// Request asks for one saga. Get one from [Definition.Request] or, without the
// saga's code, fill in the fields.
type Request struct {
	Name string
	// Version 0 means the highest version that a worker serves.
	Version int
	// Ref is the caller's name for this saga, such as an order number. Asking
	// twice with the same Ref and equal input starts one saga.
	Ref   string
	Input json.RawMessage
	// StartAt, if set, holds the saga until then.
	StartAt time.Time
	// Tenant says whose work the saga is, in up to 255 bytes. Tenants take turns
	// wherever sagas wait, and one that is alone may use all of the capacity.
	Tenant string
	// Priority is Low, Normal or High. A higher one goes first, and a lower one still
	// gets one turn for every ten.
	Priority int

	typed
}

type typed = plumbing.Hidden[*plumbing.Typed]

// Request makes the request that starts this saga with input.
func (d *Definition[In]) Request(ref string, input In) Request {
	encoded, err := payload.Encode(input)
	if err != nil {
		err = fmt.Errorf("the input cannot be written as JSON: %w", err)
	}
	req := Request{Name: d.name, Version: d.version, Ref: ref, Input: encoded}
	*plumbing.Of(&req) = &plumbing.Typed{Name: d.name, Version: d.version, Input: encoded, Err: err}
	return req
}

// At returns the request, to start no earlier than t.
func (r Request) At(t time.Time) Request { r.StartAt = t; return r }
