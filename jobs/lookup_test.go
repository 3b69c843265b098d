package jobs_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/saga"
)

func never(saga.Call[order]) bool { return false }

func TestAMissingOutputAskedForOnAnotherGoroutineCancelsTheCall(t *testing.T) {
	t.Parallel()
	quote := saga.NoUndo("quote", (&diary{}).do()).When(never)
	live := make(chan bool, 1)
	charge := saga.Pivot("charge", func(ctx context.Context, c saga.Call[order]) (price string, _ error) {
		var wg sync.WaitGroup
		wg.Go(func() { price = quote.Output(c) })
		wg.Wait()
		live <- ctx.Err() == nil
		return price, nil
	})
	def := saga.Define("s", 1, quote, charge)
	run := ct.Run(t, ct.Start(t, ct.Pool(t), ct.Sagas(def)), def.Request("r", order{}), saga.Stuck)
	require.False(t, <-live)
	require.Contains(t, run.Cause.Message, "use Lookup")
}

func TestLookupFindsOnlyResultsThatStand(t *testing.T) {
	t.Parallel()
	d := &diary{}
	skipped, kept := d.step("skipped").When(never), saga.NoUndo("kept", d.do())
	var held *saga.Step[order, string]
	look := func(who string, src saga.Source) {
		for _, step := range []*saga.Step[order, string]{skipped, kept, held} {
			if out, ok := step.Lookup(src); ok {
				who += " " + out
			}
		}
		d.add(who)
	}
	held = saga.Compensatable("held", d.do(), func(_ context.Context, u saga.Undo[order, string]) error { look("undo sees", u); return nil })
	pay := saga.Pivot("pay", func(_ context.Context, c saga.Call[order]) (string, error) {
		look("pay sees", c)
		return "", saga.Fail(nil)
	})
	def := saga.Define("s", 1, skipped, kept, held, pay).
		Finally(func(_ context.Context, e saga.Ended[order]) error { look("finally sees", e); return nil })
	look("the run has", ct.Run(t, ct.Start(t, ct.Pool(t), ct.Sagas(def)), def.Request("r", order{}), saga.Compensated))
	require.Equal(t, []string{"kept", "held", "pay sees kept held", "undo sees kept held", "finally sees kept", "the run has kept"}, d.all())
}
