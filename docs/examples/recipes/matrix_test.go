package recipes_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/docs/examples/recipes"
	"github.com/oxbow/oxbow/jobs/sagatest"
	"github.com/oxbow/oxbow/saga"
)

var quick = sagatest.Config{Mixes: 5}

func TestTheBuyerPaysForWhatIsSentUnderEveryFault(t *testing.T) {
	t.Parallel()
	sagatest.RunWith(t, quick, func(t *testing.T) sagatest.Case[recipes.Basket] {
		w, two := newWorld(nil), recipes.Basket{Parcels: basket.Parcels[:2]}
		return sagatest.Case[recipes.Basket]{Saga: recipes.MarketOrder(w), Input: two, Check: func(*saga.Run) {
			owed := 0
			for _, p := range two.Parcels {
				sent := w.books["parcel from "+p.Seller]
				require.Equal(t, sent, w.books["stock of "+p.Seller])
				require.Equal(t, sent, w.books["pickup at "+p.Seller])
				owed += sent * p.Cents
			}
			require.Equal(t, owed, w.books["charged"]-w.books["refunded"])
		}}
	})
}

func TestOneProviderIsPaidUnderEveryFault(t *testing.T) {
	t.Parallel()
	sagatest.RunWith(t, quick, func(t *testing.T) sagatest.Case[recipes.Purchase] {
		w := newWorld(nil)
		return sagatest.Case[recipes.Purchase]{Saga: recipes.Checkout(w), Input: recipes.Purchase{Cents: 500}, Check: func(run *saga.Run) {
			switch {
			case run.Status == saga.Compensated:
				require.Empty(t, w.books)
			case len(run.Dropped) > 0:
				require.Equal(t, books{"stock": 1, "bank": 500, "bank receipt": 1}, w.books)
			default:
				require.Equal(t, books{"stock": 1, "card": 500, "card receipt": 1}, w.books)
			}
		}}
	})
}

func TestARefundIsPaidOnceOrNotAtAllUnderEveryFault(t *testing.T) {
	t.Parallel()
	sagatest.RunWith(t, quick, func(t *testing.T) sagatest.Case[recipes.Claim] {
		w := newWorld(nil)
		return sagatest.Case[recipes.Claim]{
			Saga: recipes.Refund(w, 100), Input: recipes.Claim{Cents: 500},
			Signals:  map[string]any{"approve": recipes.Verdict{Approved: true}},
			Rejected: map[string]any{"approve": recipes.Verdict{}},
			Check: func(run *saga.Run) {
				require.Equal(t, map[saga.Status]books{saga.Completed: {"review": 1, "repaid": 500}, saga.Compensated: {}}[run.Status], w.books)
			},
		}
	})
}

func TestADisputedSaleIsNeverPaidUnderAnyFault(t *testing.T) {
	t.Parallel()
	sagatest.RunWith(t, quick, func(t *testing.T) sagatest.Case[recipes.Sale] {
		w := newWorld(nil)
		return sagatest.Case[recipes.Sale]{
			Saga: recipes.Payout(w), Input: recipes.Sale{Cents: 500}, Want: saga.Compensated,
			Signals: map[string]any{"dispute": recipes.Dispute{Reason: "broken"}},
			Check: func(run *saga.Run) {
				if run.Status == saga.Compensated {
					require.Empty(t, w.books)
					return
				}
				require.NotContains(t, string(run.Outputs["dispute"]), "broken")
				require.Equal(t, books{"earmarked": 500, "paid": 500}, w.books)
			},
		}
	})
}

func TestAMonthIsChargedAtMostOnceUnderEveryFault(t *testing.T) {
	t.Parallel()
	sagatest.RunWith(t, quick, func(t *testing.T) sagatest.Case[recipes.Subscription] {
		w := newWorld(nil)
		return sagatest.Case[recipes.Subscription]{Saga: recipes.Renewal(w), Input: monthly, Check: func(run *saga.Run) {
			switch {
			case run.Status == saga.Completed:
				require.Equal(t, books{"collected": 900, "months": 1}, w.books)
			case run.Cause.Code == saga.CodeCancelled:
				require.Empty(t, w.books)
			default:
				require.Equal(t, books{"suspended": 1}, w.books)
			}
		}}
	})
}

func TestEachContactIsWholeOrAbsentUnderEveryFault(t *testing.T) {
	t.Parallel()
	sagatest.RunWith(t, quick, func(t *testing.T) sagatest.Case[recipes.Feed] {
		w := newWorld(nil)
		all, one := recipes.Import(w)
		return sagatest.Case[recipes.Feed]{Saga: all, Children: []saga.Runnable{one}, Check: func(run *saga.Run) {
			whole := 0
			for _, email := range []string{"ann", "bob", "cy"} {
				require.Equal(t, w.books["invitation to "+email], w.books["account of "+email])
				whole += w.books["account of "+email]
			}
			if run.Status == saga.Completed {
				require.Equal(t, 3-len(run.Dropped), whole)
			}
		}}
	})
}
