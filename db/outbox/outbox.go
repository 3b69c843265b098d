// Package outbox publishes events if, and only if, the transaction that wrote
// them commits.
//
// [Outbox.Write] stores an [Event] beside the business change, and
// [Outbox.Relay] hands it to a [Publisher]: at least once, in order per key, and
// always with the same ID. An event that cannot be published holds up only its
// own key; see [Outbox.Held].
package outbox

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/db/internal/durable"
	"github.com/oxbow/oxbow/internal/schema"
)

// Config tunes an [Outbox]. Its zero value is ready for production.
type Config struct {
	// Schema defaults to "oxbow".
	Schema string
	// MaxPayload is the most bytes in one event's payload. The default is 1 MiB.
	MaxPayload int
	// BatchSize is the most keys that the relay takes at once, and so the most
	// events in one PublishBatch. The default is 1,000.
	BatchSize int
	// Concurrency is the most Publish calls at once for new events, and again for
	// retries. The default is 64.
	Concurrency int
	// Timeout bounds one call of the publisher. The default is 10 seconds.
	Timeout time.Duration
	// PollInterval is how often an idle relay looks for events. The default is 50 ms.
	PollInterval time.Duration
	// MaxBackoff caps the wait between an event's attempts, which doubles from
	// half a second. The default is 30 seconds.
	MaxBackoff time.Duration
	// ParkAfter is how many retries an event may fail, while others of its topic
	// get through, before it is parked. The default is 10.
	ParkAfter int
	// Lease is how long a dead relay keeps the others waiting. The default is 5 seconds.
	Lease time.Duration
	// KeepDecisions is how long operators' decisions, and the events they
	// discarded, are kept, unless the process that decided or a relay keeps them
	// longer. The default is 30 days.
	KeepDecisions time.Duration
	// ShowPayloads has lists show payloads, masking only values with names like
	// password or token. By default they are hidden whole, since JSON does not
	// say which fields were tagged secret.
	ShowPayloads bool
	// Logger defaults to slog.Default().
	Logger *slog.Logger
}

// Outbox writes, relays and reports on the events of one schema. It is safe for
// concurrent use.
type Outbox struct {
	pool     *pgxpool.Pool
	cfg      Config
	migrated atomic.Bool
	redial   durable.Redialer
}

// New returns the outbox in pool's database. It does not connect.
func New(pool *pgxpool.Pool, cfg Config) (*Outbox, error) {
	var err error
	if cfg.Schema, err = schema.Name(cfg.Schema); err != nil {
		return nil, err
	}
	if pool == nil {
		return nil, errors.New("outbox: the pool is nil; pass one from pgxpool.New")
	}
	if min(cfg.MaxPayload, cfg.BatchSize, cfg.Concurrency, cfg.ParkAfter) < 0 ||
		min(cfg.Timeout, cfg.PollInterval, cfg.MaxBackoff, cfg.Lease, cfg.KeepDecisions) < 0 {
		return nil, errors.New("outbox: Config holds a negative value; use a positive one, or zero for the default")
	}
	cfg.MaxPayload = cmp.Or(cfg.MaxPayload, 1<<20)
	cfg.BatchSize = cmp.Or(cfg.BatchSize, 1000)
	cfg.Concurrency = cmp.Or(cfg.Concurrency, 64)
	cfg.Timeout = cmp.Or(cfg.Timeout, 10*time.Second)
	cfg.PollInterval = cmp.Or(cfg.PollInterval, 50*time.Millisecond)
	cfg.MaxBackoff = cmp.Or(cfg.MaxBackoff, 30*time.Second)
	cfg.ParkAfter = cmp.Or(cfg.ParkAfter, 10)
	cfg.Lease = cmp.Or(cfg.Lease, 5*time.Second)
	cfg.KeepDecisions = cmp.Or(cfg.KeepDecisions, 30*24*time.Hour)
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	if cfg.Lease < 100*time.Millisecond || cfg.BatchSize > 100_000 {
		return nil, errors.New("outbox: use a Lease of at least 100 ms and a BatchSize of at most 100,000")
	}
	return &Outbox{pool: pool, cfg: cfg}, nil
}

// Migrate creates or upgrades the outbox's tables alone, for a database without
// sagas. migrations.Up includes them. Any number of processes may call it at once.
func (o *Outbox) Migrate(ctx context.Context) error { return o.tables().Up(ctx, o.pool) }

func (o *Outbox) tables() schema.Set {
	return schema.Set{Schema: o.cfg.Schema, Lines: []schema.Line{schema.Outbox}, Remedy: "call Outbox.Migrate or migrations.Up"}
}

// ready checks the schema until it has once been right.
func (o *Outbox) ready(ctx context.Context, db schema.Querier) error {
	if o.migrated.Load() {
		return nil
	}
	err := o.tables().Check(ctx, db)
	o.migrated.Store(err == nil)
	return err
}

// query runs sql without preparing it, so that it works behind any pooler.
func query[T any](ctx context.Context, o *Outbox, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	if err := o.ready(ctx, o.pool); err != nil {
		return nil, err
	}
	rows, _ := o.pool.Query(ctx, schema.Expand(sql, o.cfg.Schema), append([]any{pgx.QueryExecModeExec}, args...)...)
	found, err := pgx.CollectRows(rows, scan)
	o.redial.Notice(o.pool, err)
	return found, err
}

// flush returns once all that has been read or written is durable.
func (o *Outbox) flush(ctx context.Context) error {
	err := o.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		return durable.Flush(ctx, conn.Conn().PgConn(), schema.Expand(`{{schema}}.outbox_flush()`, o.cfg.Schema))
	})
	o.redial.Notice(o.pool, err)
	return err
}

// queryOne is query for SQL that gives exactly one row.
func queryOne[T any](ctx context.Context, o *Outbox, scan pgx.RowToFunc[T], sql string, args ...any) (only T, _ error) {
	found, err := query(ctx, o, scan, sql, args...)
	if err != nil {
		return only, err
	}
	return found[0], nil
}

func (o *Outbox) exec(ctx context.Context, sql string, args ...any) error {
	_, err := query(ctx, o, func(pgx.CollectableRow) (none struct{}, _ error) { return none, nil }, sql, args...)
	return err
}
