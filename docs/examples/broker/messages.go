package broker

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/saga"
)

// The topics.
const (
	TopicCharge  = "shop.payments.charge"
	TopicCharged = "shop.payments.charged"
	TopicPaid    = "shop.orders.paid"
)

const formatVersion = 1

// firstSentHeader carries the step's FirstSent, which is the same on every copy of a command.
const firstSentHeader = "first-sent"

// Order is the payload of [TopicCharge] and [TopicPaid].
type Order struct {
	Number   string `json:"number"`
	Customer string `json:"customer"`
	Cents    int64  `json:"cents"`
}

// Charged is the payload of [TopicCharged].
type Charged struct {
	Declined bool `json:"declined"`
	// Balance is what the customer has left after a charge.
	Balance int64 `json:"balance"`
}

func write[T any](ctx context.Context, tx pgx.Tx, box *outbox.Outbox, event outbox.Event, payload T) (err error) {
	if event.Payload, err = json.Marshal(payload); err != nil {
		return err
	}
	event.Version = formatVersion
	return box.Write(ctx, tx, event)
}

// send writes an event in a transaction of its own. Each call gives it a new ID,
// so the broker does not drop it as a repeat of a copy that it has lost.
func send[T any](ctx context.Context, pool *pgxpool.Pool, box *outbox.Outbox, event outbox.Event, payload T) error {
	tx, err := pool.Begin(ctx)
	if err == nil {
		defer tx.Rollback(ctx)
		err = write(ctx, tx, box, event, payload)
	}
	if err != nil {
		return saga.Postpone(err, time.Second) // nothing was sent
	}
	return tx.Commit(ctx)
}

// read leaves a newer format for a replica that knows it.
func read[T any](event outbox.Event) (payload T, err error) {
	if event.Version != formatVersion {
		return payload, fmt.Errorf("%s has version %d, and this program reads version %d; upgrade it", event.Topic, event.Version, formatVersion)
	}
	err = json.Unmarshal(event.Payload, &payload)
	return payload, err
}
