package pages

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

var (
	opWords = map[saga.Op]string{
		saga.OpUndo: "undo ", saga.OpUndoByKey: "undo by key ", saga.OpProbe: "probe ", saga.OpWhen: "condition ",
		plumbing.OpItems: "list ", plumbing.OpAccept: "signal ", plumbing.OpNotBefore: "time ", plumbing.OpChild: "child's result ",
		plumbing.OpDefault: "default ",
	}
	outcomeWords = map[saga.Outcome]string{
		saga.OutcomeDone: "succeeded", saga.OutcomeFailed: "was refused", saga.OutcomeUnknown: "gave no clear answer",
		saga.OutcomeNoEffect: "did not get through", saga.OutcomePending: "was accepted, with the answer to follow",
		saga.OutcomePostponed: "was put off", saga.OutcomeNothing: "found nothing", saga.OutcomeBroken: "gave a value that cannot be used",
	}
)

// tell returns how an event looks, and the words that follow its step's name.
func tell(outline *console.Outline, e jobs.Event) (ui.Look, string) {
	look, words := tellAlone(e)
	return look, cmp.Or(outline.Tell(e), words)
}

// tellAlone is tell, as far as that needs no plan.
func tellAlone(e jobs.Event) (ui.Look, string) {
	person := ui.Look{Tone: ui.Active, Icon: "person"}
	switch e.Kind {
	case "call":
		return answerLook(e), answerWords(e)
	case "late_answer":
		return answerLook(e), answerWords(e) + " (a late answer)"
	case "settled":
		return answerLook(e), answerWords(e) + " (settled from outside)"
	case "contradicted":
		return ui.LookOf(e.Kind), "got an answer that contradicts its record: it " + outcomeWords[e.Outcome]
	case "lost":
		return ui.LookOf("unknown"), "was interrupted"
	case "held":
		return ui.LookOf("paused"), "was held back for the service " + e.Code
	case "cancel":
		return person, "Cancel requested: " + e.Code
	case "rollback":
		return ui.LookOf(saga.Compensating), withStep(e, "began the rollback", "Rollback began")
	case "part_rollback":
		return ui.LookOf(saga.Compensating), ui.Words(e.Kind)
	case "round":
		return ui.Look{Tone: ui.Active, Icon: "again"}, ui.Words(e.Kind)
	case "else", "child":
		return ui.Look{Tone: ui.Active, Icon: "branch"}, ui.Words(e.Kind)
	case "stuck":
		return ui.LookOf(e.Kind), withStep(e, "got stuck", "Stuck")
	case "resolved":
		action, forced := machine.ActionNamed(e.Code)
		if forced {
			return person, action.IfForced.Past
		}
		return person, cmp.Or(action.Words.Past, e.Code)
	case "lock_lost":
		return ui.LookOf("failed"), "A lock was lost"
	case "restored":
		if e.Code == "nothing_lost" {
			return person, "The restore lost nothing"
		}
		return ui.LookOf(e.Kind), "The database was restored"
	case "ended":
		return ui.LookOf(e.Code), ui.Words(e.Code)
	}
	return ui.LookOf(e.Kind), ui.Words(e.Kind)
}

func withStep(e jobs.Event, with, without string) string {
	if e.Step != "" {
		return with
	}
	return without
}

func answerLook(e jobs.Event) ui.Look {
	if e.Outcome == saga.OutcomeDone && (e.Op == saga.OpUndo || e.Op == saga.OpUndoByKey) {
		return ui.LookOf(saga.StepUndone)
	}
	return ui.LookOf(e.Outcome)
}

func answerWords(e jobs.Event) string {
	switch {
	case e.Op == saga.OpWhen && e.Outcome == saga.OutcomeNothing:
		return "was skipped"
	case e.Op == saga.OpProbe && e.Outcome == saga.OutcomeDone:
		return "probe found the effect"
	case e.Op == plumbing.OpAccept && e.Outcome == saga.OutcomeDone:
		return "got its signal"
	}
	return opWords[e.Op] + outcomeWords[e.Outcome]
}

// particulars are the small print of an event.
func particulars(e jobs.Event) (facts []string) {
	if e.Kind != "round" && (e.Attempt > 1 || e.Attempt == 1 && e.Outcome != saga.OutcomeDone) {
		facts = append(facts, fmt.Sprint("attempt ", e.Attempt))
	}
	if !e.StartedAt.IsZero() && e.At.Sub(e.StartedAt) >= time.Millisecond {
		facts = append(facts, "took "+ui.Span(e.At.Sub(e.StartedAt)))
	}
	if e.NextAt.Sub(e.At) >= time.Millisecond {
		facts = append(facts, "next after "+ui.Span(e.NextAt.Sub(e.At)))
	}
	if e.Code != "" && (e.Outcome != "" || slices.Contains([]string{"stuck", "rollback", "part_rollback", "else", "dropped"}, e.Kind)) {
		facts = append(facts, e.Code)
	}
	if e.Actor != "" {
		facts = append(facts, "by "+e.Actor)
	}
	return facts
}
