package console

import (
	"fmt"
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
}

// namesShown keeps the account of a large fan-out readable.
const namesShown = 8

var causes = map[string]string{
	saga.CodeRefused:       "the service refused",
	saga.CodeCancelled:     "it was cancelled",
	saga.CodeDeadline:      "the saga's deadline passed",
	saga.CodeLockLost:      "it lost a lock",
	saga.CodeOutOfAttempts: "every attempt has been used",
	saga.CodeOutOfTime:     "the step's deadline passed",
	saga.CodeInDoubt:       "no attempt got a clear answer",
	saga.CodeKeyExpired:    "the service may have forgotten the call's key",
	saga.CodeUndoRefused:   "the service refused the undo",
	saga.CodeExpired:       "no signal came in time",
	saga.CodeRejected:      "the signal was rejected",
	saga.CodeMarkedNotDone: "an operator marked the step not done",
	saga.CodeAbandoned:     "an operator gave it up",
	saga.CodeRestored:      "the database was restored and may have lost part of the story",
	saga.CodeEmptyOutput:   "the service reported it done, without saying what it did",
	saga.CodeBroken:        "a value could not be stored or read",
}

// Why puts a cause's code into words that can follow "because".
func Why(code string) string {
	if words, known := causes[code]; known {
		return words
	}
	return fmt.Sprintf("the service refused (%s)", code)
}

// StepTitle spells a step's ID for people.
func StepTitle(id string) string { return plan.StepTitle(id) }

// Explain says what is known of a saga, what is in doubt and what is still owed.
func Explain(story *jobs.Story) Account {
	return Account{Headline: headline(story.Run), Known: known(story.Run), InDoubt: inDoubt(story), Owed: owed(story.Run), Undecided: undecided(story.Run)}
}

func headline(run *saga.Run) string {
	text := map[saga.Status]string{
		saga.Running: "Running", saga.Compensating: "Rolling back", saga.Stuck: "Stuck",
		saga.Completed: "Completed", saga.Compensated: "Rolled back", saga.Abandoned: "Abandoned",
	}[run.Status]
	if cause := run.Cause; cause != nil {
		if run.Status == saga.Stuck && run.RollingBack {
			text += " while rolling back,"
		}
		switch {
		case cause.Step == "" || strings.HasPrefix(cause.Step, "$"):
		case run.Status == saga.Stuck || run.Status == saga.Abandoned:
			text += " at " + cause.Step
		default:
			text += " from " + cause.Step
		}
		text += " because " + Why(cause.Code)
	}
	if run.Overdue && !run.Status.Finished() {
		text += ", and overdue"
	}
	return text + "."
}

func known(run *saga.Run) []string {
	const done, undone, noEffect, undoFailing = "Took effect: ", "Undone: ", "Had no effect: ", "The undo has had no effect so far: "
	steps := map[string][]string{}
	for _, step := range run.Steps {
		settled := step.State == saga.StepStuck && !step.InDoubt && step.Attempts > 0 && step.Cause.Code != saga.CodeBroken
		// A step that is undone by key may never have taken effect, and has no output.
		if step.Undo && step.State != saga.StepUndone && run.Outputs[step.ID] != nil {
			steps[done] = append(steps[done], step.ID)
		}
		switch {
		case strings.HasPrefix(step.ID, "$") || step.Items > 0:
		case step.State == saga.StepDone:
			steps[done] = append(steps[done], step.ID)
		case step.State == saga.StepUndone:
			steps[undone] = append(steps[undone], step.ID)
		case settled && step.Undo:
			steps[undoFailing] = append(steps[undoFailing], step.ID)
		case settled || step.State == saga.StepFailed:
			steps[noEffect] = append(steps[noEffect], step.ID)
		}
	}
	facts := []string{}
	for _, fact := range []string{done, undone, noEffect, undoFailing} {
		if len(steps[fact]) > 0 {
			facts = append(facts, fact+listed(steps[fact])+".")
		}
	}
	switch {
	case run.Status.Finished():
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

func inDoubt(story *jobs.Story) []string {
	doubts := []string{}
	if story.Damaged {
		doubts = append(doubts, "Part of the saga's stored history cannot be read, so anything said here may be wrong. Restore it from a backup before you decide.")
	}
	if story.Run.Restored {
		doubts = append(doubts, "The database was restored while this saga was unfinished, so it may have done more than is shown. Ask the services about its later steps before you roll it back or settle it by hand.")
	}
	var rest []string
	for _, step := range story.Run.Steps {
		open := step.InDoubt && (step.State == saga.StepStuck || step.State == saga.StepRunning || step.State == saga.StepUndoing)
		switch {
		case !open && step.State != saga.StepUnknown:
		case len(doubts) >= namesShown:
			rest = append(rest, step.ID)
		default:
			doubts = append(doubts, doubt(story, step))
		}
	}
	if len(rest) > 0 {
		doubts = append(doubts, "Also in doubt: "+listed(rest)+".")
	}
	return doubts
}

func doubt(story *jobs.Story, step saga.StepRun) string {
	call := step.ID
	if step.Undo {
		call = "The undo of " + call
	}
	text := call + " may or may not have taken effect."
	if !step.FirstSent.IsZero() {
		text += " It was first sent on " + step.FirstSent.UTC().Format(time.DateTime) + " UTC."
	}
	text += " Ask the service about the key " + step.Key + ", or " + address.UUID(step.Key) + " if it was sent as a UUID."
	for _, choice := range story.Choices {
		if choice.Step == step.ID && choice.NeedsForce {
			text += " The service may take that key for a new one, so sending the call again could repeat its effect."
		}
	}
	return text
}

func owed(run *saga.Run) []string {
	var calls, undos []string
	finally := false
	for _, call := range run.Owed {
		switch step, undo := strings.CutSuffix(call, ":undo"); {
		case call == saga.FinallyStep:
			finally = true
		case undo:
			undos = append(undos, step)
		default:
			calls = append(calls, step)
		}
	}
	debts := []string{}
	if len(calls) > 0 && run.PastPivot {
		debts = append(debts, "Still to be done: "+listed(calls)+".")
	} else if len(calls) > 0 {
		debts = append(debts, "A definite answer about "+listed(calls)+".")
	}
	if len(undos) > 0 && (run.RollingBack || run.Status.Finished() && len(calls) == 0) {
		debts = append(debts, "Still to be undone, in this order: "+listed(undos)+".")
	} else if len(undos) > 0 {
		debts = append(debts, "To be undone unless the saga goes forward: "+listed(undos)+".")
	}
	if finally {
		debts = append(debts, "The saga's Finally step.")
	}
	return debts
}

func undecided(run *saga.Run) []string {
	if len(run.Undecided) == 0 {
		return nil
	}
	return []string{"Owed only if a condition holds, which has not been asked: " + listed(run.Undecided) +
		". Do none of these by hand until you have checked its When for this saga: it may be one that must not run."}
}

func listed(names []string) string {
	if len(names) <= namesShown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:namesShown], ", "), len(names)-namesShown)
}
