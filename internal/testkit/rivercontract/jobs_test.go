package rivercontract

import (
	"context"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/store"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

func TestAClaimIsCommittedWithItsOwnerAndTimeBeforeTheJobRuns(t *testing.T) {
	r := newRig(t, 1)
	r.insert(1, `attempted_by = '{earlier}'`)
	r.start()
	job := r.next()
	require.Equal(t, 1, job.Attempt)
	require.True(t, r.has(1, `state = 'running' AND attempt = 1 AND attempted_by[cardinality(attempted_by)] = 'me'`))
	require.True(t, r.has(1, `attempted_at = '`+job.AttemptedAt.Format(time.RFC3339Nano)+`'`))
}

func TestARevivedRowShowsInItsAttempt(t *testing.T) {
	r := newRig(t, 1)
	r.insert(1, `attempt = 1`)
	r.start()
	require.Equal(t, 2, r.next().Attempt)
}

func TestArgumentsThatTheTypeLacksAreIgnored(t *testing.T) {
	r := newRig(t, 1)
	r.insert(1)
	r.start()
	require.Equal(t, store.StepArgs{Saga: "s"}, r.next().Args)
}

func TestABacklogIsWorkedByPriorityThenTimeThenIDWithNoFurtherWakeUp(t *testing.T) {
	r := newRig(t, 1)
	r.insert(1, `priority = 2, scheduled_at = '2019-01-01'`)
	r.insert(3)
	r.insert(2)
	r.insert(4, `scheduled_at = '2019-01-01'`)
	r.start()
	for _, want := range []int64{4, 2, 3, 1} {
		job := r.next()
		require.Equal(t, want, job.ID)
		job.answer <- nil
	}
}

func TestNoMoreIsClaimedThanMaxWorkers(t *testing.T) {
	r := newRig(t, 2)
	for id := range int64(3) {
		r.insert(id + 1)
	}
	r.start()
	r.next()
	r.next()
	require.True(t, r.has(3, `attempt = 0`))
}

func TestOnlyAvailableJobsThatAreDueAndInItsQueuesAreTouched(t *testing.T) {
	r := newRig(t, 10)
	for i, set := range []string{
		`state = 'pending', queue = 'held:a.b:00'`, `state = 'pending'`, `state = 'scheduled'`, `queue = 'other'`, `scheduled_at = now() + interval '1 hour'`,
		`state = 'running', attempt = 1, attempted_at = '2020-01-01'`, `state = 'completed', finalized_at = '2020-01-01'`,
	} {
		r.insert(int64(i+2), set)
	}
	r.exec(`CREATE TABLE before AS TABLE oxbow.river_job`)
	r.insert(1)
	r.start()
	r.next().answer <- nil
	r.stop()
	require.Zero(t, ct.Count(t, r.pool, `SELECT count(*) FROM (TABLE before EXCEPT TABLE oxbow.river_job) changed`))
	require.Zero(t, ct.Count(t, r.pool, `SELECT coalesce(pg_relation_size('oxbow.river_leader'), 0)`), "no leader was ever elected")
}

func TestALockedRowIsPassedOver(t *testing.T) {
	r := newRig(t, 2)
	r.insert(1)
	r.insert(2)
	tx, err := r.pool.Begin(t.Context())
	require.NoError(t, err)
	defer tx.Rollback(t.Context())
	_, err = tx.Exec(t.Context(), `SELECT FROM oxbow.river_job WHERE id = 1 FOR UPDATE`)
	require.NoError(t, err)
	r.start()
	require.EqualValues(t, 2, r.next().ID)
	require.True(t, r.has(1, `attempt = 0`))
}

func TestASnoozeTakesBackItsAttemptAndLeavesAStateThatThePollKnows(t *testing.T) {
	r := newRig(t, 1)
	r.insert(1)
	r.insert(2)
	r.start()
	r.next().answer <- river.JobSnooze(time.Hour)
	r.next().answer <- river.JobSnooze(4 * time.Second)
	r.stop()
	require.True(t, r.has(1, `attempt = 0 AND state = 'scheduled' AND priority = 1 AND scheduled_at > now() + interval '50 minutes'`))
	require.True(t, r.has(2, `attempt = 0 AND state IN ('available', 'scheduled')`))
}

func TestAJobThatReturnsIsCompletedAndKept(t *testing.T) {
	r := newRig(t, 1)
	r.insert(1)
	r.start()
	r.next().answer <- nil
	pgtest.Eventually(t, "it is completed", func() bool { return r.has(1, `state = 'completed' AND attempted_at IS NOT NULL`) })
}

func TestARowThatWasDeletedWhileItRanStaysGoneAndIsNoError(t *testing.T) {
	r := newRig(t, 2)
	r.insert(1)
	r.insert(2)
	r.start()
	done, snoozed := r.next(), r.next()
	r.exec(`DELETE FROM oxbow.river_job`)
	done.answer <- nil
	snoozed.answer <- river.JobSnooze(time.Second)
	r.stop()
	require.Zero(t, ct.Count(t, r.pool, `SELECT count(*) FROM oxbow.river_job`))
	require.NotRegexp(t, "level=(WARN|ERROR)", r.log.String())
}

func TestAJobHasNoDeadlineAndStopWaitsForIt(t *testing.T) {
	r := newRig(t, 1)
	r.insert(1)
	r.start()
	job := r.next()
	_, limited := job.ctx.Deadline()
	require.False(t, limited)
	brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, r.client.Stop(brief), context.DeadlineExceeded)
	require.NoError(t, job.ctx.Err())
}

