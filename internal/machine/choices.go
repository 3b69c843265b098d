package machine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs/jobtype"
)

// Choices lists every legal action that would change something: those on stuck
// steps, then on other steps, then on the whole saga.
func (s *State) Choices(now Instant) (choices []jobtype.Choice) {
	if s.ended() {
		return nil
	}
	add := func(r *Record) {
		for _, a := range actions {
			if a.Whole != (r == nil) {
				continue
			}
			if o := a.offer(s, r, now); o.effect != "" && !o.idle {
				choices = append(choices, o.choice(a, r))
			}
		}
	}
	for _, stuck := range []bool{true, false} {
		for _, r := range s.acting() {
			if (r.Stuck != nil) == stuck && (!s.parked() || r.ID == plan.ParkedStep) {
				add(r)
			}
		}
	}
	add(nil)
	return choices
}

func (o offer) choice(a Action, r *Record) jobtype.Choice {
	c := jobtype.Choice{Action: a.Name, Effect: o.effect, NeedsOutput: o.needsOutput, NeedsForce: o.needsForce}
	if r != nil {
		c.Step, c.Undo = string(r.ID), r.Undo == Undoing
	}
	return c
}

// Choose finds the legal choice that an action and a step name. The step may be
// left out when only one is stuck.
func (s *State) Choose(action jobtype.Action, step string, now Instant) (jobtype.Choice, error) {
	if s.ended() {
		return jobtype.Choice{}, fmt.Errorf("%w: the saga is %s, so there is nothing to resolve", ErrInvalid, s.head.Ending)
	}
	if a, forced := ActionNamed(action); a.Whole && !forced {
		if o := a.offer(s, nil, now); o.effect != "" || o.whyNot != nil {
			return o.choice(a, nil), o.whyNot
		}
	}
	step = strings.TrimSuffix(step, ":undo")
	var matches []jobtype.Choice
	var legal []string
	for _, c := range s.Choices(now) {
		legal = append(legal, strings.TrimSpace(string(c.Action)+" "+c.Step))
		if c.Action == action && (step == "" || c.Step == step) {
			matches = append(matches, c)
		}
	}
	if len(matches) > 1 {
		if stuck := slices.DeleteFunc(slices.Clone(matches), func(c jobtype.Choice) bool { return s.records[address.Step(c.Step)].Stuck == nil }); len(stuck) > 0 {
			matches = stuck
		}
	}
	if len(matches) == 1 {
		return matches[0], nil
	}
	problem := fmt.Sprintf("%q is not possible now", strings.TrimSpace(string(action)+" "+step))
	if len(matches) > 1 {
		problem = "several steps could be meant, so name one"
	}
	return jobtype.Choice{}, fmt.Errorf("%w: %s; the choices are: %s", ErrInvalid, problem, strings.Join(legal[:min(len(legal), 20)], ", "))
}
