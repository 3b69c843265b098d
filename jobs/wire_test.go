package jobs_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
)

// wire sits in a pool's connections and spoils the traffic that a test names.
type wire struct {
	// cutAfter loses the reply to the next request that holds this text.
	cutAfter atomic.Pointer[string]
	// cutReply loses the next reply that holds this text.
	cutReply atomic.Pointer[string]
	// deafen makes so many of Oxbow's listening connections swallow all they receive.
	deafen  atomic.Int32
	listens atomic.Int32
	// deafenRiver does that to River's, for good.
	deafenRiver atomic.Bool
}

func wired(t *testing.T, pool *pgxpool.Pool) (*pgxpool.Pool, *wire) {
	t.Helper()
	w, cfg := &wire{}, pool.Config()
	dial := cfg.ConnConfig.DialFunc
	cfg.ConnConfig.TLSConfig, cfg.ConnConfig.Fallbacks = nil, nil
	cfg.ConnConfig.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		return &wiredConn{Conn: conn, wire: w}, err
	}
	spoiled, err := pgxpool.NewWithConfig(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(spoiled.Close)
	return spoiled, w
}

type wiredConn struct {
	net.Conn
	wire     *wire
	doomed   atomic.Bool
	rivers   atomic.Bool
	listener atomic.Int32 // which listening connection this is, from 1
}

func hit(trap *atomic.Pointer[string], data []byte) bool {
	text := trap.Load()
	return text != nil && bytes.Contains(data, []byte(*text)) && trap.CompareAndSwap(text, nil)
}

func (c *wiredConn) Write(data []byte) (int, error) {
	if hit(&c.wire.cutAfter, data) {
		c.doomed.Store(true)
	}
	if bytes.Contains(data, []byte(`.oxbow_probe";`)) {
		c.listener.Store(c.wire.listens.Add(1))
	} else if bytes.Contains(data, []byte(`LISTEN "oxbow.river_`)) {
		c.rivers.Store(true)
	}
	return c.Conn.Write(data)
}

func (c *wiredConn) Read(data []byte) (int, error) {
	for {
		n, err := c.Conn.Read(data)
		if c.doomed.Load() || hit(&c.wire.cutReply, data[:n]) {
			_ = c.Close()
			return 0, io.ErrUnexpectedEOF
		}
		if err == nil && c.rivers.Load() && c.wire.deafenRiver.Load() {
			continue
		}
		if nth := c.listener.Load(); err != nil || nth == 0 || nth > c.wire.deafen.Load() {
			return n, err
		}
	}
}
