package store

import (
	"context"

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
	scheduleSummaries = `
		SELECT id, cron, zone, coalesce(anchor, ` + zeroTime + `), latest_only, name, version, ` + scheduleState + `,
			CASE WHEN next_local IS NULL THEN ` + zeroTime + ` ELSE next_at END,
			coalesce(last_at, ` + zeroTime + `), coalesce(last_saga::text, ''), coalesce(held_for, ''), coalesce(paused_by, ''), coalesce(pause_reason, ''), created_at
		FROM {{schema}}.schedules`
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
	return s.summarize(ctx, `
		WHERE id > @after AND id >= @prefix AND id < @end AND @state::text IN ('', `+scheduleState+`)`+narrowed+` ORDER BY id LIMIT @limit`, args)
}

// WholeSchedule returns a schedule's summary and its row, as of one revision, or a nil row.
func (s *Store) WholeSchedule(ctx context.Context, id string) (jobtype.ScheduleSummary, *Schedule, error) {
	for {
		row, err := s.Schedule(ctx, s.Direct(), id, false)
		if row == nil {
			return jobtype.ScheduleSummary{}, nil, err
		}
		found, err := s.summarize(ctx, ` WHERE id = @id AND revision = @revision`, pgx.NamedArgs{"id": id, "revision": ID(row.Revision)})
		if err != nil {
			return jobtype.ScheduleSummary{}, nil, err
		} else if len(found) > 0 {
			return found[0], row, nil
		}
	}
}

func (s *Store) summarize(ctx context.Context, end string, args pgx.NamedArgs) ([]jobtype.ScheduleSummary, error) {
	found, err := structs[jobtype.ScheduleSummary](ctx, s, scheduleSummaries+end, args)
	for i := range found {
		r := &found[i]
		r.Anchor, r.NextAt, r.LastAt, r.CreatedAt = r.Anchor.UTC(), r.NextAt.UTC(), r.LastAt.UTC(), r.CreatedAt.UTC()
	}
	return found, err
}
