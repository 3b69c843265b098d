package console

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// Account is a saga in plain sentences, for someone who must decide about it.
type Account struct {
	// Headline says where the saga stands and why.
	Headline string   `json:"headline"`
	Known    []string `json:"known"`
	InDoubt  []string `json:"in_doubt"`
	Owed     []string `json:"owed"`
	// Undecided is about steps that may never be owed.
	Undecided []string `json:"undecided,omitempty"`
	// Path is the way that it took: its parent, parts given up, rounds, branches, defaults and children.
	Path []string `json:"path,omitempty"`
}

// namesShown keeps the account of a large fan-out readable.
const namesShown = 8

// StepTitle spells a step's ID for people.
func StepTitle(id string) string { return plan.StepTitle(id) }

// Explain says what is known of a saga, what is in doubt and what is still owed.
func Explain(story *jobs.Story) Account { return OutlineOf(story).Account("") }

// Account is [Explain], with the doubt about the step first, if there is one, before the others.
func (o *Outline) Account(first string) Account {
	return Account{Headline: o.headline(), Known: o.known(), InDoubt: o.inDoubt(first), Owed: o.owed(), Undecided: o.undecided(), Path: o.path()}
}

func (o *Outline) headline() string {
	run := o.story.Run
	text := map[saga.Status]string{
		saga.Running: "Running", saga.Compensating: "Rolling back", saga.Stuck: "Stuck",
		saga.Completed: "Completed", saga.Compensated: "Rolled back", saga.Abandoned: "Abandoned",
	}[run.Status]
	if cause := run.Cause; cause != nil {
		if run.Status == saga.Stuck && run.RollingBack {
			text += " while rolling back,"
		} else if part := o.GivenUpWith(cause.Step); run.Status == saga.Stuck && part != "" {
			text += " while undoing the part " + part + ","
		}
		switch {
		case cause.Step == "" || strings.HasPrefix(cause.Step, "$"):
		case run.Status == saga.Stuck || run.Status == saga.Abandoned:
			text += " at " + cause.Step
		default:
			text += " from " + cause.Step
		}
		text += " because " + o.why(*cause)
	}
	if n := len(run.Dropped); run.Status == saga.Completed && n == 1 {
		text += ", with the part " + run.Dropped[0].ID + " given up"
	} else if run.Status == saga.Completed && n > 1 {
		text += fmt.Sprintf(", with %d parts given up", n)
	}
	if run.Overdue && !run.Status.Finished() {
		text += ", and overdue"
	}
	return text + "."
}

func (o *Outline) known() []string {
	const (
		done        = "Took effect: %s."
		read        = "Only read: %s."
		undone      = "Undone: %s."
		noEffect    = "Had no effect: %s."
		undoFailing = "The undo has had no effect so far: %s."
	)
	run, steps := o.story.Run, sorter{}
	for _, step := range run.Steps {
		settled := step.State == saga.StepStuck && !step.InDoubt && step.Attempts > 0 && step.Cause.Code != saga.CodeBroken
		// A step that is undone by key may never have taken effect, and has no output.
		if step.Undo && step.State != saga.StepUndone && run.Outputs[step.ID] != nil {
			steps.add(done, step.ID)
		}
		switch {
		case strings.HasPrefix(step.ID, "$") || o.IsGroup(step.ID):
		case step.State == saga.StepDone && o.node(step.ID).ReadOnly:
			steps.add(read, step.ID)
		case step.State == saga.StepDone:
			steps.add(done, step.ID)
		case step.State == saga.StepUndone:
			steps.add(undone, step.ID)
		case settled && step.Undo:
			steps.add(undoFailing, step.ID)
		case settled || step.State == saga.StepFailed:
			steps.add(noEffect, step.ID)
		}
	}
	facts := steps.tell(done, read, undone, noEffect, undoFailing)
	switch {
	case run.Status.Finished():
	case run.PastPivot && slices.ContainsFunc(slices.Collect(o.plan.Steps()), func(n *plan.Node) bool { return n.AfterPivot }):
		facts = append(facts, "The saga is past its point of no return, so it will not roll back. A part after that point may still undo its own steps.")
	case run.PastPivot:
		facts = append(facts, "The saga is past its point of no return, so nothing will be undone.")
	case run.RollingBack:
		facts = append(facts, "The saga is rolling back, and will not go forward again.")
	case run.CancelPending && run.Restored:
		facts = append(facts, "A rollback is waiting, until a person has checked how far the saga went.")
	case run.CancelPending:
		facts = append(facts, "A cancel is waiting: the saga rolls back if its pivot had no effect.")
	case len(facts) == 0:
		facts = append(facts, "No step is known to have taken effect.")
	}
	return facts
}

func (o *Outline) inDoubt(first string) []string {
	story, doubts := o.story, []string{}
	if story.Damaged {
		doubts = append(doubts, "Part of the saga's stored history cannot be read, so anything said here may be wrong. Restore it from a backup before you decide.")
	}
	if story.Run.Restored {
		doubts = append(doubts, "The database was restored while this saga was unfinished, so it may have done more than is shown. Ask the services about its later steps before you roll it back or settle it by hand.")
	}
	var open []saga.StepRun
	for _, step := range story.Run.Steps {
		switch {
		case step.State != saga.StepUnknown && (!step.InDoubt || !underWay(step) || step.State == saga.StepWaiting):
		case step.ID == first:
			open = slices.Insert(open, 0, step)
		default:
			open = append(open, step)
		}
	}
	var rest []string
	for _, step := range open {
		if len(doubts) < namesShown {
			doubts = append(doubts, o.doubt(step))
		} else {
			rest = append(rest, step.ID)
		}
	}
	if len(rest) > 0 {
		doubts = append(doubts, "Also in doubt: "+listed(rest)+".")
	}
	return doubts
}

func (o *Outline) doubt(step saga.StepRun) string {
	text := callOf(step) + " may or may not have taken effect."
	if child := ChildOf(step); child != "" {
		return text + " No service knows its key: see what its child, the saga " + child + ", has done and still owes."
	}
	if o.node(step.ID).Reminds() {
		return text + " It is only a reminder, and holds nothing up."
	}
	if !step.FirstSent.IsZero() {
		text += " It was first sent on " + step.FirstSent.UTC().Format(time.DateTime) + " UTC."
	}
	text += " Ask the service about the key " + step.Key + ", or " + address.UUID(step.Key) + " if it was sent as a UUID."
	for _, choice := range o.story.Choices {
		if choice.Step == step.ID && choice.NeedsForce {
			text += " The service may take that key for a new one, so sending the call again could repeat its effect."
		}
	}
	return text
}

func listed(names []string) string {
	if len(names) <= namesShown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:namesShown], ", "), len(names)-namesShown)
}
