package machine_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// market is honest services, whose books outlast a restore. They replay an action's
// success even after its undo, as most providers do.
type market struct {
	*sim
	// losing is set during the history that the restore will lose.
	losing bool
	// down has the steps whose service is unreachable then, or whose signal does not come.
	down map[*instance]bool
}

func TestNoRestoreMakesASagaBuildOnOrUndoAroundWhatItHasForgotten(t *testing.T) {
	reached := eachSeed(t, func(s *sim) {
		s.lockFree = true
		(&market{sim: s, down: map[*instance]bool{}}).play()
	})
	if *sagas >= defaultSagas {
		for _, situation := range []string{"completed", "compensated", "stuck", "a lost undo", "a lost alternative"} {
			assert.Positive(t, reached[situation], "never reached: %s", situation)
		}
	}
}

func (m *market) play() {
	for _, in := range m.steps {
		m.down[in] = m.oneIn(5) || in.Kind == saga.KindAwait && in.round() != nil && m.oneIn(2)
		in.do.declines = in.do.declines || in.Kind != saga.KindRetriable && m.oneIn(10)
	}
	m.work(m.IntN(2 + 2*len(m.steps)))
	for left := 30 * m.IntN(2); left > 0 && !m.inPart(); left-- {
		m.work(1)
	}
	restore := m.backUp()
	if m.work(m.IntN(6)); m.oneIn(3) {
		m.do(machine.Cancelled{Reason: "the restore loses this"})
	}
	m.work(m.IntN(40))
	restore()
	m.now = m.now.Add(pick(m.dice, 0, time.Minute, 4*time.Hour, 100*time.Hour))
	if m.work(m.IntN(4)); m.oneIn(3) {
		m.do(machine.Cancelled{Reason: "no longer wanted"})
	}
	m.work(1000)

	run := m.state.Run()
	m.run = run
	m.reach(string(run.Status))
	m.check(run.Status.Finished() || run.Status == saga.Stuck, "nothing will ever move the saga")
	m.check(run.Status != saga.Compensated || m.root.clean(), "the saga is compensated and a step stands")
	m.check(run.Status != saga.Completed || m.root.stands(), "the saga completed, and is not whole on one path")
	for _, in := range m.steps {
		m.check(!in.irreversible() || !in.standing() || !run.RollingBack, "the saga rolls back although %s took effect", in.id)
		if done := m.stepRun(in.id).State == saga.StepDone; run.Status == saga.Completed && (in.Kind == saga.KindCompensatable || in.Kind == saga.KindPivot) {
			m.check(done == in.standing(), "the saga completed, and is wrong about %s", in.id)
		}
	}
}

// stands reports, by the services' books alone, whether in is whole and has nothing of another path beside it.
func (in *instance) stands() bool {
	switch {
	case in.Kind == saga.KindAwait || in.ReadOnly || in.skipped && in.calls():
		return true
	case in.calls():
		return in.standing()
	case in.Kind != saga.KindTry:
		return !slices.ContainsFunc(in.members, func(m *instance) bool { return !m.stands() })
	}
	paths := slices.Clone(in.members)
	if in.otherwise != nil {
		paths = append(paths, in.otherwise)
	}
	switch used := slices.DeleteFunc(slices.Clone(paths), (*instance).clean); len(used) {
	case 0:
		return in.otherwise == nil && !in.OrFail || slices.ContainsFunc(paths, (*instance).stands)
	case 1:
		return used[0].stands()
	}
	return false
}

// inPart reports whether a part is undoing its steps, or waits for a signal.
func (m *market) inPart() bool {
	return slices.ContainsFunc(m.state.Run().Steps, func(at saga.StepRun) bool {
		in := m.byID[at.ID]
		return in != nil && in.round() != nil && (at.State == saga.StepUndoing || in.Kind == saga.KindAwait && at.State == saga.StepWaiting)
	})
}

func (m *market) do(event machine.Event) {
	m.note(func() string { return fmt.Sprintf("%T%+v", event, event) })
	_, err := m.apply(event)
	require.NoError(m.t, err)
	if m.state.Pending() {
		change, jobs := m.seal(false)
		m.commit(change, jobs)
		m.note(func() string { return strings.Join(describe(change, jobs, false), "; ") })
		for _, launch := range change.Launches {
			// A child that is started again has the same ID, and so the same keys.
			m.settle(m.byID[string(launch.Step)], strings.HasSuffix(launch.Key, ":undo"))
		}
	}
}

