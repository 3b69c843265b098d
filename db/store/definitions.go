package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// Settings are what a definition's own processes have said of it. Those that
// none has said yet are zero.
type Settings struct {
	MaxInput, MaxRef, MaxOutput, MaxSignal int
	OverdueAfter                           time.Duration
}

// Definition is a row of definitions.
type Definition struct {
	Version int
	// Revision rises when the rest changes.
	Revision int64
	Settings
	// Plan has every field and secret mark that the version has had.
	Plan   *saga.Plan
	Shapes plan.Shapes
	// Unreadable says why Plan must not be acted on. Plan may then be nil.
	Unreadable error
}

// definitions reads the rows that end selects.
func (s *Store) definitions(ctx context.Context, conn Conn, end string, args ...any) ([]*Definition, error) {
	var found []*Definition
	var row Definition
	var name string
	var text, shapes []byte
	var overdue int64
	err := conn(ctx, s.sql(`
		SELECT name, version, revision, plan, shapes, max_input, max_ref, coalesce(max_output, 0), coalesce(max_signal, 0),
			coalesce(extract(epoch FROM overdue_after) * 1000000, 0)::bigint
		FROM {{schema}}.definitions `+end), args,
		[]any{&name, &row.Version, &row.Revision, &text, &shapes, &row.MaxInput, &row.MaxRef, &row.MaxOutput, &row.MaxSignal, &overdue}, func() error {
			d := row
			d.OverdueAfter = time.Duration(overdue) * time.Microsecond
			if err := d.decode(text, shapes); err != nil {
				d.Unreadable = fmt.Errorf("saga %q v%d: %w", name, d.Version, err)
			}
			found = append(found, &d)
			return nil
		})
	return found, err
}

func (d *Definition) decode(text, shapes []byte) (err error) {
	if d.Plan, err = plan.Decode(text); d.Plan == nil {
		return err
	}
	if shapes == nil {
		d.Shapes = plan.Shapes{}.With(d.Plan)
	} else if json.Unmarshal(shapes, &d.Shapes) != nil {
		return fmt.Errorf("%w, whose shapes are damaged; restore its row in definitions", plan.ErrUnreadable)
	}
	// Release 0.1.0 overwrites the plan with its own, and leaves the shapes alone.
	d.Plan = d.Shapes.Widen(d.Plan, d.Plan)
	return err
}

// Definition returns a stored definition, or nil.
func (s *Store) Definition(ctx context.Context, conn Conn, name string, version int) (*Definition, error) {
	found, err := s.definitions(ctx, conn, `WHERE name = $1 AND version = $2::bigint`, name, version)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// DefinitionRevision returns a stored definition's revision, or -1.
func (s *Store) DefinitionRevision(ctx context.Context, conn Conn, name string, version int) (revision int64, err error) {
	err = conn(ctx, s.sql(`SELECT coalesce((SELECT revision FROM {{schema}}.definitions WHERE name = $1 AND version = $2::bigint), -1)`),
		[]any{name, version}, []any{&revision}, nil)
	return revision, err
}

// DefaultVersion returns the version that a request with none gets, or 0, and
// whether the saga has others.
func (s *Store) DefaultVersion(ctx context.Context, conn Conn, name string) (version int, others bool, err error) {
	err = conn(ctx, s.sql(`SELECT coalesce({{schema}}.default_version($1), 0), count(*) > 1 FROM {{schema}}.definitions WHERE name = $1`),
		[]any{name}, []any{&version, &others}, nil)
	return version, others, err
}

// Plans returns every stored plan that this build can read.
func (s *Store) Plans(ctx context.Context) ([]*saga.Plan, error) {
	found, err := s.definitions(ctx, s.Direct(), ``)
	var plans []*saga.Plan
	for _, d := range found {
		if d.Unreadable == nil {
			plans = append(plans, d.Plan)
		}
	}
	return plans, err
}

// Known lists the stored definitions as "name v1", for error messages.
func (s *Store) Known(ctx context.Context, conn Conn) ([]string, error) {
	return column[string](ctx, s, conn, `SELECT name || ' v' || version FROM {{schema}}.definitions ORDER BY name, version LIMIT 30`)
}

// Served reports whether a worker that has beaten within ttl has the queue's code.
func (s *Store) Served(ctx context.Context, queue string, ttl time.Duration) (bool, error) {
	found, err := column[bool](ctx, s, s.Direct(), `
		SELECT true FROM {{schema}}.workers WHERE $1 = ANY (queues) AND beat_at > now() - $2::interval LIMIT 1`, queue, ttl)
	return len(found) > 0, err
}

// markServed dates the definitions whose queues are among those of a table of workers.
func markServed(workers string) string {
	return `
		UPDATE {{schema}}.definitions SET served_at = now() WHERE (name, version) IN (
			SELECT name, version FROM {{schema}}.definitions WHERE queue IN (SELECT unnest(queues) FROM ` + workers + `)
			FOR UPDATE SKIP LOCKED)`
}

// WatchUnserved raises an alert for each version that has live sagas and has
// had no worker for grace, or none that can read them, and clears those that no longer apply.
func (s *Store) WatchUnserved(ctx context.Context, grace time.Duration) error {
	if err := s.run(ctx, s.Direct(), markServed("{{schema}}.workers")); err != nil {
		return err
	}
	return s.run(ctx, s.Direct(), `
		WITH RECURSIVE `+heldLines+`, unserved AS (
			SELECT d.name, d.version,
				format('no worker has the code of %s v%s, and %s of its sagas are unfinished; start one that does', d.name, d.version, count(*)) AS message
			FROM {{schema}}.definitions d JOIN {{schema}}.live l ON l.name = d.name AND l.version = d.version
			WHERE d.served_at < now() - $1::interval AND d.queue NOT IN (SELECT unnest(queues) FROM {{schema}}.workers)
			GROUP BY d.name, d.version
			UNION ALL
			SELECT d.name, d.version, format('no worker can run some sagas of %s v%s, such as %s: %s; start a build that has it', d.name, d.version, l.args->>'saga', l.args->'lack'->>'why')
			FROM lines l JOIN {{schema}}.definitions d ON d.queue = l.args->>'queue'
			WHERE l.args ? 'lack' AND `+lineForsaken+` AND `+lineWaitedSince+` < now() - $1::interval
		), cleared AS (
			UPDATE {{schema}}.alerts SET cleared_at = now()
			WHERE kind = 'unserved' AND cleared_at IS NULL AND (name, version) NOT IN (SELECT name, version FROM unserved)
		)
		INSERT INTO {{schema}}.alerts (kind, name, version, message)
		SELECT 'unserved', name, version, message FROM unserved
		ON CONFLICT DO NOTHING`, grace)
}
