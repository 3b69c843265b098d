package shop

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/saga"
)

// Basket is the basket saga's input: one order across several sellers.
type Basket struct {
	Lines []Line `json:"lines"`
	Card  string `json:"card" oxbow:"secret"`
	// HasMandate lets the bank be asked if the card is declined.
	HasMandate bool `json:"has_mandate"`
}

// Line is what one seller supplies.
type Line struct {
	Seller string `json:"seller"`
	Cents  int    `json:"cents"`
}

// The first of these sellers accepts no order, and the second dispatches none.
const closedSeller, carelessSeller = "on-holiday", "butterfingers"

// basket goes on without a seller who drops out before the payment, and refunds one
// who fails after it. The bank is asked only once the card has definitely been
// declined: a card that gives no clear answer waits for a person.
func (s *Shop) basket() *saga.Definition[Basket] {
	setAside := participant.Compensatable(s.guard, "set_aside", setGoodsAside, remove[Line]("shop.set_aside"))
	accept := participant.Compensatable(s.guard, "accept", acceptLine, remove[Line]("shop.accepted"))
	all := func(c saga.Call[Basket]) []Line { return c.Input.Lines }
	kept := func(c saga.Call[Basket]) (lines []Line) {
		for i := range accept.Items(c) {
			lines = append(lines, c.Input.Lines[i])
		}
		return lines
	}
	card := participant.Pivot(s.guard, "card", pay("card_declined", kept, func(b Basket) bool { return b.Card != declinedCard })).Retry(brisk)
	bank := participant.Pivot(s.guard, "bank", pay("no_mandate", kept, func(b Basket) bool { return b.HasMandate })).Retry(brisk)
	pickup := participant.Compensatable(s.guard, "pickup", bookPickup, remove[Line]("shop.pickups"))
	dispatch := participant.Pivot(s.guard, "dispatch", dispatchLine)
	refund := participant.Retriable(s.guard, "refund", refundLine)

	return saga.Define("basket", 1,
		saga.ForEach("sellers", all, saga.Try("supply", setAside, accept)),
		saga.Try("pay", card).Else(bank),
		saga.ForEach("parcels", kept, saga.Try("deliver", pickup, dispatch).Else(refund)),
	).Finally(recordEnding[Basket](s))
}

func setGoodsAside(ctx context.Context, tx pgx.Tx, c saga.Call[Line]) (Result, error) {
	return insert(ctx, tx, "", `INSERT INTO shop.set_aside (ref, seller) VALUES ($1, $2) RETURNING id`, c.Ref, c.Input.Seller)
}

func acceptLine(ctx context.Context, tx pgx.Tx, c saga.Call[Line]) (Result, error) {
	return insert(ctx, tx, "seller_closed", `INSERT INTO shop.accepted (ref, seller, cents) SELECT $1, $2, $3 WHERE $4 RETURNING id`,
		c.Ref, c.Input.Seller, c.Input.Cents, c.Input.Seller != closedSeller)
}

// pay is a provider that takes the price of the billed lines, from a customer who is good for it.
func pay(refusal string, billed func(saga.Call[Basket]) []Line, good func(Basket) bool) func(context.Context, pgx.Tx, saga.Call[Basket]) (Result, error) {
	return func(ctx context.Context, tx pgx.Tx, c saga.Call[Basket]) (Result, error) {
		cents := 0
		for _, line := range billed(c) {
			cents += line.Cents
		}
		return insert(ctx, tx, refusal, `INSERT INTO shop.payments (ref, provider, cents) SELECT $1, $2, $3 WHERE $4 RETURNING id`, c.Ref, c.Step, cents, good(c.Input))
	}
}

func bookPickup(ctx context.Context, tx pgx.Tx, c saga.Call[Line]) (Result, error) {
	return insert(ctx, tx, "", `INSERT INTO shop.pickups (ref, seller) VALUES ($1, $2) RETURNING id`, c.Ref, c.Input.Seller)
}

func dispatchLine(ctx context.Context, tx pgx.Tx, c saga.Call[Line]) (Result, error) {
	return insert(ctx, tx, "goods_damaged", `INSERT INTO shop.parcels (ref, seller, cents) SELECT $1, $2, $3 WHERE $4 RETURNING id`,
		c.Ref, c.Input.Seller, c.Input.Cents, c.Input.Seller != carelessSeller)
}

func refundLine(ctx context.Context, tx pgx.Tx, c saga.Call[Line]) (Result, error) {
	return insert(ctx, tx, "", `INSERT INTO shop.refunds (ref, seller, cents) VALUES ($1, $2, $3) RETURNING id`, c.Ref, c.Input.Seller, c.Input.Cents)
}
