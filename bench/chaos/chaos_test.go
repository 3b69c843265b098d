package main

import (
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/saga"
)

func TestMain(m *testing.M) {
	becomeWorkerIfAsked()
	os.Exit(m.Run())
}

func TestAShortStormLeavesTheLedgerBalanced(t *testing.T) {
	var report strings.Builder
	err := run(t.Context(), 10_000, rand.Uint64N(1e9), &report)
	t.Log(report.String())
	require.NoError(t, err)
	for _, f := range faults {
		require.NotContains(t, report.String(), f.name+": 0")
	}
}

func TestTheAuditNoticesARepeatedEffect(t *testing.T) {
	pool := ct.Pool(t)
	require.NoError(t, openBank(t.Context(), pool))
	def := transferSaga(pool)
	ct.Run(t, ct.Start(t, pool, ct.Sagas(def)), def.Request("r", transfer{From: 1, To: 2, Amount: 5}), saga.Completed)
	require.NoError(t, audit(t.Context(), pool, 1, io.Discard))

	_, err := pool.Exec(t.Context(), "INSERT INTO entries VALUES ('r', 'credit', 2, 5); UPDATE accounts SET balance = balance + 5 WHERE id = 2")
	require.NoError(t, err)
	err = audit(t.Context(), pool, 2, io.Discard)
	for _, want := range []string{"unfinished or missing: 1", "made or lost: 5", "applied twice: 1", "neither whole nor undone: 1"} {
		require.ErrorContains(t, err, want)
	}
}
