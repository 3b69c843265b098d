package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/saga"
)

// Each change to a key's line happens under an advisory lock on that key, and in
// a later statement than the one that took it. So a saga that joins the line
// either sees the holder gone, or is seen and woken when the holder goes.
// Keys share 1,024 advisory locks, so that a batch of sagas with many keys cannot
// fill the server's lock table.
const guardKeys = `
	SELECT pg_advisory_xact_lock(hashtext('{{schema_name}} locks'), hash) FROM (
		SELECT DISTINCT hashtext(key COLLATE "C") & 1023 AS hash FROM keys ORDER BY 1) ordered`

// blocked is true of a row l that has another before it in line.
const blocked = `EXISTS (SELECT FROM {{schema}}.locks ahead WHERE ahead.key = l.key AND ahead.ticket < l.ticket)`

// TakeLocks puts a saga in line for keys, once, and grants them all if it is
// first for each. It returns nil while the saga must wait.
func (s *Store) TakeLocks(ctx context.Context, sagaID string, keys []string, ttl time.Duration) ([]saga.Lock, error) {
	var locks []saga.Lock
	id := ID(sagaID)
	err := s.brief(ctx, func(batch *pgx.Batch) {
		// Holding the saga's row keeps it from ending, and missing these rows, meanwhile.
		batch.Queue(s.sql(`SELECT FROM {{schema}}.live WHERE id = $1 FOR KEY SHARE`), id)
		batch.Queue(s.sql(`WITH keys AS (SELECT unnest($1::text[]) AS key)`+guardKeys), keys)
		batch.Queue(s.sql(`
			WITH place AS MATERIALIZED (
				SELECT nextval('{{schema}}.lock_tickets') AS ticket FROM {{schema}}.live
				WHERE id = $1 AND NOT EXISTS (SELECT FROM {{schema}}.locks WHERE saga_id = $1)
			)
			INSERT INTO {{schema}}.locks (key, ticket, saga_id) SELECT DISTINCT key, ticket, $1 FROM place, unnest($2::text[]) AS key`), id, keys)
		batch.Queue(s.sql(`
			UPDATE {{schema}}.locks SET expires_at = statement_timestamp() + $2::interval
			WHERE saga_id = $1 AND expires_at IS NULL
				AND NOT EXISTS (SELECT FROM {{schema}}.locks l WHERE l.saga_id = $1 AND `+blocked+`)`), id, ttl)
		batch.Queue(s.sql(`SELECT key, ticket, expires_at FROM {{schema}}.locks WHERE saga_id = $1 AND expires_at IS NOT NULL ORDER BY key`), id).
			Query(func(rows pgx.Rows) (err error) {
				locks, err = pgx.AppendRows(locks, rows, pgx.RowToStructByPos[saga.Lock])
				return err
			})
	})
	return locks, err
}

// queueUnlock frees the locks of the sagas that ask for it and whose change
// stood, which shows in a history row of this transaction's making.
func (s *Store) queueUnlock(batch *pgx.Batch, writes []*Write) {
	var sagas []pgtype.UUID
	var revisions []int64
	for _, w := range writes {
		if w.Unlock {
			sagas, revisions = append(sagas, w.id), append(revisions, w.last().Revision)
		}
	}
	if len(sagas) == 0 {
		return
	}
	batch.Queue(s.sql(`WITH keys AS (SELECT key FROM {{schema}}.locks WHERE saga_id = ANY ($1::uuid[]))`+guardKeys), sagas)
	batch.Queue(s.sql(`
		WITH freed AS (
			DELETE FROM {{schema}}.locks WHERE saga_id = ANY (ARRAY(
				SELECT h.saga_id FROM unnest($1::uuid[], $2::bigint[]) AS x (saga, revision)
				JOIN {{schema}}.history h ON h.saga_id = x.saga AND h.revision = x.revision AND h.xmin = pg_current_xact_id()::xid))
			RETURNING key, saga_id
		), nudges AS MATERIALIZED (
			SELECT `+newJobID+` AS job, saga_id, '`+saga.LocksStep+`' AS step FROM (
				SELECT DISTINCT next.saga_id FROM freed f, LATERAL (
					SELECT saga_id, expires_at FROM {{schema}}.locks
					WHERE key = f.key AND saga_id NOT IN (SELECT saga_id FROM freed) ORDER BY ticket LIMIT 1) next
				WHERE next.expires_at IS NULL) waiting
		),`+nudgeAll), sagas, revisions)
}

// inLine is true of a live saga v that is waiting for its locks.
const inLine = `v.step = '` + saga.LocksStep + `' AND v.status = 'running'`

// RepairLocks removes locks and places in line that their saga should have given
// up, and wakes any waiter that has nobody ahead of it.
func (s *Store) RepairLocks(ctx context.Context) error {
	return s.brief(ctx, func(batch *pgx.Batch) {
		batch.Queue(s.sql(`
			DELETE FROM {{schema}}.locks l
			WHERE expires_at < now() - interval '10 seconds' OR NOT EXISTS (
				SELECT FROM {{schema}}.live v WHERE id = l.saga_id AND (l.expires_at IS NOT NULL OR ` + inLine + `))`))
		// A saga with no worker is skipped, or its nudges would pile up. Where no
		// lock was ever taken, the live sagas are not read at all.
		batch.Queue(s.sql(`
			WITH nudges AS MATERIALIZED (
				SELECT ` + newJobID + ` AS job, v.id AS saga_id, v.step FROM {{schema}}.live v
				JOIN {{schema}}.definitions d ON d.name = v.name AND d.version = v.version
				WHERE (SELECT is_called FROM {{schema}}.lock_tickets) AND ` + inLine + ` AND v.jobs = '{}'
					AND d.queue IN (SELECT unnest(queues) FROM {{schema}}.workers) AND d.queue <> ALL (` + pausedQueues + `)
					AND NOT EXISTS (SELECT FROM {{schema}}.locks l WHERE l.saga_id = v.id AND ` + blocked + ` OFFSET 0)
			),` + nudgeAll))
	})
}
