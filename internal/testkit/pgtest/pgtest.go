// Package pgtest gives tests real Postgres. It needs no TestMain, and
// everything it hands out is removed when the test ends.
package pgtest

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/internal/postgres"
)

const (
	patience     = time.Minute
	pollInterval = 10 * time.Millisecond
)

// URL returns the address of a fresh, empty database.
func URL(t testing.TB) string {
	t.Helper()
	db, err := postgres.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	closeAtEnd(t, db.Close)
	return db.URL
}

// Pool returns pgx's default pool on a fresh, empty database.
func Pool(t testing.TB) *pgxpool.Pool {
	t.Helper()
	return Connect(t, URL(t))
}

// Connect returns a pool on url. The test fails if it ends with a connection still taken.
func Connect(t testing.TB, url string) *pgxpool.Pool {
	t.Helper()
	pool, err := pgxpool.New(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		closed := make(chan struct{})
		go func() {
			pool.Close()
			close(closed)
		}()
		wait := patience
		if t.Failed() {
			wait = time.Second // a test that stopped midway may well have left a transaction open
		}
		select {
		case <-closed:
		case <-time.After(wait):
			t.Errorf("the test ended with %d connections still taken from its pool", pool.Stat().AcquiredConns())
		}
	})
	return pool
}

// Server starts a server that this test alone uses, and so may crash or reconfigure.
func Server(t testing.TB, opts postgres.Options) *postgres.Server {
	t.Helper()
	server, err := postgres.Start(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	closeAtEnd(t, server.Close)
	return server
}

// Eventually polls condition until it holds, and fails the test after a minute.
// It runs on the calling goroutine, so condition may use require.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up after %v waiting for: %s", patience, what)
		}
	}
}

func closeAtEnd(t testing.TB, closeIt func() error) {
	t.Cleanup(func() {
		if err := closeIt(); err != nil {
			t.Error(err)
		}
	})
}
