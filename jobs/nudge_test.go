package jobs_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/saga"
)

func TestASignalThatRacesTheFirstLookIsTriedAgainIfItGetsNoVerdict(t *testing.T) {
	t.Parallel()
	var looks atomic.Int32
	entered, leave := make(chan struct{}), make(chan struct{})
	def := saga.Define("s", 1, saga.Await("approve", 48*time.Hour, func(saga.Call[order], string) error {
		if looks.Add(1) == 1 {
			close(entered)
			<-leave
			panic("just once")
		}
		return nil
	}))
	pool := ct.Pool(t)
	blockedIn := func(statement string) {
		pgtest.Eventually(t, "it is blocked in "+statement, func() bool {
			return ct.Count(t, pool, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND strpos(query, $1) > 0", statement) > 0
		})
	}
	client := ct.Start(t, pool, ct.Sagas(def))
	signals, row := begin(t, pool), begin(t, pool)
	_, err := signals.Exec(t.Context(), "LOCK oxbow.signals")
	require.NoError(t, err)
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	blockedIn("SELECT payload, sender")
	_, err = row.Exec(t.Context(), "SELECT FROM oxbow.live FOR UPDATE")
	require.NoError(t, err)
	require.NoError(t, signals.Rollback(t.Context()))
	blockedIn("void AS") // the first look found nothing, and is yet to say so

	require.NoError(t, client.Signal(t.Context(), id, "approve", "yes"))
	<-entered
	require.NoError(t, row.Rollback(t.Context()))
	ct.Until(t, client, id, "it waits", func(run *saga.Run) bool { return run.Revision == 2 })
	close(leave)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	run, err := client.Wait(ctx, id)
	require.NoError(t, err)
	require.Equal(t, saga.Completed, run.Status)
}
