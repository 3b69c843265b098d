package sagatest

import (
	"context"
	"errors"
	"slices"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// member is one saga of a trial: the one under test, or a descendant.
type member struct {
	in lineage
	// id is empty for the saga under test, which is known by its ref until it is enqueued.
	id, parentID string
	parent       *member
	script
	// lock is one of its lock keys, if it has any. The trial's lock guards it.
	lock string
	// run is how it last stood, or nil if it has not started. Only the test's goroutine uses it.
	run *saga.Run
}

// script is a definition's code and its own plan, which is not hastened.
type script struct {
	code saga.Runnable
	plan *plan.Plan
}

type version struct {
	name   string
	number int
}

// memberOf returns the saga that a call is for, or nil if that is an earlier trial's.
func (tr *trial) memberOf(call saga.Invocation) (m *member) {
	tr.with(func() {
		if i := slices.IndexFunc(tr.members, func(m *member) bool { return m.id == call.SagaID }); i >= 0 {
			m = tr.members[i]
		} else if call.Ref == tr.request.Ref {
			m = tr.members[0]
		}
	})
	return m
}

// pointOf returns where a call of m stands. A Repeat's verdict has its round, and a
// completed child's way back to its handler is a point of its own.
func (m *member) pointOf(call saga.Invocation) point {
	at := point{m.in, string(stepOfCall(call)), call.Op}
	if call.Child != nil {
		at.op = plumbing.OpChild
	}
	return at
}

// everyone lists the members so far, parents first.
func (tr *trial) everyone() (members []*member) {
	tr.with(func() { members = slices.Clone(tr.members) })
	return members
}

// refresh reads the members that may have changed. Parents go first, so that the
// children of one that has ended are read as they stay.
func (tr *trial) refresh(ctx context.Context, rootID string) error {
	for i := 0; i < len(tr.everyone()); i++ { //nolint:intrange // a child may join during the reads
		m, id := tr.everyone()[i], rootID
		if m.run != nil && m.run.Status.Finished() {
			continue
		}
		if m.parent != nil {
			id = m.id
		}
		run, err := tr.rig.outside.Get(ctx, id)
		if err == nil {
			m.run = run
		} else if m.run != nil || !errors.Is(err, machine.ErrNotFound) {
			return err
		}
	}
	return nil
}

// started lists the members that have a run.
func (tr *trial) started() []*member {
	return slices.DeleteFunc(tr.everyone(), func(m *member) bool { return m.run == nil })
}

// childOf returns the saga that a step's current call has started, or nil.
func (tr *trial) childOf(step saga.StepRun) *saga.Run {
	id := step.Child
	if step.Undo {
		id = step.UndoChild
	}
	for _, m := range tr.started() {
		if m.run.ID == id {
			return m.run
		}
	}
	return nil
}
