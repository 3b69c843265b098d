package recipes

import (
	"context"
	"time"

	"github.com/oxbow/oxbow/saga"
)

// Purchase is one thing to pay for.
type Purchase struct {
	Cents int `json:"cents"`
}

// Till is the stock and two payment providers.
type Till interface {
	SetAside(context.Context, saga.Call[Purchase]) (string, error)
	PutBack(context.Context, saga.Undo[Purchase, string]) error
	ChargeCard(context.Context, saga.Call[Purchase]) (string, error)
	DebitBank(context.Context, saga.Call[Purchase]) (string, error)
	SendReceipt(ctx context.Context, key, payment string) (string, error)
}

// Checkout turns to the bank only when the card is known not to have been charged.
func Checkout(t Till) *saga.Definition[Purchase] {
	card := saga.Pivot("card", t.ChargeCard).Deadline(2 * time.Minute)
	bank := saga.Pivot("bank", t.DebitBank)
	receipt := saga.Retriable("receipt", func(ctx context.Context, c saga.Call[Purchase]) (string, error) {
		payment, byCard := card.Lookup(c)
		if !byCard {
			payment = bank.Output(c)
		}
		return t.SendReceipt(ctx, c.Key, payment)
	})
	return saga.Define("checkout", 1,
		saga.Compensatable("stock", t.SetAside, t.PutBack),
		saga.Try("pay", card).Else(bank),
		receipt)
}
