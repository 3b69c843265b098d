package shop

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/saga"
)

// Trip is the trip saga's input.
type Trip struct {
	To      string   `json:"to"`
	Seats   []string `json:"seats"` // one per passenger
	WithCar bool     `json:"with_car"`
}

// Approval is the signal that lets a trip go ahead.
type Approval struct {
	Approved bool   `json:"approved"`
	Note     string `json:"note,omitempty"`
}

// trip books everything at once, waits for a person, and only then confirms.
func (s *Shop) trip() *saga.Definition[Trip] {
	flight := participant.Compensatable(s.guard, "flight", book, cancelBooking[Trip])
	hotel := participant.Compensatable(s.guard, "hotel", book, cancelBooking[Trip])
	car := participant.Compensatable(s.guard, "car", book, cancelBooking[Trip]).
		When(func(c saga.Call[Trip]) bool { return c.Input.WithCar })
	tickets := saga.ForEach("passengers", func(c saga.Call[Trip]) []string { return c.Input.Seats },
		participant.Compensatable(s.guard, "ticket", issueTicket, cancelBooking[string]))
	approve := saga.Await("approve", 24*time.Hour, func(_ saga.Call[Trip], a Approval) error {
		if !a.Approved {
			return errors.New("the trip was turned down")
		}
		return nil
	})
	confirm := participant.Pivot(s.guard, "confirm", confirmTrip)

	return saga.Define("trip", 1, saga.Parallel(saga.Sequence(flight, tickets), hotel, car), approve, confirm).
		Finally(recordEnding[Trip](s))
}

func book(ctx context.Context, tx pgx.Tx, c saga.Call[Trip]) (Result, error) {
	return insert(ctx, tx, "sold_out", `
		INSERT INTO shop.bookings (ref, what) SELECT $1, $2
		WHERE NOT EXISTS (SELECT FROM shop.sold_out WHERE what = $2 AND place = $3) RETURNING id`, c.Ref, c.Step, c.Input.To)
}

func issueTicket(ctx context.Context, tx pgx.Tx, c saga.Call[string]) (Result, error) {
	return insert(ctx, tx, "", `INSERT INTO shop.bookings (ref, what) VALUES ($1, $2) RETURNING id`, c.Ref, "seat "+c.Input)
}

func cancelBooking[In any](ctx context.Context, tx pgx.Tx, u saga.Undo[In, Result]) error {
	_, err := tx.Exec(ctx, `DELETE FROM shop.bookings WHERE id = $1`, u.Output.ID)
	return err
}

func confirmTrip(ctx context.Context, tx pgx.Tx, c saga.Call[Trip]) (int64, error) {
	confirmed, err := tx.Exec(ctx, `UPDATE shop.bookings SET confirmed = true WHERE ref = $1`, c.Ref)
	return confirmed.RowsAffected(), err
}
