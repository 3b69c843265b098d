package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// Both tables are read into an Alert, by these columns.
const (
	alertSubject  = `kind, coalesce(saga_id::text, ''), name, version, step, code, message, raised_at, cleared_at`
	alertColumns  = `id, coalesce('oxbow-' || notice, ''), false, 1, ` + alertSubject
	noticeColumns = `alert_id, 'oxbow-' || id, folded, size, ` + alertSubject
)

// alerts runs a statement that returns alertColumns or noticeColumns.
func (s *Store) alerts(ctx context.Context, conn Conn, statement string, args ...any) ([]jobtype.Alert, error) {
	var found []jobtype.Alert
	var a jobtype.Alert
	var cleared pgtype.Timestamptz
	dest := []any{&a.ID, &a.Key, &a.Group, &a.Count, &a.Kind, &a.SagaID, &a.Name, &a.Version, &a.Step, &a.Code, &a.Message, &a.RaisedAt, &cleared}
	err := conn(ctx, s.sql(statement), args, dest, func() error {
		a.RaisedAt, a.ClearedAt = a.RaisedAt.UTC(), cleared.Time.UTC()
		found = append(found, a)
		return nil
	})
	return found, err
}

// Alerts lists alerts, oldest first.
func (s *Store) Alerts(ctx context.Context, f jobtype.AlertFilter) ([]jobtype.Alert, error) {
	// Each form has an index of its own.
	statement := `SELECT ` + alertColumns + ` FROM {{schema}}.alerts WHERE id > @after`
	if !f.Cleared {
		statement += ` AND cleared_at IS NULL`
	}
	if f.Kind != "" {
		statement += ` AND kind = @kind`
	}
	if f.SagaID != "" {
		statement += ` AND saga_id = @saga`
	}
	return s.alerts(ctx, s.Direct(), statement+` ORDER BY id LIMIT @limit`,
		pgx.NamedArgs{"after": f.After, "kind": f.Kind, "saga": ID(f.SagaID), "limit": f.Limit})
}

// AcknowledgeAlert clears an alert, and audits that, if it is an open
// contradiction, restore or taken ref. It returns the alert's kind, or "" if there is none, and its saga.
func (s *Store) AcknowledgeAlert(ctx context.Context, id int64, act Act) (kind jobtype.AlertKind, sagaID string, err error) {
	err = s.Brief()(ctx, s.sql(`
		WITH acknowledged AS (
			UPDATE {{schema}}.alerts SET cleared_at = now() WHERE id = @id AND kind IN ('contradicted', 'restored', 'ref_taken') AND cleared_at IS NULL
			RETURNING saga_id, step
		), audited AS (
			INSERT INTO {{schema}}.audit (saga_id, actor, via, action, subject, reason)
			SELECT saga_id, @actor, @via, 'acknowledge', step, @reason FROM acknowledged
		)
		SELECT kind, coalesce(saga_id::text, '') FROM {{schema}}.alerts WHERE id = @id`), []any{act.with(named{"id": id})}, []any{&kind, &sagaID}, nil)
	return kind, sagaID, err
}

// openContradiction is true of a saga l that has one which nobody has acknowledged.
const openContradiction = `EXISTS (SELECT FROM {{schema}}.alerts WHERE saga_id = l.id AND kind = 'contradicted' AND cleared_at IS NULL OFFSET 0)`

// Contradicted reports whether a saga has a contradiction that nobody has acknowledged.
func (s *Store) Contradicted(ctx context.Context, sagaID string) (open bool, err error) {
	err = s.Brief()(ctx, s.sql(`SELECT `+openContradiction+` FROM (SELECT $1::uuid AS id) l`), []any{ID(sagaID)}, []any{&open}, nil)
	return open, err
}

// Acknowledged returns up to limit sagas that are stuck for a contradiction, and have none open.
func (s *Store) Acknowledged(ctx context.Context, limit int) ([]string, error) {
	return column[string](ctx, s, s.Brief(), `
		SELECT id::text FROM {{schema}}.live l WHERE status = 'stuck' AND code = '`+saga.CodeContradicted+`' AND NOT `+openContradiction+` LIMIT $1`, limit)
}

// TallyAlerts counts the open alerts by saga name and kind, and returns the
// longest that a hook has been failing to accept a delivery.
func (s *Store) TallyAlerts(ctx context.Context) (open map[string]map[jobtype.AlertKind]int64, failing time.Duration, err error) {
	open = map[string]map[jobtype.AlertKind]int64{}
	var name string
	var kind jobtype.AlertKind
	var count int64
	err = s.Direct()(ctx, s.sql(`SELECT name, kind, count(*) FROM {{schema}}.alerts WHERE cleared_at IS NULL GROUP BY name, kind`),
		nil, []any{&name, &kind, &count}, func() error {
			if open[name] == nil {
				open[name] = map[jobtype.AlertKind]int64{}
			}
			open[name][kind] = count
			return nil
		})
	if err == nil {
		err = s.Direct()(ctx, s.sql(`SELECT coalesce(now() - min(tried_since), '0') FROM {{schema}}.notices WHERE due_at IS NOT NULL`),
			nil, []any{&failing}, nil)
	}
	return open, failing, err
}

// PruneAlerts deletes up to limit alerts that cleared longer ago than every definition's
// retention, and returns how many. What is still owed of them is in their notices.
func (s *Store) PruneAlerts(ctx context.Context, limit int) (int, error) {
	gone, err := column[bool](ctx, s, s.Brief(), `
		DELETE FROM {{schema}}.alerts WHERE id = ANY (ARRAY(
			SELECT id FROM {{schema}}.alerts WHERE cleared_at < now() - `+longestRetention("sagas")+` AND notice IS NOT NULL
			ORDER BY cleared_at LIMIT $1 FOR UPDATE SKIP LOCKED))
		RETURNING true`, limit)
	return len(gone), err
}
