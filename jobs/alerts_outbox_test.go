package jobs_test

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
)

func TestOutboxTroubleIsRaisedOnceAndClearedWhenItEnds(t *testing.T) {
	t.Parallel()
	pool, p := clienttest.Pool(t), &pager{}
	// A service that has an outbox and no sagas, on two replicas.
	cfg := jobs.WithQuickAlerts(jobs.Config{OnAlert: p.accept, DashboardURL: "https://ops.example.com/oxbow"}, time.Minute)
	client := clienttest.Start(t, pool, cfg)
	clienttest.Start(t, pool, cfg)
	box := sure(outbox.New(pool, outbox.Config{MaxBackoff: time.Millisecond, Logger: slog.New(slog.DiscardHandler)}))(t)
	onlyOpen := func(code string) (found jobs.Alert) {
		pgtest.Eventually(t, "the one open alert is "+code, func() bool {
			open := p.open()
			for _, found = range open {
			}
			return len(open) == 1 && found.Code == code
		})
		require.Equal(t, jobs.AlertOutbox, found.Kind)
		require.NotContains(t, found.Message, "hunter22")
		return found
	}

	require.NoError(t, pgx.BeginFunc(t.Context(), pool, func(tx pgx.Tx) error {
		event := outbox.Event{Topic: "order.paid", Key: "k", Payload: []byte(`{"password":"hunter22"}`)}
		return box.Write(t.Context(), tx, event, event)
	}))
	backlog := onlyOpen("backlog")
	require.Equal(t, "the outbox has events that are not going out", backlog.Summary())
	require.Contains(t, backlog.Message, "no relay is running")
	require.Equal(t, "https://ops.example.com/oxbow/alerts?kind=outbox", backlog.URL)

	var refusal atomic.Pointer[error]
	refusal.Store(new(errors.New("the broker is down, hunter22")))
	stopped := make(chan error)
	go func() {
		stopped <- box.Relay(t.Context(), outbox.PublisherFunc(func(context.Context, outbox.Event) error { return *refusal.Load() }))
	}()
	t.Cleanup(func() { require.NoError(t, <-stopped) })
	require.Contains(t, onlyOpen("failing").Message, "the broker is down")

	refusal.Store(&outbox.ErrPoison)
	require.Contains(t, onlyOpen("parked").Message, "order.paid")
	require.Len(t, sure(client.Alerts(t.Context(), jobs.AlertFilter{Kind: jobs.AlertOutbox}))(t), 1)

	refusal.Store(new(error))
	sure(box.RetryParked(t.Context(), outbox.By{Actor: "on-call", Reason: "mended"}))(t)
	pgtest.Eventually(t, "all is clear", func() bool { return len(p.open()) == 0 })
}
