package recipes

import (
	"context"
	"errors"

	"github.com/oxbow/oxbow/saga"
)

// Basket is an order with a parcel from each of several sellers.
type Basket struct {
	Parcels []Parcel `json:"parcels"`
}

// Parcel is what one seller is to send.
type Parcel struct {
	Seller string `json:"seller"`
	Cents  int    `json:"cents"`
}

// Reservation is stock set aside for a parcel.
type Reservation struct {
	ID string `json:"id"`
	Parcel
}

// Market is the sellers, the payment provider and the carrier.
type Market interface {
	Reserve(context.Context, saga.Call[Parcel]) (Reservation, error)
	Release(context.Context, saga.Undo[Parcel, Reservation]) error
	AskSeller(context.Context, saga.Call[Parcel]) (string, error)
	Charge(ctx context.Context, key string, cents int) (string, error)
	BookPickup(context.Context, saga.Call[Reservation]) (string, error)
	CancelPickup(context.Context, saga.Undo[Reservation, string]) error
	Dispatch(context.Context, saga.Call[Reservation]) (string, error)
	RefundPart(ctx context.Context, key, charge string, cents int) (string, error)
	Restock(context.Context, saga.Call[Reservation]) (string, error)
}

// MarketOrder bills for the sellers who accept, and refunds any who then fail to send.
func MarketOrder(m Market) *saga.Definition[Basket] {
	reserve := saga.Compensatable("reserve", m.Reserve, m.Release)
	kept := func(c saga.Call[Basket]) []Reservation { return reserve.Outputs(c) }
	charge := saga.Pivot("charge", func(ctx context.Context, c saga.Call[Basket]) (string, error) {
		if len(kept(c)) == 0 {
			return "", saga.Fail(errors.New("no seller accepted"))
		}
		return m.Charge(ctx, c.Key, total(kept(c)))
	})
	refund := saga.Retriable("refund", func(ctx context.Context, c saga.Call[Reservation]) (string, error) {
		return m.RefundPart(ctx, c.Key, charge.Output(c), c.Input.Cents)
	})
	offer := saga.Try("offer", reserve, saga.NoUndo("ask", m.AskSeller))
	deliver := saga.Try("deliver", saga.Compensatable("pickup", m.BookPickup, m.CancelPickup), saga.Pivot("dispatch", m.Dispatch)).
		Else(refund, saga.Retriable("restock", m.Restock))
	return saga.Define("market-order", 1, saga.ForEach("sellers", parcels, offer), charge, saga.ForEach("parcels", kept, deliver))
}

func parcels(c saga.Call[Basket]) []Parcel { return c.Input.Parcels }

func total(reservations []Reservation) (cents int) {
	for _, r := range reservations {
		cents += r.Cents
	}
	return cents
}
