package store

import (
	"context"
	"encoding/json"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/jobs/jobtype"
)

const (
	scheduleIsLate = `due_at < now() - interval '1 minute'`
	lateSchedules  = `
		SELECT id FROM (SELECT name, version FROM {{schema}}.definitions UNION SELECT name, 0 FROM {{schema}}.definitions) l, LATERAL (
			SELECT id FROM {{schema}}.schedules WHERE name = l.name AND version = l.version AND ` + scheduleIsLate + ` ORDER BY due_at LIMIT $1) late
		LIMIT $1`
	scheduleState = `CASE WHEN due_at IS NULL THEN 'paused' WHEN held_since IS NOT NULL THEN 'held'
		WHEN ` + scheduleIsLate + ` THEN 'late' ELSE 'active' END`
	scheduleSummary = `
		id, cron, zone, coalesce(anchor, ` + zeroTime + `), latest_only, name, version, tenant, priority, ` + scheduleState + `,
			CASE WHEN next_local IS NULL THEN ` + zeroTime + ` ELSE next_at END,
			coalesce(last_at, ` + zeroTime + `), coalesce(last_saga::text, ''), coalesce(held_for, ''), coalesce(paused_by, ''), coalesce(pause_reason, ''), created_at`
)

// stateIndexes repeat what a state implies in the words of a partial index.
var stateIndexes = map[jobtype.ScheduleState]string{
	jobtype.SchedulePaused: ` AND due_at IS NULL`,
	jobtype.ScheduleHeld:   ` AND held_since IS NOT NULL`,
}

// Schedules returns up to limit matches in order of ID, beyond after.
func (s *Store) Schedules(ctx context.Context, f jobtype.ScheduleFilter, after string, limit int) ([]jobtype.ScheduleSummary, error) {
	// The highest character, which is not for use in text, closes the prefix's range.
	args := pgx.NamedArgs{"after": storable(after), "prefix": storable(f.Prefix), "end": storable(f.Prefix) + "\U0010FFFF", "name": storable(f.Name), "state": f.State, "limit": limit}
	narrowed := stateIndexes[f.State]
	if f.Name != "" {
		narrowed += ` AND name = @name`
	}
	if f.State == jobtype.ScheduleLate {
		late, err := column[string](ctx, s, s.Brief(), lateSchedules, stride)
		if err != nil {
			return nil, err
		} else if len(late) < stride { // among more, a walk by ID soon fills a page
			narrowed, args["late"] = narrowed+` AND id = ANY (@late::text[])`, late
		}
	}
	found, err := structs[jobtype.ScheduleSummary](ctx, s, `
		SELECT `+scheduleSummary+` FROM {{schema}}.schedules
		WHERE id > @after AND id >= @prefix AND id < @end AND @state::text IN ('', `+scheduleState+`)`+narrowed+` ORDER BY id LIMIT @limit`, args)
	for i := range found {
		inUTC(&found[i])
	}
	return found, err
}

// WholeSchedule returns a schedule with its input, or nil. An input that cannot be read is left out.
func (s *Store) WholeSchedule(ctx context.Context, id string) (*jobtype.StoredSchedule, error) {
	found, err := structs[jobtype.StoredSchedule](ctx, s, `SELECT `+scheduleSummary+`, input, checked FROM {{schema}}.schedules WHERE id = $1`, id)
	if len(found) == 0 {
		return nil, err
	}
	r := &found[0]
	inUTC(&r.ScheduleSummary)
	if r.Input, err = s.Vault.Open(r.Input, schedulePlace(r.Name, r.ID)); err != nil || !json.Valid(r.Input) {
		r.Input = nil
	}
	return r, nil
}

func inUTC(r *jobtype.ScheduleSummary) {
	r.Anchor, r.NextAt, r.LastAt, r.CreatedAt = r.Anchor.UTC(), r.NextAt.UTC(), r.LastAt.UTC(), r.CreatedAt.UTC()
}
