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
	// Missing lists jobs that it waits for and that have no row.
	Missing []int64
	// OverdueAfter is its definition's, if it has made no progress for that long.
	OverdueAfter time.Duration
}

// sweepPage bounds how long one statement of a sweep holds a snapshot.
const sweepPage = 5000

// Sweep checks every live saga, a page at a time. It reads no history.
func (s *Store) Sweep(ctx context.Context, repair func([]Finding)) error {
	for after, more := (pgtype.UUID{Valid: true}), true; more; {
		var findings []Finding
		var finding Finding
		var lastOfPage bool
		more = false
		err := s.Brief()(ctx, s.sql(`
			SELECT id::text, missing, coalesce(late, '0'), n = $2 FROM (
				SELECT id, row_number() OVER () AS n,
					ARRAY(SELECT job.id FROM unnest(jobs) AS job (id) WHERE NOT `+jobHasRow+`) AS missing,
					CASE WHEN NOT overdue AND NOT waiting AND since < now() - (SELECT min(overdue_after) FROM {{schema}}.definitions) THEN (
						SELECT overdue_after FROM {{schema}}.definitions d
						WHERE d.name = page.name COLLATE "default" AND d.version = page.version AND since < now() - overdue_after) END AS late
				FROM (SELECT * FROM {{schema}}.live WHERE id > $1 ORDER BY id LIMIT $2) page OFFSET 0
			) checked WHERE missing <> '{}' OR late IS NOT NULL OR n = $2`),
			[]any{after, sweepPage}, []any{&finding.Saga, &finding.Missing, &finding.OverdueAfter, &lastOfPage}, func() error {
				if lastOfPage {
					after, more = ID(finding.Saga), true
				}
				if finding.OverdueAfter > 0 || len(finding.Missing) > 0 {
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
