package shop

import (
	"context"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/remote"
)

// Order is the checkout saga's input.
type Order struct {
	SKU      int    `json:"sku"`
	Quantity int    `json:"quantity"`
	Cents    int    `json:"cents"`
	Card     string `json:"card" oxbow:"secret"`
	Email    string `json:"email"`
}

// Result names the row that a step made.
type Result struct {
	ID int64 `json:"id"`
}

// brisk keeps the demo lively. The defaults suit real services.
var brisk = saga.Policy{MaxAttempts: 8, Initial: 100 * time.Millisecond, Max: time.Second}

// checkout takes stock and money, or neither. Once the money is captured there
// is no way back, so shipping and the email are tried until they work.
func (s *Shop) checkout() *saga.Definition[Order] {
	reserve := participant.Compensatable(s.guard, "reserve", reserveStock, releaseStock)
	authorize := remote.Compensatable[Result](s.payments, "authorize", func(ctx context.Context, c saga.Call[Order]) (*http.Request, error) {
		return remote.JSON(ctx, http.MethodPost, s.provider.url+"/holds", holdRequest{Ref: c.Ref, Card: c.Input.Card, Cents: c.Input.Cents})
	}).Service("payments").Timeout(5 * time.Second).Retry(brisk).UndoRetry(brisk)
	capture := remote.Pivot[Result](s.payments, "capture", func(ctx context.Context, c saga.Call[Order]) (*http.Request, error) {
		return remote.JSON(ctx, http.MethodPost, s.provider.url+"/captures", authorize.Output(c))
	}).Service("payments").Timeout(5 * time.Second).Retry(brisk)
	ship := participant.Retriable(s.guard, "ship", shipOrder).Retry(brisk)
	email := participant.Retriable(s.guard, "email", sendEmail)

	return saga.Define("checkout", 1, reserve, authorize, capture, ship, email).Finally(recordEnding[Order](s))
}

// A guarded step does its work in tx. The guard commits that with the step's key
// and result, so a repeat gets the same result and changes nothing.
func reserveStock(ctx context.Context, tx pgx.Tx, c saga.Call[Order]) (Result, error) {
	return insert(ctx, tx, "out_of_stock", `
		WITH taken AS (UPDATE shop.stock SET available = available - $3 WHERE sku = $2 AND available >= $3 RETURNING sku)
		INSERT INTO shop.reservations (ref, sku, quantity) SELECT $1, sku, $3 FROM taken RETURNING id`,
		c.Ref, c.Input.SKU, c.Input.Quantity)
}

func releaseStock(ctx context.Context, tx pgx.Tx, u saga.Undo[Order, Result]) error {
	_, err := tx.Exec(ctx, `
		WITH freed AS (DELETE FROM shop.reservations WHERE id = $1 RETURNING sku, quantity)
		UPDATE shop.stock s SET available = available + quantity FROM freed WHERE s.sku = freed.sku`, u.Output.ID)
	return err
}

func shipOrder(ctx context.Context, tx pgx.Tx, c saga.Call[Order]) (Result, error) {
	return insert(ctx, tx, "", `INSERT INTO shop.shipments (ref) VALUES ($1) RETURNING id`, c.Ref)
}

func sendEmail(ctx context.Context, tx pgx.Tx, c saga.Call[Order]) (Result, error) {
	return insert(ctx, tx, "", `INSERT INTO shop.emails (ref, address) VALUES ($1, $2) RETURNING id`, c.Ref, c.Input.Email)
}
