package machine

import (
	"encoding/json"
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
	// Suspect means that the step crashed twice, and must be announced.
	Suspect, Announced bool
	// Share is how much of its worker's [SuspectRoom] the call must hold.
	Share int64
	// Closing means that the wait for a signal is over.
	Closing bool
	// UseDefault means that a closing wait takes its default for a signal.
	UseDefault bool
	// Unless names a wait. If a signal or an expiry is stored for it, the call must not be made.
	Unless address.Step
	// Look is set when the task is to look at a child.
	Look *ChildLook
}

// Key returns the idempotency key of the call.
func (t *Task) Key() string { return plan.Key(t.Call()) }

// Call is what to invoke. A completed child goes to the handler that asked for it.
func (t *Task) Call() saga.Invocation {
	call := t.Invocation
	if t.Look != nil {
		call.Op = t.Look.Op
	}
	return call
}

// Sends reports whether the task may reach the step's service.
func (t *Task) Sends() bool {
	return t.Op != saga.OpWhen && t.Op != plumbing.OpNotBefore && t.Op != plumbing.OpChild
}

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
	if r == nil || r.Due > now || r.Stage == Starting || r.Stage == Overruled || r.Stage == Pausing || s.behind() || s.alarm().reached(now) {
		return nil
	}
	return s.task(r, claimed, now)
}

// Woken returns the call for a step that was told its wait may be over, or nil
// if it is not waiting. It does so even before the saga has heard of a restore,
// since nothing else may come to wake it.
func (s *State) Woken(step address.Step, now Instant) *Task {
	r := s.records[step]
	if r == nil || !r.active() || r.Stuck != nil || r.Since > max(now, s.updatedAt) || !r.waits() {
		return nil
	}
	return s.task(r, now, now)
}

func (s *State) task(r *Record, claimed, now Instant) *Task {
	if s.parked() || s.damage != "" || s.unassumed(r, now) {
		return nil
	}
	if course, stage := s.course(r, now); course != proceed || stage != r.Stage {
		return nil
	}
	n := s.node(r)
	t := &Task{
		Invocation: saga.Invocation{
			Op: r.op(), SagaID: s.ID, Ref: s.Ref, Tenant: s.Tenant, Step: n.ID, Index: r.ID.Path().Index(),
			Attempt: r.Attempts + 1, InDoubt: r.inDoubt(), FirstSent: earliest(r.Sent, claimed).Time(),
			Input: s.inputOf(n, r.ID.Path()), Locks: s.locks(),
		},
		StepID: r.ID, Turn: r.Turn, Node: n, Timeout: n.Timeout,
		Suspect: r.suspect(), Share: r.share(), Announced: r.Announced, Closing: r.Expires.reached(now),
	}
	t.Loan().KeyAge, t.Loan().SagaInput = s.keyAge(r, now), s.Input
	switch {
	case n.Form == plan.Loop:
		t.Index = append(t.Index, r.Started-1)
	case n.Default:
		t.UseDefault = !s.restored()
	case r.Stage == Parenting:
		t.Look, t.Attempt = &ChildLook{ID: s.childID(r, r.Undo == Undoing), Op: saga.OpDo, Cancel: s.cancelsChild(r, now)}, max(r.Attempts, 1)
		if r.Undo == Undoing {
			t.Look.Op = saga.OpUndo
		}
	case n.Reminds():
		t.Unless = s.remindsOf(r).ID
	}
	switch {
	case r.Undo == Undoing:
		t.Payload, t.FirstSent = s.output(r.ID), r.ActionSent.Time()
	case r.Stage == Probing:
		t.Attempt = max(r.Attempts, 1)
	case r.ID == saga.FinallyStep:
		t.Status, t.Cause, t.Dropped = s.head.Ending, cloned(s.endingCause()), s.droppedParts()
	}
	if r.sends() && r.Undo != Undoing && n.Deadline > 0 {
		t.Timeout = min(t.Timeout, earliest(r.Began, now).Add(n.Deadline).Sub(now))
	}
	return t
}

// inputOf returns the saga's input or, inside a fan-out, the item. It is nil if
// the stored list is damaged, which the handler's decoding then reports.
func (s *State) inputOf(n *plan.Node, path address.Path) json.RawMessage {
	if n = n.FanOut; n == nil {
		return s.Input
	}
	index := path.Index()
	if len(index) <= len(n.Levels) {
		return nil
	}
	item, id := index[len(n.Levels)], n.On(path)
	list, split := s.lists[id]
	if !split {
		if json.Unmarshal(s.output(id), &list) != nil {
			return nil
		}
		// Only a committed list is final.
		if _, committed := s.results.Values[string(id)]; committed {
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
