// Package clienttest sets up clients for Oxbow's own tests.
package clienttest

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

// patience is far above what any wait needs, even on a loaded machine.
const patience = 90 * time.Second

// Pool returns pgx's default pool on a fresh, migrated database.
func Pool(t testing.TB) *pgxpool.Pool {
	t.Helper()
	pool := pgtest.Pool(t)
	require.NoError(t, migrations.Up(t.Context(), pool, migrations.Config{}))
	return pool
}

// New returns a client that is stopped when the test ends. Unless cfg has a
// logger, its log is shown only if the test fails.
func New(t testing.TB, pool *pgxpool.Pool, cfg jobs.Config) *jobs.Client {
	t.Helper()
	if cfg.Logger == nil {
		cfg.Logger = NewLog(t).Logger()
	}
	client, err := jobs.NewClient(pool, cfg)
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Stop(t.Context()) }) // that context has ended, so calls are cancelled
	return client
}

// Start is New, started.
func Start(t testing.TB, pool *pgxpool.Pool, cfg jobs.Config) *jobs.Client {
	t.Helper()
	client := New(t, pool, cfg)
	require.NoError(t, client.Start(t.Context()))
	return client
}

// Sagas is a configuration with only these definitions.
func Sagas(sagas ...saga.Runnable) jobs.Config { return jobs.Config{Sagas: sagas} }

// Enqueue starts a saga and returns its ID.
func Enqueue(t testing.TB, client *jobs.Client, req saga.Request) string {
	t.Helper()
	run, err := client.Enqueue(t.Context(), req)
	require.NoError(t, err)
	return run.ID
}

// Wait returns a saga once it is finished or stuck, which must be as want.
func Wait(t testing.TB, client *jobs.Client, id string, want saga.Status) *saga.Run {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	run, err := client.Wait(ctx, id)
	require.NoError(t, err, "the saga stands at %+v", run)
	require.Equal(t, want, run.Status, "cause: %+v", run.Cause)
	return run
}

// Run is Enqueue and then Wait.
func Run(t testing.TB, client *jobs.Client, req saga.Request, want saga.Status) *saga.Run {
	t.Helper()
	return Wait(t, client, Enqueue(t, client, req), want)
}

// Until returns a saga once it meets a condition.
func Until(t testing.TB, client *jobs.Client, id, what string, condition func(*saga.Run) bool) (run *saga.Run) {
	t.Helper()
	pgtest.Eventually(t, what, func() bool {
		var err error
		run, err = client.Get(t.Context(), id)
		require.NoError(t, err)
		return condition(run)
	})
	return run
}

// Count returns the number that a query selects.
func Count(t testing.TB, pool *pgxpool.Pool, query string, args ...any) (n int) {
	t.Helper()
	require.NoError(t, pool.QueryRow(t.Context(), query, args...).Scan(&n))
	return n
}

// Log keeps what a client logs.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
}

// NewLog returns a log whose end is shown if the test fails.
func NewLog(t testing.TB) *Log {
	log := &Log{}
	t.Cleanup(func() {
		if text := log.String(); t.Failed() && text != "" {
			t.Log("the client's log ends:\n" + text[max(0, len(text)-4000):])
		}
	})
	return log
}

// Logger writes to the log.
func (l *Log) Logger() *slog.Logger { return slog.New(slog.NewTextHandler(l, nil)) }

func (l *Log) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
