package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/internal/postgres"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// exampleClient starts a client on an empty database.
func exampleClient(ctx context.Context, sagas ...saga.Runnable) (*jobs.Client, *pgxpool.Pool, func()) {
	return exampleClientWith(ctx, jobs.Config{Sagas: sagas})
}

func exampleClientWith(ctx context.Context, cfg jobs.Config) (*jobs.Client, *pgxpool.Pool, func()) {
	cfg.Logger = slog.New(slog.DiscardHandler)
	database, err := postgres.Open(ctx)
	check(err)
	pool, err := pgxpool.New(ctx, database.URL)
	check(err)
	check(migrations.Up(ctx, pool, migrations.Config{}))
	client, err := jobs.NewClient(pool, cfg)
	check(err)
	check(client.Start(ctx))
	return client, pool, func() {
		check(client.Stop(ctx))
		pool.Close()
		check(database.Close())
	}
}

func ExampleClient_EnqueueTx() {
	ctx := context.Background()
	charge := saga.Pivot("charge", func(_ context.Context, c saga.Call[int]) (string, error) {
		return fmt.Sprintf("charged %d cents", c.Input), nil
	})
	payment := saga.Define("payment", 1, charge)
	client, pool, stop := exampleClient(ctx, payment)
	defer stop()

	var run *saga.Run
	check(pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) (err error) {
		// The application's own writes go in tx too. All commit, or none.
		run, err = client.EnqueueTx(ctx, tx, payment.Request("order-1", 4900))
		return err
	}))
	run, err := client.Wait(ctx, run.ID)
	check(err)
	fmt.Println(run.Status, charge.Output(run))
	// Output: completed charged 4900 cents
}

func ExampleClient_Signal() {
	ctx := context.Background()
	approve := saga.Await("approve", 48*time.Hour, func(_ saga.Call[int], approved bool) error {
		if !approved {
			return errors.New("turned down")
		}
		return nil
	})
	expense := saga.Define("expense", 1, approve)
	client, _, stop := exampleClient(ctx, expense)
	defer stop()

	run, err := client.Enqueue(ctx, expense.Request("claim-7", 120))
	check(err)
	check(client.Signal(ctx, run.ID, "approve", false))
	run, err = client.Wait(ctx, run.ID)
	check(err)
	fmt.Println(run.Status, run.Cause.Code, run.Cause.Message)
	// Output: compensated rejected turned down
}

func ExampleClient_Send() {
	ctx := context.Background()
	approve := saga.Await[int, string]("approve", 48*time.Hour, nil)
	expense := saga.Define("expense", 1, approve)
	client, _, stop := exampleClient(ctx, expense)
	defer stop()

	run, err := client.Enqueue(ctx, expense.Request("claim-7", 120))
	check(err)
	fmt.Println("created:", run.Created)
	check(client.Send(ctx, approve.Signal(expense, "claim-7", "finance")))
	run, err = client.Wait(ctx, run.ID)
	check(err)
	fmt.Println(run.Status, approve.Output(run))
	// Output:
	// created: true
	// completed finance
}

func ExampleClient_Resolve() {
	ctx := context.Background()
	payment := saga.Define("payment", 1, saga.Pivot("charge", func(context.Context, saga.Call[int]) (string, error) {
		return "", errors.New("connection reset")
	}).Retry(saga.Policy{MaxAttempts: 1}))
	client, _, stop := exampleClient(ctx, payment)
	defer stop()

	run, err := client.Enqueue(ctx, payment.Request("order-1", 4900))
	check(err)
	run, err = client.Wait(ctx, run.ID)
	check(err)
	fmt.Println(run.Status, run.Cause.Code)

	run, err = client.Resolve(ctx, run.ID, jobs.Resolution{
		Action: jobs.MarkDone, Revision: run.Revision, Output: []byte(`"ch_123"`),
		Actor: "on-call", Reason: "the provider's console shows the charge",
	})
	check(err)
	fmt.Println(run.Status)
	// Output:
	// stuck in_doubt
	// completed
}
