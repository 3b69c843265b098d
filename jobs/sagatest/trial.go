package sagatest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

const pollInterval = 3 * time.Millisecond

// trial is one saga under one scenario.
type trial struct {
	subject
	scenario
	rig *rig
	// known is nil while the survey is being made.
	known *survey

	mu      sync.Mutex
	fired   map[injection]bool
	reached map[point]visit
	members []*member
	plans   plans
	keys    map[point]*key
	chores  []chore
	busy    int // deliveries under way
	over    bool
	// mayRollBack and mustRollBack are what the faults so far allow and demand.
	mayRollBack, mustRollBack bool
	// diverted means that a fault which is no step's failure may have changed the saga's path.
	crashed, diverted bool
	problems, diary   []string

	// deadEnd means that the saga is rightly stuck, where no operator's action would mend it.
	deadEnd bool
	stories []story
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

// chore is something to do once a saga stands as ready wants.
type chore struct {
	of    *member
	ready func(*saga.Run) bool
	do    func(context.Context)
}

func newTrial(r *rig, sub subject, sc scenario, known *survey) *trial {
	return &trial{
		subject: sub, scenario: sc, rig: r, known: known, members: []*member{{script: sub.root}}, plans: plans{"": sub.root.plan},
		fired: map[injection]bool{}, reached: map[point]visit{}, keys: map[point]*key{},
	}
}

// with runs fn under the trial's lock.
func (tr *trial) with(fn func()) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	fn()
}

// withKey runs fn under the trial's lock, on the key that a call at the point uses.
func (tr *trial) withKey(at point, fn func(*key)) {
	shared := at.as(saga.OpDo)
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

func (tr *trial) node(at point) (n *plan.Node) {
	tr.with(func() { n = tr.plans.node(at) })
	return n
}

func (tr *trial) paths() (now plans) {
	tr.with(func() { now = maps.Clone(tr.plans) })
	return now
}

func (tr *trial) note(format string, args ...any) {
	tr.with(func() { tr.diary = append(tr.diary, fmt.Sprintf(format, args...)) })
}

// fail records a problem, which ends the trial.
func (tr *trial) fail(format string, args ...any) {
	tr.with(func() { tr.problems = append(tr.problems, fmt.Sprintf(format, args...)) })
}

func (tr *trial) later(m *member, ready func(*saga.Run) bool, do func(context.Context)) {
	tr.with(func() { tr.chores = append(tr.chores, chore{m, ready, do}) })
}

// play returns the saga at its ending or, after a problem, as it last stood.
func (tr *trial) play(parent context.Context, patience time.Duration) *saga.Run {
	tr.rig.trial.Store(tr)
	run, err := tr.rig.outside.Enqueue(parent, tr.request)
	if err != nil {
		tr.fail("enqueuing the saga: %v", err)
		return nil
	}
	root := tr.everyone()[0]
	root.run = run
	ctx, cancel := context.WithTimeout(parent, patience)
	defer cancel()
	for done := false; !done && err == nil; {
		time.Sleep(pollInterval)
		done, err = tr.tend(ctx, root)
	}
	run = root.run
	if err != nil && ctx.Err() != nil {
		tr.fail("after %v the saga is %s and not at rest; look for a handler that hangs or, if one returns saga.Pending, answer it with Case.Webhook", patience, run.Status)
	} else if err != nil {
		tr.fail("%v", err)
	}
	tr.with(func() { tr.over = true })
	tr.clearUp(parent)
	return run
}

// tend brings the sagas up to date, and does what the world outside would do next.
func (tr *trial) tend(ctx context.Context, root *member) (done bool, err error) {
	if err := tr.rig.revive(ctx); err != nil {
		return false, err
	}
	// A chore that comes during the read must not be judged by it.
	var waiting int
	tr.with(func() { waiting = len(tr.chores) })
	if err := tr.refresh(ctx, root.run.ID); err != nil {
		return false, err
	}

	var due []chore
	var frozen []*delivery
	var idle bool
	tr.with(func() {
		done, idle = len(tr.problems) > 0, tr.busy == 0 && len(tr.chores) == waiting
		newer := slices.Clone(tr.chores[waiting:])
		tr.chores = append(slices.DeleteFunc(tr.chores[:waiting], func(c chore) bool {
			ready := c.of.run != nil && (c.of.run.Status.Finished() || c.ready(c.of.run))
			if ready {
				due = append(due, c)
			}
			return ready
		}), newer...)
		for _, k := range tr.keys {
			if k.frozen != nil && idle && atRest(k.frozen.of.run) {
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
	case root.run.Status.Finished():
		return true, nil
	}
	return tr.operate(ctx)
}

func atRest(run *saga.Run) bool {
	return run != nil && (run.Status.Finished() || run.Status == saga.Stuck)
}

// clearUp keeps the sagas' stories, and sees that one which failed to end holds
// no lock against the next trial.
func (tr *trial) clearUp(ctx context.Context) {
	for _, m := range tr.started() {
		told, err := tr.rig.outside.Story(ctx, m.run.ID)
		if err != nil {
			tr.fail("reading the saga's story: %v", err)
		} else {
			tr.stories = append(tr.stories, story{m.in, told})
		}
		if m.run.Status.Finished() {
			continue
		}
		if !tr.deadEnd {
			tr.rig.crash() // which cancels its calls
		}
		var lock string
		tr.with(func() { lock = m.lock })
		_ = tr.rig.outside.BreakLock(ctx, m.run.ID, lock, "its subtest is over") // it may hold none
	}
}

func (tr *trial) sighting() sighting {
	seen := sighting{plans: tr.paths(), failed: tr.failures(), locked: map[lineage]bool{}, rolledBack: map[lineage]bool{}}
	seen.byItself = slices.DeleteFunc(slices.Clone(seen.failed), tr.explained)
	members := tr.started()
	tr.with(func() {
		seen.reached = maps.Clone(tr.reached)
		for _, m := range members {
			if seen.rolledBack[m.in] = m.run.Status == saga.Compensated; m.lock != "" {
				seen.locked[m.in] = true
			}
		}
	})
	return seen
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
