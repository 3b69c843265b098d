package recipes

import (
	"context"
	"errors"
	"time"

	"github.com/oxbow/oxbow/jobs"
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

// Subscribe starts a renewal at first, which must be in the future, and each month after.
func Subscribe(ctx context.Context, client *jobs.Client, renewal *saga.Definition[Subscription], s Subscription, first time.Time) error {
	return client.Schedule(ctx, jobs.Schedule{ID: "renewal/" + s.Customer, Cron: "@monthly", Anchor: first, Request: renewal.Request("", s)})
}

// Unsubscribe ends the renewals, and cancels the latest if it is still collecting.
func Unsubscribe(ctx context.Context, client *jobs.Client, customer string) error {
	id, reason := "renewal/"+customer, "the customer left"
	// The pause keeps another renewal from starting after the latest has been read.
	if err := client.PauseSchedule(ctx, id, reason); err != nil {
		return err
	}
	schedule, err := client.GetSchedule(ctx, id)
	if err != nil {
		return err
	}
	if schedule.LastSagaID != "" {
		if _, err := client.Cancel(ctx, schedule.LastSagaID, reason); err != nil && !errors.Is(err, jobs.ErrNotFound) {
			return err
		}
	}
	return client.Unschedule(ctx, id, reason)
}
