package machine

import "github.com/oxbow/oxbow/internal/plumbing"

// Results returns what handlers can read. Only Commit, Fold, Fill and Spare write to it.
func (s *State) Results() *plumbing.Results { return &s.results }

// publish brings Results up to a committed record.
func (s *State) publish(r *Record) {
	all, id := &s.results, string(r.ID)
	if count := max(r.Members, r.Started); count > 0 && s.node(r).AddsIndex() {
		put(&all.Counts, id, count)
	}
	if r.Undo == Undone {
		put(&all.Undone, id, r.ByPart)
	}
	if r.Dropped != nil {
		put(&all.Dropped, id, plumbing.Cause(*r.Dropped))
	} else if all.Dropped != nil {
		delete(all.Dropped, id)
	}
}

// put makes the map only when a saga has use for it.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
