//go:build unix

package crashtest

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/postgres"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

const (
	waitingForStandby = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
	cancelThoseWaits  = "SELECT count(pg_cancel_backend(pid)) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
)

func TestARepeatIsNotAcknowledgedWhileTheSynchronousStandbyIsAway(t *testing.T) {
	t.Parallel()
	server := pgtest.Server(t, postgres.Options{})
	pool, _ := routed(t, server.URL)
	watch, c := pgtest.Connect(t, server.URL), newCheckout(0)
	worker, client := ct.Start(t, pool, ct.Sagas(c)), ct.New(t, pool, ct.Sagas(c))
	signalled, cancelled, finished := c.reserve(t, worker, 1), c.reserve(t, worker, 2), c.reserve(t, worker, 3)
	c.finish(t, worker, finished)
	require.NoError(t, worker.Stop(t.Context()))
	inTx := func(fn func(context.Context, pgx.Tx) error) func(context.Context) error {
		return func(ctx context.Context) error {
			return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return fn(ctx, tx) })
		}
	}
	repeats := map[string]func(context.Context) error{
		"Enqueue": func(ctx context.Context) error { _, err := client.Enqueue(ctx, c.Request("1", 1)); return err },
		"EnqueueMany": func(ctx context.Context) error {
			_, err := client.EnqueueMany(ctx, []saga.Request{c.Request("1", 1), c.Request("2", 2)})
			return err
		},
		"EnqueueTx": inTx(func(ctx context.Context, tx pgx.Tx) error {
			_, err := client.EnqueueTx(ctx, tx, c.Request("1", 1))
			return err
		}),
		"SQL": func(ctx context.Context) error {
			_, err := pool.Exec(ctx, "SELECT oxbow.enqueue('checkout', '1', '1')")
			return err
		},
		"Signal":   func(ctx context.Context) error { return client.Signal(ctx, signalled, "go", true) },
		"SignalTx": inTx(func(ctx context.Context, tx pgx.Tx) error { return client.SignalTx(ctx, tx, signalled, "go", true) }),
		"Cancel":   func(ctx context.Context) error { _, err := client.Cancel(ctx, cancelled, "no"); return err },
		"Settle":   func(ctx context.Context) error { return client.Settle(ctx, finished+":charge", 0, nil) },
		"Pause":    func(ctx context.Context) error { return client.Pause(ctx, "checkout", 0, "why not") },
		"Wait":     func(ctx context.Context) error { _, err := client.Wait(ctx, finished); return err },
	}
	for name, request := range repeats {
		require.NoError(t, request(t.Context()), name)
	}

	configure(t, server.URL, "synchronous_standby_names", "absent")
	pool.Reset()
	// The checkpointer is the last to hear, and commits wait only once it has.
	pgtest.Eventually(t, "commits wait", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		_, err := watch.Exec(ctx, "SELECT oxbow.flush()")
		return err != nil
	})
	for name, repeat := range repeats {
		pgtest.Eventually(t, "nobody waits", func() bool { return ct.Count(t, watch, cancelThoseWaits) == 0 })
		answered := make(chan error, 1)
		go func() { answered <- repeat(t.Context()) }()
		pgtest.Eventually(t, name+" waits for the standby", func() bool {
			require.Empty(t, answered, "%s was answered", name)
			return ct.Count(t, watch, waitingForStandby) > 0
		})
		pgtest.Eventually(t, name+" returns", func() bool { return ct.Count(t, watch, cancelThoseWaits) == 0 && len(answered) > 0 })
	}
}

func TestACommitWhoseWaitForTheStandbyIsCancelledIsNotAcknowledged(t *testing.T) {
	t.Parallel()
	server := pgtest.Server(t, postgres.Options{})
	pool, _ := routed(t, server.URL)
	watch, c := pgtest.Connect(t, server.URL), newCheckout(0)
	client := ct.Start(t, pool, ct.Sagas(c))
	configure(t, server.URL, "synchronous_standby_names", "absent")
	pgtest.Eventually(t, "commits wait", func() bool { return ct.Count(t, watch, waitingForStandby) > 0 })

	answered := make(chan error, 1)
	go func() {
		_, err := client.Enqueue(t.Context(), c.Request("1", 1).At(time.Now().Add(time.Hour)))
		answered <- err
	}()
	pgtest.Eventually(t, "it returns", func() bool { return ct.Count(t, watch, cancelThoseWaits) >= 0 && len(answered) > 0 })
	require.ErrorContains(t, <-answered, "synchronous standby")
	configure(t, server.URL, "synchronous_standby_names", "")
}

func TestWorkersThatReconnectToAReadOnlyServerRecoverWhenItIsOver(t *testing.T) {
	t.Parallel()
	server := pgtest.Server(t, postgres.Options{})
	execute(t, server.URL, "CREATE DATABASE app")
	pool, _ := routed(t, strings.Replace(server.URL, "/postgres?", "/app?", 1))
	c, log := newCheckout(0), ct.NewLog(t)
	client := ct.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{c}, Logger: log.Logger()})
	id := c.reserve(t, client, 1)

	execute(t, server.URL, "ALTER DATABASE app SET default_transaction_read_only = on",
		"SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = 'app'")
	pgtest.Eventually(t, "a saga can still be read", func() bool { _, err := client.Get(t.Context(), id); return err == nil })
	pgtest.Eventually(t, "a write is refused", func() bool {
		_, err := client.Cancel(t.Context(), id, "no")
		require.Error(t, err)
		return strings.Contains(err.Error(), "read-only")
	})
	execute(t, server.URL, "ALTER DATABASE app RESET default_transaction_read_only")

	pgtest.Eventually(t, "a write is taken", func() bool { return client.Signal(t.Context(), id, "go", true) == nil })
	ct.Wait(t, client, id, saga.Completed)
	c.finish(t, client, c.reserve(t, client, 2))
}
