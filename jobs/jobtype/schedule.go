package jobtype

import (
	"encoding/json"
	"time"

	"github.com/oxbow/oxbow/saga"
)

// Schedule asks for one saga at each tick of a calendar.
type Schedule struct {
	// ID names the schedule in the whole schema, such as "renewal/customer-42". Each
	// saga's ref is the ID, "@" and the tick in UTC.
	ID string
	// Cron is five fields, such as "30 2 * * MON-FRI"; @hourly, @daily, @weekly,
	// @monthly or @yearly; or an interval in whole seconds, such as "@every 90m".
	Cron string
	// Zone is the IANA time zone that Cron and Anchor are read in, such as
	// "Europe/Berlin". It defaults to UTC.
	Zone string
	// Anchor, if set, is a time before which nothing starts. An expression that begins
	// with @ counts from it, so it is the first tick if it is still to come. @monthly
	// from a 31st falls on the last day of each shorter month.
	Anchor time.Time
	// LatestOnly starts only the newest of the ticks that were missed, as in an outage.
	// By default all are started, oldest first.
	LatestOnly bool
	// Request gives the saga, its input, tenant and priority. Its Ref is not used, and its StartAt
	// must be zero. Set its Version to 0 for each tick to get the highest that is served then.
	Request saga.Request
	// Reason, if set, goes in the audit log when the call changes something.
	Reason string
}

// ScheduleState says whether a schedule's ticks are starting.
type ScheduleState string

// The states of a schedule.
const (
	ScheduleActive ScheduleState = "active"
	SchedulePaused ScheduleState = "paused"
	// ScheduleHeld means that its next tick was tried and cannot start. It is tried again.
	ScheduleHeld ScheduleState = "held"
	// ScheduleLate means that a tick has waited over a minute for a worker to take it.
	ScheduleLate ScheduleState = "late"
)

// ScheduleSummary is a stored [Schedule] without its input, and how it is doing.
type ScheduleSummary struct {
	ID         string    `json:"id"`
	Cron       string    `json:"cron"`
	Zone       string    `json:"zone"`
	Anchor     time.Time `json:"anchor,omitzero"`
	LatestOnly bool      `json:"latest_only"`
	// Name and Version are the saga's. Version 0 is the highest served at each tick.
	Name    string `json:"name"`
	Version int    `json:"version"`
	// Tenant and Priority are given to each saga.
	Tenant   string        `json:"tenant,omitempty"`
	Priority int           `json:"priority,omitempty"`
	State    ScheduleState `json:"state"`
	// NextAt is the oldest tick that has not started, so it may be in the past. It is
	// zero for a schedule from SQL until a worker has worked it out.
	NextAt time.Time `json:"next_at,omitzero"`
	// LastAt and LastSagaID are the last tick that started, and its saga.
	LastAt     time.Time `json:"last_at,omitzero"`
	LastSagaID string    `json:"last_saga_id,omitempty"`
	// HeldFor is why it is [ScheduleHeld].
	HeldFor     string    `json:"held_for,omitempty"`
	PausedBy    string    `json:"paused_by,omitempty"`
	PauseReason string    `json:"pause_reason,omitempty"`
	CreatedAt   time.Time `json:"created_at"`
}

// StoredSchedule is a schedule with its input.
type StoredSchedule struct {
	ScheduleSummary
	Input json.RawMessage `json:"input"`
	// InputVersion is the version of the saga that Input was written for.
	InputVersion int `json:"input_version"`
}

// ScheduleFilter picks the schedules that match every field that is set.
type ScheduleFilter struct {
	// Prefix is how the ID starts.
	Prefix string
	// Name is the saga's.
	Name  string
	State ScheduleState
}

// Missed says what becomes of the ticks that a paused schedule has not started.
type Missed string

// The choices on resuming.
const (
	// SkipMissed goes on from the first tick that is still to come.
	SkipMissed Missed = "skip"
	// StartMissed starts them as after an outage.
	StartMissed Missed = "start"
)
