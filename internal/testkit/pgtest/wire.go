package pgtest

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

// Wire sits in a pool's connections and spoils the traffic that a test names.
type Wire struct {
	// CutAfter loses the reply to the next request that holds this text.
	CutAfter atomic.Pointer[string]
	// CutBefore loses the next request that holds this text.
	CutBefore atomic.Pointer[string]
	// CutReply loses the next reply that holds this text.
	CutReply atomic.Pointer[string]
	// Cuts counts the requests and replies lost. With Sever set, nothing is sent after the first.
	Cuts  atomic.Int32
	Sever atomic.Bool
	// Deafen makes so many of Oxbow's listening connections swallow all they receive.
	Deafen  atomic.Int32
	Listens atomic.Int32
	// Received counts the bytes of replies.
	Received atomic.Int64
	Stall    atomic.Pointer[Stall]
}

// Stall delays every request and reply that holds Text until Over is closed.
type Stall struct {
	Text string
	Over chan struct{}
	Met  atomic.Bool
}

func (s *Stall) delay(data []byte) {
	if s != nil && bytes.Contains(data, []byte(s.Text)) {
		s.Met.Store(true)
		<-s.Over
	}
}

// Wired returns a pool like pool, with a Wire in it.
func Wired(t *testing.T, pool *pgxpool.Pool) (*pgxpool.Pool, *Wire) {
	t.Helper()
	w, cfg := &Wire{}, pool.Config()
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
	wire     *Wire
	doomed   atomic.Bool
	listener atomic.Int32 // which listening connection this is, from 1
}

func hit(trap *atomic.Pointer[string], data []byte) bool {
	text := trap.Load()
	return text != nil && bytes.Contains(data, []byte(*text)) && trap.CompareAndSwap(text, nil)
}

func (c *wiredConn) Write(data []byte) (int, error) {
	c.wire.Stall.Load().delay(data)
	if c.wire.Sever.Load() && c.wire.Cuts.Load() > 0 || hit(&c.wire.CutBefore, data) {
		c.wire.Cuts.Add(1)
		_ = c.Close()
		return 0, io.ErrClosedPipe
	}
	if hit(&c.wire.CutAfter, data) {
		c.doomed.Store(true)
	}
	if bytes.Contains(data, []byte(`.oxbow_probe";`)) {
		c.listener.Store(c.wire.Listens.Add(1))
	}
	return c.Conn.Write(data)
}

func (c *wiredConn) Read(data []byte) (int, error) {
	for {
		n, err := c.Conn.Read(data)
		c.wire.Received.Add(int64(n))
		c.wire.Stall.Load().delay(data[:n])
		if c.doomed.Load() || hit(&c.wire.CutReply, data[:n]) {
			c.wire.Cuts.Add(1)
			_ = c.Close()
			return 0, io.ErrUnexpectedEOF
		}
		if nth := c.listener.Load(); err != nil || nth == 0 || nth > c.wire.Deafen.Load() {
			return n, err
		}
	}
}
