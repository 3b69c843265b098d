package machine_test

import (
	"slices"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/saga"
)

var childSituations = []string{
	"a child as compensatable", "a child as pivot", "a child as retriable", "a child as no_undo", "a child as an undo",
	"a child completed", "a child compensated", "a child abandoned", "a child cancelled", "a child that completes although cancelled",
	"a child's work done by hand", "woken for child",
}

// child is the saga that a call has started.
type child struct {
	id     string
	status saga.Status
	// cancelled means that it has been told to, and heard that its ending wakes the parent no more.
	cancelled, heard bool
}

func (c *child) running() bool { return c != nil && c.status == saga.Running }

// askForChild answers a handler that only asks for a child, and so has no effect itself.
func (s *sim) askForChild() saga.Answer {
	if s.fault() {
		return outcome(pick(s.dice, saga.OutcomeUnknown, saga.OutcomePostponed, saga.OutcomeBroken))
	}
	return saga.Answer{Outcome: saga.OutcomePending}
}

// withChild adds what the engine tells the machine about a child.
func (s *sim) withChild(t *machine.Task, e machine.Answered) machine.Answered {
	if (t.Op == saga.OpDo || t.Op == saga.OpUndo) && e.Outcome == saga.OutcomePending && s.byID[string(t.StepID)].key(t.Op != saga.OpDo).byChild {
		e.Launch = &machine.Launch{Name: "kid", Version: 1}
	}
	e.Recalled = t.Look != nil && t.Look.Cancel != "" && e.Outcome == saga.OutcomeNothing
	return e
}

// followChildren stores a commit's children, and stops waking for those that were heard.
func (s *sim) followChildren(c *machine.Change, was *saga.Run) {
	for _, launch := range c.Launches {
		in := s.byID[string(launch.Step)]
		undo := launch.Key != "s:"+in.id
		k := in.key(undo)
		s.check(k.child == nil && k.byChild, "%s starts a second child", launch.Key)
		s.check(launch.ID == address.ChildID(launch.Key), "the ID of the child of %s does not follow from its key", launch.Key)
		unwanted := was.RollingBack && in.id != saga.FinallyStep || was.CancelPending && !s.restored
		s.check(undo || !unwanted || k.resent, "%s starts a child that is not wanted", in.id)
		k.child, k.pending = &child{id: launch.ID, status: saga.Running}, true
		if undo {
			s.reach("a child as an undo")
		} else {
			s.reach("a child as " + string(in.Kind))
		}
	}
	for _, in := range s.steps {
		for _, kid := range []*child{in.do.child, in.undo.child} {
			if kid != nil && !kid.running() && slices.Contains(c.Heard, kid.id) {
				kid.heard = true
			}
		}
	}
}

// checkLook holds a look at a child to cancelling only one that is not wanted.
func (s *sim) checkLook(t *machine.Task, in *instance) {
	if t.Look == nil {
		return
	}
	undo := t.Look.Op == saga.OpUndo
	// A restore may have lost an earlier attempt, from which the deadline then counts.
	kid, late := in.key(undo).child, in.Deadline > 0 && (s.restored || s.now >= in.do.first.Add(in.Deadline))
	s.check(kid != nil && kid.id == t.Look.ID, "%s looks at a child that it did not start", in.id)
	s.check(t.Look.Cancel == "" || !undo && (s.unwanted(in) || late), "the child of %s is cancelled and still wanted", in.id)
}

// lookAtChild cancels a child if the task says so, and reports how it stands.
func (s *sim) lookAtChild(t *machine.Task, in *instance) saga.Answer {
	undo := t.Look.Op == saga.OpUndo
	kid := in.key(undo).child
	if t.Look.Cancel != "" && kid.running() {
		s.reach("a child cancelled")
		kid.cancelled = true
	}
	if answer, unfinished := machine.Unfinished(&saga.Run{Name: "kid", ID: kid.id, Status: kid.status}); unfinished {
		return answer
	}
	return in.done(undo)
}

func (s *sim) unwanted(in *instance) bool {
	return in.id != saga.FinallyStep && (s.run.RollingBack || s.run.CancelPending || in.givenUpRound() != nil)
}

// runChild ends in's child if that is under way, and wakes the parent as long as it asks for that.
func (s *sim) runChild(in *instance, undo bool) {
	s.flush()
	k := in.key(undo)
	if k.child.running() {
		k.pending, k.child.status = false, saga.Completed
		if k.declines || s.fault() || k.child.cancelled && !s.oneIn(3) {
			k.child.status = pick(s.dice, saga.Compensated, saga.Compensated, saga.Abandoned)
		}
		if k.child.status == saga.Completed || k.child.status == saga.Abandoned && s.oneIn(2) {
			s.takeEffect(in, undo)
		}
		s.reach("a child " + string(k.child.status))
		s.reachIf(k.child.cancelled && k.child.status == saga.Completed, "a child that completes although cancelled")
		s.note(func() string { return "the child of " + in.id + " is " + string(k.child.status) })
	}
	if k.child == nil || k.child.heard {
		return
	}
	if task := s.state.Woken(address.Step(in.id), s.now); task != nil {
		s.reach("woken for child")
		s.checkLook(task, in)
		s.submit(s.withChild(task, task.Answer(s.serve(&call{Task: task}), s.now, s.now)), nil)
	}
}

// checkChild holds a step whose child is under way to waiting for it, and to telling it when it is not wanted.
func (s *sim) checkChild(in *instance, at saga.StepRun, hasJob bool) {
	kid := in.key(at.Undo).child
	if !kid.running() || s.abandoned || in.reminds() {
		return
	}
	s.check(at.State == saga.StepWaiting || at.State == saga.StepUndoing || at.State == saga.StepStuck, "%s is %s while its child runs", in.id, at.State)
	if at.State != saga.StepStuck && !s.parked && !s.restored && len(s.losses) == 0 {
		s.check(at.Undo || kid.cancelled || hasJob || !s.unwanted(in), "the child of %s is not wanted and is not told", in.id)
		s.check(hasJob || at.LastError == "", "%s is shown as failing while it only waits for its child", in.id)
	}
}
