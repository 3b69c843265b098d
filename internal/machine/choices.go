package machine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// Choices lists every legal action, stuck steps first.
func (s *State) Choices(now Instant) []jobtype.Choice {
	if s.ended() {
		return nil
	}
	var choices []jobtype.Choice
	for _, stuck := range []bool{true, false} {
		for _, r := range s.acting() {
			if (r.Stuck != nil) == stuck && (!s.parked() || r.ID == plan.ParkedStep) {
				choices = append(choices, s.choicesFor(r, now)...)
			}
		}
	}
	return append(choices, jobtype.Choice{Action: jobtype.Abandon, Effect: "Ends the saga as it stands. Nothing more is sent or undone, and what is still owed is recorded for you to settle by hand."})
}

func (s *State) choicesFor(r *Record, now Instant) []jobtype.Choice {
	if r.held() {
		return heldChoices()
	}
	n, undo, call := s.node(r), r.Undo == Undoing, r.calls()
	retry := jobtype.Choice{Action: jobtype.Retry, Step: string(r.ID), Undo: undo, Effect: "Sends the call again under the same key, with a fresh budget of attempts."}
	switch {
	case r.Stage == Listening && r.Stuck != nil && r.Stuck.Code != saga.CodeExpired:
		retry.Effect = "Judges the same signal again. A second one cannot be sent, so to go on with another value, mark the step done."
	case r.Stage == Listening:
		retry.Effect = "Waits for the signal again, for the full time."
	case !call:
		retry.Effect = "Tries again from where the saga stopped. Fix the cause first."
	case r.inDoubt() && n.Probe && !undo:
		retry.Effect = "Asks the service about the key, and sends the call again only if it finds nothing."
	case s.keyExpired(r, now):
		retry.NeedsForce = true
		retry.Effect = fmt.Sprintf("The call was first sent over %v ago, so the service may have forgotten its key and could act a second time, or miss what there is to undo. Check with the service before you force it.", n.KeyTTL)
	case r.Stuck != nil && r.Stuck.Code == saga.CodeKeyExpired: // by the handler's own, shorter limit
		retry.NeedsForce = true
		retry.Effect = "The service may have forgotten the call's key and could act a second time. Check with the service before you force it."
	case r.inDoubt() && s.onceOnly(r):
		retry.Effect = "Sends the call again. The step allows one attempt, so the service may act a second time. Check with it first."
	}
	if r.Doubt == Accepted && !retry.NeedsForce {
		retry.NeedsForce = true
		retry.Effect = "The service accepted the call and may still be working on it, so sending it again could repeat its effect. Check with the service before you force it."
	}
	if r.Stuck == nil {
		if call && r.Error != "" && r.Due > now {
			return []jobtype.Choice{retry}
		}
		return nil
	}

	choices := []jobtype.Choice{retry}
	if call || r.Stage == Listening {
		done := jobtype.Choice{Action: jobtype.MarkDone, Step: string(r.ID), Undo: undo, NeedsOutput: !undo && r.ID != saga.FinallyStep}
		switch {
		case undo:
			done.Effect = "Records that the undo took effect, and goes on rolling back."
		case s.turnedBack(s.partOf(r)) && done.NeedsOutput:
			done.Effect = "Records that the call took effect. The saga is rolling back, so it is then undone."
		case n.Role == plan.Pivot:
			done.Effect = "Records that the call took effect, and goes on. After that nothing can be undone."
		default:
			done.Effect = "Records that the call took effect, and goes on."
		}
		choices = append(choices, done)
	}
	notDone := jobtype.Choice{Action: jobtype.MarkNotDone, Step: string(r.ID), Undo: undo}
	switch {
	case r.ID == plan.ParkedStep:
	case s.mayFail(r):
		notDone.Effect = "Records that the step had no effect, and rolls the saga back."
		if s.unsure() && !s.head.rollingBack() {
			notDone.Effect += " The database was restored, so first check that no later step took effect, in any branch."
		}
	case call:
		notDone.Effect = "Records that the call had no effect, and sends it again."
	}
	if notDone.Effect == "" {
		return choices
	}
	if s.verdictDue(r) > now {
		notDone.Effect += " It first waits for the last attempt, which may still be running."
	}
	return append(choices, notDone)
}

// Choose finds the legal choice that an action and a step name. The step may be
// left out when only one is stuck.
func (s *State) Choose(action jobtype.Action, step string, now Instant) (jobtype.Choice, error) {
	if s.ended() {
		return jobtype.Choice{}, fmt.Errorf("%w: the saga is %s, so there is nothing to resolve", ErrInvalid, s.head.Ending)
	}
	step = strings.TrimSuffix(step, ":undo")
	var matches []jobtype.Choice
	var legal []string
	for _, c := range s.Choices(now) {
		legal = append(legal, strings.TrimSpace(string(c.Action)+" "+c.Step))
		if c.Action == action && (step == "" || c.Step == step || action == jobtype.Abandon) {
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

func heldChoices() []jobtype.Choice {
	return []jobtype.Choice{
		{
			Action: jobtype.Retry, Step: plan.ParkedStep, NeedsForce: true,
			Effect: "Drops the rollback and goes forward, sending each remaining call under its old key. Force this if the services show that the saga went on.",
		},
		{
			Action: jobtype.MarkNotDone, Step: plan.ParkedStep,
			Effect: "Records that nothing took effect beyond what is shown, and rolls the saga back. Check every remaining step with its service first.",
		},
	}
}
