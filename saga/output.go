package saga

import (
	"encoding/json"
	"iter"

	"github.com/oxbow/oxbow/internal/payload"
)

// Source holds a saga's results: a [Call], [Undo], [Ended] or [*Run].
type Source interface {
	// results returns those of the named step that the holder can see, in order.
	results(step string, reach reach) []result
	// dropped returns why the named part was given up.
	dropped(part string) *Cause
	sagaInput() json.RawMessage
	// running returns the call in progress, if any.
	running() *scope
}

// reach says which rounds an accessor looks at.
type reach uint8

const (
	latestRound   reach = iota // the holder's own, or else the last
	ownRound                   // the holder's own, or else all
	everyRound                 // all so far
	previousRound              // the one before the holder's
)

type result struct {
	// index is its item or round.
	index int
	value json.RawMessage
	// undone means that the saga's rollback has undone it.
	undone bool
}

// Output returns the step's result. Inside a fan-out that is the result for the
// same item, in a round that round's, and after the rounds the last one's.
//
// In a handler, asking for a result that is not there (the step was skipped,
// has not run, was undone by its part or ran for many items) cancels the call's
// context, ends the calling goroutine and parks the saga. From a [*Run] it gives
// the zero value. Use [Step.Lookup] to tell.
func (s *Step[In, Out]) Output(src Source) Out {
	out, _ := s.only(src, src.results(s.plan.Name, latestRound))
	return out
}

// Lookup is [Step.Output] for a step that may have no result. It reports false if
// the step was skipped, has not run or has been undone. Undos see every result.
func (s *Step[In, Out]) Lookup(src Source) (out Out, found bool) { return s.lookup(src, latestRound) }

// Previous is [Step.Lookup] for the round before the handler's own, such as the
// page that holds the next cursor. It reports false in the first round, and outside rounds.
func (s *Step[In, Out]) Previous(src Source) (out Out, found bool) {
	return s.lookup(src, previousRound)
}

func (s *Step[In, Out]) lookup(src Source, reach reach) (out Out, found bool) {
	results := src.results(s.plan.Name, reach)
	for _, r := range results {
		if !r.undone {
			return s.only(src, results)
		}
	}
	return out, false
}

func (s *Step[In, Out]) only(src Source, results []result) (out Out, found bool) {
	if len(results) == 1 {
		return s.decode(src, results[0])
	}
	if running := src.running(); running != nil {
		running.abort("Output of step %q was asked for, but it has %d results; use Lookup for a step that may be skipped or not run, and Items for one that is fanned out", s.plan.Name, len(results))
	}
	return out, false
}

// Outputs returns the step's results: none if it was skipped or has not run, and
// one per item or round, in order. An item with no result takes no place, so use
// [Step.Items] where positions matter. A result that does not decode parks the
// saga or, from a [*Run], is left out.
func (s *Step[In, Out]) Outputs(src Source) []Out {
	var outputs []Out
	for _, r := range src.results(s.plan.Name, ownRound) {
		if out, ok := s.decode(src, r); ok {
			outputs = append(outputs, out)
		}
	}
	return outputs
}

// Items yields the step's results that stand, each with the index of its item or
// round. In a round those are the earlier rounds' too. Where fan-outs and rounds
// nest, the index is that of the outermost which src is not inside.
func (s *Step[In, Out]) Items(src Source) iter.Seq2[int, Out] {
	return func(yield func(int, Out) bool) {
		for _, r := range src.results(s.plan.Name, everyRound) {
			if r.undone {
				continue
			}
			if out, ok := s.decode(src, r); ok && !yield(r.index, out) {
				return
			}
		}
	}
}

func (s *Step[In, Out]) decode(src Source, r result) (out Out, ok bool) {
	decoded, err := payload.Decode[Out](r.value)
	if err == nil {
		return decoded, true
	}
	if running := src.running(); running != nil {
		running.abort("the output of step %q does not decode as %T: %v", s.plan.Name, out, err)
	}
	return out, false
}

// InputOf returns the saga's input, also inside [ForEach], where [Call.Input] is the
// item. If it does not decode as In, that parks the saga or, from a [*Run], gives the zero value.
func InputOf[In any](src Source) (in In) {
	if running := src.running(); running != nil {
		return decoded[In](running, "saga's input", src.sagaInput())
	}
	if value, err := payload.Decode[In](src.sagaInput()); err == nil {
		return value
	}
	return in
}
