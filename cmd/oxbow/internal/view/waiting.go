package view

import (
	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
)

// Waiting lists lines of jobs.
func Waiting(p *term.Printer, lines []jobs.WaitingLine) {
	list(p, "No jobs are waiting.", "saga,tenant,priority,stage,jobs,since,waits for", lines, func(l jobs.WaitingLine) []string {
		return []string{versioned(l.Name, l.Version), when(l.Tenant != "", console.Spell(l.Tenant)), console.Priority(l.Priority).String(), string(l.Stage),
			number(l.Jobs) + when(l.AtLeast, "+"), stamp(l.Since), console.WaitsFor(l)}
	})
}
