package pages

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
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
	// outline is the whole saga's.
	outline *console.Outline
}

// decisionsOf starts with the step in the saga's cause, and then the other stuck
// ones. A saga that is parked as a whole has choices under a step of no plan.
func decisionsOf(story *jobs.Story, outline *console.Outline) []decision {
	choices := map[string][]jobs.Choice{}
	for _, choice := range story.Choices {
		choices[choice.Step] = append(choices[choice.Step], choice)
	}
	var stuck, others []decision
	if len(story.Choices) > 0 {
		if id := story.Choices[0].Step; id != saga.LocksStep && strings.HasPrefix(id, "$") {
			stuck = append(stuck, decision{Step: saga.StepRun{State: saga.StepStuck, Cause: story.Run.Cause}, Choices: choices[id], outline: outline})
		}
	}
	for _, step := range story.Run.Steps {
		d := decision{Step: step, Choices: choices[step.ID], Awaits: step.State == saga.StepWaiting && outline.IsWait(step.ID), outline: outline}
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
func accountOf(outline *console.Outline, deciding *decision) console.Account {
	if deciding == nil {
		return outline.Account("")
	}
	return outline.Account(deciding.Step.ID)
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

// sent reports whether a service may know the step's key. A child has keys of its own.
func sent(step saga.StepRun) bool {
	return (step.Attempts > 0 || !step.FirstSent.IsZero()) && console.ChildOf(step) == ""
}

func choiceForm(run *saga.Run, choice jobs.Choice, basis string) ui.Form {
	words := machine.WordsFor(run, choice)
	f := ui.Form{
		Do: "resolve", Label: words.Label, Effect: choice.Effect, About: subjectOf(run, choice.Step), Basis: basis,
		Hidden: map[string]string{
			"saga": run.ID, "decision": string(choice.Action), "step": choice.Step, "revision": strconv.FormatInt(run.Revision, 10),
		},
	}
	step := console.StepTitle(choice.Step)
	if choice.Undo {
		step, f.About = "the undo of "+step, "the undo of "+f.About
	}
	if machine.Held(run, choice) {
		f.Hidden["held"] = "true"
	}
	if words.Grave {
		f.Tone = ui.Danger
	}
	f.Confirm = strings.NewReplacer("{step}", step, "{saga}", subjectOf(run, "")).Replace(words.Confirm)
	return f
}

// wholeChoices are those that are about the saga, and no step.
func wholeChoices(story *jobs.Story) []jobs.Choice {
	return keeping(story.Choices, func(choice jobs.Choice) bool { return choice.Step == "" })
}

// wholeTitle names them together, as in "Cancel or abandon the whole saga".
func wholeTitle(story *jobs.Story) string {
	var labels []string
	for _, choice := range wholeChoices(story) {
		labels = append(labels, strings.ToLower(machine.WordsFor(story.Run, choice).Label))
	}
	return ui.Capital(strings.Join(labels, " or ")) + " the whole saga"
}

// basisOf sums up one step and the direction of its saga and its part, so that an open
// form can be told of a change to those and not of other branches' progress. It refuses nothing.
func basisOf(run *saga.Run, step saga.StepRun, givenUp string) string {
	return fmt.Sprint(run.RollingBack, run.PastPivot, run.CancelPending, run.Restored, " ", step.State, " ", step.Attempts, step.InDoubt, " ", givenUp)
}

func (d decision) basis(run *saga.Run) string {
	return basisOf(run, d.Step, d.outline.GivenUpWith(d.Step.ID))
}

// refusedWhole reports whether a refused form was about the whole saga.
func refusedWhole(refusal *ui.Refusal) bool {
	if refusal == nil {
		return false
	}
	action, _ := machine.ActionNamed(refusal.Typed.Get("decision"))
	return action.Whole
}

func outputShape(plan *saga.Plan, stepID string) *saga.Shape {
	if node := plan.Step(address.Name(stepID)); node != nil {
		return node.Output
	}
	return nil
}

func resolve(r *request, reason string) (string, error) {
	revision, err := r.number("revision")
	if err != nil {
		return "", err
	}
	name, err := console.ParseAction(r.field("decision"))
	if err != nil {
		return "", err
	}
	resolution := jobs.Resolution{
		Action: name, Step: r.field("step"), Revision: revision, Reason: reason, Force: r.word("force") == "true",
		AllowEmpty: r.word("as_is") == "true",
	}
	if r.field("json") != "" {
		if resolution.Output, err = r.json(); err != nil {
			return "", err
		}
	}
	run, err := r.client.Resolve(r.ctx, r.field("saga"), resolution)
	if err != nil {
		return "", err
	}
	notice := string(name)
	if action, _ := machine.ActionNamed(name); run.CancelPending && action.IfPending != "" {
		notice += pendingNotice
	} else if r.word("held") == "true" {
		notice += heldNotice
	}
	return r.done(notice, nil)
}

// shape returns the shape of a step's result or signal, in the saga that the form names.
func (r *request) shape(stepID string) (*saga.Shape, error) {
	story, err := r.client.Story(r.ctx, r.field("saga"))
	if err != nil {
		return nil, err
	}
	return outputShape(story.Plan, stepID), nil
}

func signalForm(run *saga.Run, d decision) ui.Form {
	step := d.Step
	return ui.Form{
		Do: "signal", Hidden: map[string]string{"saga": run.ID, "step": step.ID}, NoReason: true,
		Label: "Send the signal", Confirm: "Send " + step.ID + " to " + subjectOf(run, ""),
		About: subjectOf(run, step.ID), Basis: d.basis(run),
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
