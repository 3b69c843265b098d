package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/oxbow/oxbow/internal/machine"
)

// A job that some builds cannot run is pending in a line of its own, from which
// River never fetches. A worker of any other build claims it from there.

// lackLine returns the line for such a job of queue, and what its arguments gain.
func lackLine(queue string, lack *machine.Lack) (line, args string) {
	encoded, _ := json.Marshal(lack) // plain data
	digest := sha256.Sum256(fmt.Append(nil, queue, lack.Builds, lack.Handler))
	return fmt.Sprintf("lack:%.16x", digest), `,"queue":"` + queue + `","lack":` + string(encoded)
}

const (
	// lineForsaken is true if, for the interval $1, no build has been seen that might run line l.
	lineForsaken = `NOT EXISTS (
		SELECT FROM {{schema}}.builds b
		WHERE b.queue = l.args->>'queue' AND b.seen_at > now() - $1::interval AND NOT l.args->'lack'->'builds' ? b.build)`
	lineWaitedSince = `(SELECT min(scheduled_at) FROM {{schema}}.river_job WHERE state = 'pending' AND queue = l.queue AND priority = 1)`
)

// LackLine is a line of jobs that wait for the same builds.
type LackLine struct {
	Name, Queue string
	// Lack is that of one of them.
	Lack machine.Lack
	// Forsaken means that no build which might run them has been seen for a while.
	Forsaken bool
}

// LackLines returns all lines. Its cost does not follow the number of jobs in them.
func (s *Store) LackLines(ctx context.Context, while time.Duration) ([]LackLine, error) {
	var lines []LackLine
	var line LackLine
	err := s.Brief()(ctx, s.sql(`WITH RECURSIVE `+heldLines+`
		SELECT queue, args->>'queue', args->'lack', `+lineForsaken+` FROM lines l WHERE args ? 'lack'`),
		[]any{while}, []any{&line.Name, &line.Queue, &line.Lack, &line.Forsaken}, func() error {
			lines, line = append(lines, line), LackLine{}
			return nil
		})
	return lines, err
}

// LackingJob is a job that was claimed from a line.
type LackingJob struct {
	ID      int64
	Saga    string
	Claimed time.Time
	Lack    machine.Lack
}

// ClaimLacking claims for owner up to limit of a line's jobs that have waited so long.
func (s *Store) ClaimLacking(ctx context.Context, line, owner string, waited time.Duration, limit int) ([]LackingJob, error) {
	var jobs []LackingJob
	var job LackingJob
	err := s.Brief()(ctx, s.sql(`
		UPDATE {{schema}}.river_job SET state = 'running', queue = args->>'queue', attempt = 1, attempted_at = now(), attempted_by = ARRAY[$2::text]
		WHERE id = ANY (ARRAY(
			SELECT id FROM {{schema}}.river_job WHERE state = 'pending' AND queue = $1 AND priority = 1 AND scheduled_at <= now() - $3::interval
			ORDER BY scheduled_at, id LIMIT $4 FOR UPDATE SKIP LOCKED))
		RETURNING id, args->>'saga', attempted_at, args->'lack'`),
		[]any{line, owner, waited, limit}, []any{&job.ID, &job.Saga, &job.Claimed, &job.Lack}, func() error {
			jobs, job = append(jobs, job), LackingJob{}
			return nil
		})
	if err != nil {
		return nil, err
	}
	return jobs, nil
}

// SeeBuilds records that a worker runs a build of each queue, unless that was done within fresh.
func (s *Store) SeeBuilds(ctx context.Context, queues, builds []string, fresh time.Duration) error {
	return s.run(ctx, s.Brief(), `
		WITH forgotten AS (
			DELETE FROM {{schema}}.builds WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM {{schema}}.builds WHERE seen_at < now() - interval '1 day' AND build <> ALL ($2::text[]) FOR UPDATE SKIP LOCKED))
		)
		INSERT INTO {{schema}}.builds (queue, build)
		SELECT * FROM unnest($1::text[], $2::text[]) AS x (queue, build)
		WHERE NOT EXISTS (SELECT FROM {{schema}}.builds b WHERE (b.queue, b.build) = (x.queue, x.build) AND b.seen_at > now() - $3::interval)
		ON CONFLICT (queue, build) DO UPDATE SET seen_at = now()`, queues, builds, fresh)
}
