package machine_test

import (
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// key is what really happened under one idempotency key.
type key struct {
	// effectAt is when the effect took place, if it has.
	effectAt machine.Instant
	pending  bool
	// closed means refused for good, and refused that it was at least once.
	closed, refused bool
	// declines means that it will be refused even if nothing goes wrong.
	declines bool
	// lied means that a Fail was given although the effect is there.
	lied bool
	// voidBefore stops the calls sent earlier from having an effect.
	voidBefore int
	// byChild means that its handler asks for a child.
	byChild bool
	child   *child

	ledger
}

// call is one handler call, from its start until its answer has been sent.
type call struct {
	*machine.Task
	serial  int
	job     *job
	started machine.Instant
	force   int64
	// answer is set once the service has dealt with the call.
	answer *saga.Answer
	// givenUp means that its worker has reported a timeout, and mute that it died.
	givenUp, mute bool
	// awaited means that an operator relies on hearing if it lands.
	awaited bool
}

func (c *call) sends() bool { return c.Op == saga.OpDo || plumbing.IsUndo(c.Op) }

func outcome(o saga.Outcome) saga.Answer { return saga.Answer{Outcome: o, Message: string(o)} }

func (in *instance) done(undo bool) saga.Answer {
	if undo || in.id == saga.FinallyStep {
		return saga.Answer{Outcome: saga.OutcomeDone}
	}
	return saga.Answer{Outcome: saga.OutcomeDone, Output: in.output()}
}

var refusal = saga.Answer{Outcome: saga.OutcomeFailed, Code: saga.CodeRefused, Message: "no"}

// serve is the outside world's answer to a call.
func (s *sim) serve(c *call) saga.Answer {
	in := s.byID[string(c.StepID)]
	switch {
	case c.Unless != "" && in.parent.signal.Outcome != "":
		return saga.Answer{Outcome: saga.OutcomePostponed, Wait: time.Second}
	case c.sends() && c.Op != saga.OpUndoByKey && in.key(c.Op == saga.OpUndo).byChild:
		return s.askForChild()
	case c.sends() && in.ReadOnly:
		return s.read(c, in)
	case c.sends():
		answer := s.send(c, in)
		if k := in.key(plumbing.IsUndo(c.Op)); k.force == c.force && answer.Outcome != saga.OutcomeNoEffect && answer.Outcome != saga.OutcomePostponed {
			k.force = 0
		}
		return answer
	case s.fault():
		return outcome(pick(s.dice, saga.OutcomeUnknown, saga.OutcomeUnknown, saga.OutcomePostponed, saga.OutcomeBroken))
	}
	return s.look(c.Task, in)
}

// look answers the functions that have no effect.
func (s *sim) look(t *machine.Task, in *instance) saga.Answer {
	switch {
	case t.Op == plumbing.OpLocks && s.lockFree, t.Op == saga.OpWhen && s.verdict(t, in):
		return saga.Answer{Outcome: saga.OutcomeDone}
	case t.Op == plumbing.OpItems:
		return saga.Answer{Outcome: saga.OutcomeDone, Output: in.list()}
	case t.Op == plumbing.OpAccept:
		return s.accept(t, in)
	case t.Op == plumbing.OpNotBefore:
		return s.timed()
	case t.Op == plumbing.OpChild:
		return s.lookAtChild(t, in)
	case t.Op != saga.OpProbe:
	case in.do.effectAt != 0:
		return in.done(false)
	case in.do.pending:
		return saga.Answer{Outcome: saga.OutcomePending, Wait: time.Minute}
	case in.do.closed && s.oneIn(2):
		return refusal
	default:
		in.do.probed = true
	}
	return saga.Answer{Outcome: saga.OutcomeNothing}
}

func (s *sim) send(c *call, in *instance) saga.Answer {
	undo := plumbing.IsUndo(c.Op)
	k := in.key(undo)
	pending := saga.Answer{Outcome: saga.OutcomePending, Wait: pick(s.dice, 0, time.Minute, 2*time.Hour)}
	switch {
	case !undo && in.UndoByKey && in.undo.effectAt != 0:
		s.reach("an action refused after its undo")
		k.lied = true
		return refusal
	case c.serial < k.voidBefore || s.now >= c.started.Add(c.Timeout):
		return outcome(saga.OutcomeUnknown)
	case c.awaited && k.effectAt == 0 && !k.closed:
		s.reach("a call landing while marked not done")
		s.takeEffect(in, undo)
		return in.done(undo)
	case s.fault():
		answer := outcome(pick(s.dice, saga.OutcomeUnknown, saga.OutcomeNoEffect, saga.OutcomePostponed))
		answer.Wait = pick(s.dice, 0, 0, 0, time.Minute, 2*time.Hour)
		return answer
	case k.effectAt != 0:
		remembered := s.now.Sub(k.effectAt)-in.Timeout < in.KeyTTL
		s.check(remembered || c.force != 0, "%s took effect twice: its key was forgotten", c.Key())
		if c.InDoubt && !undo && (in.Probe || in.UndoByKey) && s.fault() {
			s.reach("a false refusal")
			k.lied = true
			return refusal
		}
	case k.closed:
		return refusal
	case k.pending:
		return pending
	case k.declines || s.fault() && s.oneIn(2):
		s.refuse(in, undo, c.serial)
		return refusal
	case s.oneIn(2) && s.fault():
		k.pending = true
		return pending
	default:
		s.takeEffect(in, undo)
	}
	if s.fault() {
		return outcome(pick(s.dice, saga.OutcomeUnknown, saga.OutcomeUnknown, saga.OutcomeUnknown, saga.OutcomeBroken))
	}
	return in.done(undo)
}

func (s *sim) takeEffect(in *instance, undo bool) {
	k := in.key(undo)
	k.effectAt, k.pending = s.now, false
	if undo {
		in.do.pending = false
	}
}

// refuse keeps the promise of Fail. Where Fail is retried, it covers only the
// calls sent so far.
func (s *sim) refuse(in *instance, undo bool, serial int) {
	k := in.key(undo)
	k.pending, k.refused, k.voidBefore = false, true, max(k.voidBefore, serial)
	k.closed = !undo && in.Kind != saga.KindRetriable
}

// webhook decides a pending call, and may report the truth about a key.
func (s *sim) webhook(in *instance, undo bool) {
	s.flush()
	k := in.key(undo)
	if k.child != nil {
		s.runChild(in, undo)
		return
	}
	if in.ReadOnly {
		return
	}
	if k.pending && s.fault() {
		s.refuse(in, undo, 0)
	} else if k.pending {
		s.takeEffect(in, undo)
	}
	event := machine.Settled{Step: address.Step(in.id), Undo: undo, Answer: in.done(undo)}
	if k.effectAt == 0 {
		if !k.refused {
			return
		}
		event.Answer = refusal
		for _, c := range s.calls {
			// Only a call that the saga is still waiting for may outlive the news.
			if string(c.StepID) == in.id && s.jobs[c.job.ID] != c.job {
				k.voidBefore = max(k.voidBefore, c.serial+1)
			}
		}
	}
	if k.effectAt == 0 || s.oneIn(2) {
		k.most++
		s.submit(event, func(_ machine.Reply, err error) {
			s.check(err == nil || s.parked, "a true answer about %s was refused: %v", in.id, err)
		})
		s.flush()
	}
}

// standing reports whether the step's effect is, or may yet be, in the world.
func (in *instance) standing() bool {
	return (in.do.effectAt != 0 && !in.ReadOnly || in.do.pending) && in.undo.effectAt == 0
}
