// Package participant makes a call take effect once, however often it arrives,
// when its whole effect is one Postgres transaction.
//
// A [Guard] writes the call's key, the business change and the reply together.
// Use it as saga steps ([Compensatable], [Pivot], [Retriable]) or, in a service
// of its own, by key ([Do], [Undo]). It works on Oxbow's database or any other,
// and has nothing to start or stop.
//
// Errors carry their meaning for a saga: see [saga.AnswerOf].
package participant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/db/internal/durable"
	"github.com/oxbow/oxbow/internal/schema"
	"github.com/oxbow/oxbow/saga"
)

const (
	defaultRetention = 90 * 24 * time.Hour
	// longestWait bounds the wait for a connection and for the key.
	longestWait = 15 * time.Second
	// troubleWait is how long a call is put off when the database cannot serve it.
	troubleWait = time.Second
)

// Config holds a guard's settings. The zero value is ready to use.
type Config struct {
	// Schema holds the guard's tables. It defaults to "oxbow".
	Schema string
	// Retention is how long a call is remembered. A retry or undo that comes
	// later gets [ErrPurged]. Among guards that write to one schema the longest
	// holds. It defaults to 90 days.
	Retention time.Duration
	// Logger hears of failures to prune. It defaults to [slog.Default].
	Logger *slog.Logger
}

// Guard remembers the calls that it has run. It is safe for concurrent use, and
// one is enough for a pool.
type Guard struct {
	pool    *pgxpool.Pool
	cfg     Config
	invalid error
	sql     statements
	// slots keeps waiting calls out of the pool's own queue, and leaves the host
	// one connection.
	slots   chan struct{}
	checked atomic.Bool
	pruning pace
	// keptAt is the second in which a commit last noted the guard's retention.
	keptAt atomic.Int64
	redial durable.Redialer
}

// NewGuard returns a guard on pool. It does no I/O, and a mistake in cfg is
// reported by [Guard.Migrate] and by every call.
func NewGuard(pool *pgxpool.Pool, cfg Config) *Guard {
	g := &Guard{pool: pool}
	cfg.Schema, g.invalid = schema.Name(cfg.Schema)
	cfg.Retention = cmp.Or(cfg.Retention, defaultRetention)
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	g.cfg, g.sql = cfg, statementsFor(cfg.Schema)
	switch {
	case pool == nil:
		g.invalid = errors.New("participant: NewGuard was given a nil pool")
	case cfg.Retention < 0:
		g.invalid = fmt.Errorf("participant: Config.Retention is %v: make it positive, or zero for 90 days", cfg.Retention)
	default:
		g.slots = make(chan struct{}, max(1, pool.Stat().MaxConns()-1))
	}
	return g
}

// Migrate creates or upgrades the called side's tables alone. Any number of
// processes may call it at once. migrations.Up includes it.
func (g *Guard) Migrate(ctx context.Context) error {
	if g.invalid != nil {
		return g.invalid
	}
	return schema.Set{Schema: g.cfg.Schema, Lines: schema.CalledSide}.Up(ctx, g.pool)
}

// patience ends well before ctx does, so that a call which never got to run can
// say so before its caller gives it up as unknown.
func patience(ctx context.Context) (context.Context, context.CancelFunc) {
	wait := longestWait
	if deadline, ok := ctx.Deadline(); ok {
		wait = min(wait, time.Until(deadline)/2)
	}
	return context.WithTimeout(ctx, wait)
}

// acquire returns a connection to hand back with release, or a postponement.
func (g *Guard) acquire(ctx context.Context) (*pgxpool.Conn, error) {
	if g.invalid != nil {
		return nil, saga.NoEffect(g.invalid)
	}
	ctx, cancel := patience(ctx)
	defer cancel()
	select {
	case g.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, g.noConnection(ctx.Err())
	}
	conn, err := g.pool.Acquire(ctx)
	if err != nil {
		<-g.slots
		return nil, g.noConnection(err)
	}
	if !g.checked.Load() {
		needs := schema.Set{Schema: g.cfg.Schema, Lines: []schema.Line{schema.Participant}, Remedy: "call Guard.Migrate or migrations.Up"}
		if err := needs.Check(ctx, conn); err != nil {
			g.release(conn)
			return nil, saga.Postpone(err, troubleWait)
		}
		g.checked.Store(true)
	}
	return conn, nil
}

func (g *Guard) release(conn *pgxpool.Conn) {
	conn.Release()
	<-g.slots
}

// trouble postpones a call that the database could not serve.
func (g *Guard) trouble(doing string, err error) error {
	g.redial.Notice(g.pool, err)
	return saga.Postpone(fmt.Errorf("participant: %s: %w", doing, err), troubleWait)
}

func (g *Guard) noConnection(err error) error {
	if stat := g.pool.Stat(); errors.Is(err, context.DeadlineExceeded) && int(stat.AcquiredConns()) >= cap(g.slots) {
		err = fmt.Errorf("the connection pool is starved, with %d of %d in use: raise pool_max_conns, or give the guard a pool of its own: %w", stat.AcquiredConns(), stat.MaxConns(), err)
	}
	return saga.Postpone(fmt.Errorf("participant: no database connection: %w", err), troubleWait)
}
