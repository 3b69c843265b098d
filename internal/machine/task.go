package machine

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// Task is a handler call that a worker may make.
type Task struct {
	saga.Invocation
	StepID  address.Step
	Turn    int
	Node    *plan.Node
	Timeout time.Duration
	// Solo means that the step crashed twice: it must be announced, and run
	// apart from others like it.
	Solo, Announced bool
	// Closing means that the wait for a signal is over.
	Closing bool
	// Items is how many fan-out items the saga has so far.
	Items int
}

// Key returns the idempotency key of the call.
func (t *Task) Key() string { return plan.Key(t.Invocation) }

// Loan is what the handler is lent for the call.
func (t *Task) Loan() *plumbing.Loan { return plumbing.Of(&t.Invocation) }

// Answer returns the event that reports the task's answer.
func (t *Task) Answer(answer saga.Answer, claimed, started Instant) Answered {
	return Answered{Step: t.StepID, Op: t.Op, Turn: t.Turn, Attempt: t.Attempt, Claimed: claimed, Started: started, Answer: answer}
}

// Wants reports whether job is one that the saga waits for.
func (s *State) Wants(job int64) bool { return !s.parked() && s.byJob(job) != nil }

// Task returns the call that a job, claimed at the given time, should make. If
// there is none, the worker applies [Declined] and the machine does what is due.
func (s *State) Task(job int64, claimed, now Instant) *Task {
	r := s.byJob(job)
	if r == nil || r.Due > now || r.Stage == Starting || r.Stage == Overruled || s.alarm().reached(now) {
		return nil
	}
	return s.task(r, claimed, now)
}

// Woken returns the call for a step that was told its wait may be over, or nil
// if it is not waiting.
func (s *State) Woken(step address.Step, now Instant) *Task {
	r := s.records[step]
	if r == nil || r.Phase != Active || r.Stuck != nil || r.Since > max(now, s.updatedAt) || !r.waits() {
		return nil
	}
	return s.task(r, now, now)
}

func (s *State) task(r *Record, claimed, now Instant) *Task {
	if s.parked() || s.damage != "" || s.behind() || s.unassumed(r, now) {
		return nil
	}
	if course, stage := s.course(r, now); course != proceed || stage != r.Stage {
		return nil
	}
	n := s.node(r)
	t := &Task{
		Invocation: saga.Invocation{
			Op: r.op(), SagaID: s.ID, Ref: s.Ref, Step: n.ID, Index: r.ID.Path().Index(),
			Attempt: r.Attempts + 1, InDoubt: r.inDoubt(), FirstSent: earliest(r.Sent, claimed).Time(),
			Input: s.inputOf(n, r.ID.Path()), Locks: s.locks(),
		},
		StepID: r.ID, Turn: r.Turn, Node: n, Timeout: n.Timeout,
		Solo: r.suspect(), Announced: r.Announced, Closing: r.Expires.reached(now), Items: s.head.Items,
	}
	t.Loan().KeyAge = s.keyAge(r, now)
	switch {
	case r.Undo == Undoing:
		t.Payload, t.FirstSent = s.output(r.ID), r.ActionSent.Time()
	case r.Stage == Probing:
		t.Attempt = max(r.Attempts, 1)
	case r.ID == saga.FinallyStep:
		t.Status, t.Cause = s.head.Ending, cloned(s.endingCause())
		t.Loan().Undone = s.undoneSteps()
	case r.sends() && n.Deadline > 0:
		t.Timeout = min(t.Timeout, earliest(r.Began, now).Add(n.Deadline).Sub(now))
	}
	return t
}

func (s *State) undoneSteps() (names []string) {
	for _, id := range s.order {
		if name := address.Name(id); s.records[id].Undo == Undone && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// inputOf returns the saga's input or, inside a fan-out, the item. It is nil if
// the stored list is damaged, which the handler's decoding then reports.
func (s *State) inputOf(n *plan.Node, path address.Path) json.RawMessage {
	if n.Fans == 0 {
		return s.Input
	}
	n = fanOutAround(n)
	index := path.Index()
	if len(index) <= n.Fans {
		return nil
	}
	item, id := index[n.Fans], n.On(path)
	list, split := s.lists[id]
	if !split {
		if json.Unmarshal(s.output(id), &list) != nil {
			return nil
		}
		// Only a committed list is final.
		if _, committed := s.outputs[string(id)]; committed {
			if s.lists == nil {
				s.lists = map[address.Step][]json.RawMessage{}
			}
			s.lists[id] = list
		}
	}
	if item >= len(list) {
		return nil
	}
	return list[item]
}

func (s *State) locks() []saga.Lock {
	if s.Plan.LockTTL == 0 || s.records[saga.LocksStep] == nil {
		return nil
	}
	r := s.records[saga.LocksStep]
	var locks []saga.Lock
	for _, key := range r.Keys {
		locks = append(locks, saga.Lock{Key: key, Token: r.Token, ExpiresAt: r.Expires.Time()})
	}
	return locks
}

// Signallable reports why a first signal for step would come to nothing.
func (s *State) Signallable(step address.Step) error {
	r := s.records[step]
	switch {
	case r != nil && r.Phase == Skipped:
		return fmt.Errorf("%w: step %s was skipped", ErrTooLate, step)
	case r != nil && r.Phase != Active:
		return fmt.Errorf("%w: step %s has stopped waiting", ErrTooLate, step)
	case !s.goesForward(nil):
		return fmt.Errorf("%w: the saga is %s", ErrTooLate, s.status())
	}
	// Each index must be within its list, where that is known.
	path, index := step.Path(), step.Path().Index()
	for n := s.Plan.Named(address.Name(step)).Parent; n != nil; n = n.Parent {
		if n.Form == plan.FanOut {
			item := index[n.Fans]
			if fan := s.records[n.On(path)]; fan != nil && fan.Phase != Active && item >= fan.Members {
				return fmt.Errorf("%w: %s has %d items, counted from 0", ErrNotFound, fan.ID, fan.Members)
			}
		}
	}
	return nil
}
