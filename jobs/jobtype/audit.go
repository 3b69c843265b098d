package jobtype

import "time"

// AuditEntry is one thing that somebody did.
type AuditEntry struct {
	ID    int64     `json:"id"`
	At    time.Time `json:"at"`
	Actor string    `json:"actor"`
	// Via is the interface used, such as "dashboard", or "bulk 12" for a bulk action.
	Via    string `json:"via"`
	Action string `json:"action"`
	SagaID string `json:"saga_id,omitempty"`
	// Subject is the step, group, definition, service, lock or bulk action acted on.
	Subject string `json:"subject,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// AuditFilter picks the entries that match every field that is set.
type AuditFilter struct {
	SagaID, Actor, Via, Action string
	// From and To bound when it happened. To is not included.
	From, To time.Time
}
