package machine

import (
	"github.com/oxbow/oxbow/saga"
)

// Status returns where the saga stands.
func (s *State) Status() saga.Status { return s.status() }

// Damaged reports whether the stored rows could not be trusted when read.
func (s *State) Damaged() bool { return s.damage != "" }