func (m *market) backUp() (restore func()) {
	rows, jobs, alerts := len(m.history), map[int64]*job{}, maps.Clone(m.alerts)
	for id, j := range m.jobs {
		jobs[id] = new(*j)
	}
	m.losing = true
	m.note(func() string { return "backed up" })
	return func() {
		m.note(func() string { return "restored" })
		for _, row := range m.history[rows:] {
			m.reachIf(slices.ContainsFunc(row.Entries, func(e machine.Entry) bool { return e.Op == saga.OpUndo }), "a lost undo")
			m.reachIf(slices.ContainsFunc(row.Entries, func(e machine.Entry) bool { return e.Kind == machine.EntryElse }), "a lost alternative")
		}
		m.history, m.jobs, m.alerts, m.losing = m.history[:rows], jobs, alerts, false
		for _, state := range []**machine.State{&m.state, &m.peer} {
			*state = machine.New((*state).Plan, (*state).Origin)
			(*state).Restore.ID = 1
			for _, row := range m.history {
				(*state).Fold(row)
			}
		}
	}
}

// work takes up to n turns: a child's ending, or the next job when it is due.
func (m *market) work(n int) {
	for ; n > 0; n-- {
		if task := m.endedChild(); task != nil {
			m.do(task.Answer(m.serve(task), m.now, m.now))
			continue
		}
		if len(m.jobs) == 0 {
			return
		}
		j := slices.MinFunc(m.sortedJobs(), func(a, b *job) int { return cmp.Compare(a.Due, b.Due) })
		m.now = max(m.now.Add(time.Millisecond), j.Due)
		j.claimed = m.now
		if task := m.state.Task(j.ID, m.now, m.now); task != nil {
			m.do(m.withChild(task, m.withLocks(task.Answer(m.serve(task), m.now, m.now))))
		} else {
			m.do(machine.Declined{Job: j.ID})
		}
	}
}

func (m *market) endedChild() *machine.Task {
	for _, id := range m.state.Image().Active {
		if task := m.state.Woken(id, m.now); task != nil && task.Look != nil {
			return task
		}
	}
	return nil
}

func (m *market) serve(task *machine.Task) saga.Answer {
	in, undo := m.byID[string(task.StepID)], plumbing.IsUndo(task.Op)
	switch {
	case in == nil:
		return saga.Answer{Outcome: saga.OutcomeDone}
	case task.Look != nil:
		return m.settle(in, task.Look.Op == saga.OpUndo)
	case task.Op == plumbing.OpAccept && m.down[in] != m.losing && m.oneIn(2):
		return in.done(false)
	case task.Op == plumbing.OpAccept:
		in.signal = saga.Answer{} // a restore loses the signals too
		return m.accept(task, in)
	case task.Op == saga.OpWhen && in.fickle:
		return saga.Answer{Outcome: saga.OutcomeNothing}
	case task.Op != saga.OpDo && !undo:
		return m.look(task, in)
	case m.losing && m.down[in] && !undo:
		return outcome(saga.OutcomeNoEffect)
	case in.key(undo).byChild && task.Op != saga.OpUndoByKey:
		return saga.Answer{Outcome: saga.OutcomePending}
	}
	policy := in.Retry
	if undo {
		policy = in.UndoRetry
	}
	m.check(policy.MaxAttempts > 1 || in.ReadOnly || in.key(undo).effectAt == 0, "%s allows one attempt and is sent again", task.Key())
	return m.settle(in, undo)
}

// settle carries out a call, unless it is refused or has been carried out already.
func (m *market) settle(in *instance, undo bool) saga.Answer {
	k := in.key(undo)
	if k.declines {
		return refusal
	}
	if k.effectAt == 0 && !undo && in.irreversible() && !in.ReadOnly {
		m.checkFooting(in)
	}
	k.effectAt = cmp.Or(k.effectAt, m.now)
	return in.done(undo)
}

// checkFooting holds a step that cannot be taken back to resting on steps that stand, with no alternative beside it.
func (m *market) checkFooting(in *instance) {
	for at := range in.outward() {
		part := at.parent
		if part.Kind != saga.KindTry {
			m.check(!slices.ContainsFunc(at.earlier(), func(before *instance) bool { return !before.stands() }), "%s builds on steps that do not stand", in.id)
			continue
		}
		for _, other := range append(slices.Clone(part.members), part.otherwise) {
			m.check(other == at || other.clean(), "%s takes effect beside another path of %s", in.id, part.id)
		}
	}
}
