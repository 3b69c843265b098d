package recipes_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/docs/examples/recipes"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/jobs/sagatest"
	"github.com/oxbow/oxbow/saga"
)

func TestAnOrderThatNoSellerAcceptsIsNotCharged(t *testing.T) {
	w := newWorld(map[string]int{"consent of ann": always, "stock of bob": always, "consent of cy": always})
	run := sagatest.Play(t, recipes.MarketOrder(w), basket).Run()
	require.Equal(t, saga.Compensated, run.Status)
	require.Len(t, run.Dropped, 3)
	require.Empty(t, w.books)
}

func TestADeclinedChargeReleasesTheSellersWhoAccepted(t *testing.T) {
	w := newWorld(map[string]int{"consent of bob": always, "charged": always})
	play := sagatest.Play(t, recipes.MarketOrder(w), basket)
	require.Equal(t, saga.Compensated, play.Run().Status)
	require.Equal(t, []string{"reserve.1", "reserve.1:undo"}, play.Calls("reserve.1").Names())
	require.Empty(t, w.books)
}

func TestACardInDoubtNeverLeadsToTheBank(t *testing.T) {
	w := newWorld(nil)
	w.silent = "card"
	play := sagatest.Play(t, recipes.Checkout(w), recipes.Purchase{Cents: 500})
	run := play.Finish()
	require.Equal(t, saga.Stuck, run.Status)
	require.Equal(t, saga.CodeInDoubt, run.Cause.Code)

	w.silent = ""
	run, err := play.Resolve(jobs.Resolution{Action: jobs.Retry})
	require.NoError(t, err)
	require.NoError(t, run.Err())
	require.Empty(t, play.Calls("bank"))
	require.Equal(t, books{"stock": 1, "card": 500, "card receipt": 1}, w.books)
}

func TestAnUnreachableCardProviderLeadsToTheBankAtItsDeadline(t *testing.T) {
	w := newWorld(nil)
	w.unreachable = "card"
	play := sagatest.Play(t, recipes.Checkout(w), recipes.Purchase{Cents: 500})
	require.NoError(t, play.Finish().Err())
	require.Equal(t, "+2m0s bank: done\n", play.Calls("bank").String())
	require.Equal(t, books{"stock": 1, "bank": 500, "bank receipt": 1}, w.books)
}

func TestAnApprovalOnTheSecondDayIsNeverEscalated(t *testing.T) {
	desk := newWorld(nil)
	play := sagatest.Play(t, recipes.Refund(desk, 100), recipes.Claim{Cents: 500})
	play.Advance(2 * day)
	require.NoError(t, play.Signal("approve", recipes.Verdict{Approved: true, Reviewer: "ann"}))
	play.Advance(30 * day)

	require.Equal(t, saga.Completed, play.Run().Status)
	require.Len(t, play.Calls("nudge"), 1)
	require.Empty(t, play.Calls("escalate"))
	require.Equal(t, books{"review": 1, "repaid": 500}, desk.books)
}

func TestARefundAtTheLimitNeedsNobody(t *testing.T) {
	play := sagatest.Play(t, recipes.Refund(newWorld(nil), 100), recipes.Claim{Cents: 100})
	require.Equal(t, []string{"repay"}, play.Calls().Names())
}

func TestARefundThatIsTurnedDownIsNotPaid(t *testing.T) {
	w := newWorld(nil)
	play := sagatest.Play(t, recipes.Refund(w, 100), recipes.Claim{Cents: 101})
	require.NoError(t, play.Signal("approve", recipes.Verdict{Reviewer: "ann"}))
	require.Equal(t, &saga.Cause{Step: "approve", Code: saga.CodeRejected, Message: "turned down by ann"}, play.Finish().Cause)
	require.Empty(t, w.books)
}

func TestADisputeCountsUntilTheLastMoment(t *testing.T) {
	w := newWorld(nil)
	play := sagatest.Play(t, recipes.Payout(w), recipes.Sale{Cents: 500})
	play.Advance(14*day - time.Second)
	require.NoError(t, play.Signal("dispute", recipes.Dispute{}))
	require.Equal(t, "disputed", play.Finish().Cause.Code)
	require.Empty(t, w.books)
}

func TestALateDisputeIsToldThatItLost(t *testing.T) {
	play := sagatest.Play(t, recipes.Payout(newWorld(nil)), recipes.Sale{Cents: 500})
	play.Advance(14 * day)
	require.ErrorIs(t, play.Signal("dispute", recipes.Dispute{Reason: "broken"}), jobs.ErrConflict)
	require.NoError(t, play.Run().Err())
}

var monthly = recipes.Subscription{Customer: "ann", Cents: 900}

func TestARenewalStopsDunningOnceItIsPaid(t *testing.T) {
	w := newWorld(map[string]int{"collected": 2})
	play := sagatest.Play(t, recipes.Renewal(w), monthly)
	require.NoError(t, play.Finish().Err())
	require.Equal(t, "+0s charge.0: failed\n+1d charge.1: failed\n+3d charge.2: done\n", play.Calls("charge").String())
	require.Equal(t, books{"collected": 900, "months": 1}, w.books)
}

func TestARenewalCanBeCancelledAtAnyHour(t *testing.T) {
	for hour := range 7 * 24 {
		w := newWorld(map[string]int{"collected": 3})
		play := sagatest.Play(t, recipes.Renewal(w), monthly)
		play.Advance(time.Duration(hour) * time.Hour)
		tried := play.Calls("charge")
		require.Equal(t, jobs.CancelAccepted, play.Cancel("the customer left"))
		play.Advance(30 * day)
		require.Equal(t, saga.Compensated, play.Run().Status)
		require.Equal(t, tried, play.Calls("charge"))
		require.Empty(t, w.books)
	}
}

func TestACancelDuringAChargeWaitsForItsAnswer(t *testing.T) {
	for refusals, want := range []books{{"collected": 900, "months": 1}, {}} {
		w := newWorld(map[string]int{"collected": refusals})
		w.silent = "collected"
		play := sagatest.Play(t, recipes.Renewal(w), monthly)
		require.Equal(t, jobs.CancelPending, play.Cancel("the customer left"))
		w.silent = ""
		play.Finish()
		require.Equal(t, want, w.books)
		require.Empty(t, play.Calls("charge.1"))
	}
}

func TestACancelledImportLeavesNoContactHalfDone(t *testing.T) {
	w := newWorld(nil)
	w.unreachable = "invitation to bob"
	all, _ := recipes.Import(w)
	play := sagatest.Play(t, all, recipes.Feed{Name: "crm"})
	require.Equal(t, jobs.CancelAccepted, play.Cancel("wrong feed"))
	require.Equal(t, saga.Compensated, play.Run().Status)
	require.Equal(t, saga.Compensated, play.Child("onboard.0.1").Run().Status)
	require.Equal(t, books{"account of ann": 1, "invitation to ann": 1}, w.books)
	require.Equal(t, []string{"fetch.0"}, play.Calls("fetch").Names())
}
