package view

import (
	"cmp"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
)

// Schedules lists schedules.
func Schedules(p *term.Printer, schedules []jobs.ScheduleSummary) {
	list(p, "No schedules match.", "id,state,saga,ticks,last,next,detail", schedules, func(s jobs.ScheduleSummary) []string {
		return []string{console.Spell(s.ID), string(s.State), scheduled(s), console.Timing(s), stamp(s.LastAt), stamp(s.NextAt), short(whyWaiting(s))}
	})
}

// Schedule tells all about one schedule.
func Schedule(p *term.Printer, s *jobs.StoredSchedule) {
	p.Linef("%s  %s  %s", console.Spell(s.ID), scheduled(s.ScheduleSummary), joined(": ", string(s.State), whyWaiting(s.ScheduleSummary)))
	owner(p, s.Tenant, s.Priority)
	p.Linef("Ticks: %s", joined(", ", console.Timing(s.ScheduleSummary), when(!s.Anchor.IsZero(), "from "+stamp(s.Anchor)), when(s.LatestOnly, "only the latest if missed")))
	p.Linef("Next:  %s", cmp.Or(stamp(s.NextAt), "not yet worked out by a worker"))
	p.Linef("Last:  %s", cmp.Or(joined(", saga ", stamp(s.LastAt), s.LastSagaID), "none"))
	p.Linef("Input: %s", s.Input)
}

func scheduled(s jobs.ScheduleSummary) string {
	return cmp.Or(when(s.Version > 0, versioned(s.Name, s.Version)), s.Name)
}

func whyWaiting(s jobs.ScheduleSummary) string {
	return cmp.Or(s.HeldFor, joined(": ", s.PausedBy, s.PauseReason))
}
