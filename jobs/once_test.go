package jobs_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestAnOnlyAttemptThatStopCutsShortGoesToAPerson(t *testing.T) {
	t.Parallel()
	g, pool := newGate(), ct.Pool(t)
	def := saga.Define("s", 1, saga.Pivot("mail", g.do).Retry(once))
	client := ct.Start(t, pool, ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	<-g.entered
	peer := ct.Start(t, pool, ct.Sagas(def))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, client.Stop(ended), context.Canceled)

	require.Equal(t, saga.CodeInDoubt, ct.Wait(t, peer, id, saga.Stuck).Cause.Code)
	require.Empty(t, g.entered)
}

func TestAnAcceptedActionAndUndoAreSettledByTheirUUIDs(t *testing.T) {
	t.Parallel()
	uuids, d := make(chan string, 10), &diary{}
	accept := func(c saga.Call[order]) error {
		uuids <- c.UUID()
		return saga.Accepted(time.Millisecond)
	}
	hold := saga.Compensatable("hold",
		func(_ context.Context, c saga.Call[order]) (string, error) { return "", accept(c) },
		func(_ context.Context, u saga.Undo[order, string]) error { return accept(u.Call) }).Retry(hasty).UndoRetry(hasty)
	def := saga.Define("s", 1, hold, saga.Pivot("pay", d.do(saga.Fail(nil))))
	pool := ct.Pool(t)
	client, webhooks := ct.Start(t, pool, ct.Sagas(def)), ct.New(t, pool, jobs.Config{})
	id := ct.Enqueue(t, client, def.Request("r", order{}))

	action := <-uuids
	require.EqualValues(t, 4, uuid.MustParse(action).Version())
	ct.Until(t, client, id, "three rechecks pass", func(run *saga.Run) bool { return run.Revision > 3 })
	require.ErrorIs(t, webhooks.Settle(t.Context(), action[:24]+"000000000000", "held", nil), jobs.ErrNotFound)
	require.NoError(t, webhooks.Settle(t.Context(), strings.ToUpper(action), "held", nil))

	undo := <-uuids
	require.NotEqual(t, action, undo)
	require.NoError(t, webhooks.Settle(t.Context(), undo, nil, nil))
	require.Equal(t, "held", hold.Output(ct.Wait(t, client, id, saga.Compensated)))
	require.Empty(t, uuids)
}
