package store

import (
	"context"
	"crypto/rand"
	"strings"
	"time"
)

// ProbeArgs is a job that belongs to no saga, and shows how River treats jobs.
type ProbeArgs struct{}

// Kind implements river.JobArgs.
func (ProbeArgs) Kind() string { return "oxbow_probe" }

// Probe is a queue of its own, with one job that is due and one that is not.
type Probe struct {
	Queue      string
	Due, Early int64
}

// OpenProbe writes a probe's jobs as a saga's are written.
func (s *Store) OpenProbe(ctx context.Context) (Probe, error) {
	p := Probe{Queue: "probe-" + strings.ToLower(rand.Text())}
	err := s.Direct()(ctx, s.sql(`
		WITH named AS (`+ensureQueue+`), jobs AS (
			INSERT INTO {{schema}}.river_job (id, kind, args, queue, state, scheduled_at)
			SELECT `+newJobID+`, 'oxbow_probe', '{}', $1, 'available', due FROM unnest(ARRAY[now() - interval '1 minute', now() + interval '1 minute']) AS due
			RETURNING id, scheduled_at
		)
		SELECT (SELECT id FROM jobs WHERE scheduled_at < now()), (SELECT id FROM jobs WHERE scheduled_at > now())`),
		[]any{p.Queue}, []any{&p.Due, &p.Early}, nil)
	return p, err
}

// CloseProbe deletes a probe, and any that a process died before deleting.
func (s *Store) CloseProbe(ctx context.Context, p Probe) error {
	return s.run(ctx, s.Brief(), `
		WITH gone AS (
			DELETE FROM {{schema}}.river_queue WHERE name = $1 OR name LIKE 'probe-%' AND created_at < now() - interval '1 hour' RETURNING name
		)
		DELETE FROM {{schema}}.river_job
		WHERE state = ANY (enum_range(NULL::{{schema}}.river_job_state)) AND queue = ANY (ARRAY(SELECT name FROM gone))`, p.Queue)
}

// JobView is a job's row as the rest of the store would judge it.
type JobView struct {
	Running, Unclaimed bool
	Attempt            int
	Owner              string
	ClaimedAt          *time.Time
}

// ViewJob returns nil if the row is gone.
func (s *Store) ViewJob(ctx context.Context, job int64) (found *JobView, _ error) {
	var v JobView
	err := s.Direct()(ctx, s.sql(`
		SELECT state = 'running', `+unclaimedJob+`, attempt, `+jobOwner+`, attempted_at FROM {{schema}}.river_job WHERE id = $1`),
		[]any{job}, []any{&v.Running, &v.Unclaimed, &v.Attempt, &v.Owner, &v.ClaimedAt}, func() error {
			found = &v
			return nil
		})
	return found, err
}
