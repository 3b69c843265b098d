package store

import (
	"context"
	"time"
)

// Receiver is an application that has a hook for alerts.
type Receiver struct {
	ID string
	// Names are those of its sagas. One with none, such as a dashboard, is there for all.
	Names []string
}

// SeeReceiver records that r is running.
func (s *Store) SeeReceiver(ctx context.Context, r Receiver) error {
	return s.run(ctx, s.Brief(), `
		WITH forgotten AS (
			DELETE FROM {{schema}}.receivers WHERE id = ANY (ARRAY(
				SELECT id FROM {{schema}}.receivers WHERE seen_at < now() - interval '1 day' AND id <> $1 FOR UPDATE SKIP LOCKED))
		)
		INSERT INTO {{schema}}.receivers (id, names) VALUES ($1, coalesce($2::text[], '{}')) ON CONFLICT (id) DO UPDATE SET seen_at = now()`, r.ID, r.Names)
}

// forReceiver is true if notice n is for the receiver @receiver, given that one is up
// if it was seen within @silence. The first of these gets it:
//
//   - the one that took its raise
//   - one that has the saga
//   - one with no sagas of its own
//   - any other, but only an hour after the last of the first two was seen, or at
//     once if the news is that the saga has no worker
const forReceiver = `@receiver::text IN (
	SELECT r.id FROM (
		SELECT id, seen_at > now() - @silence::interval AS up, rank() OVER (ORDER BY
			CASE WHEN seen_at > now() - @silence::interval THEN 0 ELSE 3 END +
			CASE WHEN id = n.receiver THEN 0 WHEN n.name = ANY (names) THEN 1 WHEN names = '{}' THEN 2 ELSE 6 END) AS place
		FROM {{schema}}.receivers
		WHERE seen_at > now() - @silence::interval
			OR (id = n.receiver OR n.name = ANY (names)) AND n.kind <> 'unserved' AND seen_at > now() - interval '1 hour'
	) r WHERE r.up AND r.place = 1)`

// DueNotices returns up to limit deliveries that are owed now to receiver, in one
// order for all callers, and the database's time.
func (s *Store) DueNotices(ctx context.Context, receiver string, silence time.Duration, limit int) (due []NoticeArgs, now time.Time, err error) {
	var job NoticeArgs
	err = s.Brief()(ctx, s.sql(`
		SELECT id::text, epoch, now() FROM (
			SELECT * FROM {{schema}}.notices n WHERE due_at <= now() AND `+forReceiver+` ORDER BY due_at LIMIT @limit) due ORDER BY alert_id`),
		[]any{named{"limit": limit, "receiver": receiver, "silence": silence}}, []any{&job.Notice, &job.Epoch, &now}, func() error {
			due = append(due, job)
			return nil
		})
	return due, now, err
}
