package machine

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// A call that asks for a child is in doubt until that child has ended. It has no
// job meanwhile, except to cancel the child: the child's ending wakes it.

// Launch is a child that must be inserted with its parent's change.
type Launch struct {
	// ID follows from Key, which is that of the parent's call.
	ID, Key string
	Step    address.Step
	// Name and Version are those of its definition.
	Name    string
	Version int
	Input   json.RawMessage
	// Secrets are those of the parent's that Input holds.
	Secrets []string
}

// Lineage is what a child knows of its ancestors.
type Lineage struct {
	// Parent is the key of the call that started the saga, and Depth counts its ancestors.
	Parent string
	Depth  int
	// UnderLocks means that an ancestor takes locks.
	UnderLocks bool
	// ParentQueue is where the job goes that tells the parent of the saga's ending.
	ParentQueue string
	// Secrets came from the parent, perhaps in fields that have no mark.
	Secrets []string
}

// Admits says why a saga of plan p cannot have this lineage, if it cannot.
func (l Lineage) Admits(p *plan.Plan, maxDepth int) error {
	switch {
	case l.Depth > maxDepth:
		return fmt.Errorf("%w: saga %q would have %d ancestors and Limits.Depth is %d; use Repeat in place of nesting, or raise the limit", ErrInvalid, p.Name, l.Depth, maxDepth)
	case l.UnderLocks && p.LockTTL > 0:
		return fmt.Errorf("%w: saga %q takes locks under an ancestor that holds some, which could deadlock; take them all in the ancestor", ErrInvalid, p.Name)
	}
	return nil
}

// Recall is a child to cancel.
type Recall struct{ ID, Reason string }

// ChildLook is what a task needs to look at a child.
type ChildLook struct {
	ID string
	// Op is the handler to give the child to, once that has completed.
	Op saga.Op
	// Cancel, if set, is the reason to cancel the child with, before the look.
	Cancel string
}

// Heirs is the lineage of the saga's children, but for their Parent.
func (s *State) Heirs() Lineage {
	return Lineage{Depth: s.Depth + 1, UnderLocks: s.UnderLocks || s.Plan.LockTTL > 0}
}

// Unfinished is the answer for a child that has not completed: it is still under
// way, or ended otherwise. It reports false for one that has.
func Unfinished(child *saga.Run) (saga.Answer, bool) {
	cause := cmp.Or(child.Cause, &saga.Cause{})
	text := fmt.Sprintf("the child %s %s was %s: %s", child.Name, child.ID, child.Status, cmp.Or(cause.Message, cause.Code))
	switch child.Status {
	case saga.Completed:
		return saga.Answer{}, false
	case saga.Compensated:
		return saga.Answer{Outcome: saga.OutcomeFailed, Code: cmp.Or(cause.Code, saga.CodeRefused), Message: text}, true
	case saga.Abandoned:
		return saga.Answer{Outcome: saga.OutcomeBroken, Code: saga.CodeInDoubt, Message: text}, true
	default:
		return saga.Answer{Outcome: saga.OutcomeNothing}, true
	}
}

func (s *State) childID(r *Record, undo bool) string {
	return address.ChildID(address.Key(s.ID, r.ID, undo))
}

// launch starts the child that r's call has asked for, unless r is no longer wanted.
func (m *move) launch(r *Record, e Answered) {
	if m.unwanted(r) {
		m.drop(r)
		return
	}
	key := address.Key(m.ID, r.ID, r.Undo == Undoing)
	child := *e.Launch
	child.ID, child.Key, child.Step = address.ChildID(key), key, r.ID
	m.draft.launches = append(m.draft.launches, child)
	r.leaveUnanswered(e.Claimed, e.Started)
	m.dispatched(r)
	r.Stage, r.HasChild, r.Spent, r.Crashes, r.Error, r.FromTurn = Parenting, true, 0, 0, "", r.Turn
	if m.records[plan.ParentStep] == nil {
		m.edit(plan.ParentStep).Phase = Done
	}
	m.log(Entry{Kind: EntryChild, Step: r.ID, Op: e.Op, Code: child.Name, Message: child.ID})
	m.awaitChild(r)
}

// awaitChild leaves r with a job only if the child is to be cancelled, now or at r's deadline.
func (m *move) awaitChild(r *Record) {
	switch deadline := m.stepDeadline(r); {
	case r.Recalled:
		r.Due = 0
	case m.cancelsChild(r, m.Now) != "":
		m.arm(r, Parenting, m.Now)
	case deadline > m.Now && m.mayFail(r):
		m.arm(r, Parenting, deadline)
	default:
		r.Due = 0
	}
}

// cancelsChild gives the reason, if r's child is no longer wanted and has yet to be told.
func (s *State) cancelsChild(r *Record, now Instant) string {
	switch {
	case r.Stage != Parenting || r.Recalled || r.Phase != Active || r.ID == saga.FinallyStep:
		return ""
	case s.turnedBack(s.partOf(r)):
		return "its parent no longer wants the step " + string(r.ID)
	case s.head.Cancel != nil:
		return "its parent is to roll back (" + s.head.Cancel.Code + ")"
	case s.stepDeadline(r).reached(now) && s.mayFail(r):
		return "the deadline of its parent's step " + string(r.ID) + " passed"
	}
	return ""
}

// recallChild gives r a job that cancels its child, if that is called for.
func (m *move) recallChild(r *Record) {
	if r.Stuck == nil && (r.Job == 0 || r.Due > m.Now) && m.cancelsChild(r, m.Now) != "" {
		m.release(r)
		m.schedule(r, m.Now)
	}
}

// childAnswered takes a look at r's child. An ending is final, whichever job brings it.
func (m *move) childAnswered(r *Record, e Answered) {
	ended := e.definite() || e.Outcome == saga.OutcomeBroken
	switch {
	case e.Turn < r.FromTurn || r.Turn != e.Turn && !ended && e.Outcome != saga.OutcomeUnknown:
		return
	case r.Turn != e.Turn && !ended:
		// The child has ended and its result was not made, so somebody must look again.
		if r.Job == 0 || r.Due > m.Now && r.Error == "" {
			m.release(r)
			r.Error = e.Message
			m.arm(r, Parenting, m.Now)
		}
		return
	case e.Outcome == saga.OutcomeNothing:
		if r.Job != 0 {
			m.release(r)
			r.Recalled, r.Error, r.Spent, r.Crashes = r.Recalled || e.Recalled, "", 0, 0
			m.awaitChild(r)
		}
		return
	}
	m.release(r)
	m.log(e.entry(EntryCall, 0))
	switch {
	case e.Outcome == saga.OutcomeDone:
		m.complete(r, e.Output)
	case e.Outcome == saga.OutcomeBroken:
		m.stick(r, cmp.Or(e.Code, saga.CodeBroken), e.Message)
	case e.Outcome != saga.OutcomeFailed:
		r.Error = e.Message
		m.tryAgain(r, e)
	case r.Undo == Undoing:
		r.beSure()
		m.stick(r, saga.CodeUndoRefused, e.Message)
	case !m.mayFail(r):
		r.beSure()
		m.stick(r, e.Code, e.Message)
	case !m.balk(r, e.Code, e.Message):
		r.beSure()
		r.Error = e.Message
		m.fail(r, e.Code, e.Message)
	}
}

// awaitsChild reports whether the ending of r's child must wake it.
func (r *Record) awaitsChild() bool { return r.Stage == Parenting && r.Stuck == nil }
