package machine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// Action is the declaration of something that an operator can do. They are all in actions.go.
type Action struct {
	Name jobtype.Action
	// Forced is its name, in bulk and in the history, when it is forced. Without one it takes no force.
	Forced string
	// Whole means that it is about the saga, and takes no step.
	Whole bool
	// TakesOutput means that a choice of it may need the step's result.
	TakesOutput bool
	// Routine means that it is meant for healthy sagas as much as for stuck ones.
	Routine bool
	// Mild means that doing it to many sagas needs no warning, unless it is forced.
	Mild bool
	// AsksIfServed means that it needs Resolved.Unserved.
	AsksIfServed bool

	// IfForced stands in for Words when force is needed, and IfHeld when the
	// choice is about a rollback that a restore has stopped.
	Words, IfForced, IfHeld Words
	// IfPending, if set, stands in for Words.Done when it leaves a rollback waiting.
	IfPending string

	// offer says whether it is legal for r, and what it would do. Here and below, r is nil if Whole.
	offer func(s *State, r *Record, now Instant) offer
	// refuse, if set, has the last word on a legal choice, knowing which jobs are claimed.
	refuse   func(m *move, r *Record) error
	carryOut func(m *move, r *Record, e Resolved)
	// logsItself means that carryOut writes the history and the audit log.
	logsItself bool
}

// Words are what people read about an action.
type Words struct {
	// Label names it. Confirm is the button that does it, where {step} and {saga} stand for their titles.
	Label, Confirm string
	// Done is said afterwards, and Past follows the step's name in the history.
	Done, Past string
	// Grave means that it may do harm which cannot be taken back.
	Grave bool
}

// offer is what an action would do now. With no effect it is not legal.
type offer struct {
	effect                  string
	needsOutput, needsForce bool
	// idle marks a repeat, which is taken but not listed.
	idle bool
	// whyNot, if set, says why it is not legal.
	whyNot error
}

// tooLate is a refusal that is also ErrTooLate.
type tooLate struct{ error }

func (e tooLate) Unwrap() []error { return []error{e.error, ErrTooLate} }

// Actions lists the declarations, in the order that they are offered.
func Actions() []Action { return slices.Clone(actions) }

// ActionNames lists the names of the actions on one saga.
func ActionNames() (names []jobtype.Action) {
	for _, a := range actions {
		names = append(names, a.Name)
	}
	return names
}

// ActionNamed finds a declaration by its Name or its Forced name, or returns the zero one.
func ActionNamed[Name ~string](name Name) (a Action, forced bool) {
	for _, a := range actions {
		if forced := a.Forced != "" && a.Forced == string(name); forced || string(a.Name) == string(name) {
			return a, forced
		}
	}
	return Action{}, false
}

// Title is the action's name in bulk and in the history.
func (a Action) Title(force bool) string {
	if force {
		return a.Forced
	}
	return string(a.Name)
}

// Check refuses what the action never takes, since to ignore it would be to do
// something other than what the operator meant.
func (a Action) Check(force bool, output json.RawMessage) error {
	only := func(takes func(Action) bool, what string) error {
		var names []string
		for _, other := range actions {
			if takes(other) {
				names = append(names, string(other.Name))
			}
		}
		return fmt.Errorf("%w: only %s takes %s", ErrInvalid, strings.Join(names, " or "), what)
	}
	switch {
	case force && a.Forced == "":
		return only(func(a Action) bool { return a.Forced != "" }, "force")
	case len(output) > 0 && string(output) != "null" && !a.TakesOutput:
		return only(func(a Action) bool { return a.TakesOutput }, "an output")
	}
	return nil
}

// Held reports whether a choice is about a rollback that a restore has stopped.
func Held(run *saga.Run, choice jobtype.Choice) bool {
	return choice.Step == plan.ParkedStep && run.Cause != nil && run.Cause.Code == saga.CodeRestored
}

// WordsFor returns the words for one of a run's choices.
func WordsFor(run *saga.Run, choice jobtype.Choice) Words {
	switch a, _ := ActionNamed(choice.Action); {
	case Held(run, choice) && a.IfHeld != Words{}:
		return a.IfHeld
	case choice.NeedsForce:
		return a.IfForced
	default:
		return a.Words
	}
}
