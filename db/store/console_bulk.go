package store

import (
	"context"

	"github.com/oxbow/oxbow/internal/filter"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/jobs/jobtype"
)

const bulkColumns = `id, state, action, scope, actor, reason, rate, total, done, stale, needs_force, refused,
	total - done - stale - needs_force - refused, stopped_by, created_at, coalesce(started_at, ` + zeroTime + `), coalesce(ended_at, ` + zeroTime + `)`

// lapsed is true of a preview that is too old to be started.
const lapsed = `(state = 'previewed' AND created_at < now() - interval '1 hour')`

// Unfinished returns the oldest limit unfinished sagas that match.
func (s *Store) Unfinished(ctx context.Context, f jobtype.Filter, limit int) ([]jobtype.Seen, error) {
	c, args := conditionsOf(filter.Sagas, f)
	args["limit"] = limit
	return structs[jobtype.Seen](ctx, s, `
		SELECT id::text AS saga, revision FROM {{schema}}.live WHERE `+liveIndex(f)+c[filter.Ordered]+c.live()+` ORDER BY id LIMIT @limit`, args)
}

// DraftBulk stores a preview of sagas, each named once, and returns its ID.
func (s *Store) DraftBulk(ctx context.Context, action, scope, actor string, sagas []jobtype.Seen) (id int64, err error) {
	sagaIDs, revisions := make([]pgtype.UUID, len(sagas)), make([]int64, len(sagas))
	for i, seen := range sagas {
		sagaIDs[i], revisions[i] = ID(seen.ID), seen.Revision
	}
	err = s.Brief()(ctx, s.sql(`
		WITH draft AS (INSERT INTO {{schema}}.bulks (action, scope, actor, total) VALUES (@action, @scope, @actor, cardinality(@sagas::uuid[])) RETURNING id),
		items AS (INSERT INTO {{schema}}.bulk_items (bulk_id, saga_id, revision) SELECT draft.id, x.* FROM draft, unnest(@sagas::uuid[], @revisions::bigint[]) x)
		SELECT id FROM draft`),
		[]any{named{"action": action, "scope": scope, "actor": actor, "sagas": sagaIDs, "revisions": revisions}}, []any{&id}, nil)
	return id, err
}

// Bulk returns a bulk action in any state, or nil if there is none or it has lapsed.
func (s *Store) Bulk(ctx context.Context, id int64) (*jobtype.Bulk, error) {
	found, err := structs[jobtype.Bulk](ctx, s, `SELECT `+bulkColumns+` FROM {{schema}}.bulks WHERE id = $1 AND NOT `+lapsed, id)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

// Bulks returns bulk actions that were started, newest first, with IDs below before.
func (s *Store) Bulks(ctx context.Context, before int64, limit int) ([]jobtype.Bulk, error) {
	return structs[jobtype.Bulk](ctx, s, `SELECT `+bulkColumns+` FROM {{schema}}.bulks WHERE id < $1 AND state <> 'previewed' ORDER BY id DESC LIMIT $2`, before, limit)
}

// BulkItems returns a bulk action's sagas beyond the ID after, with one result or, if it is empty, any.
func (s *Store) BulkItems(ctx context.Context, id int64, result, after string, limit int) ([]jobtype.BulkItem, error) {
	return structs[jobtype.BulkItem](ctx, s, `
		SELECT saga_id::text, coalesce((SELECT ref FROM {{schema}}.sagas WHERE id = saga_id), ''), revision, outcome, coalesce(message, '') FROM (
			SELECT *, coalesce(result, (SELECT CASE state WHEN 'stopped' THEN 'skipped' ELSE 'pending' END FROM {{schema}}.bulks WHERE id = @id)) AS outcome
			FROM {{schema}}.bulk_items WHERE bulk_id = @id AND saga_id > coalesce(@after::uuid, '00000000-0000-0000-0000-000000000000')
		) i WHERE @result IN ('', outcome) ORDER BY i.saga_id LIMIT @limit`,
		named{"id": id, "result": result, "after": ID(after), "limit": limit})
}

// BulkSteps names up to two of the steps that a bulk action's unchanged or stuck sagas are at.
func (s *Store) BulkSteps(ctx context.Context, id int64) ([]string, error) {
	return column[string](ctx, s, s.Brief(), `
		SELECT DISTINCT l.name || ' at ' || l.step FROM {{schema}}.bulk_items i
		JOIN {{schema}}.live l ON l.id = i.saga_id AND (l.revision = i.revision OR l.status = 'stuck') WHERE i.bulk_id = $1 LIMIT 2`, id)
}

// StartBulk sets a preview going, and reports false if it is no longer one.
func (s *Store) StartBulk(ctx context.Context, act Act, id int64, rate float64, output []byte) (bool, error) {
	started, err := column[bool](ctx, s, s.Direct(), `
		WITH started AS (
			UPDATE {{schema}}.bulks SET state = 'running', actor = @actor, reason = @reason, rate = @rate, output = @output, started_at = now(), next_at = now()
			WHERE id = @id AND state = 'previewed' RETURNING id, action, scope, total
		)
		`+auditAct+`'start_bulk', format('bulk %s: %s on %s (%s)', id, action, total, scope), NULL FROM started RETURNING true`,
		act.with(named{"id": id, "rate": rate, "output": output}))
	return len(started) > 0, err
}

// StopBulk stops a bulk action if it is running.
func (s *Store) StopBulk(ctx context.Context, act Act, id int64) error {
	return s.run(ctx, s.Direct(), `
		WITH stopped AS (
			UPDATE {{schema}}.bulks SET state = 'stopped', stopped_by = @actor, ended_at = now(), output = NULL WHERE id = @id AND state = 'running' RETURNING id
		)
		`+auditAct+`'stop_bulk', 'bulk ' || id, NULL FROM stopped`, act.with(named{"id": id}))
}

// PruneBulks deletes one preview that has lapsed, or one bulk action that
// ended more than retention ago, and reports whether there was one.
func (s *Store) PruneBulks(ctx context.Context) (bool, error) {
	gone, err := column[bool](ctx, s, s.Brief(), `
		WITH gone AS (
			DELETE FROM {{schema}}.bulks WHERE id = (
				SELECT id FROM {{schema}}.bulks WHERE `+lapsed+` OR ended_at < now() - `+longestRetention("sagas")+`
				LIMIT 1 FOR UPDATE SKIP LOCKED)
			RETURNING id
		), items AS (DELETE FROM {{schema}}.bulk_items WHERE bulk_id = (SELECT id FROM gone))
		SELECT true FROM gone`)
	return len(gone) > 0, err
}
