package jobtype

// Action is what an operator can do.
type Action string

// The actions.
const (
	// Retry renews the step's attempts and deadline and tries now. It also
	// hurries a step that is between attempts.
	Retry Action = "retry"
	// MarkDone says that the call took effect. An action needs its Output.
	MarkDone Action = "mark_done"
	// MarkNotDone says that it did not. Once the last attempt's timeout has passed
	// the saga rolls back or, after the pivot and for an undo, sends again.
	MarkNotDone Action = "mark_not_done"
	// Cancel rolls the saga back, at once or when its pivot turns out to have had no
	// effect. It is refused when it is too late.
	Cancel Action = "cancel"
	// Abandon ends the saga and records what was still owed.
	Abandon Action = "abandon"
)

// Choice is an action that an operator may take now.
type Choice struct {
	Action Action `json:"action"`
	Step   string `json:"step,omitempty"`
	// Undo means that the action is about the step's compensation.
	Undo bool `json:"undo,omitempty"`
	// Effect says in plain words what will happen.
	Effect string `json:"effect"`
	// NeedsOutput means that the step's result must be supplied.
	NeedsOutput bool `json:"needs_output,omitempty"`
	// NeedsForce means that the service may have forgotten the key.
	NeedsForce bool `json:"needs_force,omitempty"`
}

// CancelResult says what a cancel achieved.
type CancelResult string

// The results of a cancel.
const (
	// CancelAccepted means that the saga is rolling back, or has.
	CancelAccepted CancelResult = "accepted"
	// CancelPending means that the pivot has been dispatched. The saga rolls back
	// only if the pivot turns out to have had no effect.
	CancelPending CancelResult = "pending"
	// CancelTooLate means that the saga is past its pivot, or has ended.
	CancelTooLate CancelResult = "too_late"
)
