package jobs_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func ExampleMiddleware() {
	ctx := context.Background()
	report := func(ctx context.Context, call jobs.HandlerCall, next func(context.Context) error) error {
		err := next(ctx)
		if err != nil {
			fmt.Printf("%s %s, %s of %s, attempt %d: %v\n", call.Name, call.Ref, call.Op, call.Step, call.Attempt, err)
		}
		return err
	}
	payment := saga.Define("payment", 1, saga.Pivot("charge", func(context.Context, saga.Call[int]) (string, error) {
		return "", saga.Fail(errors.New("declined"))
	}))
	client, _, stop := exampleClientWith(ctx, jobs.Config{Sagas: []saga.Runnable{payment}, Middleware: []jobs.Middleware{report}})
	defer stop()

	run, err := client.Enqueue(ctx, payment.Request("order-1", 4900))
	check(err)
	_, err = client.Wait(ctx, run.ID)
	check(err)
	// Output: payment order-1, do of charge, attempt 1: declined
}
