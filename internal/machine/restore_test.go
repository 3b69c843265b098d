package machine_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// market is honest services, whose books outlast a restore.
type market struct {
	*sim
	// sent counts the calls under each key, and declines says which are refused.
	sent     map[string]int
	declines map[string]bool
}

func TestNoRestoreMakesASagaUndoAroundWhatItHasForgotten(t *testing.T) {
	endings := map[saga.Status]int{}
	for seed := range *sagas {
		d := dice{rand.New(rand.NewPCG(*firstSeed+seed, 1))}
		s := &sim{dice: d, plan: (&planner{dice: d}).plan(), byID: map[string]*instance{}, lockFree: true}
		s.rig = newRig(seeded{t, *firstSeed + seed}, s.plan, epoch)
		s.unfold(&saga.PlanNode{Kind: saga.KindSequence, Nodes: s.plan.Nodes}, "", "{}", nil)
		m := &market{sim: s, sent: map[string]int{}, declines: map[string]bool{}}

		m.work(d.IntN(8))
		restore := m.backUp()
		if m.work(d.IntN(6)); d.oneIn(3) {
			m.do(machine.Cancelled{Reason: "the restore loses this"})
		}
		m.work(d.IntN(30))
		restore()
		s.now = s.now.Add(pick(d, 0, time.Minute, 4*time.Hour, 100*time.Hour))
		m.work(d.IntN(4))
		if d.oneIn(2) {
			m.do(machine.Cancelled{Reason: "no longer wanted"})
		}
		m.work(1000)

		run := s.state.Run()
		endings[run.Status]++
		require.True(s.t, run.Status.Finished() || run.Status == saga.Stuck, "nothing will ever move the saga")
		for _, in := range s.steps {
			stands := m.took("s:"+in.id) && m.sent["s:"+in.id+":undo"] == 0 && in.Kind != saga.KindNoUndo
			require.False(s.t, stands && run.Status == saga.Compensated, "the saga is compensated and %s stands", in.id)
			require.False(s.t, m.sent["s:"+in.id+":undo"] > 0 && (run.Status == saga.Completed || run.PastPivot), "the saga went on although %s was undone", in.id)
			require.False(s.t, stands && in.irreversible() && run.RollingBack, "the saga rolls back although %s took effect", in.id)
		}
	}
	require.True(t, *sagas < defaultSagas || len(endings) == 3, "some ending was never reached: %v", endings)
}

// seeded adds the seed to a failure.
type seeded struct {
	*testing.T
	seed uint64
}

func (s seeded) Errorf(format string, args ...any) {
	s.T.Errorf("seed %d: %s", s.seed, fmt.Sprintf(format, args...))
}

func (m *market) took(key string) bool { return m.sent[key] > 0 && !m.declines[key] }

func (m *market) do(event machine.Event) {
	_, err := m.apply(event)
	require.NoError(m.t, err)
	if m.state.Pending() {
		m.commit(m.seal(false))
	}
}

func (m *market) backUp() (restore func()) {
	rows, jobs, alerts := len(m.history), map[int64]*job{}, maps.Clone(m.alerts)
	for id, j := range m.jobs {
		jobs[id] = new(*j)
	}
	return func() {
		m.history, m.jobs, m.alerts = m.history[:rows], jobs, alerts
		for _, state := range []**machine.State{&m.state, &m.peer} {
			*state = machine.New((*state).Plan, (*state).Origin)
			(*state).Restore.ID = 1
			for _, row := range m.history {
				(*state).Fold(row)
			}
		}
	}
}

// work runs up to n jobs, each when it is due.
func (m *market) work(n int) {
	for ; n > 0 && len(m.jobs) > 0; n-- {
		j := slices.MinFunc(m.sortedJobs(), func(a, b *job) int { return cmp.Compare(a.Due, b.Due) })
		m.now = max(m.now.Add(time.Millisecond), j.Due)
		j.claimed = m.now
		if task := m.state.Task(j.ID, m.now, m.now); task != nil {
			m.do(m.withLocks(task.Answer(m.serve(task), m.now, m.now)))
		} else {
			m.do(machine.Declined{Job: j.ID})
		}
	}
}

func (m *market) serve(task *machine.Task) saga.Answer {
	in, key := m.byID[string(task.StepID)], task.Key()
	switch {
	case in == nil:
		return saga.Answer{Outcome: saga.OutcomeDone}
	case task.Op == plumbing.OpAccept && m.state.Restore.ID == 0:
		return in.done(false) // the restore loses this signal
	case task.Op == saga.OpProbe && m.took(key):
		return in.done(false)
	case task.Op != saga.OpDo && !plumbing.IsUndo(task.Op):
		return m.look(task, in)
	}
	policy := in.Retry
	if plumbing.IsUndo(task.Op) {
		policy = in.UndoRetry
	}
	require.False(m.t, policy.MaxAttempts == 1 && m.took(key), "%s allows one attempt and is sent again", key)
	if m.sent[key]++; m.sent[key] == 1 && task.Op == saga.OpDo && in.Kind != saga.KindRetriable {
		m.declines[key] = m.oneIn(8)
	}
	if m.declines[key] {
		return refusal
	}
	return in.done(plumbing.IsUndo(task.Op))
}
