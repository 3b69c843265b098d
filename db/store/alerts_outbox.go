package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/jobs/jobtype"
)

// outboxTrouble has a row for each thing that is wrong, given a patience in $1. Events
// that wait behind a held one are that one's trouble, and no backlog.
const outboxTrouble = `
	(SELECT '` + jobtype.OutboxParked + `' AS code, format('an event of topic %s waits for an operator to retry or discard it: %s', topic, last_error) AS message
	FROM {{schema}}.outbox_held WHERE retry_at IS NULL ORDER BY seq LIMIT 1)
	UNION ALL
	(SELECT '` + jobtype.OutboxFailing + `', format('an event of topic %s has failed %s times; mend the broker, or discard it: %s', topic, attempts, last_error)
	FROM {{schema}}.outbox_held WHERE retry_at IS NOT NULL AND attempts > 2 AND created_at < now() - $1::interval ORDER BY created_at LIMIT 1)
	UNION ALL
	SELECT '` + jobtype.OutboxBacklog + `', CASE WHEN EXISTS (SELECT FROM {{schema}}.outbox_lease WHERE expires_at > now())
		THEN 'the relay is behind; see its log, and check the speed of the broker' ELSE 'no relay is running; call Outbox.Relay' END
	WHERE EXISTS (SELECT FROM {{schema}}.outbox_held WHERE retry_at < now() - $1::interval) OR EXISTS (
		SELECT FROM (SELECT key FROM {{schema}}.outbox_events WHERE created_at < now() - $1::interval ORDER BY created_at LIMIT 10000) e
		WHERE (SELECT true FROM {{schema}}.outbox_held h WHERE h.key = e.key) IS NULL)`

// WatchOutbox keeps one alert open for each kind of trouble that the outbox has:
// a parked event, or one that is failing or untried after patience.
func (s *Store) WatchOutbox(ctx context.Context, patience time.Duration) error {
	return s.brief(ctx, func(batch *pgx.Batch) {
		// A statement of its own, so that the next sees the alerts of whoever held the lock.
		batch.Queue(s.sql(`SELECT pg_advisory_xact_lock(hashtextextended('{{schema_name}}.outbox alerts', 0))`))
		batch.Queue(s.sql(`
			WITH trouble AS MATERIALIZED (`+outboxTrouble+`), cleared AS (
				UPDATE {{schema}}.alerts SET cleared_at = now()
				WHERE kind = 'outbox' AND cleared_at IS NULL AND code NOT IN (SELECT code FROM trouble)
			)
			INSERT INTO {{schema}}.alerts (kind, name, version, code, message)
			SELECT 'outbox', 'outbox', 0, code, message FROM trouble
			WHERE code NOT IN (SELECT code FROM {{schema}}.alerts WHERE kind = 'outbox' AND cleared_at IS NULL)`), patience)
	})
}
