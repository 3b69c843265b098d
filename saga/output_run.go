package saga

import (
	"encoding/json"
	"slices"

	"github.com/oxbow/oxbow/internal/address"
)

func (r *Run) running() *scope            { return nil }
func (r *Run) sagaInput() json.RawMessage { return r.Input }

func (r *Run) results(step string, reach reach) (found []result) {
	if reach == previousRound {
		return nil
	}
	states := map[string]*StepRun{}
	for i := range r.Steps {
		if r.Steps[i].Name == step {
			states[r.Steps[i].ID] = &r.Steps[i]
		}
	}
	type placed struct {
		path []int
		result
	}
	var all []placed
	for id, value := range r.Outputs {
		if address.Name(id) != step {
			continue
		}
		next := placed{address.Step(id).Path().Index(), result{value: value}}
		if state := states[id]; state != nil {
			if state.UndoneByPart || state.EarlierRound && reach == latestRound {
				continue
			}
			next.undone = state.State == StepUndone
		}
		if len(next.path) > 0 {
			next.index = next.path[0]
		}
		all = append(all, next)
	}
	slices.SortFunc(all, func(a, b placed) int { return slices.Compare(a.path, b.path) })
	for _, next := range all {
		found = append(found, next.result)
	}
	return found
}

func (r *Run) dropped(part string) *Cause {
	for _, dropped := range r.Dropped {
		if address.Name(dropped.ID) == part && !dropped.EarlierRound {
			return new(dropped.Cause)
		}
	}
	return nil
}
