package store

// Everything that Oxbow's Go code knows about River's tables is in the files named river*.go.
// The SQL function insert_sagas writes a saga's first job in the same form.

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/internal/machine"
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

// unclaimedJob is true of a row that no worker has started. A snooze takes back
// its attempt, but only a step that is already in doubt is ever snoozed.
const unclaimedJob = `state IN ('available', 'scheduled', 'pending') AND attempt = 0`

// jobOwner is the worker that claimed a row last.
const jobOwner = `coalesce(attempted_by[cardinality(attempted_by)], '')`

// jobExists is true while the job with ID job.id can still run.
const jobExists = `EXISTS (
	SELECT FROM {{schema}}.river_job j WHERE j.id = job.id AND j.state IN ('available', 'scheduled', 'pending', 'running') OFFSET 0)`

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

// heldQueue is where a queue's jobs wait for a service. Nothing fetches from it.
// A job whose step has a deadline waits at priority 2, scheduled for that deadline.
func heldQueue(service, queue string) string {
	return fmt.Sprintf("held:%s:%.8x", service, sha256.Sum256([]byte(queue)))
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
			if job.Lack != nil {
				queue, more = lackLine(w.Queue, job.Lack)
			} else if job.Hold != "" {
				queue, more = heldQueue(job.Hold, w.Queue), `,"queue":"`+w.Queue+`","held":"`+job.Hold+`"`
			}
			if job.Once {
				more += `,"once":true`
			}
			if job.HoldUntil != 0 {
				job.Due, more = job.HoldUntil, more+`,"timed":true`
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

// nudgeAll ends a statement that defines nudges (job, saga_id, step), inserting
// a job for each and waking its queue.
const nudgeAll = `
	nudged AS (
		INSERT INTO {{schema}}.river_job (id, kind, args, queue)
		SELECT n.job, 'oxbow_nudge', jsonb_build_object('saga', n.saga_id, 'step', n.step), d.queue
		FROM nudges n, LATERAL (SELECT name, version FROM {{schema}}.sagas WHERE id = n.saga_id OFFSET 0) s
		JOIN {{schema}}.definitions d ON d.name = s.name AND d.version = s.version
		RETURNING queue
	)
	SELECT pg_notify('{{schema_name}}.river_insert', json_build_object('queue', queue)::text)::text FROM (SELECT DISTINCT queue FROM nudged) q`

const newJobID = `nextval('{{schema}}.river_job_id_seq')`

// Poll makes due jobs available, by the database's clock, and returns those of
// the queues that have something to fetch.
func (s *Store) Poll(ctx context.Context, queues []string) ([]string, error) {
	return column[string](ctx, s, s.Brief(), `
		WITH lanes AS (SELECT * FROM unnest($1::text[]) AS queue, generate_series(1, 2) AS priority),
		promoted AS (
			UPDATE {{schema}}.river_job SET state = 'available' WHERE id = ANY (ARRAY(
				SELECT due.id FROM lanes l, LATERAL (
					SELECT id FROM {{schema}}.river_job
					WHERE state = 'scheduled' AND queue = l.queue AND priority = l.priority AND scheduled_at <= now()
					ORDER BY scheduled_at LIMIT 2000 FOR UPDATE SKIP LOCKED) due))
			RETURNING queue
		)
		SELECT queue FROM promoted
		UNION
		SELECT l.queue FROM lanes l, LATERAL (
			SELECT FROM {{schema}}.river_job
			WHERE state = 'available' AND queue = l.queue AND priority = l.priority AND scheduled_at <= now()
			ORDER BY scheduled_at LIMIT 1) ready`, queues)
}

// Stray is a job row that nobody may be working on.
type Stray struct {
	ID   int64
	Kind string
	// Saga is empty for a job that is not about one.
	Saga, Step string
	Claimed    machine.Instant
	Reason     StrayReason
	// Revived means that the row has been claimed more than once.
	Revived bool
}

// StrayReason says why a row was picked.
type StrayReason string

// The reasons.
const (
	Orphaned  StrayReason = "orphaned"  // running under a worker that has no lease
	Mine      StrayReason = "mine"      // running under the caller, which knows whether it really is
	Finalized StrayReason = "finalized" // River is done with it
)

// Strays returns orphaned and finalized jobs, and those that owner claimed more
// than age ago.
func (s *Store) Strays(ctx context.Context, owner string, age time.Duration) ([]Stray, error) {
	var strays []Stray
	var stray Stray
	var claimed pgtype.Timestamptz
	err := s.Brief()(ctx, s.sql(`
		WITH jobs AS NOT MATERIALIZED (
			SELECT id, kind, state, args, attempt, attempted_at, `+jobOwner+` AS owner FROM {{schema}}.river_job
		)
		SELECT id, kind, coalesce(args->>'saga', ''), coalesce(args->>'step', ''), attempted_at, reason, attempt > 1 FROM (
			SELECT *, CASE WHEN owner = $1 THEN 'mine' ELSE 'orphaned' END AS reason FROM jobs
			WHERE state = 'running' AND CASE WHEN owner = $1 THEN attempted_at < now() - $2::interval
				ELSE owner NOT IN (SELECT id FROM {{schema}}.workers) END
			UNION ALL
			(SELECT *, 'finalized' FROM jobs WHERE state IN ('completed', 'cancelled', 'discarded', 'retryable') LIMIT 5000)
		) strays`),
		[]any{owner, age}, []any{&stray.ID, &stray.Kind, &stray.Saga, &stray.Step, &claimed, &stray.Reason, &stray.Revived}, func() error {
			stray.Claimed = machine.At(claimed.Time)
			strays = append(strays, stray)
			return nil
		})
	return strays, err
}

// DeleteJobs removes rows that no saga waits for.
func (s *Store) DeleteJobs(ctx context.Context, jobs []int64) error {
	return s.run(ctx, s.Brief(), `DELETE FROM {{schema}}.river_job WHERE id = ANY ($1::bigint[])`, jobs)
}

// Nudge inserts a job that makes a waiting step look again.
func (s *Store) Nudge(ctx context.Context, sagaID, step string) error {
	return s.run(ctx, s.Brief(), `WITH nudges AS (SELECT `+newJobID+` AS job, $1::uuid AS saga_id, $2::text AS step),`+nudgeAll, ID(sagaID), step)
}

// FinishNudge deletes a nudge's job, and marks its signal, if any, as seen.
func (s *Store) FinishNudge(ctx context.Context, job int64, nudge NudgeArgs) error {
	return s.run(ctx, s.Brief(), `
		WITH seen AS (UPDATE {{schema}}.signals SET job = NULL WHERE saga_id = $2 AND step = $3 AND job IS NOT NULL)
		DELETE FROM {{schema}}.river_job WHERE id = $1`, job, ID(nudge.Saga), nudge.Step)
}

// heldLines defines lines: one job of each held queue, found by skipping through the index.
const heldLines = `
	lines AS (
		(SELECT queue, args FROM {{schema}}.river_job WHERE state = 'pending' ORDER BY queue LIMIT 1)
		UNION ALL
		SELECT n.* FROM lines l, LATERAL (
			SELECT queue, args FROM {{schema}}.river_job WHERE state = 'pending' AND queue > l.queue ORDER BY queue LIMIT 1) n
	)`

const (
	// heldInLine counts the jobs of line l.
	heldInLine = `(SELECT count(*) FROM {{schema}}.river_job WHERE state = 'pending' AND queue = l.queue)`
	// lineExpired is true if line l has a job past its step's deadline.
	lineExpired = `EXISTS (
		SELECT FROM {{schema}}.river_job WHERE state = 'pending' AND queue = l.queue AND priority = 2 AND scheduled_at <= now())`
)

// Each of these selects held jobs from the held queues $1, at most $2.
const (
	// nextHeld puts the nearest deadlines first, and then those held longest.
	nextHeld = `
		SELECT j.id FROM unnest($1::text[]) AS q (queue), generate_series(1, 2) AS p (priority), LATERAL (
			SELECT id, scheduled_at FROM {{schema}}.river_job WHERE state = 'pending' AND queue = q.queue AND priority = p.priority
			ORDER BY scheduled_at, id LIMIT $2) j
		ORDER BY p.priority DESC, j.scheduled_at, j.id LIMIT $2`
	expiredHeld = `
		SELECT id FROM {{schema}}.river_job
		WHERE state = 'pending' AND queue = ANY ($1::text[]) AND priority = 2 AND scheduled_at <= now() LIMIT $2`
)

// trialHeld selects trials among the first and the latest to be held. They include
// the youngest saga, so that a line of sagas that always fail cannot hide a service's
// recovery. One call that cannot be repeated is added if the condition once holds.
func trialHeld(once string) string {
	end := func(order string) string {
		return `(SELECT id, args, priority, scheduled_at FROM {{schema}}.river_job
			WHERE state = 'pending' AND queue = q.queue AND priority = p.priority ORDER BY ` + order + ` LIMIT 1000)`
	}
	return `
		WITH seen AS (
			SELECT id, args ? 'once' AS once, args->>'saga' AS saga, row_number() OVER (ORDER BY j.priority DESC, scheduled_at, id) AS place
			FROM unnest($1::text[]) AS q (queue), generate_series(1, 2) AS p (priority),
				LATERAL (` + end("scheduled_at, id") + ` UNION ` + end("scheduled_at DESC") + `) j
		), cheap AS (
			SELECT id FROM seen WHERE NOT once
			ORDER BY id = (SELECT id FROM seen WHERE NOT once ORDER BY saga DESC LIMIT 1) AND $2::bigint > 1 DESC, place LIMIT $2
		)
		TABLE cheap UNION ALL (SELECT id FROM seen WHERE once AND ` + once + ` ORDER BY place LIMIT 1)`
}

// releaseHeld defines released, which lets the selected jobs be fetched again
// with more added to their arguments, and woken, which must be read to wake their queues.
func releaseHeld(selection, more string) string {
	return `
	released AS (
		UPDATE {{schema}}.river_job
		SET state = 'available', queue = args->>'queue', priority = 1, scheduled_at = least(scheduled_at, now()), args = args || '` + more + `'
		WHERE id = ANY (ARRAY(
			SELECT j.id FROM (` + selection + `) x,
				LATERAL (SELECT id, state FROM {{schema}}.river_job WHERE id = x.id FOR UPDATE SKIP LOCKED) j
			WHERE j.state = 'pending'))
		RETURNING id, queue
	), woken AS (
		SELECT pg_notify('{{schema_name}}.river_insert', json_build_object('queue', queue)::text) FROM (SELECT DISTINCT queue FROM released) q
	)`
}

// stillUnderway selects those of service v's released jobs that a worker is yet
// to fetch, or has fetched too recently to have reported.
const stillUnderway = `ARRAY(
	SELECT j.id FROM unnest(v.underway) AS x (id), LATERAL (SELECT * FROM {{schema}}.river_job WHERE id = x.id OFFSET 0) j
	WHERE j.state = 'running' AND j.attempted_at > now() - interval '100 milliseconds'
		OR j.state = 'available' AND j.queue IN (SELECT unnest(queues) FROM {{schema}}.workers) AND j.queue <> ALL (` + pausedQueues + `))`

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
