package machine

import (
	"encoding/json"
	"fmt"

	"github.com/oxbow/oxbow/internal/address"
)

// OutputRef says which row of history holds a step's result.
type OutputRef struct {
	Step     address.Step
	Revision int64
}

// InputRef stands for the saga's input.
var InputRef OutputRef

// Outputs returns the committed results by step ID, with nil for each that has not
// been loaded. Only Commit, Fold, Fill and Spare write to the map.
func (s *State) Outputs() map[string]json.RawMessage { return s.results.Values }

// output returns a step's result, committed or not.
func (s *State) output(id address.Step) json.RawMessage {
	for _, row := range s.draft.rows {
		if row.OutputOf == id {
			return row.Output
		}
	}
	return s.results.Values[string(id)]
}

func (s *State) keepOutput(id address.Step, value json.RawMessage) {
	if s.isUnloaded(id) {
		s.unloaded--
	}
	s.size.loaded += int64(len(value) - len(s.results.Values[string(id)]))
	if s.results.Values[string(id)] = value; value == nil {
		s.unloaded, s.away = s.unloaded+1, append(s.away, OutputRef{id, s.records[id].outputAt})
	}
	s.secrets.note(string(id))
}

func (s *State) arrive(id address.Step, value json.RawMessage) {
	if s.keepOutput(id, value); s.arrivals != nil {
		s.arrivals = append(s.arrivals, id)
	}
}

// TakeArrivals returns the steps that have got a result since it was last called.
func (s *State) TakeArrivals() []address.Step {
	steps := s.arrivals
	if steps == nil {
		for id := range s.results.Values {
			steps = append(steps, address.Step(id))
		}
	}
	s.arrivals = []address.Step{}
	return steps
}

func (s *State) isUnloaded(id address.Step) bool {
	value, known := s.results.Values[string(id)]
	return known && value == nil
}

// Fill supplies a value that was left out of a read.
func (s *State) Fill(ref OutputRef, value json.RawMessage) {
	switch {
	case ref == InputRef:
		s.Input, s.InputLeftOut, s.secrets.plan = value, 0, nil
		if value == nil {
			s.Damage("its input is missing")
		}
	case value == nil: // it stays nil, which no handler can decode
		s.Damage(fmt.Sprintf("the result of %s is missing from revision %d", ref.Step, ref.Revision))
	default:
		s.keepOutput(ref.Step, value)
	}
}

// Lacks reports whether ref's value has yet to be loaded.
func (s *State) Lacks(ref OutputRef) bool {
	if ref == InputRef {
		return s.InputLeftOut > 0
	}
	return s.isUnloaded(ref.Step) && s.records[ref.Step].outputAt == ref.Revision
}

// Unloaded returns those of the steps whose results have not been loaded.
func (s *State) Unloaded(steps ...address.Step) (refs []OutputRef) {
	for _, id := range steps {
		if s.isUnloaded(id) {
			refs = append(refs, OutputRef{id, s.records[id].outputAt})
		}
	}
	return refs
}

// Loaded reports whether the input and every result are loaded.
func (s *State) Loaded() bool { return s.unloaded == 0 && s.InputLeftOut == 0 }

// AllUnloaded returns every value that [State.Run] would lack.
func (s *State) AllUnloaded() []OutputRef {
	if s.unloaded == 0 {
		return s.unloadedInput()
	}
	return append(s.unloadedInput(), s.Unloaded(s.order...)...)
}

func (s *State) unloadedInput() []OutputRef {
	if s.InputLeftOut > 0 {
		return []OutputRef{InputRef}
	}
	return nil
}

// UnloadedSince is AllUnloaded without the values that an earlier call gave, along
// with mark. Those who may read [State.Outputs] may call it.
func (s *State) UnloadedSince(mark int) (refs []OutputRef, next int) {
	if mark == 0 {
		refs, mark = s.unloadedInput(), 1
	}
	for _, ref := range s.away[mark-1:] {
		if s.isUnloaded(ref.Step) {
			refs = append(refs, ref)
		}
	}
	return refs, len(s.away) + 1
}

// Needs returns the results that must be loaded before event is applied.
func (s *State) Needs(event Event) []OutputRef {
	switch e := event.(type) {
	case Answered:
		return s.Unloaded(e.Step)
	case Settled:
		return s.Unloaded(e.Step)
	}
	return nil
}

// Missing returns what must be loaded for t, which may be nil, to be complete: the
// input, the list that it is an item of, and the result that it undoes. A call with
// no attempt to spare gets every result, since waiting for one could use it up.
func (s *State) Missing(t *Task) []OutputRef {
	if s.unloaded == 0 || t == nil {
		return s.unloadedInput()
	}
	if r := s.records[t.StepID]; r.sends() && s.onceOnly(r) {
		s.size.keepsAll = true
		return s.AllUnloaded()
	}
	refs := append(s.unloadedInput(), s.Unloaded(t.StepID)...)
	if list := t.Node.FanOut; list != nil {
		refs = append(refs, s.Unloaded(list.On(t.StepID.Path()))...)
	}
	return refs
}
