package store

import (
	"context"

	"github.com/oxbow/oxbow/jobs/jobtype"
)

const (
	scheduleState = `CASE WHEN due_at IS NULL THEN 'paused' WHEN held_since IS NOT NULL THEN 'held'
		WHEN due_at < now() - interval '1 minute' THEN 'late' ELSE 'active' END`
	scheduleSummaries = `
		SELECT id, cron, zone, coalesce(anchor, ` + zeroTime + `), latest_only, name, version, ` + scheduleState + `, next_at,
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
	return s.summarize(ctx, `
		WHERE id > @after AND id >= @prefix AND id < @end AND @name::text IN ('', name) AND @state::text IN ('', `+scheduleState+`)`+stateIndexes[f.State]+`
		ORDER BY id LIMIT @limit`,
		named{"after": storable(after), "prefix": storable(f.Prefix), "end": storable(f.Prefix) + "\U0010FFFF", "name": storable(f.Name), "state": f.State, "limit": limit})
}

// WholeSchedule returns a schedule's summary and its row, as of one revision, or a nil row.
func (s *Store) WholeSchedule(ctx context.Context, id string) (jobtype.ScheduleSummary, *Schedule, error) {
	for {
		row, err := s.Schedule(ctx, s.Direct(), id, false)
		if row == nil {
			return jobtype.ScheduleSummary{}, nil, err
		}
		found, err := s.summarize(ctx, ` WHERE id = @id AND revision = @revision`, named{"id": id, "revision": ID(row.Revision)})
		if err != nil {
			return jobtype.ScheduleSummary{}, nil, err
		} else if len(found) > 0 {
			return found[0], row, nil
		}
	}
}

func (s *Store) summarize(ctx context.Context, end string, args named) ([]jobtype.ScheduleSummary, error) {
	found, err := structs[jobtype.ScheduleSummary](ctx, s, scheduleSummaries+end, args)
	for i := range found {
		r := &found[i]
		r.Anchor, r.NextAt, r.LastAt, r.CreatedAt = r.Anchor.UTC(), r.NextAt.UTC(), r.LastAt.UTC(), r.CreatedAt.UTC()
	}
	return found, err
}
