package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// scheduleTrouble has a row (name, version, code, message) for each way in which a line's ticks
// are not starting, given a grace in $1. A line that has a worker may be working through a
// million ticks, so it gets as long as a saga does to be overdue. It names no schedule, since
// an ID is most of a ref.
const scheduleTrouble = `
	WITH versions AS (
		SELECT name, version, queue IN (SELECT unnest(queues) FROM {{schema}}.workers WHERE beat_at > now() - $1::interval) AS served,
			coalesce(overdue_after, '1 hour') AS patience
		FROM {{schema}}.definitions
	), lines AS (
		SELECT *, format('%s v%s', name, version) AS title FROM versions
		UNION ALL
		SELECT name, 0, bool_or(served), min(patience), name FROM versions GROUP BY name
	)
	SELECT name, version, t.code, t.message FROM lines l, LATERAL (
		(SELECT 'held', format('a schedule of %s cannot start its tick: %s', title, held_for)
		FROM {{schema}}.schedules WHERE name = l.name AND version = l.version AND held_since < now() - $1::interval ORDER BY held_since LIMIT 1)
		UNION ALL
		(SELECT CASE WHEN served THEN 'late' ELSE 'unserved' END, CASE WHEN served
			THEN format('a tick of %s has waited for over %s; end any open transaction that changed its schedule, and check that a worker of a release with schedules serves it', title, patience)
			ELSE format('ticks of %s are due and no worker has its code; start one that does, or schedule them again with a version that is served', title) END
		FROM {{schema}}.schedules WHERE name = l.name AND version = l.version AND due_at < now() - CASE WHEN served THEN patience ELSE $1::interval END
		ORDER BY due_at LIMIT 1)
	) t (code, message)`

// ScheduleTroubles says what keeps ticks from starting, if that has lasted for grace.
func (s *Store) ScheduleTroubles(ctx context.Context, grace time.Duration) ([]string, error) {
	return column[string](ctx, s, s.Brief(), `SELECT message FROM (`+scheduleTrouble+`) t ORDER BY name, version, code`, grace)
}

// WatchSchedules keeps one alert open for each of those troubles.
func (s *Store) WatchSchedules(ctx context.Context, grace time.Duration) error {
	return s.brief(ctx, func(batch *pgx.Batch) {
		// A statement of its own, so that the next sees the alerts of whoever held the lock.
		batch.Queue(s.sql(`SELECT pg_advisory_xact_lock(hashtextextended('{{schema_name}}.schedule alerts', 0))`))
		batch.Queue(s.sql(`
			WITH trouble AS MATERIALIZED (`+scheduleTrouble+`), cleared AS (
				UPDATE {{schema}}.alerts SET cleared_at = now()
				WHERE kind = 'schedule' AND cleared_at IS NULL AND (name, version, code) NOT IN (SELECT name, version, code FROM trouble)
			)
			INSERT INTO {{schema}}.alerts (kind, name, version, code, message)
			SELECT 'schedule', * FROM trouble
			WHERE (name, version, code) NOT IN (SELECT name, version, code FROM {{schema}}.alerts WHERE kind = 'schedule' AND cleared_at IS NULL)`), grace)
	})
}