func TestAUniqueKeyAdmitsOneRowInAnyState(t *testing.T) {
	r := newRig(t, 1)
	r.insert(1, `unique_key = 'k', unique_states = B'11111111', state = 'running'`)
	r.insert(2, `state = 'pending'`)
	_, err := r.pool.Exec(t.Context(), `UPDATE oxbow.river_job SET unique_key = 'k', unique_states = B'11111111' WHERE id = 2`)
	require.ErrorContains(t, err, "23505")
}

type dated struct{ store.NoticeArgs }

func (dated) Hooks() []rivertype.Hook {
	return []rivertype.Hook{river.HookInsertBeginFunc(func(_ context.Context, params *rivertype.JobInsertParams) error {
		params.ScheduledAt = new(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC))
		return nil
	})}
}

func TestAUniqueInsertYieldsToItsTwinAndAHookCanDateIt(t *testing.T) {
	r := newRig(t, 1)
	river.AddWorker(r.cfg.Workers, river.WorkFunc(func(context.Context, *river.Job[dated]) error { return nil }))
	r.start()
	var ids []int64
	for _, epoch := range []int64{1, 1, 2} {
		inserted, err := r.client.InsertMany(t.Context(), []river.InsertManyParams{{
			Args: dated{store.NoticeArgs{Epoch: epoch}}, InsertOpts: &river.InsertOpts{Queue: "alerts", UniqueOpts: river.UniqueOpts{ByArgs: true}},
		}})
		require.NoError(t, err)
		ids = append(ids, inserted[0].Job.ID)
	}
	require.Equal(t, ids[0], ids[1])
	require.NotEqual(t, ids[0], ids[2])
	require.True(t, r.has(ids[0], `state = 'available' AND scheduled_at = '2020-01-01Z'`))
	require.Equal(t, int(ids[2]), ct.Count(t, r.pool, `SELECT last_value FROM oxbow.river_job_id_seq`), "River and Oxbow draw IDs from one sequence")
}

func TestTheTablesHaveWhatOxbowsOwnStatementsCountOn(t *testing.T) {
	r := newRig(t, 1)
	var states, indexes string
	require.NoError(t, r.pool.QueryRow(t.Context(), `
		SELECT enum_range(NULL::oxbow.river_job_state)::text, string_agg(indexdef, '; ') FROM pg_indexes WHERE tablename = 'river_job'`).Scan(&states, &indexes))
	require.Equal(t, "{available,cancelled,completed,discarded,pending,retryable,running,scheduled}", states)
	require.Contains(t, indexes, "(state, queue, priority, scheduled_at, id)")
	require.Contains(t, indexes, " river_job_pkey ")
}
