package machine

import (
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

const (
	// MeteredFrom is the bytes of results at which a saga is marked as subject to a
	// limit on its total. Smaller ones pay nothing for the mark, and one that passed
	// this size under a release with no such limit never gets it.
	MeteredFrom = 64 << 10
	// recordBytes is about what a record takes in memory, with its places in the state's maps.
	recordBytes = 768
)

// size counts the bytes of a saga's results.
type size struct {
	stored, loaded int64
	// keepsAll means that some task needs every result, so none is spared.
	keepsAll bool
}

// Bytes is the size of the input and of every committed result, loaded or not.
func (s *State) Bytes() int64 { return int64(len(s.Input)+s.InputLeftOut) + s.size.stored }

// Footprint is about how much memory the state takes, and would with every value loaded.
func (s *State) Footprint() (now, whole int64) {
	records := int64(len(s.order)) * recordBytes
	return records + int64(len(s.Input)) + s.size.loaded, records + s.Bytes()
}

// meter marks a saga whose draft takes it past MeteredFrom.
func (s *State) meter() {
	stored := s.size.stored
	if stored > MeteredFrom {
		return
	}
	for i := range s.draft.rows {
		stored += int64(len(s.draft.rows[i].Output))
	}
	s.head.Metered = s.head.Metered || stored > MeteredFrom
}

// Overfull reports whether t would add to a saga that holds more than limit bytes.
// Whatever settles a call, undoes one or ends the saga is let through.
func (s *State) Overfull(t *Task, limit int) bool {
	return s.head.Metered && s.Bytes() > int64(limit) &&
		(t.Op == saga.OpDo || t.Op == plumbing.OpItems) && !t.InDoubt && t.Step != saga.FinallyStep
}

// Spare unloads a committed result while more than keep bytes of them are loaded.
// A fan-out's list stays, since each item needs it.
func (s *State) Spare(id address.Step, keep int64) {
	if s.size.loaded > keep && !s.size.keepsAll && s.results.Values[string(id)] != nil && s.node(s.records[id]).Form != plan.FanOut {
		s.keepOutput(id, nil)
	}
}
