package recipes

import (
	"context"
	"errors"

	"github.com/oxbow/oxbow/saga"
)

// Sale is what a seller has earned.
type Sale struct {
	Cents int `json:"cents"`
}

// Dispute is what a buyer sends.
type Dispute struct {
	Reason string `json:"reason"`
	// None is set only by the wait's default, so that a dispute with no reason still counts.
	None bool `json:"none,omitempty"`
}

// Escrow holds money between buyer and seller.
type Escrow interface {
	Earmark(context.Context, saga.Call[Sale]) (string, error)
	Unmark(context.Context, saga.Undo[Sale, string]) error
	PaySeller(context.Context, saga.Call[Sale]) (string, error)
}

// Payout pays the seller after 14 days, unless the buyer disputes the sale first.
func Payout(e Escrow) *saga.Definition[Sale] {
	undisputed := func(_ saga.Call[Sale], d Dispute) error {
		if !d.None {
			return saga.FailCode("disputed", errors.New("the buyer disputes it: "+d.Reason))
		}
		return nil
	}
	return saga.Define("payout", 1,
		saga.Compensatable("earmark", e.Earmark, e.Unmark),
		saga.Await("dispute", 14*day, undisputed).Default(Dispute{None: true}),
		saga.Pivot("pay", e.PaySeller))
}
