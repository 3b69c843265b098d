package machine_test

import (
	"errors"
	"slices"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

func (s *sim) resolution(action jobtype.Action, step string) machine.Resolved {
	return machine.Resolved{Action: action, Step: step, Revision: s.run.Revision, Reason: "checked", By: machine.Author{Actor: "operator"}}
}

// operate takes one of the offered choices, after asking the service for the truth.
func (s *sim) operate() {
	s.flush()
	choices := slices.DeleteFunc(s.state.Choices(s.now), func(c jobtype.Choice) bool { return !s.honest(c) })
	if len(choices) == 0 {
		return
	}
	choice := pick(s.dice, choices...)
	event, in := s.resolution(choice.Action, choice.Step), s.byID[choice.Step]
	event.Force = choice.NeedsForce
	if choice.NeedsOutput {
		event.Output = in.output()
	}
	if choice.NeedsForce {
		s.refused(machine.ErrForce, s.resolution(choice.Action, choice.Step))
	}
	wasStuck := s.stepRun(choice.Step).State == saga.StepStuck
	if in != nil {
		s.hearOutlook(choice, in)
		s.repair(choice, in)
		k := in.key(choice.Undo)
		if choice.Action == jobtype.MarkNotDone {
			for _, c := range s.calls {
				c.awaited = c.awaited || string(c.StepID) == in.id && c.sends() && plumbing.IsUndo(c.Op) == choice.Undo
			}
		}
		if choice.Action == jobtype.MarkDone && in.Kind == saga.KindAwait {
			in.signal = in.done(false)
		}
		if event.Force {
			k.force = s.run.Revision
		}
		k.least, k.began, k.unsure = 0, 0, false
	}
	s.submit(event, func(_ machine.Reply, err error) {
		// A retry that is not stuck may find its job claimed.
		s.check(err == nil || !wasStuck && errors.Is(err, machine.ErrStale), "an offered choice was refused: %v", err)
	})
	s.flush()
}

// repair does what a choice takes for granted, where no retry could.
func (s *sim) repair(c jobtype.Choice, in *instance) {
	switch k := in.key(c.Undo); {
	case c.Action == jobtype.Retry && s.stepRun(in.id).Cause != nil && s.stepRun(in.id).Cause.Code == saga.CodeOutOfRounds:
		in.endless = false
	case c.Action == jobtype.Retry && k.closed && s.stepRun(in.id).State == saga.StepStuck && !s.stepRun(in.id).InDoubt && s.run.PastPivot:
		k.closed, k.declines = false, false
	case c.Action != jobtype.MarkDone:
	case in.Kind == saga.KindTry:
		s.reach("a part made good by hand")
		in.madeGood = true
	case k.child != nil && k.effectAt == 0:
		s.reach("a child's work done by hand")
		s.takeEffect(in, c.Undo)
	}
}

func (s *sim) honest(c jobtype.Choice) bool {
	in := s.byID[c.Step]
	switch {
	case c.Step == "": // meddle cancels and abandons
		return false
	case in == nil || !in.calls():
		return true
	case s.faultOdds == 0 && s.stepRun(in.id).State != saga.StepStuck:
		return false
	}
	k := in.key(c.Undo)
	switch {
	case c.Action == jobtype.MarkDone:
		return k.effectAt != 0 || k.child != nil && !k.child.running()
	case c.Action == jobtype.MarkNotDone || c.NeedsForce:
		return k.effectAt == 0 && !k.pending
	}
	return true
}

// meddle does the rarer things that people do, allowed or not.
func (s *sim) meddle(in *instance) {
	s.flush()
	switch s.IntN(14) {
	case 0, 1, 2, 3:
		s.cancel()
	case 4:
		s.submit(machine.Parked{Message: "a fault in Oxbow"}, nil)
	case 5:
		s.submit(machine.LockBroken{Key: "k", Reason: "needed"}, nil)
	case 6:
		event := s.resolution(jobtype.Abandon, "")
		event.Unserved = s.oneIn(4)
		s.abandoned = s.abandoned || !s.run.Status.Finished()
		s.submit(event, nil)
	case 7, 8, 9:
		s.contradict(in)
	case 10, 11:
		s.restore()
	default:
		s.misbehave(in)
	}
	s.flush()
}

// restore tells the saga of a restore that lost nothing or, if it knows of one, says so.
func (s *sim) restore() {
	if s.parked {
		return // it would hear of it only with some later event
	}
	next := machine.Restore{}
	if s.state.Restore.ID == 0 {
		next.ID, s.restored = int64(s.now), true
	}
	s.state.Restore, s.peer.Restore = next, next
	s.submit(machine.Ticked{}, nil)
	s.flush()
}

func (s *sim) cancel() {
	before := s.run
	_, notLegal := s.state.Choose(jobtype.Cancel, "", s.now)
	s.submit(machine.Cancelled{Reason: "no longer wanted"}, func(reply machine.Reply, err error) {
		taken := err == nil && reply.Cancel != jobtype.CancelTooLate
		s.check(notLegal == nil || !taken || before.Status.Finished(), "a cancel was taken that was not a choice: %v", notLegal)
		if err != nil {
			s.check(s.parked, "a cancel was refused: %v", err)
			return
		}
		s.reach("cancel " + string(reply.Cancel))
		switch reply.Cancel {
		case jobtype.CancelAccepted:
			s.check(s.run.RollingBack, "a cancel was accepted and nothing rolls back")
		case jobtype.CancelPending:
			s.check(s.run.CancelPending && (s.pointClaimed || s.restored), "a cancel waits for a pivot that was never claimed")
		default:
			s.check(s.pointClaimed || s.abandoned || s.root.finished(), "a cancel was too late before the point of no return")
			s.check(before.RollingBack == s.run.RollingBack, "a cancel that was too late rolled back")
		}
	})
}

// contradict reports the opposite of a settled outcome, twice.
func (s *sim) contradict(in *instance) {
	event := machine.Settled{Step: address.Step(in.id), Answer: in.done(false)}
	switch state := s.stepRun(in.id).State; {
	case s.parked || !in.calls() || in.ReadOnly:
		return
	case state == saga.StepDone:
		event.Answer = refusal
	case state != saga.StepFailed:
		return
	}
	in.do.lied = true
	s.submit(machine.Ticked{}, nil)
	for range 2 {
		s.flush()
		before := s.run
		s.submit(event, func(reply machine.Reply, err error) {
			s.check(err == nil && reply.Contradicted && in.do.contradicted, "a contradiction about %s raised no alert: %v", in.id, err)
			s.check(before.Status == s.run.Status && slices.EqualFunc(before.Steps, s.run.Steps, sameState), "a contradiction moved the saga")
		})
		s.flush()
		if s.run.Revision == before.Revision {
			return
		}
	}
	s.check(false, "a repeated contradiction was recorded twice")
}

// sameState allows for a delay that has run out meanwhile.
func sameState(a, b saga.StepRun) bool {
	return a.State == b.State || a.State == saga.StepWaiting && b.State == saga.StepRunning
}

// misbehave tries a resolution that must be refused.
func (s *sim) misbehave(in *instance) {
	action := pick(s.dice, jobtype.Retry, jobtype.MarkDone, jobtype.MarkNotDone, jobtype.Abandon, "skip")
	stale, unsigned, misfit := s.resolution(action, in.id), s.resolution(action, in.id), s.resolution(jobtype.MarkDone, in.id)
	stale.Revision, stale.Reason = pick(s.dice, -1, stale.Revision+1), ""
	unsigned.By.Actor = " "
	s.refused(machine.ErrStale, stale)
	s.refused(machine.ErrInvalid, unsigned)
	at := s.stepRun(in.id)
	if misfit.Output = pick(s.dice, nil, []byte("7")); !at.Undo && in.id != saga.FinallyStep && in.Kind != saga.KindTry {
		s.refused(machine.ErrInvalid, misfit)
	}
	if at.State != saga.StepStuck {
		s.refused(machine.ErrInvalid, s.resolution(jobtype.MarkNotDone, in.id))
	}
	if at.State == "" && !s.parked {
		s.refused(machine.ErrNotFound, machine.Settled{Step: address.Step(in.id), Answer: in.done(false)})
	}
}

func (s *sim) refused(want error, event machine.Event) {
	s.reach("a refused event")
	_, err := s.apply(event)
	s.check(errors.Is(err, want), "%+v gave %v, not %v", event, err, want)
}
