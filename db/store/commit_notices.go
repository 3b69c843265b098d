package store

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/oxbow/oxbow/internal/machine"
)

// What a commit tells people and other processes.

func alertSections(writes []*Write) []section {
	var sections []section
	for _, kind := range []struct {
		sql    string
		alerts func(*Write) []machine.Alert
	}{{clearAlerts, func(w *Write) []machine.Alert { return w.Cleared }}, {raiseAlerts, func(w *Write) []machine.Alert { return w.Raised }}} {
		var sagas []pgtype.UUID
		var versions []int32
		var names, kinds, steps, codes, messages []string
		for _, w := range writes {
			for _, a := range kind.alerts(w) {
				sagas, names, versions = append(sagas, w.id), append(names, w.Plan.Name), append(versions, int32(w.Plan.Version))
				kinds, steps = append(kinds, string(a.Kind)), append(steps, a.Step)
				codes, messages = append(codes, a.Code), append(messages, a.Message)
			}
		}
		if len(sagas) > 0 {
			sections = append(sections, section{kind.sql, []any{sagas, names, versions, kinds, steps, codes, messages}})
		}
	}
	return sections
}

const (
	alertRows = `unnest($1::uuid[], $2::text[], $3::integer[], $4::text[], $5::text[], $6::text[], $7::text[])
			AS x (saga, name, version, kind, step, code, message)`
	raiseAlerts = `
	raised AS (
		INSERT INTO {{schema}}.alerts (saga_id, name, version, kind, step, code, message) SELECT * FROM ` + alertRows + ` WHERE ` + ifWon + `
	)`
	clearAlerts = `
	cleared AS (
		UPDATE {{schema}}.alerts a SET cleared_at = now() FROM ` + alertRows + `
		WHERE a.saga_id = x.saga AND a.kind = x.kind AND a.cleared_at IS NULL AND (x.kind = 'overdue' OR a.step = x.step) AND ` + ifWon + `
	)`
)

// auditSection records what people did. An act with no actor is the
// application's daily work, which history already holds.
func auditSection(writes []*Write) []section {
	var sagas []pgtype.UUID
	var actors, vias, actions, subjects, reasons []string
	for _, w := range writes {
		for _, a := range w.Audit {
			if a.Actor != "" {
				sagas, actors, vias = append(sagas, w.id), append(actors, a.Actor), append(vias, a.Via)
				actions, subjects, reasons = append(actions, a.Action), append(subjects, a.Subject), append(reasons, a.Reason)
			}
		}
	}
	if len(sagas) == 0 {
		return nil
	}
	return []section{{`
	audited AS (
		INSERT INTO {{schema}}.audit (saga_id, actor, via, action, subject, reason)
		SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[]) AS x (saga, actor, via, action, subject, reason)
		WHERE ` + ifWon + `
	)`, []any{sagas, actors, vias, actions, subjects, reasons}}}
}

// StoppedTopic carries the IDs of sagas that finished or got stuck, with spaces between.
const StoppedTopic = "oxbow_rested"

// idsPerNotification keeps a payload under Postgres's 8,000 bytes.
const idsPerNotification = 200

// queueNotifications wakes workers and waiters. They are hints, so they need
// not depend on the compare-and-set.
func (s *Store) queueNotifications(batch *pgx.Batch, writes []*Write) {
	var stopped, topics, payloads []string
	wake := func(queue string) {
		if !slices.Contains(payloads, WakePayload(queue)) {
			topics, payloads = append(topics, WakeTopic), append(payloads, WakePayload(queue))
		}
	}
	for _, w := range writes {
		if w.FinishesOrSticks() && !w.WasEnded {
			stopped = append(stopped, w.SagaID)
		}
		if w.wakesQueue() {
			wake(w.Queue)
		}
		for _, child := range w.Children {
			if child.Job == 0 {
				wake(child.Queue())
			}
		}
		if w.Ending != nil && !w.Ending.Claimed {
			wake(w.Ending.Queue)
		}
	}
	for chunk := range slices.Chunk(stopped, idsPerNotification) {
		topics, payloads = append(topics, StoppedTopic), append(payloads, strings.Join(chunk, " "))
	}
	if len(topics) > 0 {
		batch.Queue(s.sql(notify), topics, payloads)
	}
}

const notify = `SELECT pg_notify('{{schema_name}}.' || topic, payload) FROM unnest($1::text[], $2::text[]) AS x (topic, payload)`

// Notify sends one notification on a topic of this schema.
func (s *Store) Notify(ctx context.Context, topic, payload string) error {
	_, err := s.pool.Exec(ctx, s.sql(notify), []string{topic}, []string{payload})
	return err
}
