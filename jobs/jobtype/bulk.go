package jobtype

import "time"

// Bulk is one action on many sagas, and how far it has come.
type Bulk struct {
	ID int64 `json:"id"`
	// State is "previewed", "running", "stopped" or "done".
	State  string `json:"state"`
	Action string `json:"action"`
	// Scope says in words how the sagas were chosen.
	Scope  string `json:"scope"`
	Actor  string `json:"actor"`
	Reason string `json:"reason,omitempty"`
	// Rate is in sagas a second.
	Rate float64 `json:"rate"`
	// Total is the sum of the five counts after it.
	Total      int `json:"total"`
	Done       int `json:"done"`
	Stale      int `json:"stale"`
	NeedsForce int `json:"needs_force"`
	Refused    int `json:"refused"`
	Remaining  int `json:"remaining"`

	StoppedBy string    `json:"stopped_by,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	StartedAt time.Time `json:"started_at,omitzero"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
}

// Seen is a saga at the revision that an operator saw.
type Seen struct {
	ID       string `json:"id"`
	Revision int64  `json:"revision"`
}

// BulkItem is what became of one saga.
type BulkItem struct {
	SagaID string `json:"saga_id"`
	// Ref is empty once the saga has been pruned.
	Ref      string `json:"ref,omitempty"`
	Revision int64  `json:"revision"`
	// Result is "pending", "done", "stale", "needs_force" or "refused", or
	// "skipped" if the action was stopped first.
	Result  string `json:"result"`
	Message string `json:"message,omitempty"`
}
