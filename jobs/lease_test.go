package jobs_test

import (
	"bytes"
	"context"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/saga"
)

// leaseConn swallows all that is sent once silent is set, as a dropped route does.
type leaseConn struct {
	net.Conn
	first  *atomic.Pointer[leaseConn]
	silent atomic.Bool
}

func (c *leaseConn) Write(data []byte) (int, error) {
	if c.silent.Load() {
		return len(data), nil
	}
	if bytes.Contains(data, []byte("WITH renewed AS")) {
		c.first.CompareAndSwap(nil, c)
	}
	return c.Conn.Write(data)
}

func TestOneSilentConnectionCostsNoLease(t *testing.T) {
	t.Parallel()
	g, plain := newGate(), ct.Pool(t)
	var first atomic.Pointer[leaseConn]
	cfg := plain.Config()
	dial := cfg.ConnConfig.DialFunc
	cfg.ConnConfig.TLSConfig, cfg.ConnConfig.Fallbacks = nil, nil
	cfg.ConnConfig.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		return &leaseConn{Conn: conn, first: &first}, err
	}
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(pool.Close)

	def := saga.Define("s", 1, saga.Pivot("p", g.do).Timeout(time.Hour).Retry(once))
	client := ct.Start(t, pool, ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("r", order{}))
	<-g.entered
	ct.Start(t, plain, ct.Sagas(def))
	first.Load().silent.Store(true)
	defer first.Load().Close()
	pgtest.Eventually(t, "the peer has had time to take over", func() bool {
		return ct.Count(t, plain, "SELECT count(*) FROM oxbow.workers WHERE beat_at > started_at + interval '9 seconds'") > 0
	})
	run, err := client.Get(t.Context(), id)
	require.NoError(t, err)
	require.Equal(t, saga.Running, run.Status, "cause: %+v", run.Cause)
	g.answer <- nil
	require.Equal(t, 1, ct.Wait(t, client, id, saga.Completed).Steps[0].Attempts)
}
