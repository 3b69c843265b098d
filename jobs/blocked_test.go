package jobs_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestManySignalsInAnOpenTransactionHoldUpNoOtherSaga(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	waits := saga.Define("waits", 1, approval(time.Millisecond))
	other := saga.Define("other", 1, d.step("a"), d.step("b"), d.step("c"), d.step("d"), d.step("e"))
	log := ct.NewLog(t)
	client := ct.New(t, pool, jobs.Config{Sagas: []saga.Runnable{waits, other}, Logger: log.Logger()})
	runs, err := client.EnqueueMany(t.Context(), numbered(waits, 300))
	require.NoError(t, err)
	tx := begin(t, pool)
	for _, run := range runs {
		require.NoError(t, client.SignalTx(t.Context(), tx, run.ID, "approve", "yes"))
	}
	require.NoError(t, client.Start(t.Context()))
	pgtest.Eventually(t, "expiries wait for the transaction", func() bool {
		return strings.Contains(log.String(), "lock timeout")
	})
	began := time.Now()
	ct.Run(t, client, other.Request("r", order{}), saga.Completed)
	require.Less(t, time.Since(began), 15*time.Second)
	require.NoError(t, tx.Commit(t.Context()))
	ct.Wait(t, client, runs[0].ID, saga.Completed)
}
