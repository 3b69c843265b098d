package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
)

// Stats is the overview.
func Stats(p *term.Printer, stats *jobs.Stats) {
	term.Table(p, "running,compensating,stuck,completed,compensated,abandoned,retrying,waiting,overdue", []jobs.Counts{stats.Counts}, func(c jobs.Counts) []string {
		more := when(c.AtLeast, "+")
		return []string{number(c.Running) + more, number(c.Compensating) + more, number(c.Stuck), number(c.Completed), number(c.Compensated),
			number(c.Abandoned), number(c.Retrying) + more, number(c.Waiting) + more, number(c.Overdue) + more}
	})
	total := stats.Series.Total
	p.Heading(fmt.Sprintf("In the last %s: %d completed, %d compensated, %d abandoned.", stats.Series.Window, total.Completed, total.Compensated, total.Abandoned) +
		when(total.Ended() > 0, fmt.Sprintf(" Half took under %s, and 95%% under %s.", seconds(total.P50Seconds), seconds(total.P95Seconds))))
	if len(stats.Steps) > 0 {
		p.Linef("")
		term.Table(p, "saga,step,running,compensating,stuck,oldest,oldest stuck,compensation rate", stats.Steps, func(s jobs.StepStats) []string {
			return []string{s.Name, s.Step, number(s.Counts.Running), number(s.Counts.Compensating), number(s.Counts.Stuck),
				seconds(s.OldestSeconds), seconds(s.OldestStuckSeconds), fmt.Sprintf("%.3g%%", 100*s.CompensationRate)}
		})
	}
	if len(stats.Warnings) > 0 {
		p.Linef("")
		Checks(p, stats.Warnings)
	}
}

// Checks lists the doctor's findings.
func Checks(p *term.Printer, checks []jobs.Check) {
	for _, check := range checks {
		p.Linef("%-8s %-11s %s", check.Level, check.Name, strings.Join(strings.Fields(check.Finding), " "))
		if check.Remedy != "" {
			p.Linef("%-20s %s", "", check.Remedy)
		}
	}
}

// Definitions lists versions with their counts.
func Definitions(p *term.Printer, definitions []jobs.Definition) {
	list(p, "No saga is defined yet. A worker stores its definitions when it starts.", "saga,version,live,stuck,finished,workers,state", definitions, func(d jobs.Definition) []string {
		return []string{d.Name, number(d.Version), number(d.Counts.Live()) + when(d.Counts.AtLeast, "+"), number(d.Counts.Stuck), number(d.Counts.Finished()), number(len(d.Workers)),
			cmp.Or(joined("+", when(d.Paused, "paused"), when(d.Unserved(), "unserved"), when(d.Drained, "drained")), "active")}
	})
}

// Workers lists started clients.
func Workers(p *term.Printer, workers []jobs.Worker) {
	list(p, "No worker is running.", "id,host,state,running,started,last seen,serves", workers, func(w jobs.Worker) []string {
		return []string{w.ID, w.Host, cmp.Or(when(w.Alive, "alive"), "silent"), number(w.Running), stamp(w.StartedAt), stamp(w.BeatAt), strings.Join(w.Serves, ", ")}
	})
}

// Services lists services with their health.
func Services(p *term.Printer, services []jobs.Service) {
	list(p, "No step names a service.", "service,state,since,held,limits,next trial,detail", services, func(s jobs.Service) []string {
		limits := joined(", ", console.Limits(s, number, span)...)
		return []string{s.Name, string(s.State), stamp(s.Since), number(s.Held), limits, stamp(s.NextTrial),
			short(cmp.Or(joined(": ", s.PausedBy, s.PauseReason), joined(" ", stamp(s.LastErrorAt), s.LastError)))}
	})
}

// Locks lists holders and waiters.
func Locks(p *term.Printer, locks []jobs.LockEntry) {
	list(p, "No locks.", "key,state,token,id,saga,ref,requested,expires", locks, func(l jobs.LockEntry) []string {
		return []string{console.Spell(l.Key), l.State, number(l.Token), l.SagaID, l.Name, console.Spell(l.Ref), stamp(l.RequestedAt), stamp(l.ExpiresAt)}
	})
}

// Alerts lists alerts.
func Alerts(p *term.Printer, alerts []jobs.Alert) {
	list(p, "No alerts.", "alert,kind,saga,id,step,raised,cleared,cause", alerts, func(a jobs.Alert) []string {
		return []string{number(a.ID), string(a.Kind), when(a.Version > 0, versioned(a.Name, a.Version)), a.SagaID, a.Step, stamp(a.RaisedAt), stamp(a.ClearedAt), short(joined(": ", a.Code, a.Message))}
	})
}

// Restore tells of the open restore, which may be nil.
func Restore(p *term.Printer, restore *jobs.Restore) {
	if restore == nil {
		p.Linef("No restore is open.")
		return
	}
	p.Linef("The database was restored and may have lost writes. %s", console.ExplainRestore(restore))
	p.Linef("To see those:                        oxbow list --status stuck --code restored")
	p.Linef("Only if the copy has every write:    oxbow restore nothing-lost %d --reason ...", restore.ID)
}

// Audit lists who did what.
func Audit(p *term.Printer, entries []jobs.AuditEntry) {
	list(p, "No entries match.", "time,actor,via,action,saga,subject,reason", entries, func(e jobs.AuditEntry) []string {
		return []string{stamp(e.At), e.Actor, e.Via, e.Action, e.SagaID, e.Subject, e.Reason}
	})
}

// Lag says how far behind the outbox's relay is.
func Lag(p *term.Printer, lag outbox.Lag) {
	term.Table(p, "waiting,retrying,parked,oldest,relay", []outbox.Lag{lag}, func(l outbox.Lag) []string {
		count := func(n int) string { return number(n) + when(n == outbox.MaxCount, "+") }
		return []string{count(l.Waiting), count(l.Retrying), count(l.Parked), span(l.Oldest), cmp.Or(when(l.Relaying, "running"), "none")}
	})
}

// Events lists the outbox's held events.
func Events(p *term.Printer, events []outbox.HeldEvent) {
	list(p, "No event is held.", "event,topic,key,attempts,failed,next,error", events, func(e outbox.HeldEvent) []string {
		return []string{number(e.Number), e.Topic, console.Spell(e.Key), number(e.Attempts), stamp(e.FailedAt), cmp.Or(when(e.Parked, "parked"), stamp(e.RetryAt)), short(e.LastError)}
	})
}

// Decisions lists what operators did about held events.
func Decisions(p *term.Printer, decisions []outbox.Decision) {
	list(p, "No decisions.", "time,actor,action,events,event id,reason", decisions, func(d outbox.Decision) []string {
		return []string{stamp(d.At), d.Actor, string(d.Action), number(d.Events), d.EventID, d.Reason}
	})
}
