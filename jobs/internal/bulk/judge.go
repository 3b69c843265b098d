// Package bulk carries out one action on many sagas, at a set pace.
package bulk

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// The results.
const (
	Done       = "done"
	Stale      = "stale"
	NeedsForce = "needs_force"
	Refused    = "refused"
)

// ResultOf is the result that an action's error stands for. It is empty for
// Oxbow's own troubles, after which the saga is tried again.
func ResultOf(err error) string {
	switch {
	case err == nil:
		return Done
	case errors.Is(err, machine.ErrStale):
		return Stale
	case errors.Is(err, machine.ErrForce):
		return NeedsForce
	case errors.Is(err, machine.ErrInvalid), errors.Is(err, machine.ErrNotFound), errors.Is(err, machine.ErrConflict):
		return Refused
	}
	return ""
}

// Judge says what action would do to a saga that was seen at revision, or why it
// would not. Of several stuck steps it picks the one that was in the saga's cause
// then, which is the one that lists and groups showed.
func Judge(story *engine.Story, revision int64, name string) (jobtype.Choice, error) {
	if story == nil {
		return jobtype.Choice{}, fmt.Errorf("%w: the saga does not exist, has been pruned, or has a plan that this build cannot read", machine.ErrNotFound)
	}
	action, forced := machine.ActionNamed(name)
	choice, err := choose(story.AsOf(revision), action, name)
	if err == nil && choice.NeedsForce && !forced {
		err = fmt.Errorf("%w: %s", machine.ErrForce, choice.Effect)
	}
	if action.Whole {
		choice.Action = action.Name // it is judged as a whole, legal or not
	}
	if story.Stale(revision, choice) {
		return jobtype.Choice{}, fmt.Errorf("%w: it was seen at revision %d, and is now %s at revision %d", machine.ErrStale, revision, story.Run.Status, story.Run.Revision)
	}
	return choice, err
}

func choose(story *engine.Story, action machine.Action, name string) (jobtype.Choice, error) {
	switch {
	case story.Run.Status.Finished():
		return jobtype.Choice{}, fmt.Errorf("%w: the saga is already %s", machine.ErrInvalid, story.Run.Status)
	case action.Whole:
		return story.Choose(action.Name)
	}
	choices := candidates(story, action.Name)
	if len(choices) == 0 {
		return jobtype.Choice{}, fmt.Errorf("%w: %s is not possible for this %s saga now", machine.ErrInvalid, name, story.Run.Status)
	}
	return choices[0], nil
}

func candidates(story *engine.Story, action jobtype.Action) []jobtype.Choice {
	var shown string
	if story.Run.Status == saga.Stuck {
		shown = strings.TrimSuffix(story.Run.Cause.Step, ":undo")
	}
	// A saga that is parked as a whole has no choice under its cause's step.
	narrow := shown != "" && slices.ContainsFunc(story.Choices, func(c jobtype.Choice) bool { return c.Step == shown })
	return slices.DeleteFunc(slices.Clone(story.Choices), func(c jobtype.Choice) bool { return c.Action != action || narrow && c.Step != shown })
}
