package recipes_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/docs/examples/recipes"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestUnsubscribingEndsTheScheduleAndTheDunning(t *testing.T) {
	t.Parallel()
	const id = "renewal/ann"
	ctx, renewal := t.Context(), recipes.Renewal(newWorld(map[string]int{"collected": always}))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(renewal))
	read := func() *jobs.StoredSchedule {
		schedule, err := client.GetSchedule(ctx, id)
		require.NoError(t, err)
		return schedule
	}
	first := time.Now().Add(day).Truncate(time.Second)
	require.NoError(t, recipes.Subscribe(ctx, client, renewal, monthly, first))
	require.WithinDuration(t, first, read().NextAt, 0)

	// The test cannot wait for a month, so it brings the ticks forward.
	require.NoError(t, client.Schedule(ctx, jobs.Schedule{ID: id, Cron: "@every 1s", Request: renewal.Request("", monthly)}))
	pgtest.Eventually(t, "a renewal has started", func() bool { return read().LastSagaID != "" })
	require.NoError(t, client.PauseSchedule(ctx, id, "to see which is the latest"))
	latest := read().LastSagaID

	require.NoError(t, recipes.Unsubscribe(ctx, client, "ann"))
	require.Equal(t, saga.CodeCancelled, ct.Wait(t, client, latest, saga.Compensated).Cause.Code)
	_, err := client.GetSchedule(ctx, id)
	require.ErrorIs(t, err, jobs.ErrNotFound)
}
