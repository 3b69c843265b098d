package recipes_test

import (
	"fmt"

	"github.com/oxbow/oxbow/docs/examples/recipes"
	"github.com/oxbow/oxbow/jobs/sagatest"
)

var basket = recipes.Basket{Parcels: []recipes.Parcel{{Seller: "ann", Cents: 100}, {Seller: "bob", Cents: 20}, {Seller: "cy", Cents: 3}}}

func ExampleMarketOrder() {
	w := newWorld(map[string]int{"consent of bob": always, "parcel from cy": always})
	run := sagatest.Play(nil, recipes.MarketOrder(w), basket).Run()
	fmt.Println(run.Status, w.books)
	for _, part := range run.Dropped {
		fmt.Println(part.ID, "at", part.Cause.Step+":", part.Cause.Message)
	}
	// Output:
	// completed map[charged:103 parcel from ann:1 pickup at ann:1 refunded:3 stock of ann:1]
	// offer.1 at ask.1: consent of bob is refused
	// deliver.1 at dispatch.1: parcel from cy is refused
}

func ExampleCheckout() {
	w := newWorld(map[string]int{"card": always})
	fmt.Print(sagatest.Play(nil, recipes.Checkout(w), recipes.Purchase{Cents: 500}).Calls())
	fmt.Println(w.books)
	// Output:
	// +0s stock: done
	// +0s card: failed
	// +0s bank: done
	// +0s receipt: done
	// map[bank:500 bank receipt:1 stock:1]
}

func ExampleRefund() {
	play := sagatest.Play(nil, recipes.Refund(newWorld(nil), 100), recipes.Claim{Cents: 500})
	run := play.Finish()
	fmt.Print(play.Calls())
	fmt.Println(run.Status, run.Cause.Code)
	// Output:
	// +0s review: done
	// +1d nudge: done
	// +3d escalate: done
	// +7d review:undo: done
	// compensated expired
}

func ExamplePayout() {
	play := sagatest.Play(nil, recipes.Payout(newWorld(nil)), recipes.Sale{Cents: 500})
	play.Finish()
	fmt.Print(play.Calls())
	// Output:
	// +0s earmark: done
	// +14d pay: done
}

func ExampleRenewal() {
	w := newWorld(map[string]int{"collected": always})
	play := sagatest.Play(nil, recipes.Renewal(w), recipes.Subscription{Customer: "ann", Cents: 900})
	run := play.Finish()
	fmt.Print(play.Calls())
	fmt.Println(run.Status, w.books)
	// Output:
	// +0s charge.0: failed
	// +1d charge.1: failed
	// +3d charge.2: failed
	// +7d charge.3: failed
	// +7d finally: done
	// compensated map[suspended:1]
}

func ExampleImport() {
	all, _ := recipes.Import(newWorld(map[string]int{"invitation to bob": always}))
	play := sagatest.Play(nil, all, recipes.Feed{Name: "crm"})
	for _, child := range play.Children() {
		fmt.Println(string(child.Run().Input), child.Run().Status, child.Calls().Names())
	}
	fmt.Println(play.Run().Status, "without", play.Run().Dropped[0].ID)
	// Output:
	// {"email":"ann"} completed [account invite]
	// {"email":"bob"} compensated [account invite account:undo]
	// {"email":"cy"} completed [account invite]
	// completed without contact.0.1
}
