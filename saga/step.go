package saga

import (
	"context"
	"math"
	"slices"
	"time"
)

// Forever is the [Step.KeyTTL] of a service that never takes an old key for a
// new one.
const Forever time.Duration = math.MaxInt64

// Policy bounds retries. The wait after the nth attempt is drawn evenly between
// zero and Initial doubled n-1 times, capped at Max. The zero Policy is the default.
type Policy struct {
	// MaxAttempts defaults to 20. With 1, only an operator ever repeats a call that
	// may have had an effect.
	MaxAttempts int `json:"max_attempts"`
	// Initial defaults to 500 ms, or Max if that is less.
	Initial time.Duration `json:"initial"`
	// Max defaults to 5 minutes, or Initial if that is more.
	Max time.Duration `json:"max"`
	// RideOut is how much longer a call is tried once its attempts have run out, if
	// giving up could only leave the saga stuck. Refusals and panics are no outage, and
	// do not get it. It is 12 hours in the default policy, and none in any other.
	RideOut time.Duration `json:"ride_out,omitempty"`
}

// Step is one action of a saga with input In and result Out. It is immutable:
// each option returns a copy, and definitions may share it.
type Step[In, Out any] struct {
	plan      PlanNode
	do        func(context.Context, Call[In]) (Out, error)
	undo      func(context.Context, Undo[In, Out]) error
	undoByKey func(context.Context, Call[In], string) error
	probe     func(context.Context, Call[In]) (*Out, error)
	when      func(Call[In]) bool
	accept    func(Call[In], Out) error
	notBefore func(Call[In]) time.Time
	fallback  *Out
	reminders []reminder[In]
}

type reminder[In any] struct {
	after time.Duration
	step  Node[In]
}

// Compensatable is a step before the pivot. If the saga rolls back after do has
// succeeded, undo is called with its result.
func Compensatable[In, Out any](name string, do func(context.Context, Call[In]) (Out, error), undo func(context.Context, Undo[In, Out]) error) *Step[In, Out] {
	return &Step[In, Out]{plan: PlanNode{Kind: KindCompensatable, Name: name}, do: do, undo: undo}
}

// NoUndo is a step before the pivot that only reads, or whose effect may stay.
func NoUndo[In, Out any](name string, do func(context.Context, Call[In]) (Out, error)) *Step[In, Out] {
	return &Step[In, Out]{plan: PlanNode{Kind: KindNoUndo, Name: name}, do: do}
}

// Pivot is the point of no return. If it fails the saga rolls back; once it is
// done nothing is undone.
func Pivot[In, Out any](name string, do func(context.Context, Call[In]) (Out, error)) *Step[In, Out] {
	return &Step[In, Out]{plan: PlanNode{Kind: KindPivot, Name: name}, do: do}
}

// Retriable is a step after the pivot. It is tried until it succeeds, and if its
// attempts run out the saga is stuck.
func Retriable[In, Out any](name string, do func(context.Context, Call[In]) (Out, error)) *Step[In, Out] {
	return &Step[In, Out]{plan: PlanNode{Kind: KindRetriable, Name: name}, do: do}
}

// Await waits for the signal called name, whose payload becomes its output. It
// fails if none comes within the given time, or if accept returns an error.
// accept should only inspect its arguments: it may be called more than once.
func Await[In, Out any](name string, within time.Duration, accept func(Call[In], Out) error) *Step[In, Out] {
	return &Step[In, Out]{plan: PlanNode{Kind: KindAwait, Name: name, Within: within}, accept: accept}
}

// Timeout bounds one attempt of the step, its probe or its undo. The default is
// 30 seconds.
func (s Step[In, Out]) Timeout(d time.Duration) *Step[In, Out] { s.plan.Timeout = d; return &s }

// Deadline bounds all attempts of the action together, from the first. By
// default only the policy does.
func (s Step[In, Out]) Deadline(d time.Duration) *Step[In, Out] { s.plan.Deadline = d; return &s }

// Retry sets the action's policy.
func (s Step[In, Out]) Retry(p Policy) *Step[In, Out] { s.plan.Retry = p; return &s }

// UndoRetry sets the undo's policy. Its MaxAttempts defaults to 1 if the action's is 1,
// unless it sets RideOut.
func (s Step[In, Out]) UndoRetry(p Policy) *Step[In, Out] { s.plan.UndoRetry = p; return &s }

// KeyTTL says how long the service remembers a key. Past it, a call in doubt is
// sent again only after a probe finds nothing, or by an operator's force. The
// default is 23 hours.
func (s Step[In, Out]) KeyTTL(d time.Duration) *Step[In, Out] { s.plan.KeyTTL = d; return &s }

// Probe asks the service what became of the key, before each resend of a call
// in doubt. It returns the result if the effect is there, nil if it finds
// nothing, or [Fail] if the service refused the key for good.
func (s Step[In, Out]) Probe(probe func(context.Context, Call[In]) (*Out, error)) *Step[In, Out] {
	s.probe, s.plan.Probe = probe, true
	return &s
}

// UndoByKey undoes an action whose outcome was never learned. It must succeed
// when there is nothing to undo, and must make the service refuse the action if
// that arrives later.
func (s Step[In, Out]) UndoByKey(undo func(ctx context.Context, c Call[In], forwardKey string) error) *Step[In, Out] {
	s.undoByKey, s.plan.UndoByKey = undo, true
	return &s
}

// When skips the step unless cond holds. The first verdict stored is final. A step
// with a [Step.Delay] or [Step.NotBefore] is asked both before and after its wait.
func (s Step[In, Out]) When(cond func(Call[In]) bool) *Step[In, Out] {
	s.when, s.plan.When = cond, true
	return &s
}

// Delay waits d before the step, holding no worker.
func (s Step[In, Out]) Delay(d time.Duration) *Step[In, Out] { s.plan.Delay = d; return &s }

// Service names what the step calls. Steps that name the same service share its
// circuit breaker and limits across all workers.
func (s Step[In, Out]) Service(name string) *Step[In, Out] { s.plan.Service = name; return &s }

// NotBefore waits until the time that at gives, holding no worker. It is asked
// once, as the step is reached.
func (s Step[In, Out]) NotBefore(at func(Call[In]) time.Time) *Step[In, Out] {
	s.notBefore, s.plan.NotBefore = at, true
	return &s
}

// ReadOnly says that a [NoUndo] or [Retriable] step changes nothing, as a poll does. It
// is then never in doubt, and may return [Pending] for longer than any key lasts.
func (s Step[In, Out]) ReadOnly() *Step[In, Out] { s.plan.ReadOnly = true; return &s }

// Remind runs one [NoUndo] step if an [Await] is still waiting when after has passed
// since it began. A reminder never holds the saga up, and its failure is only recorded.
func (s Step[In, Out]) Remind(after time.Duration, step Node[In]) *Step[In, Out] {
	s.reminders = append(slices.Clip(s.reminders), reminder[In]{after, step})
	return &s
}

// Default is stored as an [Await]'s signal if none comes in time, and is judged as any other.
func (s Step[In, Out]) Default(value Out) *Step[In, Out] {
	s.fallback, s.plan.Default = &value, true
	return &s
}

// Name returns the name that the step was given.
func (s *Step[In, Out]) Name() string { return s.plan.Name }
