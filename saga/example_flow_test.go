package saga_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oxbow/oxbow/jobs/sagatest"
	"github.com/oxbow/oxbow/saga"
)

const day = 24 * time.Hour

func succeeds(context.Context, saga.Call[Order]) (string, error) { return "ok", nil }

func declines(context.Context, saga.Call[Order]) (string, error) {
	return "", saga.Fail(errors.New("declined"))
}

func ExampleTry() {
	var shop Shop
	pay := saga.Try("pay", saga.Compensatable("authorize", shop.Authorize, shop.Void), saga.Pivot("card", declines)).
		Else(saga.Pivot("bank", succeeds))

	play := sagatest.Play(nil, saga.Define("checkout", 1, pay, saga.Retriable("ship", shop.Ship)), Order{})
	fmt.Println(play.Calls().Names())
	fmt.Println(play.Run().Status, "after", pay.Dropped(play.Run()).Message)
	// Output:
	// [authorize card authorize:undo bank ship]
	// completed after declined
}

func ExamplePart_Again() {
	collect := saga.Try("collect", saga.Pivot("charge", declines)).Again(day, 2*day).OrFail()

	play := sagatest.Play(nil, saga.Define("renewal", 1, collect), Order{})
	fmt.Println(play.Finish().Status)
	fmt.Print(play.Calls())
	// Output:
	// compensated
	// +0s charge.0: failed
	// +1d charge.1: failed
	// +3d charge.2: failed
}

func ExampleIf() {
	hasCard := func(c saga.Call[Order]) bool { return c.Input.Card != "" }
	pay := saga.If("has-card", hasCard, saga.Pivot("charge", succeeds)).Else(saga.Pivot("invoice", succeeds))
	checkout := saga.Define("checkout", 1, pay)

	fmt.Println(sagatest.Play(nil, checkout, Order{Card: "tok_1"}).Calls().Names())
	fmt.Println(sagatest.Play(nil, checkout, Order{}).Calls().Names())
	// Output:
	// [charge]
	// [invoice]
}

func ExampleRepeat() {
	var bid *saga.Step[Order, int]
	bid = saga.NoUndo("bid", func(_ context.Context, c saga.Call[Order]) (int, error) {
		last, _ := bid.Previous(c)
		return last + 40, nil
	})
	outbid := func(c saga.Call[Order]) bool { return bid.Output(c) < 100 }

	run := sagatest.Play(nil, saga.Define("auction", 1, saga.Repeat("rounds", 10, outbid, bid)), Order{}).Run()
	for round, cents := range bid.Items(run) {
		fmt.Println(round, cents)
	}
	// Output:
	// 0 40
	// 1 80
	// 2 120
}

func ExampleChild() {
	label := saga.Pivot("label", func(_ context.Context, c saga.Call[[]string]) (string, error) {
		return fmt.Sprint("a parcel of ", len(c.Input)), nil
	})
	shipment := saga.Define("shipment", 1, label)
	ship := saga.Retriable("ship", saga.Child(shipment,
		func(c saga.Call[Order]) []string { return c.Input.SKUs },
		func(child *saga.Run) string { return label.Output(child) }))

	play := sagatest.Play(nil, saga.Define("checkout", 1, saga.Pivot("charge", succeeds), ship), Order{SKUs: []string{"tea", "pot"}})
	fmt.Println(play.Child("ship").Run().Status)
	fmt.Println(ship.Output(play.Run()))
	// Output:
	// completed
	// a parcel of 2
}

func ExampleStep_Remind() {
	approve := saga.Await[Order, bool]("approve", 7*day, nil).
		Remind(day, saga.NoUndo("nudge", succeeds)).
		Remind(3*day, saga.NoUndo("escalate", succeeds))

	play := sagatest.Play(nil, saga.Define("refund", 1, approve, saga.Pivot("repay", succeeds)), Order{})
	play.Advance(2 * day)
	if err := play.Signal("approve", true); err != nil {
		panic(err)
	}
	play.Advance(30 * day)
	fmt.Print(play.Calls())
	// Output:
	// +1d nudge: done
	// +2d repay: done
}

func ExampleStep_Default() {
	tip := saga.Await[Order, int]("tip", day, nil).Default(100)

	run := sagatest.Play(nil, saga.Define("ride", 1, tip, saga.Pivot("charge", succeeds)), Order{}).Finish()
	fmt.Println(run.Status, tip.Output(run))
	// Output: completed 100
}
