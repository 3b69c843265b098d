package machine_test

import (
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

var waitSituations = []string{
	"call not_before", "a reminder", "a reminder cut short", "a default", "a condition that fails after its delay", "a read that is repeated",
}

// accept looks for in's signal, and takes its place if the wait is over.
func (s *sim) accept(t *machine.Task, in *instance) saga.Answer {
	switch {
	case in.signal.Outcome != "":
	case !t.Closing:
		return saga.Answer{Outcome: saga.OutcomeNothing}
	case t.UseDefault:
		s.reach("a default")
		in.signal = in.done(false)
	default:
		in.signal = saga.Answer{Outcome: saga.OutcomeFailed, Code: saga.CodeExpired}
	}
	return in.signal
}

// signal reports whether the saga takes a signal for in, and holds it to taking the right ones.
func (s *sim) signal(in *instance) bool {
	s.flush()
	err := s.state.Signallable(address.Step(in.id))
	for at := range in.outward() {
		if group := at.parent; group.hasRounds() && at != group.otherwise && len(at.earlier()) > group.begun {
			s.reach("a signal for a round to come")
			s.check(err != nil, "a signal is taken for %s, whose round has not begun", in.id)
		}
	}
	s.check(err != nil || in.givenUpRound() == nil, "a signal is taken for %s, whose part was given up", in.id)
	open := s.stepRun(in.id).State == saga.StepWaiting && !s.run.RollingBack && in.givenUpRound() == nil
	s.check(err == nil || !open, "a signal for %s is refused while it waits: %v", in.id, err)
	return err == nil
}

func (s *sim) timed() saga.Answer {
	answer := saga.Answer{Outcome: saga.OutcomeDone}
	plumbing.Of(&answer).At = s.now.Add(pick(s.dice, -time.Hour, time.Second, 3*time.Hour)).Time()
	return answer
}

// checkWaitCall holds a call to the rules of reminders, defaults and stored times.
func (s *sim) checkWaitCall(c *call, in *instance) {
	switch {
	case c.Op == plumbing.OpNotBefore:
		s.check(in.notBefore == 0, "%s is asked for its time again", in.id)
	case c.Op == plumbing.OpAccept:
		s.check(c.UseDefault == in.Default || s.restored && in.Default, "%s is wrong about its default", in.id)
	case c.Op == saga.OpWhen && in.fickle:
		s.reachIf(!s.verdict(c.Task, in), "a condition that fails after its delay")
	}
	if c.Op == plumbing.OpAccept || c.Op == saga.OpDo {
		s.check(!in.NotBefore || in.notBefore != 0 && s.now >= in.notBefore, "%s starts before its time", in.id)
	}
	if wait := in.parent; in.reminds() && c.Op != plumbing.OpChild {
		at := s.stepRun(wait.id)
		s.reach("a reminder")
		s.check(string(c.Unless) == wait.id, "%s is not told to look for its wait's signal", in.id)
		s.check(at.State == saga.StepWaiting && s.now < machine.At(at.NextAt), "%s is sent after its wait has closed", in.id)
		s.check(s.now >= max(wait.do.reached.Add(wait.Delay), wait.notBefore).Add(in.After), "%s is sent early", in.id)
	}
}

// checkReminder holds a reminder to holding nothing up.
func (s *sim) checkReminder(in *instance, at saga.StepRun) {
	s.check(at.State != saga.StepStuck, "the reminder %s is stuck", in.id)
	if s.stepRun(in.parent.id).State != saga.StepWaiting {
		s.check(at.State != saga.StepRunning && at.State != saga.StepWaiting, "%s outlives its wait", in.id)
		s.reachIf(at.State == saga.StepUnknown, "a reminder cut short")
	}
}

// read answers a step that only reads.
func (s *sim) read(c *call, in *instance) saga.Answer {
	s.check(!c.InDoubt, "%s only reads, and is in doubt", in.id)
	s.reachIf(in.do.effectAt != 0, "a read that is repeated")
	if s.fault() {
		return pick(s.dice, refusal, outcome(saga.OutcomeUnknown), outcome(saga.OutcomeNoEffect), saga.Answer{Outcome: saga.OutcomePending, Wait: 30 * time.Hour})
	}
	in.do.effectAt = s.now
	return in.done(false)
}

// keepTime notes the answer of NotBefore that an entry reports as stored.
func (s *sim) keepTime(entry machine.Entry, batch []submission) {
	if entry.Kind != machine.EntryCall || entry.Op != plumbing.OpNotBefore || entry.Outcome != saga.OutcomeDone {
		return
	}
	for _, b := range batch {
		if e, is := b.event.(machine.Answered); is && e.Step == entry.Step && e.Started == entry.Started && e.Outcome == entry.Outcome {
			s.byID[string(e.Step)].notBefore = machine.At(plumbing.Get(e.Answer).At)
			return
		}
	}
}
