package broker

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// Checkout asks the payment service to charge an order, again after each recheck
// that brings no reply, and announces the order once it is paid.
func Checkout(pool *pgxpool.Pool, guard *participant.Guard, box *outbox.Outbox, recheck time.Duration) *saga.Definition[Order] {
	// Not guarded: a guard would answer each recheck from its record, and publish nothing.
	charge := saga.Pivot("charge", func(ctx context.Context, c saga.Call[Order]) (Charged, error) {
		command := outbox.Event{Topic: TopicCharge, SagaID: c.SagaID, StepKey: c.Key,
			Headers: map[string]string{firstSentHeader: c.FirstSent.Format(time.RFC3339Nano)}}
		if err := send(ctx, pool, box, command, c.Input); err != nil {
			return Charged{}, err
		}
		return Charged{}, saga.Pending(recheck)
	}).KeyTTL(saga.Forever) // the payment service's guard knows how far it remembers
	announce := participant.Retriable(guard, "announce", func(ctx context.Context, tx pgx.Tx, c saga.Call[Order]) (struct{}, error) {
		return struct{}{}, write(ctx, tx, box, outbox.Event{Topic: TopicPaid, SagaID: c.SagaID}, c.Input)
	})
	return saga.Define("checkout", 1, charge, announce)
}

// Shipping books a parcel for a paid order.
func Shipping(guard *participant.Guard) *saga.Definition[Order] {
	book := participant.Retriable(guard, "book", func(ctx context.Context, tx pgx.Tx, c saga.Call[Order]) (struct{}, error) {
		_, err := tx.Exec(ctx, `INSERT INTO parcels (order_number) VALUES ($1)`, c.Input.Number)
		return struct{}{}, err
	})
	return saga.Define("shipping", 1, book)
}

// Orders is the service that runs the sagas.
type Orders struct {
	Client   *jobs.Client
	Shipping *saga.Definition[Order]
}

// OnCharged answers the step that sent the command.
func (o Orders) OnCharged(ctx context.Context, reply outbox.Event) error {
	charged, err := read[Charged](reply)
	if err != nil {
		return err
	}
	var outcome error
	if charged.Declined {
		outcome = saga.FailCode("declined", errors.New("the balance is too low"))
	}
	err = o.Client.Settle(ctx, reply.StepKey, charged, outcome)
	if errors.Is(err, jobs.ErrConflict) {
		return nil // recorded, and an operator is alerted
	}
	return err
}

// OnPaid starts one shipping saga, however often the event arrives.
func (o Orders) OnPaid(ctx context.Context, event outbox.Event) error {
	order, err := read[Order](event)
	if err != nil {
		return err
	}
	_, err = o.Client.Enqueue(ctx, o.Shipping.Request(event.ID, order))
	return err
}
