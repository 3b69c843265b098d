package jobtype

import "time"

// Worker is a started client.
type Worker struct {
	ID   string `json:"id"`
	Host string `json:"host"`
	// Serves lists the definitions that it has code for, as "checkout v1".
	Serves []string `json:"serves"`
	// Running is how many steps it had in hand at BeatAt.
	Running   int       `json:"running"`
	StartedAt time.Time `json:"started_at"`
	BeatAt    time.Time `json:"beat_at"`
	// Alive is false once it has been silent for longer than its lease.
	Alive bool `json:"alive"`
}

// LockEntry is one saga's place in the line for one key.
type LockEntry struct {
	Key string `json:"key"`
	// Token is the fencing token, and orders the line.
	Token  int64  `json:"token"`
	SagaID string `json:"saga_id"`
	Name   string `json:"name"`
	Ref    string `json:"ref"`
	// State is "held", "waiting" or "expired".
	State       string    `json:"state"`
	RequestedAt time.Time `json:"requested_at"`
	ExpiresAt   time.Time `json:"expires_at,omitzero"`
}

// Restore is a time when Oxbow woke on a copy of the database that may have lost
// writes. The sagas that were unfinished go forward under their old keys, but are
// stuck with [saga.CodeRestored] wherever they would turn back, choose, or build on
// a step that may have been undone.
type Restore struct {
	// ID is what jobs.Client.ConfirmNothingLost takes.
	ID        int64     `json:"id"`
	NoticedAt time.Time `json:"noticed_at"`
	// Sign says how the copy was told from the original.
	Sign string `json:"sign"`
	// IntactUntil is when the gap begins at the earliest. It is zero if unknown.
	IntactUntil time.Time `json:"intact_until,omitzero"`
	// AlertID is its [AlertRestored].
	AlertID int64 `json:"alert_id"`
	// Unfinished counts its sagas that have yet to end, up to 100,000.
	Unfinished int `json:"unfinished"`
}
