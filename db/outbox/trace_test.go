package outbox_test

import (
	"context"
	"fmt"
	"maps"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/internal/tracing"
)

func TestAnEventCarriesItsTraceContextAndOperatorsSeeNoBaggage(t *testing.T) {
	f := setUp(t, hasty())
	trace := tracing.Context{Parent: "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01", State: "vendor=7", Baggage: "session=s3cret-value"}
	ctx := trace.Into(t.Context())
	require.NoError(t, pgx.BeginFunc(ctx, f.pool, func(tx pgx.Tx) error { return f.Write(ctx, tx, event("a", 1)) }))
	published := make(chan map[string]string, 1)
	f.relay(&broker{refuse: func(_ context.Context, e outbox.Event) error {
		published <- maps.Clone(e.Headers)
		return fmt.Errorf("nats://app:pw@mq refused s3cret-value: %w", outbox.ErrPoison)
	}})
	require.Equal(t, map[string]string{"traceparent": trace.Parent, "tracestate": trace.State, "baggage": trace.Baggage}, <-published)
	f.until("it is parked", func() bool { return f.lag().Parked == 1 })
	require.Contains(t, f.held()[0].LastError, "nats://[hidden]@mq refused [hidden]")
	require.NotContains(t, fmt.Sprint(f.held()), "s3cret")
}
