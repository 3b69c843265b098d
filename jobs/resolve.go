package jobs

import (
	"context"
	"encoding/json"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// WithActor names who is acting in ctx, and through what ("dashboard", "cli"),
// for the audit log and the saga's history. Enqueues, signals and settlements
// are audited only if they have an actor.
func WithActor(ctx context.Context, actor, via string) context.Context {
	return engine.WithAuthor(ctx, machine.Author{Actor: actor, Via: via})
}

// CancelResult says what [Client.Cancel] achieved.
type CancelResult = jobtype.CancelResult

// The results of a cancel.
const (
	// CancelAccepted means that the saga is rolling back, or has.
	CancelAccepted = jobtype.CancelAccepted
	// CancelPending means that the pivot has been dispatched. The saga rolls back
	// only if the pivot turns out to have had no effect.
	CancelPending = jobtype.CancelPending
	// CancelTooLate means that the saga is past its pivot, or has ended.
	CancelTooLate = jobtype.CancelTooLate
)

// Cancel rolls the saga back unless it is too late.
func (c *Client) Cancel(ctx context.Context, id, reason string) (CancelResult, error) {
	return c.engine.Cancel(ctx, id, nil, reason)
}

// CancelSeen is [Client.Cancel] for an operator who decided on the saga as it was
// at a revision. It is [ErrStale] if the saga has since moved on or changed direction.
func (c *Client) CancelSeen(ctx context.Context, id string, revision int64, reason string) (CancelResult, error) {
	return c.engine.Cancel(ctx, id, &revision, reason)
}

// Action is what an operator decides.
type Action = jobtype.Action

// The actions.
const (
	// Retry renews the step's attempts and deadline and tries now. It also
	// hurries a step that is between attempts.
	Retry = jobtype.Retry
	// MarkDone says that the call took effect. An action needs its Output.
	MarkDone = jobtype.MarkDone
	// MarkNotDone says that it did not. Once the last attempt's timeout has passed
	// the saga rolls back or, after the pivot and for an undo, sends again.
	MarkNotDone = jobtype.MarkNotDone
	// Cancel is [Client.CancelSeen] as a decision, and is [ErrTooLate] past the point
	// of no return. The run's CancelPending says whether the rollback has to wait.
	Cancel = jobtype.Cancel
	// Abandon ends the saga and records what was still owed.
	Abandon = jobtype.Abandon
)

// Resolution is an operator's decision about one saga.
type Resolution struct {
	Action Action
	// Step is a step's ID. It may be empty when only one step is stuck.
	Step string
	// Revision is the run's revision as the operator saw it.
	Revision int64
	// Actor and Reason are required. An actor from [WithActor] takes precedence.
	Actor, Reason string
	// Output is the step's result, for MarkDone. Other actions refuse one.
	Output json.RawMessage
	// AllowEmpty confirms an Output that would be [ErrEmptyOutput].
	AllowEmpty bool
	// Force lets Retry resend a call in doubt whose key the service may have forgotten.
	// Other actions refuse it.
	Force bool
}

// Resolve carries out a decision and returns the saga as it then stands. It is
// [ErrStale] if that step or the saga's direction has changed since Revision.
func (c *Client) Resolve(ctx context.Context, id string, r Resolution) (*saga.Run, error) {
	return c.engine.Resolve(ctx, id, machine.Resolved{
		Action: r.Action, Step: r.Step, Revision: r.Revision, Reason: r.Reason, Output: r.Output, Force: r.Force,
		By: machine.Author{Actor: r.Actor},
	}, r.AllowEmpty)
}
