package jobs_test

import (
	"context"
	"errors"
	"log"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func ExampleServiceConfig() {
	var pool *pgxpool.Pool // from pgxpool.New
	charge := func(context.Context, saga.Call[order]) (string, error) { return "receipt", nil }

	checkout := saga.Define("checkout", 1, saga.Pivot("charge", charge).Service("payments"))
	client, err := jobs.NewClient(pool, jobs.Config{
		Sagas: []saga.Runnable{checkout},
		Services: map[string]jobs.ServiceConfig{
			"payments": {Concurrency: 20, Rate: 100},
		},
	})
	if err != nil {
		log.Fatal(err)
	}

	ctx := jobs.WithActor(context.Background(), "on-call", "runbook")
	if err := client.PauseService(ctx, "payments", "the provider's maintenance window"); err != nil {
		log.Fatal(err)
	}
}

func TestServiceThatAnswersLaterIsSettledByKey(t *testing.T) {
	t.Parallel()
	keys := make(chan string, 2)
	submit := func(_ context.Context, key string) error { keys <- key; return nil }
	transfer := saga.Pivot("transfer", func(ctx context.Context, c saga.Call[order]) (string, error) {
		if err := submit(ctx, c.Key); err != nil {
			return "", err
		}
		return "", saga.Pending(time.Hour)
	}).Service("bank")
	def := saga.Define("pay", 1, transfer)
	client := clienttest.Start(t, clienttest.Pool(t), clienttest.Sagas(def))
	onWebhook := func(ctx context.Context, key, reference string, accepted bool) error {
		if !accepted {
			return client.Settle(ctx, key, nil, saga.Fail(errors.New("the bank refused")))
		}
		return client.Settle(ctx, key, reference, nil)
	}

	id := clienttest.Enqueue(t, client, def.Request("1", order{}))
	pgtest.Eventually(t, "the transfer is submitted", func() bool { return len(keys) > 0 })
	key := <-keys
	require.NoError(t, onWebhook(t.Context(), key, "ref-1", true))
	require.Equal(t, "ref-1", transfer.Output(clienttest.Wait(t, client, id, saga.Completed)))
	require.NoError(t, onWebhook(t.Context(), key, "ref-1", true))
	require.ErrorIs(t, onWebhook(t.Context(), key, "", false), jobs.ErrConflict)
}
