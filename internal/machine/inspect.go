package machine

import (
	"slices"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/saga"
)

// Status returns where the saga stands.
func (s *State) Status() saga.Status { return s.status() }

// Damaged reports whether the stored rows could not be trusted when read.
func (s *State) Damaged() bool { return s.damage != "" }

// KeyOf returns the key that a Call.UUID stands for, among the steps reached so far.
// It looks first at those under way, so that a fan-out's webhooks do not each search it all.
func (s *State) KeyOf(uuid string) string {
	for _, r := range s.active {
		if key := s.keyBehind(uuid, r.ID); key != "" {
			return key
		}
	}
	for _, id := range slices.Backward(s.order) {
		if key := s.keyBehind(uuid, id); key != "" {
			return key
		}
	}
	return ""
}

func (s *State) keyBehind(uuid string, id address.Step) string {
	for _, undo := range []bool{false, true} {
		if key := address.Key(s.ID, id, undo); address.UUID(key) == uuid {
			return key
		}
	}
	return ""
}
