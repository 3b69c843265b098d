package shop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// draw makes the nth sale. One in ten is a trip, and one a basket.
func (s *Shop) draw(n int) sale {
	dice := s.mischief.dice("sale", n)
	if n%10 == 0 {
		places := []string{"Lisbon", "Nairobi", "Osaka", "Lima", "Oslo", "Reykjavik"}
		trip := Trip{To: places[dice.IntN(len(places))], WithCar: dice.IntN(2) == 0}
		for seat := range 1 + dice.IntN(4) {
			trip.Seats = append(trip.Seats, fmt.Sprintf("12%c", 'A'+seat))
		}
		return s.tripSale(fmt.Sprint("trip-", n), trip)
	}
	if n%10 == 5 {
		basket := Basket{Card: []string{goodCard, declinedCard}[dice.IntN(2)], HasMandate: dice.IntN(4) > 0}
		// Two or more, so that somebody is left to buy from.
		sellers := []string{"potter", "weaver", "cooper", closedSeller, carelessSeller}
		for _, i := range dice.Perm(len(sellers))[:2+dice.IntN(3)] {
			basket.Lines = append(basket.Lines, Line{Seller: sellers[i], Cents: 100 * (5 + dice.IntN(60))})
		}
		return s.basketSale(fmt.Sprint("basket-", n), basket)
	}
	order := Order{SKU: 1 + dice.IntN(50), Quantity: 1 + dice.IntN(3), Cents: 100 * (5 + dice.IntN(200)), Card: goodCard}
	switch roll := dice.IntN(100); {
	case roll < 6:
		order.Card = declinedCard
	case roll < 9:
		order.Cents = suspiciousCents
	}
	return s.checkoutSale(fmt.Sprint("order-", n), order)
}

// storefront says who made the nth sale. One of them is far busier than the others, and one sells in no hurry.
func (s *Shop) storefront(n int) (tenant string, priority int) {
	switch roll := s.mischief.dice("storefront", n).IntN(10); {
	case roll < 6:
		return "megamart", saga.Normal
	case roll < 8:
		return "corner-shop", saga.Normal
	case roll < 9:
		return "same-day", saga.High
	}
	return "wholesale", saga.Low
}

func (s *Shop) checkoutSale(ref string, order Order) sale {
	order.Email = ref + "@example.com"
	return sale{s.checkouts.Request(ref, order), order.Quantity, order.Cents}
}

func (s *Shop) tripSale(ref string, trip Trip) sale {
	bookings := 2 + len(trip.Seats)
	if trip.WithCar {
		bookings++
	}
	return sale{Request: s.trips.Request(ref, trip), units: bookings}
}

func (s *Shop) basketSale(ref string, basket Basket) sale {
	return sale{Request: s.baskets.Request(ref, basket), units: len(basket.Lines)}
}

// sell places the sales numbered from first to last, and rules on the trips.
func (s *Shop) sell(ctx context.Context, first, last int) error {
	var sales []sale
	for n := first; n <= last; n++ {
		next := s.draw(n)
		next.Tenant, next.Priority = s.storefront(n)
		sales = append(sales, next)
	}
	runs, err := s.place(ctx, sales...)
	for _, run := range runs {
		if err == nil && run.Name == "trip" {
			err = s.Client.Signal(ctx, run.ID, "approve", Approval{Approved: s.mischief.dice("approval", run.Ref).IntN(8) > 0})
			if errors.Is(err, jobs.ErrTooLate) {
				err = nil // it has already failed
			}
		}
	}
	return err
}

// ErrStuck is what Sell returns if an order cannot end without an operator.
var ErrStuck = errors.New("orders are stuck")

