package shop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/jackc/pgx/v5"
)

// ErrBooksAreOff is what CheckBooks returns when a check fails.
var ErrBooksAreOff = errors.New("the books are off")

// checks each count the ways in which the shop's own tables disagree. None
// looks at Oxbow's.
var checks = []struct{ claim, faults string }{
	{"every order has ended", `SELECT count(*) FROM shop.orders WHERE status = 'placed'`},
	{"stock taken equals confirmed orders", `
		SELECT abs((SELECT sum(stocked - available) FROM shop.stock) - coalesce(sum(units), 0))
		FROM shop.orders WHERE kind = 'checkout' AND status = 'confirmed'`},
	{"each confirmed order is charged once, and nobody else", perOrder("checkout", "cents", "sum(cents) FROM shop.charges")},
	{"no hold is left on a card", `SELECT count(*) FROM shop.holds WHERE state = 'held'`},
	{"each confirmed order is shipped once, and no other", perOrder("checkout", "1", "count(*) FROM shop.shipments")},
	{"each confirmed order gets one email, and no other", perOrder("checkout", "1", "count(*) FROM shop.emails")},
	{"each confirmed trip has all its bookings, and no other has any", perOrder("trip", "units", "count(*) FROM shop.bookings")},
	{"each confirmed basket is paid once, by card or by bank, and no other is", perOrder("basket", "1", "count(*) FROM shop.payments")},
	{"a seller who dropped out is not billed", differing(
		"SELECT ref, sum(cents) FROM shop.payments GROUP BY ref", "SELECT ref, sum(cents) FROM shop.accepted GROUP BY ref")},
	{"a seller who dropped out has nothing set aside", differing("SELECT ref, seller FROM shop.set_aside", "SELECT ref, seller FROM shop.accepted")},
	{"each billed line is either dispatched or refunded, once", differing(
		"SELECT ref, seller, cents FROM shop.accepted", "SELECT ref, seller, cents FROM shop.parcels UNION ALL SELECT ref, seller, cents FROM shop.refunds")},
	{"the courier is booked for each parcel, and for no other", differing("SELECT ref, seller FROM shop.pickups", "SELECT ref, seller FROM shop.parcels")},
}

// differing counts the rows, repeats included, that only one of two queries returns.
func differing(a, b string) string {
	return `WITH a AS (` + a + `), b AS (` + b + `) SELECT count(*) FROM ((TABLE a EXCEPT ALL TABLE b) UNION ALL (TABLE b EXCEPT ALL TABLE a)) odd`
}

// perOrder counts the refs whose total is not what a confirmed order, or no order, is due.
func perOrder(kind, due, total string) string {
	return `
		SELECT count(*) FROM (SELECT ref, ` + due + ` AS n FROM shop.orders WHERE kind = '` + kind + `' AND status = 'confirmed') due
		FULL JOIN (SELECT ref, ` + total + ` GROUP BY ref) made (ref, n) USING (ref)
		WHERE due.n IS DISTINCT FROM made.n`
}

// CheckBooks prints each check, and fails if any does.
func (s *Shop) CheckBooks(ctx context.Context, out io.Writer) error {
	var failed error
	fmt.Fprintln(out, "The books:")
	for _, check := range checks {
		var faults int
		if err := s.pool.QueryRow(ctx, check.faults).Scan(&faults); err != nil {
			return err
		}
		if faults == 0 {
			fmt.Fprintf(out, "  ok     %s\n", check.claim)
		} else {
			fmt.Fprintf(out, "  WRONG  %s (off by %d)\n", check.claim, faults)
			failed = ErrBooksAreOff
		}
	}
	return failed
}

// Summarize prints how the orders ended, and what went wrong on the way.
func (s *Shop) Summarize(ctx context.Context, out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	var kind, status string
	var count int
	rows, _ := s.pool.Query(ctx, `SELECT kind, status, count(*) FROM shop.orders GROUP BY kind, status ORDER BY kind, count(*) DESC, status`)
	if _, err := pgx.ForEachRow(rows, []any{&kind, &status, &count}, func() error {
		if status != "confirmed" && status != "placed" {
			status = "undone: " + strings.ReplaceAll(status, "_", " ")
		}
		_, err := fmt.Fprintf(table, "  %s\t%s\t%d\n", kind, status, count)
		return err
	}); err != nil {
		return err
	}
	var dropped, byBank, refunded int
	if err := s.pool.QueryRow(ctx, `
		SELECT coalesce(sum(units), 0) - (SELECT count(*) FROM shop.accepted),
			(SELECT count(*) FROM shop.payments WHERE provider = 'bank'), (SELECT count(*) FROM shop.refunds)
		FROM shop.orders WHERE kind = 'basket' AND status = 'confirmed'`).Scan(&dropped, &byBank, &refunded); err != nil {
		return err
	}
	fmt.Fprintf(table, "In the baskets: %d sellers dropped out, %d payments went to the bank, %d lines were refunded.\n", dropped, byBank, refunded)
	fmt.Fprintf(table, "Along the way: %d lost replies, %d timeouts, %d outages that opened the breaker.\n",
		s.mischief.lostReplies.Load(), s.mischief.timeouts.Load(), s.outages.Load())
	return table.Flush()
}
