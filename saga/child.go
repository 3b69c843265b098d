package saga

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/oxbow/oxbow/internal/payload"
)

// Child makes an action that is a saga of its own. Give it to a step as its handler.
//
// The child starts once, in the commit that records it, and the parent waits with
// no worker. If the child completes, the step is done with what result makes of it;
// a nil result gives the zero value. If it is compensated the step has failed, and
// if it is abandoned the step is in doubt. When the parent no longer wants the
// step, the child is cancelled and its ending awaited.
//
// The child's name and version are part of the parent's definition: to change either,
// give the parent a new version.
func Child[In, Sub, Out any](def *Definition[Sub], input func(Call[In]) Sub, result func(*Run) Out) func(context.Context, Call[In]) (Out, error) {
	return childAction(def.title(), func(c Call[In]) (out Out, err error) {
		ended, err := childOf(c.scope, def, input, c)
		if err == nil && result != nil {
			out = result(ended)
		}
		return out, err
	})
}

// UndoChild makes an undo that is a saga of its own. It succeeds if the child
// completes. Any other ending makes the parent stuck.
func UndoChild[In, Sub, Out any](def *Definition[Sub], input func(Undo[In, Out]) Sub) func(context.Context, Undo[In, Out]) error {
	return childUndo(def.title(), func(u Undo[In, Out]) error {
		_, err := childOf(u.scope, def, input, u)
		return err
	})
}

// launch is a handler's request for a child.
type launch struct {
	def   Named
	input json.RawMessage
}

var errChildStarts = errors.New("the step is a child saga, which has yet to run")

// childOf returns the call's completed child or, the first time, asks for it.
func childOf[From, Sub any](s *scope, def *Definition[Sub], input func(From) Sub, call From) (*Run, error) {
	if s == nil {
		panic("saga: this Call was built by hand and cannot start a child; run the saga with package sagatest")
	}
	switch {
	case def == nil || def.compiled == nil:
		s.abort("the child's definition is nil or empty; make it with saga.Define")
	case input == nil:
		s.abort("the child %q has a nil input function; pass a function", def.name)
	case s.Op != OpDo && s.Op != OpUndo:
		s.abort("a child can only be a step's action or undo, and this is its %s function", s.Op)
	case s.usedChild.Swap(true):
		s.abort("the handler asks for two children; give each a step of its own")
	case s.Child != nil && (s.Child.Name != def.name || s.Child.Version != def.version):
		s.abort("the step started the child %s v%d and now asks for %s; deploy it as it was, or mark it done by hand", s.Child.Name, s.Child.Version, def.title())
	case s.Child != nil:
		return s.Child, nil
	}
	encoded, err := payload.Encode(input(call))
	if err != nil {
		s.abort("the input of the child %q cannot be written as JSON: %v", def.name, err)
	}
	s.launch.Store(&launch{def, encoded})
	return nil, errChildStarts
}

// withChild turns the answer of a handler that asked for a child into that request.
func (s *scope) withChild(answer Answer) Answer {
	switch asked := s.launch.Load(); {
	case s.Child != nil && (!s.usedChild.Load() || s.err != nil):
		// What the child did stands, whatever a function around saga.Child makes of it.
		return Answer{Outcome: OutcomeBroken, Message: fmt.Sprintf(
			"the child %s has completed, but the handler answered %s in its place; give the step saga.Child itself and retry, or mark it done by hand", s.Child.ID, answer.Outcome)}
	case asked == nil:
		return answer
	case !errors.Is(s.err, errChildStarts):
		return Answer{Outcome: OutcomeBroken, Message: fmt.Sprintf("the handler called saga.Child and then answered %s; return the child's result and error as they are", answer.Outcome)}
	default:
		return Answer{Outcome: OutcomePending, Child: asked.def, Output: asked.input}
	}
}
