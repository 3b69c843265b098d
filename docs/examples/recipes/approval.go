package recipes

import (
	"context"
	"errors"

	"github.com/oxbow/oxbow/saga"
)

// Claim asks for money back.
type Claim struct {
	Cents int `json:"cents"`
}

// Verdict is what a reviewer sends.
type Verdict struct {
	Approved bool   `json:"approved"`
	Reviewer string `json:"reviewer"`
}

// Desk is the reviewers and the payment provider.
type Desk interface {
	OpenReview(context.Context, saga.Call[Claim]) (string, error)
	CloseReview(context.Context, saga.Undo[Claim, string]) error
	Nudge(context.Context, saga.Call[Claim]) (string, error)
	Escalate(context.Context, saga.Call[Claim]) (string, error)
	Repay(context.Context, saga.Call[Claim]) (string, error)
}

// Refund pays a claim of up to limit at once, and a larger one if it is approved within a week.
func Refund(d Desk, limit int) *saga.Definition[Claim] {
	large := func(c saga.Call[Claim]) bool { return c.Input.Cents > limit }
	approve := saga.Await("approve", 7*day, func(_ saga.Call[Claim], v Verdict) error {
		if !v.Approved {
			return errors.New("turned down by " + v.Reviewer)
		}
		return nil
	}).
		Remind(1*day, saga.NoUndo("nudge", d.Nudge)).
		Remind(3*day, saga.NoUndo("escalate", d.Escalate))
	return saga.Define("refund", 1,
		saga.If("large", large, saga.Compensatable("review", d.OpenReview, d.CloseReview), approve),
		saga.Pivot("repay", d.Repay))
}
