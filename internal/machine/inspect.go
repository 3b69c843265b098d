package machine

import (
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/saga"
)

// Status returns where the saga stands.
func (s *State) Status() saga.Status { return s.status() }

// Damaged reports whether the stored rows could not be trusted when read.
func (s *State) Damaged() bool { return s.damage != "" }

// KeyOf returns the key that a Call.UUID stands for, among the steps reached so far.
func (s *State) KeyOf(uuid string) string {
	for _, id := range s.order {
		for _, undo := range []bool{false, true} {
			if key := address.Key(s.ID, id, undo); address.UUID(key) == uuid {
				return key
			}
		}
	}
	return ""
}
