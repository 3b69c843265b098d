package store

import (
	"context"
	"time"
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

// Claim takes up to limit of a queue's due jobs for owner, as River's own fetch
// would, unless the queue is paused.
func (s *Store) Claim(ctx context.Context, queue, owner string, limit int) ([]Claimed, error) {
	var jobs []Claimed
	var job Claimed
	err := s.Brief()(ctx, s.sql(`
		WITH claimed AS (
			UPDATE {{schema}}.river_job SET state = 'running', attempt = attempt + 1, attempted_at = now(), attempted_by = ARRAY[$2::text]
			WHERE id = ANY (ARRAY(
				SELECT id FROM {{schema}}.river_job
				WHERE state = 'available' AND queue = $1 AND scheduled_at <= now() AND kind IN ('oxbow_step', 'oxbow_nudge')
					AND $1 <> ALL (`+pausedQueues+`)
				ORDER BY priority, scheduled_at, id LIMIT $3 FOR UPDATE SKIP LOCKED))
			RETURNING id, attempt, attempted_at, args, priority, scheduled_at
		)
		SELECT id, attempt, attempted_at, args, coalesce(args->>'step', '') FROM claimed ORDER BY priority, scheduled_at, id`),
		[]any{queue, owner, limit}, []any{&job.ID, &job.Attempt, &job.At, &job.StepArgs, &job.Nudged}, func() error {
			jobs, job = append(jobs, job), Claimed{}
			return nil
		})
	if err != nil {
		return nil, err
	}
	return jobs, nil
}

// RepeatPause reports whether a queue is paused, and if so tells every River again.
func (s *Store) RepeatPause(ctx context.Context, queue string) (bool, error) {
	told, err := column[string](ctx, s, s.Brief(), `
		SELECT pg_notify('{{schema_name}}.`+ControlTopic+`', json_build_object('action', 'pause', 'queue', $1::text)::text)::text
		WHERE $1 = ANY (`+pausedQueues+`)`, queue)
	return len(told) > 0, err
}
