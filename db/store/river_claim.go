package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/internal/admission"
)

// Claimed is a step's or a nudge's job that a worker has just claimed.
type Claimed struct {
	ID int64
	// Attempt is 1 unless someone revived the row.
	Attempt int
	At      time.Time
	StepArgs
	// Nudged is the step to look at again, if the job is a nudge.
	Nudged string
}

// Fetch is a worker's request for one queue's jobs. The store fills in the rest.
type Fetch struct {
	Queue string
	Room  int
	Takes []admission.Take

	// Jobs are in the order of the takes, and Lines says where each came from.
	Jobs  []Claimed
	Lines []admission.Line
	// Suffixed means that lines other than the queue's own hold jobs.
	Suffixed bool
}

// SurveyQueues returns, for each survey, the lines that hold jobs which are due.
func (s *Store) SurveyQueues(ctx context.Context, surveys []admission.Survey) ([][]admission.Line, error) {
	found := make([][]admission.Line, len(surveys))
	return found, s.briefOnAnyCopy(ctx, func(batch *pgx.Batch) {
		s.queueSurvey(batch, "available", func(queue string) string { return queue }, surveys, found)
	})
}

var claimJobs = `
	WITH fetches AS MATERIALIZED (
		SELECT * FROM unnest($7::text[], $8::integer[], $9::integer[], $10::integer[]) WITH ORDINALITY AS f (base, room, first, last, n)
		WHERE base <> ALL (` + pausedQueues + `)
	), claimed AS (
		UPDATE {{schema}}.river_job j SET state = 'running', attempt = attempt + 1, attempted_at = now(), attempted_by = ARRAY[$11::text]
		FROM (SELECT f.n, x.* FROM fetches f, LATERAL (` + takeJobs("available", "[f.first:f.last]", "f.room") + `) x) x
		WHERE j.id = x.id RETURNING x.n, x.take, j.id, j.attempt, j.args, j.scheduled_at
	)
	SELECT n, take, id, attempt, now(), coalesce(args->>'saga', ''), coalesce(args->>'held', ''), args ? 'trial', coalesce(args->>'step', ''), scheduled_at FROM claimed
	UNION ALL
	SELECT n, 0, 0, 0, now(), '', '', false, '', now() FROM fetches f WHERE ` + anySuffixed("f.base") + `
	ORDER BY 1, 2, 10, 3`

func anySuffixed(base string) string {
	return `(SELECT true FROM {{schema}}.river_job WHERE state = 'available' AND ` + withSuffix(base) + ` ORDER BY queue LIMIT 1)`
}

// Claim takes jobs for owner from all of the queues that are not paused, in one commit.
func (s *Store) Claim(ctx context.Context, owner string, fetches []*Fetch) error {
	var all takes
	var queues []string
	var rooms, firsts, lasts []int32
	for _, f := range fetches {
		queues, rooms, firsts = append(queues, f.Queue), append(rooms, int32(f.Room)), append(firsts, int32(len(all.queues)+1))
		for _, take := range f.Takes {
			all.add(take, span{queue: take.Queue + take.Suffix, priority: riverPriority(take.Stage), before: 1000 * year}.within(take, 0))
		}
		lasts = append(lasts, int32(len(all.queues)))
	}
	var n, take int
	var job Claimed
	dest := []any{&n, &take, &job.ID, &job.Attempt, &job.At, &job.Saga, &job.Held, &job.Trial, &job.Nudged, nil}
	each := func() error {
		if f := fetches[n-1]; take == 0 {
			f.Suffixed = true
		} else {
			f.Jobs, f.Lines = append(f.Jobs, job), append(f.Lines, f.Takes[take-1].Line)
		}
		return nil
	}
	// Each job's saga is read before anything is decided, and that read looks at the copy.
	err := s.briefOnAnyCopy(ctx, func(batch *pgx.Batch) {
		batch.Queue(s.sql(claimJobs), all.args(queues, rooms, firsts, lasts, owner)...).Query(func(rows pgx.Rows) error { return forEach(rows, dest, each) })
	})
	if err != nil {
		for _, f := range fetches {
			f.Jobs, f.Lines = nil, nil
		}
	}
	return err
}

// riverPriority keeps new sagas behind the others, for workers of release 0.1.0 too.
func riverPriority(stage admission.Stage) int32 {
	if stage == admission.New {
		return 2
	}
	return 1
}

var pollQueues = `
	WITH lanes AS (SELECT * FROM unnest($1::text[]) AS queue, generate_series(1, 2) AS priority),
	promoted AS (
		UPDATE {{schema}}.river_job j SET state = 'available', queue = x.queue || coalesce(args->>'line', '') FROM (
			SELECT l.queue, due.id FROM lanes l, LATERAL (
				SELECT id FROM {{schema}}.river_job
				WHERE state = 'scheduled' AND queue = l.queue AND priority = l.priority AND scheduled_at <= now()
				ORDER BY scheduled_at LIMIT $2 FOR UPDATE SKIP LOCKED) due) x
		WHERE j.id = x.id RETURNING x.queue
	)
	SELECT queue, count(*) >= $2 FROM promoted GROUP BY queue
	UNION ALL
	SELECT l.queue, false FROM lanes l, LATERAL (
		SELECT FROM {{schema}}.river_job
		WHERE state = 'available' AND queue = l.queue AND priority = l.priority AND scheduled_at <= now()
		ORDER BY scheduled_at LIMIT 1) ready
	UNION ALL
	SELECT base, false FROM unnest($1::text[]) AS base WHERE ` + anySuffixed("base")

// Poll makes due jobs available, by the database's clock. It returns those of the queues
// that have something to claim, and whether it may have left due jobs for the next poll.
func (s *Store) Poll(ctx context.Context, queues []string) (ready []string, more bool, err error) {
	const atOnce = 2000
	var queue string
	var full bool
	err = s.Brief()(ctx, s.sql(pollQueues), []any{queues, atOnce}, []any{&queue, &full}, func() error {
		ready, more = append(ready, queue), more || full
		return nil
	})
	return ready, more, err
}
