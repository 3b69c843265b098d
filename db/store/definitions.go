package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// Registration is a plan with the limits that SQL callers are held to.
type Registration struct {
	Plan             *plan.Plan
	MaxInput, MaxRef int
}

// Register stores plans that are new. For each that is known it calls check,
// and with replace set it then overwrites it. If a check fails, nothing is stored.
// The plans must be sorted, so that processes that start together cannot deadlock.
func (s *Store) Register(ctx context.Context, plans []Registration, replace bool, check func(plan, stored *saga.Plan) error) error {
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		var refusals []error
		batch := &pgx.Batch{}
		for _, r := range plans {
			encoded, err := json.Marshal(r.Plan.Plan)
			if err != nil {
				return err
			}
			queue := QueueName(r.Plan.Name, r.Plan.Version)
			args := []any{r.Plan.Name, r.Plan.Version, string(encoded), queue, r.Plan.FirstStep(), r.Plan.Deadline.Microseconds(), r.MaxInput, r.MaxRef}
			const columns = `(plan, queue, first_step, deadline, max_input, max_ref)`
			const values = `$3, $4, $5, nullif($6::bigint, 0) * interval '1 microsecond', $7, $8`
			batch.Queue(s.sql(`
				INSERT INTO {{schema}}.definitions (name, version, plan, queue, first_step, deadline, max_input, max_ref)
				VALUES ($1, $2, `+values+`) ON CONFLICT DO NOTHING`), args...)
			batch.Queue(s.sql(ensureQueue), queue)
			batch.Queue(s.sql(`SELECT plan FROM {{schema}}.definitions WHERE name = $1 AND version = $2 FOR UPDATE`), args[:2]...).
				QueryRow(func(row pgx.Row) error {
					var text []byte
					if err := row.Scan(&text); err != nil {
						return err
					}
					stored, err := decodePlan(text)
					if err == nil {
						refusals = append(refusals, check(r.Plan.Plan, stored))
					}
					return err
				})
			if replace {
				batch.Queue(s.sql(`UPDATE {{schema}}.definitions SET `+columns+` = (`+values+`), served_at = now() WHERE name = $1 AND version = $2`), args...)
			}
		}
		if err := tx.SendBatch(ctx, batch).Close(); err != nil {
			return err
		}
		return errors.Join(refusals...)
	})
}

// Plan returns a stored plan, the highest version if version is 0, or nil.
func (s *Store) Plan(ctx context.Context, conn Conn, name string, version int) (*saga.Plan, error) {
	texts, err := column[[]byte](ctx, s, conn, `
		SELECT plan FROM {{schema}}.definitions WHERE name = $1 AND $2::bigint IN (0, version) ORDER BY version DESC LIMIT 1`, name, version)
	if err != nil || len(texts) == 0 {
		return nil, err
	}
	return decodePlan(texts[0])
}

// Known lists the stored definitions as "name v1", for error messages.
func (s *Store) Known(ctx context.Context, conn Conn) ([]string, error) {
	return column[string](ctx, s, conn, `SELECT name || ' v' || version FROM {{schema}}.definitions ORDER BY name, version LIMIT 30`)
}

func decodePlan(text []byte) (*saga.Plan, error) {
	var plan saga.Plan
	if err := json.Unmarshal(text, &plan); err != nil {
		return nil, fmt.Errorf("a stored plan is damaged: %w", err)
	}
	if !hasSteps(plan.Nodes) {
		return nil, fmt.Errorf("the stored plan of saga %q v%d is damaged: a group has no steps; restore its row in definitions", plan.Name, plan.Version)
	}
	return &plan, nil
}

func hasSteps(nodes []saga.PlanNode) bool {
	return len(nodes) > 0 && !slices.ContainsFunc(nodes, func(n saga.PlanNode) bool {
		return (n.Name == "" || n.Kind == saga.KindForEach) && !hasSteps(n.Nodes)
	})
}

// Served reports whether a worker that has beaten within ttl has the queue's code.
func (s *Store) Served(ctx context.Context, queue string, ttl time.Duration) (bool, error) {
	found, err := column[bool](ctx, s, s.Direct(), `
		SELECT true FROM {{schema}}.workers WHERE $1 = ANY (queues) AND beat_at > now() - $2::interval LIMIT 1`, queue, ttl)
	return len(found) > 0, err
}

// WatchUnserved raises an alert for each version that has live sagas and has
// had no worker for grace, and clears those that no longer apply.
func (s *Store) WatchUnserved(ctx context.Context, grace time.Duration) error {
	err := s.run(ctx, s.Direct(), `
		UPDATE {{schema}}.definitions SET served_at = now() WHERE (name, version) IN (
			SELECT name, version FROM {{schema}}.definitions WHERE queue IN (SELECT unnest(queues) FROM {{schema}}.workers)
			FOR UPDATE SKIP LOCKED)`)
	if err != nil {
		return err
	}
	return s.run(ctx, s.Direct(), `
		WITH unserved AS (
			SELECT d.name, d.version, count(*) AS sagas
			FROM {{schema}}.definitions d JOIN {{schema}}.live l ON l.name = d.name AND l.version = d.version
			WHERE d.served_at < now() - $1::interval AND d.queue NOT IN (SELECT unnest(queues) FROM {{schema}}.workers)
			GROUP BY d.name, d.version
		), cleared AS (
			UPDATE {{schema}}.alerts SET cleared_at = now()
			WHERE kind = 'unserved' AND cleared_at IS NULL AND (name, version) NOT IN (SELECT name, version FROM unserved)
		)
		INSERT INTO {{schema}}.alerts (kind, name, version, message)
		SELECT 'unserved', name, version, format('no worker has the code of %s v%s, and %s of its sagas are unfinished; start one that does', name, version, sagas)
		FROM unserved
		ON CONFLICT DO NOTHING`, grace)
}
