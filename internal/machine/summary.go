package machine

import (
	"cmp"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// Summary is a saga in one line, for lists, counts and sweeps.
type Summary struct {
	Status saga.Status
	// Step is the name of the step that most needs attention or, at the end, of
	// the one in the cause.
	Step  string
	Cause *saga.Cause
	// Since is when that step became due or, if the saga is stuck, when it stuck.
	Since Instant
	// Waiting means that every step is waiting for a signal, a child or a person.
	Waiting, Retrying, Overdue bool
	WakeAt                     Instant
	Jobs                       []int64
	StartAt                    Instant
}

func (s *State) summary(now Instant) Summary {
	sum := Summary{
		Status: s.status(), Cause: s.cause(), Since: now, Overdue: s.head.overdue(),
		WakeAt: s.wakeAt(now), Jobs: s.Jobs(), StartAt: s.StartAt,
	}
	progress := s.lastProgress()
	var shown *Record
	for _, r := range s.active {
		sum.Retrying = sum.Retrying || r.Stuck == nil && r.Error != ""
		if shown == nil || s.attention(r) > s.attention(shown) || s.attention(r) == s.attention(shown) && byAge(r, shown) < 0 {
			shown = r
		}
	}
	switch {
	case shown == nil && sum.Cause != nil:
		sum.Step = address.Name(sum.Cause.Step)
	case shown == nil:
	case shown.Stuck != nil:
		sum.Step, sum.Waiting = cmp.Or(address.Name(sum.Cause.Step), plan.ParkedStep), true
		for _, r := range s.active {
			if r.Stuck != nil {
				sum.Since = earliest(sum.Since, r.StuckAt)
			}
		}
	case shown.ID == plan.StartStep:
		sum.Step, sum.Since = s.Plan.FirstStep(), shown.Since
	default:
		sum.Step, sum.Since, sum.Waiting = address.Name(shown.ID), cmp.Or(progress, shown.Since), progress == 0
	}
	return sum
}

// How much attention a record needs, least first.
const (
	aside = iota
	waiting
	working
	stuck
)

func (s *State) attention(r *Record) int {
	switch {
	case r.Stuck != nil:
		return stuck
	case r.Stage == Listening || r.Stage == Parenting && r.Error == "":
		return waiting
	case s.isReminder(r):
		return aside
	}
	return working
}
