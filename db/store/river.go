package store

// Everything that Oxbow's Go code knows about River's tables is in the files named river*.go.
// The SQL function insert_sagas_as writes a saga's first job in the same form.

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// StepArgs is the job of one step or undo. The saga's record says which.
type StepArgs struct {
	Saga string `json:"saga"`
	// Held names the service that held the job and has let it go.
	Held string `json:"held,omitempty"`
	// Trial means that it was let go to try an open breaker.
	Trial bool `json:"trial,omitempty"`
}

// Kind implements river.JobArgs.
func (StepArgs) Kind() string { return "oxbow_step" }

// NudgeArgs is a job that tells a waiting step to look again.
type NudgeArgs struct {
	Saga string `json:"saga"`
	Step string `json:"step"`
}

// Kind implements river.JobArgs.
func (NudgeArgs) Kind() string { return "oxbow_nudge" }

// River's notification topics.
const (
	WakeTopic    = "river_insert"
	ControlTopic = "river_control"
)

// WakePayload is the notification that makes River fetch from a queue.
func WakePayload(queue string) string { return `{"queue":"` + queue + `"}` }

// WokenQueue returns the queue that such a notification names.
func WokenQueue(payload string) string {
	var woken struct{ Queue string }
	_ = json.Unmarshal([]byte(payload), &woken) // anything else names no queue
	return woken.Queue
}

var notInQueueName = regexp.MustCompile(`[^a-z0-9]+`)

// QueueName gives each version of a saga a queue, so that a worker fetches only
// what it has code for. The hash keeps apart names that River's rules would merge.
func QueueName(name string, version int) string {
	readable := notInQueueName.ReplaceAllString(strings.ToLower(name[:min(len(name), 30)]), "")
	return fmt.Sprintf("s%s-v%d-%.6x", readable, version, sha256.Sum256([]byte(name)))
}

const ensureQueue = `INSERT INTO {{schema}}.river_queue (name) VALUES ($1) ON CONFLICT DO NOTHING`

const pausedQueues = `ARRAY(SELECT name FROM {{schema}}.river_queue WHERE paused_at IS NOT NULL)`

// unclaimedJob is true of a row that no worker has started. Release 0.1.0 snoozes jobs,
// which takes back the attempt, but only those whose step is already in doubt.
const unclaimedJob = `state IN ('available', 'scheduled', 'pending') AND attempt = 0`

// jobOwner is the worker that claimed a row last.
const jobOwner = `coalesce(attempted_by[cardinality(attempted_by)], '')`

// jobExists is true while the job with ID job.id can still run.
const jobExists = `EXISTS (
	SELECT FROM {{schema}}.river_job j WHERE j.id = job.id AND j.state IN ('available', 'scheduled', 'pending', 'running') OFFSET 0)`

// jobHasRow is also true of one that River is done with. Its row tells whether it was
// ever claimed, so it is left to be replaced as a stray.
const jobHasRow = `EXISTS (SELECT FROM {{schema}}.river_job j WHERE j.id = job.id OFFSET 0)`

// NewJobIDs reserves IDs, so that a saga's record can name its job before the
// row is written.
func (s *Store) NewJobIDs(ctx context.Context, count int) ([]int64, error) {
	var reserved []int64
	err := s.Brief()(ctx, s.sql(`SELECT array_agg(nextval('{{schema}}.river_job_id_seq')) FROM generate_series(1, $1::integer)`),
		[]any{count}, []any{&reserved}, nil)
	return reserved, err
}

// Unclaimed says which of the jobs no worker has started.
func (s *Store) Unclaimed(ctx context.Context, jobs []int64) (map[int64]bool, error) {
	found, err := column[int64](ctx, s, s.Brief(), `
		SELECT j.id FROM unnest($1::bigint[]) AS x (id), LATERAL (SELECT * FROM {{schema}}.river_job WHERE id = x.id OFFSET 0) j
		WHERE `+unclaimedJob, jobs)
	unclaimed := make(map[int64]bool, len(found))
	for _, job := range found {
		unclaimed[job] = true
	}
	return unclaimed, err
}

// nudgeAll ends a statement that defines nudges (job, saga_id, step), inserting
// a job for each and waking its queue.
var nudgeAll = `
	nudged AS (
		INSERT INTO {{schema}}.river_job (id, kind, args, queue)
		SELECT n.job, 'oxbow_nudge', jsonb_build_object('saga', n.saga_id, 'step', n.step), d.queue || {{schema}}.line(2, s.priority, s.tenant)
		FROM nudges n, LATERAL (SELECT name, version, priority, tenant FROM {{schema}}.sagas WHERE id = n.saga_id OFFSET 0) s
		JOIN {{schema}}.definitions d ON d.name = s.name AND d.version = s.version
		RETURNING queue
	)
	SELECT pg_notify('{{schema_name}}.river_insert', json_build_object('queue', queue)::text)::text FROM (SELECT DISTINCT ` + baseOf("queue") + ` AS queue FROM nudged) q`

const newJobID = `nextval('{{schema}}.river_job_id_seq')`

// ReplaceNudge puts a new job in the place of a nudge that nobody is working on. Of
// several workers that find it, only one does.
func (s *Store) ReplaceNudge(ctx context.Context, job int64) error {
	return s.run(ctx, s.Brief(), `
		WITH nudges AS (
			DELETE FROM {{schema}}.river_job WHERE id = $1 RETURNING `+newJobID+` AS job, (args->>'saga')::uuid AS saga_id, args->>'step' AS step
		),`+nudgeAll, job)
}

// FinishNudge deletes a nudge's job, and marks the signal or the ending that it brought as seen.
func (s *Store) FinishNudge(ctx context.Context, job int64, nudge NudgeArgs) error {
	return s.run(ctx, s.Brief(), `
		WITH seen AS (UPDATE {{schema}}.signals SET job = NULL WHERE saga_id = $2 AND step = $3 AND job IS NOT NULL),
		heard AS (UPDATE {{schema}}.children SET awaited = false WHERE id = ANY ($4::uuid[]) AND job = $1)
		DELETE FROM {{schema}}.river_job WHERE id = $1`, job, ID(nudge.Saga), nudge.Step, childrenOf(nudge.Saga, nudge.Step))
}

// switchQueues follows chosen (queue, subject, paused) and defines switched
// (action, subject): the queues that it paused or resumed, telling every worker.
const switchQueues = `
	switched AS (
		UPDATE {{schema}}.river_queue q SET paused_at = CASE WHEN c.paused THEN now() END, updated_at = now()
		FROM (SELECT *, CASE WHEN paused THEN 'pause' ELSE 'resume' END AS action FROM chosen) c
		WHERE q.name = c.queue AND c.paused = (q.paused_at IS NULL)
		RETURNING c.action, c.subject,
			pg_notify('{{schema_name}}.` + ControlTopic + `', json_build_object('action', c.action, 'queue', c.queue)::text)::text AS told
	)`
