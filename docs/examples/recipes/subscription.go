package recipes

import (
	"context"

	"github.com/oxbow/oxbow/saga"
)

// Subscription is what a customer pays each month.
type Subscription struct {
	Customer string `json:"customer"`
	Cents    int    `json:"cents"`
}

// Billing is the payment provider and the customers' accounts.
type Billing interface {
	Collect(context.Context, saga.Call[Subscription]) (string, error)
	Extend(context.Context, saga.Call[Subscription]) (string, error)
	Suspend(ctx context.Context, key, customer string) error
}

// Renewal collects one month's fee, trying again on days 1, 3 and 7, and suspends
// the account if every try is refused.
func Renewal(b Billing) *saga.Definition[Subscription] {
	collect := saga.Try("collect", saga.Pivot("charge", b.Collect)).Again(1*day, 2*day, 4*day).OrFail()
	return saga.Define("renewal", 1, collect, saga.Retriable("extend", b.Extend)).
		Finally(func(ctx context.Context, e saga.Ended[Subscription]) error {
			if e.Status != saga.Compensated || e.Cause.Code == saga.CodeCancelled {
				return nil
			}
			return b.Suspend(ctx, e.Key, e.Input.Customer)
		})
}
