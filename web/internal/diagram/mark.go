package diagram

import (
	"slices"
	"strings"

	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

// Mark is what is known of one step or group, over all its items and rounds.
type Mark struct {
	// Tallies start with the state that most needs attention.
	Tallies []Tally
	// Tone leaves out earlier rounds, whose failures have been dealt with.
	Tone ui.Tone
	// Counted shows the numbers as well as the states.
	Counted bool
	// Items is the length of a fan-out's list, and Rounds how many have begun.
	Items, Rounds int
	// Children counts the sagas that its actions and undos have started.
	Children int
}

// Tally is how many steps are in a state.
type Tally struct {
	State string
	N     int
}

// Tallies counts steps by state.
func Tallies(steps []saga.StepRun) (tallies []Tally) {
	counts := map[string]int{}
	for _, step := range steps {
		counts[console.StateOf(step)]++
	}
	for _, state := range console.Urgency {
		if counts[state] > 0 {
			tallies = append(tallies, Tally{state, counts[state]})
		}
	}
	return tallies
}

// MarksOf folds a saga's steps by name.
func MarksOf(run *saga.Run) map[string]Mark {
	byName := map[string][]saga.StepRun{}
	for _, step := range run.Steps {
		byName[step.Name] = append(byName[step.Name], step)
	}
	marks := make(map[string]Mark, len(byName))
	for name, steps := range byName {
		mark := Mark{Tallies: Tallies(steps), Tone: ui.Plain, Counted: strings.Contains(steps[0].ID, ".")}
		for _, step := range steps {
			mark.Items += step.Items
			mark.Rounds += step.Rounds
			for _, child := range []string{step.Child, step.UndoChild} {
				if child != "" {
					mark.Children++
				}
			}
		}
		// An earlier round's step is pressing again while it is being undone.
		current := Tallies(slices.DeleteFunc(steps, func(step saga.StepRun) bool {
			return step.EarlierRound && step.State != saga.StepStuck && step.State != saga.StepUndoing
		}))
		if len(current) > 0 {
			mark.Tone = ui.LookOf(current[0].State).Tone
		}
		marks[name] = mark
	}
	return marks
}

func (m Mark) class() string {
	if len(m.Tallies) == 0 {
		return "unreached"
	}
	return string(m.Tone)
}
