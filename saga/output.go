package saga

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/payload"
)

// Source holds a saga's results: a [Call], [Undo], [Ended] or [*Run].
type Source interface {
	// results returns the outputs of the named step that the holder can see, in
	// item order, and the call in progress, if any.
	results(step string) ([]json.RawMessage, *scope)
	// undone reports whether the named step's effect no longer stands.
	undone(step string) bool
}

// Output returns the step's result. Inside a fan-out that is the result for the
// same item.
//
// In a handler, asking for a result that is not there (the step was skipped,
// has not run or ran for many items) cancels the call's context, ends the
// calling goroutine and parks the saga. From a [*Run] it gives the zero value.
// Use [Step.Lookup] to tell.
func (s *Step[In, Out]) Output(src Source) Out {
	outputs := s.Outputs(src)
	if len(outputs) == 1 {
		return outputs[0]
	}
	if _, running := src.results(""); running != nil {
		running.abort("Output of step %q was asked for, but it has %d results; use Lookup for a step that may be skipped or not run, and Outputs for one that is fanned out", s.plan.Name, len(outputs))
	}
	var zero Out
	return zero
}

// Lookup is [Step.Output] for a step that may have no result. It reports false if
// the step was skipped, has not run or has been undone. Undos see every result.
func (s *Step[In, Out]) Lookup(src Source) (out Out, found bool) {
	if results, _ := src.results(s.plan.Name); len(results) == 0 || src.undone(s.plan.Name) {
		return out, false
	}
	if _, running := src.results(""); running != nil {
		return s.Output(src), true
	}
	if outputs := s.Outputs(src); len(outputs) == 1 {
		return outputs[0], true
	}
	return out, false
}

// Outputs returns the step's results: none if it was skipped or has not run,
// and one per item, in order, if it was fanned out. A result that does not
// decode parks the saga or, from a [*Run], is left out.
func (s *Step[In, Out]) Outputs(src Source) []Out {
	found, running := src.results(s.plan.Name)
	var outputs []Out
	for _, data := range found {
		out, err := payload.Decode[Out](data)
		if err == nil {
			outputs = append(outputs, out)
		} else if running != nil {
			running.abort("the output of step %q does not decode as %T: %v", s.plan.Name, out, err)
		}
	}
	return outputs
}

func (r *Run) undone(step string) bool {
	return slices.ContainsFunc(r.Steps, func(s StepRun) bool { return s.Name == step && s.State == StepUndone })
}

// Only Finally runs after undos and is not one itself.
func (c Call[In]) undone(step string) bool { return slices.Contains(c.scope.loan().Undone, step) }

func (r *Run) results(step string) ([]json.RawMessage, *scope) {
	if output, ok := r.Outputs[step]; ok {
		return []json.RawMessage{output}, nil
	}
	return valuesOf(r.Outputs, fannedOut(r.Outputs, step)), nil
}

func (c Call[In]) results(step string) (found []json.RawMessage, _ *scope) {
	s := c.scope
	if s == nil {
		panic("saga: this Call was built by hand and has no outputs; run the handler with package sagatest")
	}
	target, known := s.handlers[step]
	if !known || s.loan().Outputs == nil {
		return nil, s
	}
	// The caller's indexes apply for as long as both steps are in the same fan-outs.
	own, shared := s.handlers[s.Step].fans, 0
	for shared < min(len(own), len(target.fans), len(s.Index)) && own[shared] == target.fans[shared] {
		shared++
	}
	id := string(address.At(step, address.PathOf(s.Index[:shared])))
	var ids []string
	s.loan().Outputs(func(outputs map[string]json.RawMessage) {
		if shared < len(target.fans) {
			ids = fannedOut(outputs, id)
		} else if _, ok := outputs[id]; ok {
			ids = []string{id}
		}
		found = valuesOf(outputs, ids)
	})
	if s.loan().Fetch != nil && slices.ContainsFunc(found, func(value json.RawMessage) bool { return value == nil }) {
		found = s.loan().Fetch(ids)
	}
	return found, s
}

func valuesOf(outputs map[string]json.RawMessage, ids []string) []json.RawMessage {
	values := make([]json.RawMessage, len(ids))
	for i, id := range ids {
		values[i] = outputs[id]
	}
	return values
}

// fannedOut returns the IDs of the items under id that have a result, in order.
func fannedOut(outputs map[string]json.RawMessage, id string) []string {
	prefix := id + "."
	var indexes [][]string
	for other := range outputs {
		if index, ok := strings.CutPrefix(other, prefix); ok {
			indexes = append(indexes, strings.Split(index, "."))
		}
	}
	slices.SortFunc(indexes, func(a, b []string) int {
		return slices.CompareFunc(a, b, func(x, y string) int { return cmp.Or(len(x)-len(y), strings.Compare(x, y)) })
	})
	found := make([]string, len(indexes))
	for i, index := range indexes {
		found[i] = prefix + strings.Join(index, ".")
	}
	return found
}
