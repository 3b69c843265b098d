package machine

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/oxbow/oxbow/internal/address"
)

// OutputRef says which row of history holds a step's result.
type OutputRef struct {
	Step     address.Step
	Revision int64
}

// Outputs returns the committed results by step ID, with nil for each that has not
// been loaded. Only Commit, Fold and Fill write to the map.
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
	if s.results.Values[string(id)] = value; value == nil {
		s.unloaded++
	}
	s.secrets.note(string(id))
}

func (s *State) isUnloaded(id address.Step) bool {
	value, known := s.results.Values[string(id)]
	return known && value == nil
}

// Fill supplies a result that was left out of a read.
func (s *State) Fill(ref OutputRef, value json.RawMessage) {
	if value == nil {
		s.Damage(fmt.Sprintf("the result of %s is missing from revision %d", ref.Step, ref.Revision))
		return // it stays nil, which no handler can decode
	}
	s.keepOutput(ref.Step, value)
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

// Loaded reports whether every result is in [State.Outputs].
func (s *State) Loaded() bool { return s.unloaded == 0 }

// AllUnloaded returns every result that [State.Run] would lack.
func (s *State) AllUnloaded() []OutputRef {
	if s.unloaded == 0 {
		return nil
	}
	return s.Unloaded(s.order...)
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

// TasksNeed returns the results that the steps under way are given: the list that
// each is an item of, and its own result if it is being undone. A call with no attempt
// to spare gets them all, since waiting for one could use it up.
func (s *State) TasksNeed() []OutputRef {
	if s.unloaded == 0 {
		return nil
	}
	var steps []address.Step
	for _, r := range s.active {
		if r.sends() && s.onceOnly(r) {
			return s.AllUnloaded()
		}
		if steps = append(steps, r.ID); s.node(r).FanOut != nil {
			steps = append(steps, s.node(r).FanOut.On(r.ID.Path()))
		}
	}
	slices.Sort(steps)
	return s.Unloaded(slices.Compact(steps)...)
}
