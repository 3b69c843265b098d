//go:build unix

package crashtest

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

// checkout is a saga whose provider keeps its books outside the database.
type checkout struct {
	*saga.Definition[int]
	mu      sync.Mutex
	effects map[string]bool
	tokens  []int64
}

func newCheckout(deadline time.Duration) *checkout {
	c := &checkout{effects: map[string]bool{}}
	record := func(call saga.Call[int], effect string) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.effects[call.Ref+" "+effect] = true
		c.tokens = append(c.tokens, call.Locks[0].Token)
	}
	do := func(_ context.Context, call saga.Call[int]) (int, error) { record(call, call.Step); return 0, nil }
	undo := func(_ context.Context, u saga.Undo[int, int]) error { record(u.Call, "release"); return nil }
	c.Definition = saga.Define("checkout", 1,
		saga.Compensatable("reserve", do, undo), saga.Await[int, bool]("go", time.Hour, nil), saga.Pivot("charge", do),
	).Locks(time.Hour, func(n int) []string { return []string{strconv.Itoa(n)} }).Deadline(deadline)
	return c
}

func (c *checkout) did(effect string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.effects[effect]
}

func (c *checkout) lastToken() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tokens[len(c.tokens)-1]
}

// reserve starts saga n and returns when it waits for its signal.
func (c *checkout) reserve(t *testing.T, client *jobs.Client, n int) string {
	t.Helper()
	id := ct.Enqueue(t, client, c.Request(strconv.Itoa(n), n))
	ct.Until(t, client, id, "it waits", func(run *saga.Run) bool { return run.Outputs["reserve"] != nil })
	return id
}

func (c *checkout) finish(t *testing.T, client *jobs.Client, id string) {
	t.Helper()
	require.NoError(t, client.Signal(t.Context(), id, "go", true))
	ct.Wait(t, client, id, saga.Completed)
}

// route is a name whose server can be changed, as in DNS. Open connections stay where they are.
type route struct {
	target atomic.Pointer[pgx.ConnConfig]
}

func (r *route) pointAt(t *testing.T, url string) {
	t.Helper()
	cfg, err := pgx.ParseConfig(url)
	require.NoError(t, err)
	r.target.Store(cfg)
}

func routed(t *testing.T, url string) (*pgxpool.Pool, *route) {
	t.Helper()
	r := &route{}
	r.pointAt(t, url)
	cfg, err := pgxpool.ParseConfig(url)
	require.NoError(t, err)
	cfg.BeforeConnect = func(_ context.Context, conn *pgx.ConnConfig) error {
		target := r.target.Load()
		conn.Host, conn.Port, conn.Database, conn.Fallbacks = target.Host, target.Port, target.Database, nil
		return nil
	}
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	require.NoError(t, migrations.Up(t.Context(), pool, migrations.Config{}))
	return pool, r
}

func execute(t *testing.T, url string, statements ...string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	for _, statement := range statements {
		_, err := conn.Exec(t.Context(), statement)
		require.NoError(t, err)
	}
}

// configure changes a server's setting, and returns when new connections have it.
func configure(t *testing.T, url, name, value string) {
	t.Helper()
	execute(t, url, fmt.Sprintf("ALTER SYSTEM SET %s = '%s'", name, value), "SELECT pg_reload_conf()")
	pool := pgtest.Connect(t, url)
	pgtest.Eventually(t, name+" is set", func() bool {
		return ct.Count(t, pool, "SELECT (current_setting($1) = $2)::integer", name, value) == 1
	})
}
