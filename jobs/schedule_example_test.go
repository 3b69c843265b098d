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
	polled := make(chan string, 1)
	poll := saga.Define("poll", 1, saga.Retriable("fetch", func(_ context.Context, c saga.Call[string]) (time.Time, error) {
		id, tick, _ := jobs.TickOf(c.Ref)
		select {
		case polled <- id + " fetched " + c.Input:
		default:
		}
		return tick, nil
	}))
	client, _, stop := exampleClient(ctx, poll)
	defer stop()

	check(client.Schedule(ctx, jobs.Schedule{ID: "rates", Cron: "@every 1s", Request: poll.Request("", "EUR")}))
	fmt.Println(<-polled)
	check(client.Unschedule(ctx, "rates", "the example is over"))
	// Output: rates fetched EUR
}

func ExampleClient_ScheduleTx() {
	ctx := context.Background()
	renewal := saga.Define("renewal", 1, saga.Pivot("charge", func(_ context.Context, c saga.Call[int]) (string, error) {
		_, period, _ := jobs.TickOf(c.Ref)
		return "invoice for " + period.Format("January 2006"), nil
	}))
	client, pool, stop := exampleClient(ctx, renewal)
	defer stop()
	trialEnds := time.Date(2090, time.January, 31, 8, 0, 0, 0, time.UTC)

	check(pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		request := renewal.Request("", 900)
		request.Version = 0 // each month, the highest version that is served
		return client.ScheduleTx(ctx, tx, jobs.Schedule{
			ID: "renewal/ann", Cron: "@monthly", Zone: "Europe/Berlin", Anchor: trialEnds, Request: request,
		})
	}))
	s, err := client.GetSchedule(ctx, "renewal/ann")
	check(err)
	fmt.Println(s.State, s.NextAt)
	// Output: active 2090-01-31 08:00:00 +0000 UTC
}
