package saga

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/internal/usercode"
)

// Runnable is a definition of any input type. [*Definition] implements it.
type Runnable interface {
	// Plan returns the definition as data, or every mistake in it.
	Plan() (*Plan, error)
	// Invoke starts one handler on a goroutine of its own, and sends its answer
	// on the channel however it ends.
	Invoke(ctx context.Context, call Invocation) <-chan Answer
}

// Named is a [Runnable] that can say which it is without making its plan. [*Definition] implements it.
type Named interface {
	Runnable
	Name() string
	Version() int
}

// Op names one of a step's functions. Histories also have "items" for a fan-out's
// list, "accept" for an Await's verdict, "locks" for the lock keys, "not_before" for a
// step's time and "child" for a child's ending. An If and a Repeat decide by OpWhen.
type Op string

// The functions that a runner can invoke.
const (
	OpDo        Op = "do"
	OpProbe     Op = "probe"
	OpUndo      Op = "undo"
	OpUndoByKey Op = "undo_by_key"
	OpWhen      Op = "when"
)

// LocksStep is the name under which a saga takes its locks.
const LocksStep = "$locks"

// Invocation is a [Call] as data. A [Runnable] that wraps another passes it on whole.
type Invocation struct {
	Op                Op
	SagaID, Ref, Step string
	Tenant            string
	Index             []int
	Attempt           int
	InDoubt           bool
	FirstSent         time.Time
	Locks             []Lock
	Input             json.RawMessage
	// Payload is the result being undone, or the signal being accepted.
	Payload json.RawMessage
	// Status, Cause and Dropped are the ending that Finally is told.
	Status  Status
	Cause   *Cause
	Dropped []DroppedPart
	// Child is the saga that the call asked for, once that has completed.
	Child *Run

	loan
}

type loan = plumbing.Hidden[plumbing.Loan]

func (v *Invocation) key() string { return address.Key(v.SagaID, v.stepID(), plumbing.IsUndo(v.Op)) }

func (v *Invocation) forwardKey() string   { return address.Key(v.SagaID, v.stepID(), false) }
func (v *Invocation) stepID() address.Step { return address.At(v.Step, address.PathOf(v.Index)) }

// scope is one invocation in progress.
type scope struct {
	Invocation
	saga     string
	handlers map[string]handler
	fault    atomic.Pointer[string]
	// err is what the handler returned.
	err       error
	launch    atomic.Pointer[launch]
	usedChild atomic.Bool
}

func (s *scope) loan() *plumbing.Loan { return plumbing.Of(&s.Invocation) }

// abort parks the saga and ends the calling goroutine. A panic would do, but on
// a goroutine that the handler started it would take the process down.
// The handler may outlive that goroutine, so its context ends first: whatever it
// goes on to send would be built on a missing value.
func (s *scope) abort(format string, args ...any) {
	fault := fmt.Sprintf(format, args...)
	s.fault.CompareAndSwap(nil, &fault)
	s.loan().Cancel()
	runtime.Goexit()
}

// Invoke implements [Runnable].
func (d *Definition[In]) Invoke(ctx context.Context, call Invocation) <-chan Answer {
	s := &scope{Invocation: call, saga: d.name, handlers: d.compiled().handlers}
	if loan := s.loan(); loan.Cancel == nil {
		ctx, loan.Cancel = context.WithCancel(ctx)
	}
	answered := make(chan Answer, 1)
	go func() {
		answer := Answer{Outcome: OutcomeUnknown, Message: "the handler ended its goroutine without returning"}
		plumbing.Of(&answer).Panicked = true // until the handler returns
		defer func() {
			if p := recover(); p != nil {
				answer.Message = fmt.Sprintf("panic: %s\n%s", usercode.Text(p), debug.Stack())
			}
			if fault := s.fault.Load(); fault != nil {
				answer = Answer{Outcome: OutcomeBroken, Message: *fault}
			}
			answered <- answer
		}()
		h, ok := s.handlers[s.Step]
		if !ok || h.run == nil {
			s.abort("saga %q has no step %q", s.saga, s.Step)
		}
		answer = s.through(context.WithValue(ctx, scopeKey{}, s), h.run)
	}()
	return answered
}

