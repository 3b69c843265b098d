package jobs

import (
	"context"
	"fmt"
	"slices"

	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/jobs/jobtype"
)

// ScheduleState says whether a schedule's ticks are starting.
type ScheduleState = jobtype.ScheduleState

// The states of a schedule.
const (
	ScheduleActive = jobtype.ScheduleActive
	SchedulePaused = jobtype.SchedulePaused
	// ScheduleHeld means that its next tick was tried and cannot start. It is tried again.
	ScheduleHeld = jobtype.ScheduleHeld
	// ScheduleLate means that a tick has waited over a minute for a worker to take it.
	ScheduleLate = jobtype.ScheduleLate
)

// ScheduleStates lists every state of a schedule.
func ScheduleStates() []ScheduleState {
	return []ScheduleState{ScheduleActive, SchedulePaused, ScheduleHeld, ScheduleLate}
}

// ScheduleSummary is a [Schedule] without its input, with its State, the tick that is
// due NextAt, and the last that started.
// Its fields are those of [jobtype.ScheduleSummary].
type ScheduleSummary = jobtype.ScheduleSummary

// StoredSchedule is a [ScheduleSummary] with its Input.
// Its fields are those of [jobtype.StoredSchedule].
type StoredSchedule = jobtype.StoredSchedule

// ScheduleFilter picks the schedules that match every field that is set.
// Its fields are those of [jobtype.ScheduleFilter].
type ScheduleFilter = jobtype.ScheduleFilter

// Schedules lists the schedules that match, in order of ID.
func (c *Client) Schedules(ctx context.Context, f ScheduleFilter, p Paging) (*Page[ScheduleSummary], error) {
	if states := ScheduleStates(); f.State != "" && !slices.Contains(states, f.State) {
		return nil, fmt.Errorf("%w: %.40q is not a state of a schedule; use one of %v", ErrInvalid, f.State, states)
	}
	after, limit, err := p.open("schedules")
	if err != nil {
		return nil, err
	}
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	found, err := db.Schedules(ctx, f, after.text, limit+1)
	if err != nil {
		return nil, err
	}
	return pageOf("schedules", found, limit, func(s ScheduleSummary) place { return place{text: s.ID} }), nil
}

// GetSchedule returns the schedule with the given ID, or [ErrNotFound].
func (c *Client) GetSchedule(ctx context.Context, id string) (*StoredSchedule, error) {
	if !payload.Printable(id, maxScheduleID) {
		return nil, noSchedule(id)
	}
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	s, err := db.WholeSchedule(ctx, id)
	if s == nil && err == nil {
		return nil, noSchedule(id)
	}
	return s, err
}
