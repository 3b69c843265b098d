package jobs_test

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func ExampleClient_Schedule() {
	ctx := context.Background()
	charged := make(chan string, 1)
	renewal := saga.Define("renewal", 1, saga.Pivot("charge", func(_ context.Context, c saga.Call[int]) (string, error) {
		subscription, period, _ := jobs.TickOf(c.Ref)
		charged <- fmt.Sprintf("charged %s %d cents", subscription, c.Input)
		return "invoice for " + period.Format("January 2006"), nil
	}))
	client, pool, stop := exampleClient(ctx, renewal)
	defer stop()
	trialEnds := time.Now().Add(3 * time.Second)

	request := renewal.Request("", 900)
	request.Version = 0 // each month, the highest version that is served
	check(pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		// The subscription's own row goes in tx too.
		return client.ScheduleTx(ctx, tx, jobs.Schedule{
			ID: "renewal/ann", Cron: "@monthly", Zone: "Europe/Berlin", Anchor: trialEnds, Request: request,
		})
	}))
	fmt.Println(<-charged)

	check(client.Unschedule(ctx, "renewal/ann", "she cancelled"))
	// Output: charged renewal/ann 900 cents
}