func (s *Step[In, Out]) run(ctx context.Context, sc *scope) Answer {
	if sc.Op == plumbing.OpDecode {
		decoded[Out](sc, "output", sc.Payload)
		return Answer{Outcome: OutcomeDone}
	}
	if sc.Op == plumbing.OpDefault && s.fallback != nil {
		return encoded(*s.fallback)
	}
	call := callOf[In](sc)
	switch {
	case sc.Op == OpDo && s.do != nil:
		out, err := s.do(ctx, call)
		if sc.err = err; err != nil {
			return answerBeside(out, err)
		}
		return encoded(out)
	case sc.Op == OpProbe && s.probe != nil:
		out, err := s.probe(ctx, call)
		if sc.err = err; err != nil {
			return answerBeside(out, err)
		}
		if out == nil {
			return Answer{Outcome: OutcomeNothing}
		}
		return encoded(*out)
	case sc.Op == OpUndo && s.undo != nil:
		sc.err = s.undo(ctx, Undo[In, Out]{call, sc.forwardKey(), decoded[Out](sc, "stored output", sc.Payload)})
		return AnswerOf(sc.err)
	case sc.Op == OpUndoByKey && s.undoByKey != nil:
		sc.err = s.undoByKey(ctx, call, sc.forwardKey())
		return AnswerOf(sc.err)
	case sc.Op == OpWhen && s.when != nil:
		return verdict(s.when(call))
	case sc.Op == plumbing.OpNotBefore && s.notBefore != nil:
		return timed(s.notBefore(call))
	case sc.Op == plumbing.OpAccept && s.plan.Kind == KindAwait:
		return s.judge(call, sc)
	}
	// A newer deploy of this version may have the function that this one lacks.
	return Answer{Outcome: OutcomePostponed, Wait: 5 * time.Second, Message: fmt.Sprintf("this worker's step has no %s function", sc.Op)}
}

func (s *Step[In, Out]) judge(call Call[In], sc *scope) Answer {
	signal := decoded[Out](sc, "signal", sc.Payload)
	if s.accept != nil {
		if sc.err = s.accept(call, signal); sc.err != nil {
			answer := AnswerOf(sc.err)
			if answer.Outcome != OutcomeFailed {
				answer.Outcome, answer.Code = OutcomeFailed, CodeRejected
			}
			return answer
		}
	}
	return Answer{Outcome: OutcomeDone, Output: sc.Payload}
}

// timed is the answer that names a step's time.
func timed(t time.Time) Answer {
	if time.Until(t) > longest {
		return Answer{Outcome: OutcomeBroken, Message: fmt.Sprintf("NotBefore gave %v, which is more than 100 years away", t)}
	}
	answer := Answer{Outcome: OutcomeDone}
	plumbing.Of(&answer).At = t
	return answer
}

func callOf[In any](s *scope) Call[In] {
	return Call[In]{
		SagaID: s.SagaID, Ref: s.Ref, Tenant: s.Tenant, Step: s.Step, Key: s.key(), Attempt: s.Attempt, InDoubt: s.InDoubt,
		FirstSent: s.FirstSent, Index: slices.Clone(s.Index), Locks: slices.Clone(s.Locks),
		Input: decoded[In](s, "input", s.Input), scope: s,
	}
}

// answerBeside is AnswerOf for an error that came with a result. The result is
// not stored, so this is the only chance to take its secrets out of the text.
func answerBeside(result any, err error) Answer {
	answer := AnswerOf(err)
	if secrets := payload.SecretsIn(result); len(secrets) > 0 {
		answer.Message, answer.Code = payload.HideUncut(answer.Message, secrets), payload.RedactCode(answer.Code, secrets...)
	}
	return answer
}

func encoded[T any](value T) Answer {
	output, err := payload.Encode(value)
	if err != nil {
		return Answer{Outcome: OutcomeBroken, Message: "the result cannot be written as JSON: " + err.Error()}
	}
	return Answer{Outcome: OutcomeDone, Output: output}
}

func decoded[T any](s *scope, what string, data json.RawMessage) T {
	value, err := payload.Decode[T](data)
	if err != nil {
		s.abort("the %s does not decode as %T: %v", what, value, err)
	}
	return value
}
