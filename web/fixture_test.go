package web_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// The secrets that the shop's sagas carry. No page may show them.
const (
	cardSecret  = "4242424242424242"
	tokenSecret = "tok_live_9f8e7d6c"
)

type order struct {
	Customer string `json:"customer"`
	Cents    int    `json:"cents"`
	Card     string `json:"card" oxbow:"secret"`
	// Trouble names the step that goes wrong, and how.
	Trouble string `json:"trouble,omitempty"`
	Seats   int    `json:"seats,omitempty"`
}

type receipt struct {
	ID    string `json:"id"`
	Token string `json:"token"`
}

type approval struct {
	Approved bool   `json:"approved"`
	Comment  string `json:"comment"`
}

// shop runs sagas that get into each kind of trouble until it is mended.
type shop struct {
	*testing.T
	pool                    *pgxpool.Pool
	client                  *jobs.Client
	checkout, trip, restock *saga.Definition[order]
	mended                  atomic.Bool
}

var twice = saga.Policy{MaxAttempts: 2, Initial: time.Millisecond, Max: time.Millisecond}

func (s *shop) call(_ context.Context, c saga.Call[order]) (receipt, error) {
	switch {
	case s.mended.Load():
	case c.Input.Trouble == c.Step+" times out":
		return receipt{}, errors.New("POST /v1/" + c.Step + ": context deadline exceeded")
	case c.Input.Trouble == c.Step+" declines", c.Input.Trouble == "undo fails" && c.Step == "capture":
		return receipt{}, saga.FailCode("card_declined", errors.New("the card was declined"))
	case c.Input.Trouble == c.Step+" is slow":
		return receipt{}, saga.RetryAfter(errors.New("503 Service Unavailable"), time.Hour)
	}
	return receipt{ID: c.Step + "_81", Token: tokenSecret}, nil
}

func (s *shop) undo(_ context.Context, u saga.Undo[order, receipt]) error {
	if u.Input.Trouble == "undo fails" && !s.mended.Load() {
		return saga.Fail(errors.New("the authorisation is locked for review"))
	}
	return nil
}

func (s *shop) define() {
	step := func(name string) *saga.Step[order, receipt] {
		return saga.Compensatable(name, s.call, s.undo).Retry(twice)
	}
	s.checkout = saga.Define("checkout", 1,
		step("reserve"), step("authorize").Service("payments"),
		saga.Pivot("capture", s.call).Retry(twice).Timeout(time.Second),
		saga.Retriable("ship", s.call).Retry(twice).Service("carrier"),
	)
	ticket := saga.Retriable("ticket", func(_ context.Context, c saga.Call[int]) (int, error) {
		if c.Input%25 == 3 && !s.mended.Load() {
			return 0, errors.New("the airline's system gave no answer")
		}
		return c.Input, nil
	}).Retry(twice)
	seats := func(c saga.Call[order]) (seats []int) {
		for seat := range c.Input.Seats {
			seats = append(seats, seat)
		}
		return seats
	}
	approve := saga.Await("approve", 24*time.Hour, func(_ saga.Call[order], a approval) error {
		if !a.Approved {
			return errors.New("turned down: " + a.Comment)
		}
		return nil
	})
	s.trip = saga.Define("trip", 2,
		saga.Parallel(step("flight"), saga.Sequence(step("hotel"), step("transfer")), step("car")),
		approve, saga.Pivot("charge", s.call), saga.ForEach("passengers", seats, ticket),
	)
	s.restock = saga.Define("restock", 1, step("count").KeyTTL(time.Nanosecond), saga.Await("delivery", time.Hour, func(saga.Call[order], []int) error { return nil })).
		Locks(time.Hour, func(o order) []string { return []string{"shelf/" + o.Customer} })
}

func newShop(t *testing.T) *shop {
	s := &shop{T: t, pool: ct.Pool(t)}
	s.define()
	s.client = ct.Start(t, s.pool, ct.Sagas(s.checkout, s.trip, s.restock))
	return s
}

func orderWith(trouble string) order {
	return order{Customer: "c-1042", Cents: 12900, Card: cardSecret, Trouble: trouble}
}

// buy runs a checkout until it is as wanted, and returns its ID.
func (s *shop) buy(ref, trouble string, want saga.Status) string {
	s.Helper()
	return ct.Run(s, s.client, s.checkout.Request(ref, orderWith(trouble)), want).ID
}

// until enqueues a saga and returns its ID once its latest step meets a condition.
func (s *shop) until(req saga.Request, condition func(saga.StepRun) bool) string {
	s.Helper()
	id := ct.Enqueue(s, s.client, req)
	ct.Until(s, s.client, id, "the saga comes to rest", func(run *saga.Run) bool {
		return len(run.Steps) > 0 && condition(run.Steps[len(run.Steps)-1])
	})
	return id
}

func (s *shop) retrying(ref string) string {
	s.Helper()
	return s.until(s.checkout.Request(ref, orderWith("ship is slow")), func(step saga.StepRun) bool { return step.LastError != "" })
}

// book returns a trip that waits for its approval.
func (s *shop) book(ref string, seats int) string {
	s.Helper()
	return s.until(s.trip.Request(ref, order{Customer: "c-77", Card: cardSecret, Seats: seats}), func(step saga.StepRun) bool { return step.ID == "approve" })
}

// stuckTickets returns a trip in which one ticket in 25 is stuck and the rest are done.
func (s *shop) stuckTickets(ref string, seats int) string {
	s.Helper()
	id := s.book(ref, seats)
	if err := s.client.Signal(s.Context(), id, "approve", approval{Approved: true}); err != nil {
		s.Fatal(err)
	}
	ct.Until(s, s.client, id, "every ticket is done or stuck", func(run *saga.Run) bool {
		settled := 0
		for _, step := range run.Steps {
			if step.Name == "ticket" && step.State != saga.StepRunning {
				settled++
			}
		}
		return settled == seats
	})
	return id
}

func (s *shop) run(id string) *saga.Run {
	s.Helper()
	return ct.Until(s, s.client, id, "the saga exists", func(*saga.Run) bool { return true })
}
