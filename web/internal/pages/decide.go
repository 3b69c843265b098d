package pages

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

// decision is a step that a person can move on.
type decision struct {
	Step    saga.StepRun
	Choices []jobs.Choice
	// Awaits is set if the step takes a signal.
	Awaits bool
}

// decisionsOf starts with the step in the saga's cause, and then the other stuck
// ones. A saga that is parked as a whole has choices under a step of no plan.
func decisionsOf(story *jobs.Story) []decision {
	choices := map[string][]jobs.Choice{}
	for _, choice := range story.Choices {
		choices[choice.Step] = append(choices[choice.Step], choice)
	}
	var stuck, others []decision
	if len(story.Choices) > 0 {
		if id := story.Choices[0].Step; id != saga.LocksStep && strings.HasPrefix(id, "$") {
			stuck = append(stuck, decision{Step: saga.StepRun{State: saga.StepStuck, Cause: story.Run.Cause}, Choices: choices[id]})
		}
	}
	awaits := map[string]bool{}
	for node := range story.Plan.Steps() {
		awaits[node.Name] = node.Kind == saga.KindAwait
	}
	for _, step := range story.Run.Steps {
		d := decision{Step: step, Choices: choices[step.ID], Awaits: step.State == saga.StepWaiting && awaits[step.Name]}
		switch {
		case len(d.Choices) == 0 && !d.Awaits:
		case step.State != saga.StepStuck:
			others = append(others, d)
		case step.ID == story.Run.Cause.Step:
			stuck = slices.Insert(stuck, 0, d)
		default:
			stuck = append(stuck, d)
		}
	}
	return append(stuck, others...)
}

// accountOf starts the doubts with the step being decided, so that the key
// that the operator looks up is the one that the buttons act on.
func accountOf(story *jobs.Story, deciding *decision) console.Account {
	if deciding == nil || deciding.Step.ID == "" {
		return console.Explain(story)
	}
	reordered, run := *story, *story.Run
	run.Steps = slices.Insert(keeping(run.Steps, func(step saga.StepRun) bool { return step.ID != deciding.Step.ID }), 0, deciding.Step)
	reordered.Run = &run
	account := console.Explain(story)
	account.InDoubt = console.Explain(&reordered).InDoubt
	return account
}

// pick returns the first decision that matches, or else the first of all.
func pick(decisions []decision, matches func(stepID string) bool) *decision {
	if len(decisions) == 0 {
		return nil
	}
	return &decisions[max(slices.IndexFunc(decisions, func(d decision) bool { return matches(d.Step.ID) }), 0)]
}

// refusedStep matches the step of a saga whose form has just been turned down.
func refusedStep(refusal *ui.Refusal, sagaID string) func(stepID string) bool {
	return func(stepID string) bool {
		return refusal != nil && refusal.Typed.Get("saga") == sagaID && refusal.Typed.Get("step") == stepID
	}
}

// sent reports whether a service may know the step's key.
func sent(step saga.StepRun) bool { return step.Attempts > 0 || !step.FirstSent.IsZero() }

var actionLabels = map[jobs.Action]string{
	jobs.Retry: "Retry now", jobs.MarkDone: "Mark done", jobs.MarkNotDone: "Mark not done", jobs.Abandon: "Abandon",
}

func choiceForm(run *saga.Run, choice jobs.Choice) ui.Form {
	f := ui.Form{
		Do: "resolve", Label: actionLabels[choice.Action], Effect: choice.Effect, About: subjectOf(run, choice.Step), Basis: basisOf(run, choice.Step),
		Hidden: map[string]string{
			"saga": run.ID, "decision": string(choice.Action), "step": choice.Step, "revision": strconv.FormatInt(run.Revision, 10),
		},
	}
	subject := console.StepTitle(choice.Step)
	if choice.Undo {
		subject, f.About = "the undo of "+subject, "the undo of "+f.About
	}
	switch {
	case choice.Action == jobs.Abandon:
		f.Tone, f.Confirm = ui.Danger, "Abandon "+f.About+" for good"
		return f
	case withheld(run, choice) && choice.Action == jobs.Retry:
		f.Tone, f.Label, f.Confirm = ui.Danger, "Go forward", "Drop the rollback and go forward"
	case withheld(run, choice):
		f.Tone, f.Label, f.Confirm = ui.Danger, "Roll back", "Let the rollback go ahead"
	case choice.NeedsForce:
		f.Tone, f.Label, f.Confirm = ui.Danger, "Force a retry", "Send "+subject+" again anyway"
	case choice.Action == jobs.Retry:
		f.Confirm = "Retry " + subject + " now"
	case choice.Action == jobs.MarkDone:
		f.Confirm = "Mark " + subject + " done"
	default:
		f.Confirm = "Mark " + subject + " not done"
	}
	f.Confirm += " for " + subjectOf(run, "")
	return f
}

