//go:build system && unix

package outbox_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/internal/postgres"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

func TestEverythingWorksBehindPgBouncer(t *testing.T) {
	t.Parallel()
	pool := pgtest.Connect(t, pgtest.PgBouncer(t, pgtest.Server(t, postgres.Options{TCP: true}).URL, pgtest.ForgetSessions))
	f := on(t, pool, outbox.Config{})
	b := &broker{refuse: func(_ context.Context, e outbox.Event) error {
		if e.Key == "bad" {
			return outbox.ErrPoison
		}
		return nil
	}}
	f.relay(b)
	f.relay(batches{b})
	f.write(grid(200, 5)...)
	f.write(event("bad", 1))
	f.until("the poison is parked", func() bool { return f.lag().Parked == 1 })
	require.NoError(t, f.Discard(t.Context(), f.held()[0].Number, operator))
	f.drained()
	requireInOrder(t, b.events(), 1000)
}
