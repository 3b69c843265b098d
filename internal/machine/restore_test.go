package machine_test

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// market is honest services, whose books outlast a restore. They replay an action's
// success even after its undo, as most providers do.
type market struct {
	*sim
	// losing is set during the history that the restore will lose.
	losing bool
	// turned means that the lost history rolled something back, or took an alternative.
	turned bool
	// down has the steps whose service is unreachable then, or whose signal does not come.
	down map[*instance]bool
}

func TestNoRestoreMakesASagaBuildOnOrUndoAroundWhatItHasForgotten(t *testing.T) {
	reached := eachSeed(t, func(s *sim) {
		s.lockFree = true
		(&market{sim: s, down: map[*instance]bool{}}).play()
	})
	if *sagas >= defaultSagas {
		for _, situation := range []string{"completed", "compensated", "stuck", "a lost undo", "a lost alternative", "a step let through"} {
			assert.Positive(t, reached[situation], "never reached: %s", situation)
		}
	}
}

// restoresEach is how many backups of one history are tried.
const restoresEach = 3

func (m *market) play() {
	for _, in := range m.steps {
		m.down[in] = m.oneIn(8) || in.Kind == saga.KindAwait && in.round() != nil && m.oneIn(2)
		in.do.declines = in.do.declines || in.Kind != saga.KindRetriable && m.oneIn(12)
	}
	backups := m.liveAndBackUp()
	history, end, books := m.history, m.now, map[*instance]instance{}
	for _, in := range m.steps {
		books[in] = *in
	}
	for _, i := range m.Perm(len(backups))[:min(len(backups), restoresEach)] {
		for in, entry := range books {
			*in = entry
		}
		m.now = end.Add(pick(m.dice, 0, time.Minute, 4*time.Hour, 100*time.Hour))
		m.restoreFrom(backups[i], history)
		if m.work(m.IntN(4)); m.oneIn(5) {
			m.do(machine.Cancelled{Reason: "no longer wanted"})
		}
		for m.work(1000); m.letThrough(); {
			m.work(1000)
		}
		m.checkBooks()
	}
}

// backup is the saga's rows at one time.
type backup struct {
	revision int
	jobs     map[int64]*job
	alerts   map[machine.Alert]bool
}

// liveAndBackUp runs the history that will be lost. It backs up before each change, and
// twice where a part is undoing its steps or waits for a signal.
func (m *market) liveAndBackUp() (backups []backup) {
	m.losing = true
	for turn, cancelAt := 0, m.IntN(4*len(m.steps)); turn < 60 && !m.state.Status().Finished(); turn++ {
		if len(backups) == 0 || len(m.history) > backups[len(backups)-1].revision {
			b := backup{len(m.history), map[int64]*job{}, maps.Clone(m.alerts)}
			for id, j := range m.jobs {
				b.jobs[id] = new(*j)
			}
			if backups = append(backups, b); m.inPart() {
				backups = append(backups, b)
			}
		}
		if turn == cancelAt {
			m.do(machine.Cancelled{Reason: "the restore loses this"})
		}
		m.work(1)
	}
	m.losing = false
	return backups
}

func (m *market) restoreFrom(b backup, history []machine.Row) {
	m.note(func() string { return fmt.Sprint("restored to revision ", b.revision) })
	m.turned = false
	for _, row := range history[b.revision:] {
		for _, e := range row.Entries {
			m.turned = m.turned || turns(e)
			m.reachIf(e.Op == saga.OpUndo, "a lost undo")
			m.reachIf(e.Kind == machine.EntryElse, "a lost alternative")
		}
	}
	m.history, m.jobs, m.alerts = slices.Clone(history[:b.revision]), map[int64]*job{}, maps.Clone(b.alerts)
	for id, j := range b.jobs {
		m.jobs[id] = new(*j)
	}
	for _, state := range []**machine.State{&m.state, &m.peer} {
		*state = machine.New((*state).Plan, (*state).Origin)
		(*state).Restore.ID = 1
		for _, row := range m.history {
			(*state).Fold(row)
		}
	}
}

// turns reports whether an entry is of a rollback, or of an alternative.
func turns(e machine.Entry) bool {
	return e.Kind == machine.EntryRollback || e.Kind == machine.EntryPartRollback || e.Kind == machine.EntryElse || e.Kind == machine.EntryRound
}

// letThrough is an operator who has asked the services. It retries a verdict or a list, which
// never change here, and a call that is held only for a turn which the lost history did not take.
func (m *market) letThrough() bool {
	m.run = m.state.Run()
	for _, c := range m.state.Choices(m.now) {
		cause := m.stepRun(c.Step).Cause
		if c.Action != jobtype.Retry || c.NeedsForce || cause == nil {
			continue
		}
		if strings.HasPrefix(cause.Message, "the step would decide") || !m.turned && strings.Contains(cause.Message, "may have undone") {
			m.reach("a step let through")
			m.do(m.resolution(jobtype.Retry, c.Step))
			return true
		}
	}
	return false
}

func (m *market) checkBooks() {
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
		change, jobs := m.seal()
		m.commit(change, jobs)
		m.note(func() string { return strings.Join(describe(change, jobs, false), "; ") })
		for _, row := range change.Rows {
			m.check(m.losing || !slices.ContainsFunc(row.Entries, turns), "the saga turns back or chooses, unasked")
		}
		for _, launch := range change.Launches {
			// A child that is started again has the same ID, and so the same keys.
			m.settle(m.byID[string(launch.Step)], strings.HasSuffix(launch.Key, ":undo"))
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
		jobs := m.sortedJobs()
		m.Shuffle(len(jobs), reflect.Swapper(jobs))
		j := slices.MinFunc(jobs, func(a, b *job) int { return cmp.Compare(max(a.Due, m.now), max(b.Due, m.now)) })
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
	case task.Op == plumbing.OpAccept && (!m.down[in] || !m.losing) && !m.oneIn(3):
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
