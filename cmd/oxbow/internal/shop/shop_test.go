package shop

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func open(t *testing.T) *Shop {
	t.Helper()
	s, err := Open(t.Context(), pgtest.Pool(t), 1, ct.NewLog(t).Logger())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close(context.Background())) })
	return s
}

func TestTheBooksBalanceAfterEveryKindOfTroubleAndEachCheckCanFail(t *testing.T) {
	t.Parallel()
	s := open(t)
	require.NoError(t, s.Sell(t.Context(), 200, func(int) {}))
	var report strings.Builder
	require.NoError(t, s.Summarize(t.Context(), &report))
	require.NoError(t, s.CheckBooks(t.Context(), &report), report.String())
	for _, want := range []string{"confirmed", "card declined", "capture declined", "out of stock", "sold out", "rejected", "no mandate", " 1 outages"} {
		require.Contains(t, report.String(), want)
	}
	require.Regexp(t, `[1-9]\d* sellers dropped out, [1-9]\d* payments went to the bank, [1-9]\d* lines were refunded`, report.String())
	require.Positive(t, s.mischief.lostReplies.Load())
	require.Positive(t, s.mischief.timeouts.Load())

	for i, spoil := range []string{
		`INSERT INTO shop.orders (ref, kind, units, cents) VALUES ('forgotten', 'checkout', 1, 1)`,
		`UPDATE shop.stock SET available = available - 1 WHERE sku = 2`,
		`INSERT INTO shop.charges (ref, cents) SELECT ref, cents FROM shop.orders WHERE status = 'card_declined' LIMIT 1`,
		`UPDATE shop.holds SET state = 'held' WHERE state = 'voided'`,
		`INSERT INTO shop.shipments (ref) SELECT ref FROM shop.shipments LIMIT 1`,
		`DELETE FROM shop.emails WHERE id = (SELECT min(id) FROM shop.emails)`,
		`INSERT INTO shop.bookings (ref, what) SELECT ref, 'car' FROM shop.orders WHERE status = 'sold_out' LIMIT 1`,
		`INSERT INTO shop.payments (ref, provider, cents) SELECT ref, 'bank', 0 FROM shop.payments WHERE provider = 'card' LIMIT 1`,
		`UPDATE shop.payments SET cents = cents + 1500 WHERE id = (SELECT min(id) FROM shop.payments)`,
		`INSERT INTO shop.set_aside (ref, seller) SELECT ref, 'on-holiday' FROM shop.payments LIMIT 1`,
		`INSERT INTO shop.refunds (ref, seller, cents) SELECT ref, seller, cents FROM shop.parcels LIMIT 1`,
		`INSERT INTO shop.pickups (ref, seller) SELECT ref, seller FROM shop.refunds LIMIT 1`,
	} {
		_, err := s.pool.Exec(t.Context(), spoil)
		require.NoError(t, err)
		report.Reset()
		require.ErrorIs(t, s.CheckBooks(t.Context(), &report), ErrBooksAreOff)
		require.Contains(t, report.String(), "WRONG  "+checks[i].claim)
		require.Equal(t, i+1, strings.Count(report.String(), "WRONG"))
	}
}

func TestTheTroubleLeftForAnOperatorCanBeResolved(t *testing.T) {
	t.Parallel()
	s := open(t)
	require.NoError(t, s.MakeTrouble(t.Context()))
	for _, c := range []struct {
		ref, code string
		ends      saga.Status
	}{
		{"order-lost-capture", saga.CodeInDoubt, saga.Completed},
		{"order-bad-address", saga.CodeOutOfAttempts, saga.Completed},
		{"order-refused-void", saga.CodeUndoRefused, saga.Compensated},
	} {
		run, err := s.Client.Find(t.Context(), "checkout", c.ref)
		require.NoError(t, err)
		require.Equal(t, c.code, run.Cause.Code)
		_, err = s.Client.Resolve(t.Context(), run.ID, jobs.Resolution{Action: jobs.Retry, Revision: run.Revision, Actor: "ops", Reason: "fixed"})
		require.NoError(t, err)
		ct.Wait(t, s.Client, run.ID, c.ends)
	}
	basket, err := s.Client.Find(t.Context(), "basket", "basket-silent-card")
	require.NoError(t, err)
	require.Zero(t, ct.Count(t, s.pool, `SELECT count(*) FROM shop.payments`), "the bank is not asked on a guess")
	require.NoError(t, s.Client.Settle(t.Context(), basket.ID+":card", nil, saga.Fail(errors.New("never arrived"))))
	ct.Wait(t, s.Client, basket.ID, saga.Completed)
	require.Equal(t, 2400+3100, ct.Count(t, s.pool, `SELECT cents FROM shop.payments WHERE provider = 'bank'`))
	require.Equal(t, 3100, ct.Count(t, s.pool, `SELECT cents FROM shop.refunds`))

	trip, err := s.Client.Find(t.Context(), "trip", "trip-to-approve")
	require.NoError(t, err)
	require.NoError(t, s.Client.Signal(t.Context(), trip.ID, "approve", Approval{Approved: true}))
	ct.Wait(t, s.Client, trip.ID, saga.Completed)
	require.NoError(t, s.CheckBooks(t.Context(), t.Output()))
}
