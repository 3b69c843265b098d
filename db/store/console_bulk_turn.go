package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/jobs/jobtype"
)

// BulkTurn is a few sagas of a bulk action that one process is to act on now.
type BulkTurn struct {
	ID                    int64
	Action, Actor, Reason string
	Output                []byte
	SagaIDs               []string
	Revisions             []int64
}

// RunningBulks returns the IDs of the bulk actions under way.
func (s *Store) RunningBulks(ctx context.Context) ([]int64, error) {
	return column[int64](ctx, s, s.Direct(), `SELECT id FROM {{schema}}.bulks WHERE state = 'running' ORDER BY id`)
}

// TakeBulkTurn takes as many sagas as the rate allows in one tick, and keeps them
// from other processes for hold. It returns nil if it is too soon. Time in which
// nobody asked is not made up for, so there is no burst after a restart.
func (s *Store) TakeBulkTurn(ctx context.Context, id int64, tick, hold time.Duration) (*BulkTurn, error) {
	turns, err := structs[BulkTurn](ctx, s, `
		WITH due AS (
			SELECT id, ceil(rate * extract(epoch FROM @tick::interval)::float8)::integer AS size FROM {{schema}}.bulks
			WHERE id = @id AND state = 'running' AND next_at <= now() FOR NO KEY UPDATE SKIP LOCKED
		), paced AS (
			UPDATE {{schema}}.bulks b SET next_at = greatest(next_at, now() - @tick::interval) + due.size / rate * interval '1 second'
			FROM due WHERE b.id = due.id RETURNING b.*
		), taken AS (
			UPDATE {{schema}}.bulk_items SET taken_until = now() + @hold::interval WHERE bulk_id = @id AND saga_id = ANY (ARRAY(
				SELECT saga_id FROM {{schema}}.bulk_items
				WHERE bulk_id = @id AND result IS NULL AND (taken_until IS NULL OR taken_until < now())
				ORDER BY saga_id LIMIT coalesce((SELECT size FROM due), 0) FOR NO KEY UPDATE SKIP LOCKED))
			RETURNING saga_id, revision
		)
		SELECT id, action, actor, reason, output, t.* FROM paced, (SELECT array_agg(saga_id::text), array_agg(revision) FROM taken) t`,
		named{"id": id, "tick": tick, "hold": hold})
	if len(turns) == 0 || len(turns[0].SagaIDs) == 0 {
		return nil, err
	}
	return &turns[0], err
}

// RecordBulk stores results, each only if it is the saga's first, and ends the
// bulk action with the last. The audit log commits with each change, so it has
// the final say: a saga that was acted on before a crash is done, not stale.
func (s *Store) RecordBulk(ctx context.Context, id int64, items []jobtype.BulkItem) error {
	sagaIDs, results, messages := make([]pgtype.UUID, len(items)), make([]string, len(items)), make([]string, len(items))
	for i, item := range items {
		sagaIDs[i], results[i], messages[i] = ID(item.SagaID), item.Result, item.Message
	}
	return s.run(ctx, s.Direct(), `
		WITH recorded AS (
			UPDATE {{schema}}.bulk_items i
			SET result = CASE WHEN x.acted THEN 'done' ELSE x.result END, message = CASE WHEN x.result = 'done' OR NOT x.acted THEN x.message END
			FROM (SELECT *, `+actedOn+` AS acted FROM unnest($2::uuid[], $3::text[], $4::text[]) AS x (saga, result, message) OFFSET 0) x
			WHERE i.bulk_id = $1::bigint AND i.saga_id = ANY ($2::uuid[]) AND i.saga_id = x.saga AND i.result IS NULL RETURNING i.result
		), n AS (
			SELECT count(*) AS sagas, count(*) FILTER (WHERE result = 'done') AS done, count(*) FILTER (WHERE result = 'stale') AS stale,
				count(*) FILTER (WHERE result = 'needs_force') AS needs_force, count(*) FILTER (WHERE result = 'refused') AS refused
			FROM recorded
		)
		UPDATE {{schema}}.bulks b
		SET done = b.done + n.done, stale = b.stale + n.stale, needs_force = b.needs_force + n.needs_force, refused = b.refused + n.refused,
			(state, ended_at, output) = (
				SELECT CASE WHEN ends THEN 'done' ELSE b.state END, CASE WHEN ends THEN now() ELSE b.ended_at END, CASE WHEN NOT ends THEN b.output END
				FROM (SELECT b.state = 'running' AND b.done + b.stale + b.needs_force + b.refused + n.sagas = b.total AS ends) e)
		FROM n WHERE b.id = $1::bigint`, id, sagaIDs, results, messages)
}

// actedOn is true if bulk action $1 has changed x.saga.
const actedOn = `EXISTS (SELECT FROM {{schema}}.audit a WHERE a.saga_id = x.saga AND a.via = 'bulk ' || $1::bigint OFFSET 0)`

// SettleStoppedBulks records the sagas that were acted on just before a crash,
// in bulk actions that were stopped within the last day and so get no more turns.
func (s *Store) SettleStoppedBulks(ctx context.Context) error {
	stopped, err := column[int64](ctx, s, s.Direct(), `SELECT id FROM {{schema}}.bulks WHERE state = 'stopped' AND ended_at > now() - interval '1 day'`)
	for i := 0; i < len(stopped) && err == nil; i++ {
		var items []jobtype.BulkItem
		items, err = structs[jobtype.BulkItem](ctx, s, `
			SELECT saga::text, '', 0, 'done', '' FROM (
				SELECT saga_id AS saga FROM {{schema}}.bulk_items WHERE bulk_id = $1::bigint AND result IS NULL AND taken_until < now() OFFSET 0
			) x WHERE `+actedOn, stopped[i])
		if len(items) > 0 {
			err = s.RecordBulk(ctx, stopped[i], items)
		}
	}
	return err
}
