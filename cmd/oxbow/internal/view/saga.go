package view

import (
	"slices"
	"strings"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

// Sagas lists sagas.
func Sagas(p *term.Printer, sagas []jobs.Summary) {
	list(p, "No sagas match.", "id,saga,ref,status,rev,step,since,cause", sagas, func(s jobs.Summary) []string {
		status := joined("+", string(s.Status), when(s.Waiting && s.Status != saga.Stuck, "waiting"), when(s.Retrying, "retrying"), when(s.Overdue, "overdue"))
		return []string{s.ID, versioned(s.Name, s.Version), console.Spell(s.Ref), status, number(s.Revision), s.Step, stamp(s.Since), short(joined(": ", s.Code, s.Message))}
	})
}

// Run says where a saga stands.
func Run(p *term.Printer, run *saga.Run) {
	p.Linef("%s  %s  %s  %s, revision %d", run.ID, versioned(run.Name, run.Version), console.Spell(run.Ref), run.Status, run.Revision)
	owner(p, run.Tenant, run.Priority)
	if cause := run.Cause; cause != nil {
		p.Linef("Cause: %s", joined(": ", cause.Step, cause.Code, cause.Message))
	}
	if run.Parent != "" {
		p.Linef("Started by: %s", run.Parent)
	}
}

func owner(p *term.Printer, tenant string, priority int) {
	if tenant != "" {
		p.Linef("Tenant: %s", console.Spell(tenant))
	}
	if priority != saga.Normal {
		p.Linef("Priority: %s", console.Priority(priority))
	}
}

func sentences(p *term.Printer, label string, texts []string) {
	for _, text := range texts {
		p.Linef("  %-10s %s", label, text)
		label = ""
	}
}

// Remarks prints the owner and the notes, if there are any.
func Remarks(p *term.Printer, remarks jobs.Remarks) {
	if remarks.Owner != "" {
		sentences(p, "Owner:", []string{remarks.Owner})
	}
	for _, note := range remarks.Notes {
		p.Linef("  %-10s %s (%s, %s)", "Note:", note.Text, note.Actor, stamp(note.At))
	}
}

// ActionWord spells an action as it is typed.
func ActionWord(action jobs.Action) string { return strings.ReplaceAll(string(action), "_", "-") }

// Queue lists the groups of sagas that need a person.
func Queue(p *term.Printer, queue *jobs.Queue) {
	groups := slices.Concat(queue.Stuck, queue.Overdue)
	list(p, "Nothing is stuck or overdue.", "group,status,sagas,oldest,owner,notes,cause", groups, func(g jobs.Group) []string {
		overdue := g.Status != saga.Stuck
		return []string{console.Spell(g.ID), joined("+", string(g.Status), when(overdue, "overdue")), number(g.Count) + when(overdue && queue.OverdueAtLeast, "+"),
			stamp(g.First), g.Owner, number(len(g.Notes)), short(g.Message)}
	})
	if queue.MoreGroups > 0 {
		p.Linef("And %d newer groups.", queue.MoreGroups)
	}
}

// Preview says what a bulk action would do.
func Preview(p *term.Printer, preview *jobs.BulkPreview) {
	bulk := preview.Bulk
	p.Linef("Bulk action %d: %s on %d sagas (%s).", bulk.ID, bulk.Action, bulk.Total, bulk.Scope)
	if preview.More {
		p.Linef("More match. These are the oldest; run it again afterwards for the rest.")
	}
	p.Linef("Of %d checked: %d ready, %d changed since, %d need force, %d would be refused.",
		preview.Checked, preview.Ready, preview.Stale, preview.NeedsForce, preview.Refused)
	if preview.NeedsOutput {
		p.Linef("Every saga gets the same --output, of the form %s", preview.Output.Example())
	}
	p.Heading("A sample of what to expect:")
	BulkItems(p, preview.Sample)
}

// Bulks lists bulk actions with their progress.
func Bulks(p *term.Printer, bulks []jobs.Bulk) {
	list(p, "No bulk action has been started.", "id,action,state,total,done,stale,needs force,refused,left,by,started,reason", bulks, func(b jobs.Bulk) []string {
		return []string{number(b.ID), b.Action, b.State, number(b.Total), number(b.Done), number(b.Stale), number(b.NeedsForce), number(b.Refused),
			number(b.Remaining), b.Actor, stamp(b.StartedAt), short(b.Reason)}
	})
}

// BulkItems lists what became of a bulk action's sagas.
func BulkItems(p *term.Printer, items []jobs.BulkItem) {
	list(p, "No sagas.", "id,ref,result,why", items, func(i jobs.BulkItem) []string { return []string{i.SagaID, console.Spell(i.Ref), i.Result, i.Message} })
}
