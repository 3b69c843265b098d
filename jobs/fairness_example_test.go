package jobs_test

import (
	"context"
	"fmt"

	"github.com/oxbow/oxbow/saga"
)

func ExampleClient_Enqueue_tenant() {
	ctx := context.Background()
	checkout := saga.Define("checkout", 1, saga.Pivot("charge", func(context.Context, saga.Call[int]) (string, error) { return "charged", nil }))
	client, _, stop := exampleClient(ctx, checkout)
	defer stop()

	req := checkout.Request("acme/order-1", 4900)
	req.Tenant, req.Priority = "acme", saga.High
	run, err := client.Enqueue(ctx, req)
	check(err)
	fmt.Println(run.Tenant, run.Priority)
	// Output: acme 1
}
