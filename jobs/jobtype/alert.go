package jobtype

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// AlertKind says what an alert is about.
type AlertKind string

// The kinds of alert.
const (
	// AlertStuck means that a step needs an operator's decision.
	AlertStuck AlertKind = "stuck"
	// AlertOverdue means that a saga has made no progress for Config.OverdueAfter,
	// or has missed its deadline after the pivot.
	AlertOverdue AlertKind = "overdue"
	// AlertContradicted means that an answer disagreed with a step's settled
	// outcome. It stays open until jobs.Client.AcknowledgeAlert.
	AlertContradicted AlertKind = "contradicted"
	// AlertUnserved means that a version has unfinished sagas and no worker.
	AlertUnserved AlertKind = "unserved"
	// AlertRestored means that the database may have lost writes; see [Restore]. It
	// stays open until jobs.Client.ConfirmNothingLost or jobs.Client.AcknowledgeAlert.
	AlertRestored AlertKind = "restored"
	// AlertOutbox means that events in the schema's outbox are not going out. It
	// has no saga, and its code is parked, failing or backlog.
	AlertOutbox AlertKind = "outbox"
	// AlertSchedule means that schedules of a saga have ticks that are not starting.
	// It has no saga, and its code is held, unserved or late.
	AlertSchedule AlertKind = "schedule"
	// AlertRefTaken means that a tick started nothing, because the saga named had its
	// ref with other input. It stays open until jobs.Client.AcknowledgeAlert.
	AlertRefTaken AlertKind = "ref_taken"
)

// The codes of an [AlertOutbox].
const (
	OutboxParked  = "parked"
	OutboxFailing = "failing"
	OutboxBacklog = "backlog"
)

var outboxSummaries = map[string]string{
	OutboxParked:  "the outbox has parked events",
	OutboxFailing: "the outbox's publisher keeps failing",
	OutboxBacklog: "the outbox has events that are not going out",
}

// Alert is something that a person should know. It holds no input, output or ref.
type Alert struct {
	// ID is what jobs.Client.AcknowledgeAlert takes.
	ID int64 `json:"id"`
	// Key is the same on a raise, its repeats and its clear, and on nothing else.
	// jobs.Client.Alerts gives a group's members its key, and a new alert none yet.
	Key  string    `json:"key"`
	Kind AlertKind `json:"kind"`
	// SagaID is empty for [AlertUnserved] and [AlertSchedule], and Name too for [AlertRestored].
	SagaID  string `json:"saga_id,omitempty"`
	Name    string `json:"name"`
	Version int    `json:"version"`
	// Step is a step's ID.
	Step string `json:"step,omitempty"`
	Code string `json:"code,omitempty"`
	// Message is the cause, with the saga's secrets hidden.
	Message string `json:"message"`
	// Group means that this stands for Count alerts, which came too thick to be
	// sent one by one. ID, SagaID, Version and Message are those of the first.
	// Step and Code are empty if the alerts differ in them.
	Group bool `json:"group"`
	// Count is 1 unless Group is set.
	Count    int       `json:"count"`
	RaisedAt time.Time `json:"raised_at"`
	// ClearedAt is zero on a raise.
	ClearedAt time.Time `json:"cleared_at,omitzero"`
	// URL is the page to open. It is empty without Config.DashboardURL.
	URL string `json:"url,omitempty"`
}

// Cleared reports whether the trouble is over.
func (a Alert) Cleared() bool { return !a.ClearedAt.IsZero() }

// Summary says in a line what is wrong, without the message.
func (a Alert) Summary() string {
	var text string
	switch {
	case a.Kind == AlertRestored:
		return "the database was restored and may have lost writes"
	case a.Kind == AlertUnserved:
		return fmt.Sprintf("%s v%d has unfinished sagas and no worker", a.Name, a.Version)
	case a.Kind == AlertOutbox:
		return cmp.Or(outboxSummaries[a.Code], "the outbox is in trouble")
	case a.Kind == AlertSchedule:
		text = fmt.Sprintf("%s has scheduled ticks that are not starting", a.Name)
	case a.Group:
		text = fmt.Sprintf("%s: %d more %s", a.Name, a.Count, a.Kind)
	case a.Kind == AlertRefTaken:
		text = fmt.Sprintf("%s %s took the ref of a scheduled tick", a.Name, a.SagaID)
	default:
		text = fmt.Sprintf("%s %s is %s", a.Name, a.SagaID, a.Kind)
	}
	if a.Step != "" {
		text += " at " + a.Step
	}
	if a.Code != "" {
		text += " (" + strings.Join(strings.Fields(a.Code), " ") + ")"
	}
	return text
}

// AlertFilter picks alerts. The zero value picks the first 100 that are open.
type AlertFilter struct {
	SagaID string
	Kind   AlertKind
	// Cleared includes alerts that have cleared, which are kept for Config.Retention.
	Cleared bool
	// After is the last ID of the page before.
	After int64
	// Limit defaults to 100, and may be up to 1,000.
	Limit int
}