// Sell places n orders, with an outage of the provider early on, and returns
// when all have ended. It reports how many have as it goes, and does not count
// those of MakeTrouble.
func (s *Shop) Sell(ctx context.Context, n int, progress func(ended int)) error {
	const batch = 500
	// Too few orders could spend their attempts without opening the breaker.
	outage := n >= 100
	for placed, ended := 0, 0; ended < n; {
		var open, stuck int
		if err := s.pool.QueryRow(ctx, `
			SELECT count(*), count(*) FILTER (WHERE status = 'stuck') FROM oxbow.live JOIN oxbow.sagas USING (id)
			WHERE ref ~ '^(order|trip|basket)-[0-9]+$'`).Scan(&open, &stuck); err != nil {
			return err
		}
		if stuck > 0 {
			return fmt.Errorf("%w: %d of them", ErrStuck, stuck)
		}
		ended = placed - open
		progress(ended)
		if placed == n || open > 2*batch {
			if err := sleep(ctx, 50*time.Millisecond); err != nil {
				return err
			}
			continue
		}
		next := min(placed+batch, n)
		s.mischief.down.Store(outage)
		if err := s.sell(ctx, placed+1, next); err != nil {
			return err
		}
		if placed = next; outage {
			if err := s.endOutage(ctx, 0); err != nil {
				return err
			}
			outage = false
		}
	}
	return nil
}

// endOutage brings the provider back some time after its breaker has opened.
func (s *Shop) endOutage(ctx context.Context, after time.Duration) error {
	defer s.mischief.down.Store(false)
	for {
		services, err := s.Client.Services(ctx)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(services, func(s jobs.Service) bool { return s.State == jobs.ServiceOpen || s.State == jobs.ServicePaused }) {
			s.outages.Add(1)
			return sleep(ctx, after)
		}
		if err := sleep(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}

// Trade keeps orders coming until ctx ends, with an outage every few minutes.
// It numbers them from first.
func (s *Shop) Trade(ctx context.Context, first int) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		for n := first; err == nil; n++ {
			err = errors.Join(s.sell(ctx, n, n), sleep(ctx, time.Duration(s.mischief.dice("pace", n).IntN(400))*time.Millisecond))
		}
		return err
	})
	group.Go(func() (err error) {
		for wait := time.Minute; err == nil; wait = 4 * time.Minute {
			if err = sleep(ctx, wait); err == nil {
				s.mischief.down.Store(true)
				err = s.endOutage(ctx, 20*time.Second)
			}
		}
		return err
	})
	return group.Wait()
}

// MakeTrouble leaves an operator a saga stuck in each of four ways, and a trip
// to approve. The causes are gone by the time it returns, so a retry works.
func (s *Shop) MakeTrouble(ctx context.Context) error {
	order := Order{SKU: 7, Quantity: 1, Cents: 4900, Card: goodCard}
	doomed := order
	doomed.Cents = suspiciousCents
	basket := Basket{Card: goodCard, HasMandate: true, Lines: []Line{{"potter", 2400}, {closedSeller, 1500}, {carelessSeller, 3100}}}
	lostReply := saga.Answer{Outcome: saga.OutcomeUnknown, Message: "504 Gateway Timeout from the provider's proxy"}
	var sales []sale
	for _, c := range []struct {
		sale
		curse
	}{
		{s.checkoutSale("order-lost-capture", order), curse{step: "capture", lands: true, answer: lostReply}},
		{s.checkoutSale("order-bad-address", order), curse{step: "ship",
			answer: saga.Answer{Outcome: saga.OutcomeFailed, Code: "bad_address", Message: "the carrier does not know this postcode"}}},
		{s.checkoutSale("order-refused-void", doomed), curse{step: "authorize", undo: true,
			answer: saga.Answer{Outcome: saga.OutcomeFailed, Code: "under_review", Message: "the hold is under review and cannot be voided yet"}}},
		// The card is never charged, so the books balance whether it is retried or marked not done.
		{s.basketSale("basket-silent-card", basket), curse{step: "card", answer: lostReply}},
	} {
		s.mischief.curses.Store(c.Ref, c.curse)
		defer s.mischief.curses.Delete(c.Ref)
		sales = append(sales, c.sale)
	}
	runs, err := s.place(ctx, append(sales, s.tripSale("trip-to-approve", Trip{To: "Lisbon", Seats: []string{"3A", "3B", "3C"}, WithCar: true}))...)
	for i := 0; err == nil && i < len(sales); i++ {
		_, err = s.Client.Wait(ctx, runs[i].ID)
	}
	return err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
