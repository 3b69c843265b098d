package view

import (
	"cmp"
	"slices"

	"github.com/oxbow/oxbow/cmd/oxbow/internal/term"
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

// These keep ten thousand items or rounds from scrolling the account away.
const stepsShown, eventsShown, choicesShown, waitsShown = 100, 100, 30, 10

// Story is all about one saga.
type Story struct {
	*jobs.Story
	Account console.Account
	Remarks jobs.Remarks
	Family  console.Family
	// All lifts the bounds on its lists.
	All bool
}

// shown is how many of total are printed.
func (s Story) shown(total, bound int) int {
	if s.All {
		return total
	}
	return min(total, bound)
}

func leftOut(p *term.Printer, n int, what string) {
	if n > 0 {
		p.Linef("And %d %s; --all prints them.", n, what)
	}
}

// Print ends with what can be done.
func (s Story) Print(p *term.Printer) {
	run, outline := s.Run, console.OutlineOf(s.Story)
	Run(p, run)
	p.Linef("%s", joined(", ", "Created "+stamp(run.CreatedAt), when(run.StartAt.After(s.Now), "starts "+stamp(run.StartAt)),
		when(!run.EndedAt.IsZero(), "ended "+stamp(run.EndedAt)), when(run.Trace != "", "trace "+run.Trace)))
	p.Heading("Input: " + string(run.Input))
	s.steps(p, outline)
	p.Linef("")
	s.history(p, outline)

	p.Heading(s.Account.Headline)
	sentences(p, "Known:", s.Account.Known)
	sentences(p, "In doubt:", s.Account.InDoubt)
	sentences(p, "Owed:", s.Account.Owed)
	sentences(p, "Undecided:", s.Account.Undecided)
	sentences(p, "Path:", s.Account.Path)
	s.family(p)
	Remarks(p, s.Remarks)
	s.choices(p)
	s.signals(p, outline)
}

func (s Story) steps(p *term.Printer, outline *console.Outline) {
	steps := s.Run.Steps
	if n := s.shown(len(steps), stepsShown); n < len(steps) {
		steps = slices.Clone(steps)
		console.ByUrgency(steps)
		steps = steps[:n]
	}
	for _, step := range steps {
		if output := s.Run.Outputs[step.ID]; output != nil {
			p.Linef("Output of %s: %s", step.ID, output)
		}
	}
	p.Linef("")
	list(p, "No step has been reached.", "step,state,attempts,next,key,detail", steps, func(step saga.StepRun) []string {
		calls := !outline.IsGroup(step.ID)
		return []string{
			step.ID, joined("+", string(step.State), when(step.Undo && step.State == saga.StepStuck, "undo"), when(step.InDoubt, "in_doubt")),
			when(calls, number(step.Attempts)), stamp(step.NextAt), when(calls, step.Key),
			joined("; ", outline.Standing(step), when(step.Child != "", "child "+step.Child), when(step.UndoChild != "", "undo's child "+step.UndoChild),
				short(cmp.Or(step.LastError, outline.WhyDropped(step.ID).Message))),
		}
	})
	leftOut(p, len(s.Run.Steps)-len(steps), "less pressing steps")
}

func (s Story) history(p *term.Printer, outline *console.Outline) {
	earlier := len(s.History) - s.shown(len(s.History), eventsShown)
	list(p, "Nothing has happened yet.", "time,event,step,attempt,outcome,took,detail", s.History[earlier:], func(e jobs.Event) []string {
		if child := console.ChildStartedBy(s.Run, e); child != "" {
			e.Message = child
		}
		words := outline.Tell(e)
		return []string{
			stamp(e.At), joined(" ", e.Kind, string(e.Op)), e.Step, when(e.Attempt > 0 && e.Kind != "round", number(e.Attempt)), string(e.Outcome),
			when(!e.StartedAt.IsZero(), span(e.At.Sub(e.StartedAt))), joined(": ", words, e.Actor, when(e.Kind != "child", e.Code), e.Message, string(e.Output)),
		}
	})
	leftOut(p, earlier, "earlier events")
}

func (s Story) family(p *term.Printer) {
	if parent := s.Family.Parent; parent != nil {
		sentences(p, "Parent:", []string{console.SagaTitle(parent.Name, parent.Ref) + " is " + string(parent.Status) + ": oxbow show " + parent.ID})
	}
	var children []string
	for _, child := range s.Family.Children {
		children = append(children, child.Name+", for "+child.Call()+", is "+string(child.Status)+": oxbow show "+child.ID)
	}
	if s.Family.More > 0 {
		children = append(children, "And "+number(s.Family.More)+" more.")
	}
	sentences(p, "Children:", children)
}

// choices leaves --force out of the commands, so that pasting one never repeats an effect.
// Cancel has a command of its own.
func (s Story) choices(p *term.Printer) {
	run, onSteps := s.Run, 0
	if slices.ContainsFunc(run.Steps, func(step saga.StepRun) bool { return step.Cause != nil && step.Cause.Code == saga.CodeContradicted }) {
		p.Heading("Put right what the late answer reported, then acknowledge its alert. The round or Else that waits then starts.")
		p.Lines("  oxbow alerts --kind contradicted --saga " + run.ID + "\n  oxbow alerts acknowledge NUMBER --reason ...")
	}
	for _, c := range s.Choices {
		if c.Step != "" {
			if onSteps++; s.shown(onSteps, choicesShown) < onSteps {
				continue
			}
		}
		p.Heading(c.Effect)
		p.Linef("  %s", joined(" ", "oxbow", when(c.Action != jobs.Cancel, "resolve"), ActionWord(c.Action), run.ID, "--revision", number(run.Revision),
			when(c.Step != "", "--step '"+c.Step+"'"), when(c.NeedsOutput, "--output JSON"), "--reason ..."))
		if c.NeedsForce {
			p.Linef("  It is refused without --force. Ask the service about the key first.")
		}
		if node := s.Plan.Step(address.Name(c.Step)); c.NeedsOutput && node != nil {
			p.Linef("  The output has the form %s", node.Output.Example())
		}
	}
	leftOut(p, onSteps-s.shown(onSteps, choicesShown), "more actions on steps")
}

func (s Story) signals(p *term.Printer, outline *console.Outline) {
	waits := slices.DeleteFunc(slices.Clone(s.Run.Steps), func(step saga.StepRun) bool {
		return step.State != saga.StepWaiting || !outline.IsWait(step.ID)
	})
	n := s.shown(len(waits), waitsShown)
	for _, step := range waits[:n] {
		p.Heading("It waits for a signal of the form " + string(s.Plan.Step(step.Name).Output.Example()))
		p.Linef("  oxbow signal %s %s JSON", s.Run.ID, step.ID)
	}
	leftOut(p, len(waits)-n, "more waits")
}
