package sagatest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/saga"
)

const pollInterval = 3 * time.Millisecond

// trial is one saga under one scenario.
type trial struct {
	subject
	scenario
	rig *rig

	mu      sync.Mutex
	fired   map[injection]bool
	reached map[point]bool
	keys    map[point]*key
	chores  []chore
	busy    int // deliveries under way
	over    bool
	lock    string // one of the saga's lock keys, if it has any
	// mayRollBack and mustRollBack are what the faults so far allow and demand.
	mayRollBack, mustRollBack bool
	crashed                   bool
	problems, diary           []string

	story *engine.Story
}

// key is the truth about one idempotency key, which the engine may not know.
type key struct {
	// sent means that the handler was called, and answer is the last that settled it.
	sent   bool
	answer saga.Answer
	// spoiled means that a fault kept an answer from the engine, and ownError that
	// the last it heard from the handler itself was a failure.
	spoiled, ownError bool
	// repaired means that an operator has ended a lasting fault.
	repaired bool
	// frozen waits for the call to be sent again, and straggler for its undo.
	frozen, straggler *delivery
	webhook           func() saga.Answer
}

// chore is something to do once the saga stands as ready wants.
type chore struct {
	ready func(*saga.Run) bool
	do    func(context.Context)
}

func newTrial(r *rig, sub subject, sc scenario) *trial {
	return &trial{subject: sub, scenario: sc, rig: r, fired: map[injection]bool{}, reached: map[point]bool{}, keys: map[point]*key{}}
}

// with runs fn under the trial's lock.
func (tr *trial) with(fn func()) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	fn()
}

// withKey runs fn under the trial's lock, on the key that a call at the point uses.
func (tr *trial) withKey(at point, fn func(*key)) {
	shared := point{at.step, saga.OpDo}
	if plumbing.IsUndo(at.op) {
		shared.op = saga.OpUndo
	}
	tr.with(func() {
		if tr.keys[shared] == nil {
			tr.keys[shared] = &key{}
		}
		fn(tr.keys[shared])
	})
}

func (tr *trial) keyAt(at point) (now key) {
	tr.withKey(at, func(k *key) { now = *k })
	return now
}

func (tr *trial) node(at point) *saga.PlanNode { return tr.plan.Step(address.Name(at.step)) }

func (tr *trial) note(format string, args ...any) {
	tr.with(func() { tr.diary = append(tr.diary, fmt.Sprintf(format, args...)) })
}

// fail records a problem, which ends the trial.
func (tr *trial) fail(format string, args ...any) {
	tr.with(func() { tr.problems = append(tr.problems, fmt.Sprintf(format, args...)) })
}

func (tr *trial) later(ready func(*saga.Run) bool, do func(context.Context)) {
	tr.with(func() { tr.chores = append(tr.chores, chore{ready, do}) })
}

// play returns the saga at its ending or, after a problem, as it last stood.
func (tr *trial) play(parent context.Context, patience time.Duration) *saga.Run {
	tr.rig.trial.Store(tr)
	run, err := tr.rig.outside.Enqueue(parent, tr.request)
	if err != nil {
		tr.fail("enqueuing the saga: %v", err)
		return nil
	}
	ctx, cancel := context.WithTimeout(parent, patience)
	defer cancel()
	for done := false; !done && err == nil; {
		time.Sleep(pollInterval)
		done, err = tr.tend(ctx, run)
	}
	if err != nil && ctx.Err() != nil {
		tr.fail("after %v the saga is %s and not at rest; look for a handler that hangs or, if one returns saga.Pending, answer it with Case.Webhook", patience, run.Status)
	} else if err != nil {
		tr.fail("%v", err)
	}
	tr.with(func() { tr.over = true })
	tr.clearUp(parent, run)
	return run
}

// tend brings run up to date, and does what the world outside would do next.
func (tr *trial) tend(ctx context.Context, run *saga.Run) (done bool, err error) {
	if err := tr.rig.revive(ctx); err != nil {
		return false, err
	}
	latest, err := tr.rig.outside.Get(ctx, run.ID)
	if err != nil {
		return false, err
	}
	*run = *latest

	atRest := run.Status.Finished() || run.Status == saga.Stuck
	var due []chore
	var frozen []*delivery
	var idle bool
	tr.with(func() {
		done, idle = len(tr.problems) > 0, tr.busy == 0
		tr.chores = slices.DeleteFunc(tr.chores, func(c chore) bool {
			ready := run.Status.Finished() || c.ready(run)
			if ready {
				due = append(due, c)
			}
			return ready
		})
		for _, k := range tr.keys {
			if k.frozen != nil && atRest && idle {
				frozen, k.frozen = append(frozen, k.frozen), nil
			}
		}
	})
	for _, c := range due {
		c.do(ctx)
	}
	for _, d := range frozen {
		d.wake()
	}
	switch {
	case done || !idle || len(due)+len(frozen) > 0:
		return done, nil
	case run.Status == saga.Stuck:
		return false, tr.operate(ctx, run)
	}
	return run.Status.Finished(), nil
}

// clearUp keeps the saga's story, and sees that one which failed to end holds
// no lock against the next.
func (tr *trial) clearUp(ctx context.Context, run *saga.Run) {
	var err error
	if tr.story, err = tr.rig.outside.Story(ctx, run.ID); err != nil {
		tr.fail("reading the saga's story: %v", err)
	}
	if run.Status.Finished() {
		return
	}
	tr.rig.crash() // which cancels its calls
	var lock string
	tr.with(func() { lock = tr.lock })
	_ = tr.rig.outside.BreakLock(ctx, run.ID, lock, "its subtest is over") // it may hold none
}

func (tr *trial) survey() (s survey) {
	tr.with(func() { s = survey{plan: tr.plan, reached: maps.Clone(tr.reached), locked: tr.lock != ""} })
	return s
}

// stepOf returns the step at the point, and whether the saga is still waiting
// for an answer from there.
func stepOf(run *saga.Run, at point) (step saga.StepRun, open bool) {
	i := slices.IndexFunc(run.Steps, func(s saga.StepRun) bool { return s.ID == at.step })
	if i < 0 {
		return step, false
	}
	step = run.Steps[i]
	if plumbing.IsUndo(at.op) {
		return step, step.State == saga.StepUndoing
	}
	return step, step.State == saga.StepRunning || step.State == saga.StepWaiting
}
