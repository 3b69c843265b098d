package saga

import (
	"encoding/json"
	"slices"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plumbing"
)

// level is a fan-out, or a node with rounds: something that adds an index to the steps inside it.
type level struct {
	name   string
	rounds bool
}

func (c Call[In]) running() *scope {
	if c.scope == nil {
		panic("saga: this Call was built by hand and has no outputs; run the handler with package sagatest")
	}
	return c.scope
}

func (c Call[In]) sagaInput() json.RawMessage { return c.running().loan().SagaInput }

func (c Call[In]) results(step string, reach reach) (found []result) {
	s := c.running()
	var ids []string
	undoing := plumbing.IsUndo(s.Op)
	s.visit(step, reach, func(all *plumbing.Results, id string, index int) bool {
		byPart, undone := all.Undone[id]
		if value, has := all.Values[id]; has && (undoing || !byPart) {
			ids, found = append(ids, id), append(found, result{index, value, undone && !undoing})
		}
		return true
	})
	if s.loan().Fetch != nil && slices.ContainsFunc(found, func(r result) bool { return r.value == nil }) {
		for i, value := range s.loan().Fetch(ids) {
			found[i].value = value
		}
	}
	return found
}

func (c Call[In]) dropped(part string) (cause *Cause) {
	c.running().visit(part, latestRound, func(all *plumbing.Results, id string, _ int) bool {
		if why, is := all.Dropped[id]; is {
			cause = new(Cause(why))
		}
		return cause == nil
	})
	return cause
}

// visit calls each with the address of every run of the named node that the call
// may mean, in order, until it returns false. It costs only as many as those are.
func (s *scope) visit(name string, reach reach, each func(all *plumbing.Results, id string, index int) bool) {
	target, known := s.handlers[name]
	if !known || s.loan().Results == nil {
		return
	}
	// The caller's indexes apply for as long as both are in the same fan-outs and rounds.
	own, levels, shared := s.handlers[s.Step].levels, target.levels, 0
	for shared < min(len(own), len(levels), len(s.Index)) && own[shared] == levels[shared] {
		shared++
	}
	at := slices.Clone(s.Index[:shared])
	if reach == previousRound {
		round := shared - 1
		for round >= 0 && !levels[round].rounds {
			round--
		}
		if round < 0 || at[round] == 0 {
			return
		}
		at[round]--
	}
	if reach == everyRound && shared == len(levels) && shared > 0 && levels[shared-1].rounds {
		at = at[:shared-1]
	}
	s.loan().Results(func(all *plumbing.Results) {
		var descend func(path address.Path, depth, index int) bool
		descend = func(path address.Path, depth, index int) bool {
			if depth == len(levels) {
				return each(all, string(address.At(name, path)), index)
			}
			first, count := 0, all.Counts[string(address.At(levels[depth].name, path))]
			if levels[depth].rounds && (reach == latestRound || reach == previousRound) {
				first = max(count-1, 0)
			}
			for i := first; i < count; i++ {
				if depth == len(at) {
					index = i
				}
				if !descend(path.Item(i), depth+1, index) {
					return false
				}
			}
			return true
		}
		index := 0
		if len(at) > 0 {
			index = at[len(at)-1]
		}
		descend(address.PathOf(at), len(at), index)
	})
}
