package store

import (
	"crypto/sha256"
	"fmt"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/internal/admission"
)

// voidSection defines void: the sagas whose change counts on withdrawing a job
// that has been claimed since. The row locks keep the others from being fetched.
func voidSection(writes []*Write) section {
	sagas, jobs := jobsOf(writes, func(w *Write) []int64 { return w.Withdrawn })
	if len(jobs) == 0 {
		return section{sql: `void AS NOT MATERIALIZED (SELECT NULL::uuid AS saga WHERE false)`}
	}
	return section{`
	void AS MATERIALIZED (
		SELECT x.saga FROM unnest($1::uuid[], $2::bigint[]) AS x (saga, job)
		LEFT JOIN LATERAL (SELECT state, attempt FROM {{schema}}.river_job WHERE id = x.job FOR UPDATE SKIP LOCKED) j ON true
		WHERE (` + unclaimedJob + `) IS NOT TRUE
	)`, []any{sagas, jobs}}
}

func jobsOf(writes []*Write, pick func(*Write) []int64) (sagas []pgtype.UUID, jobs []int64) {
	for _, w := range writes {
		for _, job := range pick(w) {
			sagas, jobs = append(sagas, w.id), append(jobs, job)
		}
	}
	return sagas, jobs
}

func (w *Write) jobState(i int) string {
	switch job := w.Jobs[i]; {
	case w.Claimed[i]:
		return "running"
	case job.Hold != "":
		return "pending"
	case job.Due > w.last().At:
		// Future rows among the available ones would slow every fetch.
		return "scheduled"
	}
	return "available"
}

func (w *Write) wakesQueue() bool {
	for i := range w.Jobs {
		if w.jobState(i) == "available" {
			return true
		}
	}
	return false
}

// jobSections deletes the jobs that are done with and inserts the next ones.
func jobSections(writes []*Write, owner string) []section {
	var sections []section
	if sagas, jobs := jobsOf(writes, func(w *Write) []int64 { return w.Dropped }); len(jobs) > 0 {
		sections = append(sections, section{`
	dropped AS (
		DELETE FROM {{schema}}.river_job j USING unnest($1::uuid[], $2::bigint[]) AS x (saga, job) WHERE j.id = x.job AND ` + ifWon + `
	)`, []any{sagas, jobs}})
	}
	size := len(writes)
	sagas, jobs := make([]pgtype.UUID, 0, size), make([]int64, 0, size)
	args, queues, states := make([]string, 0, size), make([]string, 0, size), make([]string, 0, size)
	dues, keys := make([]pgtype.Timestamptz, 0, size), make([][]byte, 0, size)
	for _, w := range writes {
		for i, job := range w.Jobs {
			queue, more := w.Queue, ""
			switch {
			case job.Lack != nil:
				if queue, more = lackLine(w.Queue, job.Lack); job.HoldUntil != 0 {
					job.Due, more = job.HoldUntil, more+`,"timed":true`
				}
			case job.Hold != "":
				queue, more, job.Due = w.heldLine(i)
			case w.Owner == admission.Owner{} || w.Claimed[i]:
			case w.jobState(i) == "scheduled":
				more = `,"line":"` + w.Owner.Suffix(admission.Begun) + `"`
			default:
				queue += w.Owner.Suffix(admission.Begun)
			}
			var key []byte
			if job.Unique {
				// The revision is the epoch: a rival has the same one, an older job does not.
				digest := sha256.Sum256(fmt.Appendf(nil, "%s:%s:%d", w.SagaID, job.Step, w.From))
				key = digest[:]
			}
			sagas, jobs, args = append(sagas, w.id), append(jobs, job.ID), append(args, `{"saga":"`+w.SagaID+`"`+more+`}`)
			queues, states = append(queues, queue), append(states, w.jobState(i))
			dues, keys = append(dues, timestamp(job.Due)), append(keys, key)
		}
	}
	if len(jobs) == 0 {
		return sections
	}
	return append(sections, section{`
	queued AS (
		INSERT INTO {{schema}}.river_job (id, kind, args, queue, state, scheduled_at, attempt, attempted_at, attempted_by, unique_key, unique_states, priority)
		SELECT x.id, 'oxbow_step', x.args::jsonb, x.queue, x.state::{{schema}}.river_job_state, x.due, (x.state = 'running')::integer,
			CASE WHEN x.state = 'running' THEN now() END, CASE WHEN x.state = 'running' THEN ARRAY[$8::text] END,
			x.key, CASE WHEN x.key IS NOT NULL THEN B'11111111' END,
			CASE WHEN x.state = 'pending' AND x.args::jsonb ? 'timed' THEN 2 ELSE 1 END
		FROM unnest($1::uuid[], $2::bigint[], $3::text[], $4::text[], $5::text[], $6::timestamptz[], $7::bytea[])
			AS x (saga, id, args, queue, state, due, key)
		WHERE ` + ifWon + `
	)`, []any{sagas, jobs, args, queues, states, dues, keys, owner}})
}

// endingSection inserts the nudges by which children wake their parents.
func endingSection(writes []*Write, owner string) []section {
	var children, parents []pgtype.UUID
	var jobs []int64
	var steps, queues []string
	var claimed []bool
	for _, w := range writes {
		if e := w.Ending; e != nil {
			children, parents, steps = append(children, w.id), append(parents, ID(e.Saga)), append(steps, e.Step)
			jobs, queues, claimed = append(jobs, e.Job), append(queues, e.Queue+w.Owner.Suffix(admission.Begun)), append(claimed, e.Claimed)
		}
	}
	if len(children) == 0 {
		return nil
	}
	return []section{{`
	reports AS (
		UPDATE {{schema}}.children c SET job = x.job
		FROM unnest($1::uuid[], $2::uuid[], $3::text[], $4::bigint[], $5::text[], $6::boolean[]) AS x (saga, parent, step, job, queue, claimed)
		WHERE c.id = x.saga AND ` + ifWon + ` RETURNING x.*
	), reported AS (
		INSERT INTO {{schema}}.river_job (id, kind, args, queue, state, attempt, attempted_at, attempted_by)
		SELECT job, 'oxbow_nudge', jsonb_build_object('saga', parent, 'step', step), queue,
			(CASE WHEN claimed THEN 'running' ELSE 'available' END)::{{schema}}.river_job_state,
			claimed::integer, CASE WHEN claimed THEN now() END, CASE WHEN claimed THEN ARRAY[$7::text] END
		FROM reports
	)`, []any{children, parents, steps, jobs, queues, claimed, owner}}}
}