// withheld reports whether a choice is about a rollback that a restore has stopped.
func withheld(run *saga.Run, choice jobs.Choice) bool {
	return choice.Step == plan.ParkedStep && run.Cause != nil && run.Cause.Code == saga.CodeRestored
}

// basisOf sums up the saga's direction and one step, so that an open form can be
// told of a change to those and not of other branches' progress. It refuses nothing.
func basisOf(run *saga.Run, stepID string) string {
	basis := fmt.Sprint(run.RollingBack, run.PastPivot, run.CancelPending, run.Restored)
	for _, step := range run.Steps {
		if step.ID == stepID {
			basis += fmt.Sprint(" ", step.State, " ", step.Attempts, step.InDoubt)
		}
	}
	return basis
}

// givingUp reports whether a refused form was to cancel or abandon.
func givingUp(refusal *ui.Refusal) bool {
	return refusal != nil && (refusal.Typed.Get("do") == "cancel" || refusal.Typed.Get("decision") == string(jobs.Abandon))
}

func cancelForm(run *saga.Run) ui.Form {
	return ui.Form{
		Do: "cancel", Hidden: map[string]string{"saga": run.ID, "revision": strconv.FormatInt(run.Revision, 10)},
		Label: "Cancel", Confirm: "Cancel and roll back " + subjectOf(run, ""), Effect: console.CancelEffect,
		About: subjectOf(run, ""), Basis: basisOf(run, ""),
	}
}

func outputShape(plan *saga.Plan, stepID string) *saga.Shape {
	if node := plan.Step(nameOf(stepID)); node != nil {
		return node.Output
	}
	return nil
}

func resolve(r *request, reason string) (string, error) {
	revision, err := r.number("revision")
	if err != nil {
		return "", err
	}
	resolution := jobs.Resolution{
		Action: jobs.Action(r.word("decision")), Step: r.field("step"), Revision: revision, Reason: reason, Force: r.word("force") == "true",
		AllowEmpty: r.word("as_is") == "true",
	}
	if r.field("json") != "" {
		if resolution.Output, err = r.json(); err != nil {
			return "", err
		}
	}
	_, err = r.client.Resolve(r.ctx, r.field("saga"), resolution)
	return r.done(string(resolution.Action), err)
}

// shape returns the shape of a step's result or signal, in the saga that the form names.
func (r *request) shape(stepID string) (*saga.Shape, error) {
	run, err := r.client.Get(r.ctx, r.field("saga"))
	if err != nil {
		return nil, err
	}
	plan, err := r.client.Plan(r.ctx, run.Name, run.Version)
	if err != nil {
		return nil, err
	}
	return outputShape(plan, stepID), nil
}

func cancel(r *request, reason string) (string, error) {
	revision, err := r.number("revision")
	if err != nil {
		return "", err
	}
	switch result, err := r.client.CancelSeen(r.ctx, r.field("saga"), revision, reason); {
	case err != nil:
		return "", err
	case result == jobs.CancelTooLate:
		return "", mistake("It is too late to cancel: the saga has passed its point of no return, or has ended.")
	case result == jobs.CancelPending:
		return r.done("cancel_pending", nil)
	}
	return r.done("cancel", nil)
}

func signalForm(run *saga.Run, step saga.StepRun) ui.Form {
	return ui.Form{
		Do: "signal", Hidden: map[string]string{"saga": run.ID, "step": step.ID}, NoReason: true,
		Label: "Send the signal", Confirm: "Send " + step.ID + " to " + subjectOf(run, ""),
		About: subjectOf(run, step.ID), Basis: basisOf(run, step.ID),
		Effect: "Gives the saga the answer that it is waiting for, under your name. The first answer stands.",
	}
}

func signal(r *request) (string, error) {
	shape, err := r.shape(r.field("step"))
	if err != nil {
		return "", err
	}
	payload, err := r.payload(shape)
	if err != nil {
		return "", err
	}
	return r.done("signal", r.client.Signal(r.ctx, r.field("saga"), r.field("step"), payload))
}
