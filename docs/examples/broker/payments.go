package broker

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/db/participant"
)

// Payments is a service with a database of its own, and no sagas.
type Payments struct {
	Pool   *pgxpool.Pool
	Guard  *participant.Guard
	Outbox *outbox.Outbox
}

const chargeSQL = `UPDATE wallets SET cents = cents - $2 WHERE customer = $1 AND $2 BETWEEN 0 AND cents RETURNING cents`

// OnCharge takes the money once for each step, and replies to every copy of the
// command, since a repeat may mean that the last reply was lost.
func (p Payments) OnCharge(ctx context.Context, command outbox.Event) error {
	order, err := read[Order](command)
	if err != nil {
		return err
	}
	firstSent, err := time.Parse(time.RFC3339Nano, command.Headers[firstSentHeader])
	if err != nil {
		return err
	}
	request := participant.Request{Key: command.StepKey, FirstSent: firstSent}
	charged, err := participant.Do(ctx, p.Guard, request, func(ctx context.Context, tx pgx.Tx) (charged Charged, _ error) {
		err := tx.QueryRow(ctx, chargeSQL, order.Customer, order.Cents).Scan(&charged.Balance)
		if charged.Declined = errors.Is(err, pgx.ErrNoRows); err != nil && !charged.Declined {
			return charged, err
		}
		return charged, nil
	})
	if err != nil {
		return err
	}
	reply := outbox.Event{Topic: TopicCharged, SagaID: command.SagaID, StepKey: command.StepKey}
	return send(ctx, p.Pool, p.Outbox, reply, charged)
}
