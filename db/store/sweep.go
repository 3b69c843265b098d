package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// TakeAlarms returns up to limit sagas whose wake time has come. It puts that
// time off by a second, so that one worker gets each and none is forgotten.
func (s *Store) TakeAlarms(ctx context.Context, limit int) ([]string, error) {
	return column[string](ctx, s, s.Brief(), `
		UPDATE {{schema}}.live SET wake_at = now() + interval '1 second' WHERE id = ANY (ARRAY(
			SELECT id FROM {{schema}}.live WHERE wake_at <= now() ORDER BY wake_at LIMIT $1 FOR NO KEY UPDATE SKIP LOCKED))
		RETURNING id::text`, limit)
}

// Finding is a live saga that needs repair.
type Finding struct {
	Saga string
	// Missing lists jobs that it waits for and that cannot run.
	Missing []int64
	Overdue bool
}

// sweepPage bounds how long one statement of a sweep holds a snapshot.
const sweepPage = 5000

// Sweep checks every live saga, a page at a time. It reads no history.
func (s *Store) Sweep(ctx context.Context, overdueAfter time.Duration, repair func([]Finding)) error {
	for after, more := (pgtype.UUID{Valid: true}), true; more; {
		var findings []Finding
		var finding Finding
		var lastOfPage bool
		more = false
		err := s.Brief()(ctx, s.sql(`
			SELECT id::text, missing, late, n = $3 FROM (
				SELECT id, row_number() OVER () AS n,
					ARRAY(SELECT job.id FROM unnest(jobs) AS job (id) WHERE NOT `+jobExists+`) AS missing,
					NOT overdue AND NOT waiting AND since < now() - $2::interval AS late
				FROM (SELECT * FROM {{schema}}.live WHERE id > $1 ORDER BY id LIMIT $3) page OFFSET 0
			) checked WHERE missing <> '{}' OR late OR n = $3`),
			[]any{after, overdueAfter, sweepPage}, []any{&finding.Saga, &finding.Missing, &finding.Overdue, &lastOfPage}, func() error {
				if lastOfPage {
					after, more = ID(finding.Saga), true
				}
				if finding.Overdue || len(finding.Missing) > 0 {
					findings = append(findings, finding)
				}
				return nil
			})
		if err != nil {
			return err
		}
		repair(findings)
	}
	return nil
}

// pruneRevisions bounds the history that one batch deletes, its last saga aside.
const pruneRevisions = 20_000

// Prune deletes up to limit sagas that ended more than retention ago, with all
// that belongs to them, and reports whether the batch was full. One with an alert
// that is open, or that nobody has been told of, stays.
func (s *Store) Prune(ctx context.Context, retention time.Duration, limit int) (full bool, err error) {
	err = s.Brief()(ctx, s.sql(`
		WITH oldest AS (
			SELECT id, revision FROM {{schema}}.ended e
			WHERE ended_at < now() - $1::interval AND NOT EXISTS (SELECT FROM {{schema}}.alerts WHERE saga_id = e.id AND (cleared_at IS NULL OR notice IS NULL))
			ORDER BY ended_at LIMIT $2 FOR UPDATE SKIP LOCKED
		),
		counted AS (SELECT id, sum(revision) OVER (ROWS UNBOUNDED PRECEDING) - revision AS before FROM oldest),
		gone AS (
			DELETE FROM {{schema}}.ended WHERE id = ANY (ARRAY(SELECT id FROM counted WHERE before < $3::bigint))
			RETURNING id, name, version, status, step, revision
		),
		origins AS (DELETE FROM {{schema}}.sagas WHERE id = ANY (ARRAY(SELECT id FROM gone))),
		histories AS (DELETE FROM {{schema}}.history WHERE saga_id = ANY (ARRAY(SELECT id FROM gone))),
		signalled AS (DELETE FROM {{schema}}.signals WHERE saga_id = ANY (ARRAY(SELECT id FROM gone))),
		alerted AS (DELETE FROM {{schema}}.alerts WHERE saga_id = ANY (ARRAY(SELECT id FROM gone))),
		tallied AS (
			INSERT INTO {{schema}}.tally_log (ended_at, seconds, version, delta, name, status, step)
			SELECT now(), 0, version, -count(*), name, status, step FROM gone GROUP BY name, version, status, step
		)
		SELECT count(*) = $2 OR coalesce(sum(revision), 0) >= $3 FROM gone`), []any{retention, limit, pruneRevisions}, []any{&full}, nil)
	return full, err
}

// PruneAudit looks at the limit oldest audit entries, deletes those past
// retention and reports whether that was all of them.
func (s *Store) PruneAudit(ctx context.Context, retention time.Duration, limit int) (bool, error) {
	gone, err := column[bool](ctx, s, s.Brief(), `
		DELETE FROM {{schema}}.audit
		WHERE id = ANY (ARRAY(SELECT id FROM {{schema}}.audit ORDER BY id LIMIT $2)) AND at < now() - $1::interval
		RETURNING true`, retention, limit)
	return len(gone) == limit, err
}
