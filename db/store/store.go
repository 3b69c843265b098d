// Package store holds all of Oxbow's own SQL. It is not for applications,
// and may change in any release. Use package jobs.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/db/internal/durable"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/schema"
)

// Store reads and writes one schema through one pool.
type Store struct {
	pool     *pgxpool.Pool
	schema   string
	expanded sync.Map
	// Vault sees every input, output and signal that is written or read.
	Vault   payload.Vault
	witness *Witness
	// private means that the pool is Oxbow's own.
	private   bool
	lastReset atomic.Int64
}

// New returns a store on a schema whose name has been validated.
func New(pool *pgxpool.Pool, name string) *Store {
	return &Store{pool: pool, schema: name, witness: &Witness{}}
}

// On returns a store on the same schema through a pool from OpenPrivate.
func (s *Store) On(private *pgxpool.Pool) *Store {
	return &Store{pool: private, schema: s.schema, Vault: s.Vault, witness: s.witness, private: true}
}

// Schema returns the schema's name.
func (s *Store) Schema() string { return s.schema }

// Pool returns the pool that the store uses.
func (s *Store) Pool() *pgxpool.Pool { return s.pool }

// sql fills the schema into a statement from a fixed set.
func (s *Store) sql(statement string) string {
	if expanded, ok := s.expanded.Load(statement); ok {
		return expanded.(string)
	}
	expanded := schema.Expand(statement, s.schema)
	s.expanded.Store(statement, expanded)
	return expanded
}

// briefSettings makes a transaction give up on a lock quickly, and pins its
// plans to index lookups: these tables go from empty to millions of rows faster
// than their statistics do.
const briefSettings = `SELECT set_config('lock_timeout', '100ms', true), set_config('plan_cache_mode', 'force_generic_plan', true),
	set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
	set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true), set_config('jit', 'off', true)`

// RoundTrip bounds a statement that many sagas wait for, so that a dead
// connection is noticed.
const RoundTrip = 15 * time.Second

// brief runs the statements that fill queues as one transaction in one round
// trip, under briefSettings, once it is known which copy of the database this is.
func (s *Store) brief(ctx context.Context, fill func(*pgx.Batch)) error {
	return s.briefOnAnyCopy(ctx, func(batch *pgx.Batch) {
		batch.Queue(s.sql(noticeCopy), s.witness.args()...)
		fill(batch)
	})
}

func (s *Store) briefOnAnyCopy(ctx context.Context, fill func(*pgx.Batch)) error {
	ctx, cancel := context.WithTimeout(ctx, RoundTrip)
	defer cancel()
	batch := &pgx.Batch{}
	batch.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
	batch.Queue(briefSettings + ", " + durable.Insist)
	fill(batch)
	batch.Queue("COMMIT")
	return s.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		err := conn.SendBatch(ctx, batch).Close()
		switch {
		case err == nil:
			return unreplicated(ctx, conn.Conn().PgConn())
		case ReadOnly(err):
			_ = conn.Conn().Close(ctx)
			s.reconnect()
		case Refused(err):
			_, _ = conn.Exec(ctx, "ROLLBACK") // if this fails, the pool discards the connection
		}
		return explained(err)
	})
}

// reconnect replaces Oxbow's own connections, which have reached a server that
// refuses writes and would stay with it for as long as they last.
func (s *Store) reconnect() {
	last, now := s.lastReset.Load(), time.Now().UnixMilli()
	if s.private && now/500 != last/500 && s.lastReset.CompareAndSwap(last, now) {
		s.pool.Reset()
	}
}

// ErrReadOnly is the refusal of a server that takes no writes.
var ErrReadOnly error = &pgconn.PgError{
	Severity: "ERROR", SeverityUnlocalized: "ERROR", Code: "25006", Message: "the server is read-only; connect to the primary",
}

// ReadOnly reports whether the server refused a write because it takes none.
func ReadOnly(err error) bool { return hasCode(err, "25006") }

// JobIDTaken reports whether a reserved job ID was handed out again, as by a
// server that has fallen back.
func JobIDTaken(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.ConstraintName == "river_job_pkey"
}

// Undefined reports whether a saga could not be inserted because its definition has no row.
func Undefined(err error) bool { return hasCode(err, "23502") }

// Refused reports whether the server rejected a statement, so that its
// transaction is known not to have committed.
func Refused(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.SeverityUnlocalized == "ERROR" && !strings.HasPrefix(pgErr.Code, "08")
}

// Blocked reports whether a statement gave way to another transaction's lock.
func Blocked(err error) bool { return hasCode(err, "55P03", "40P01") }

// Unwritable reports whether the data itself was refused, so that sending it
// again would not help.
func Unwritable(err error) bool { return hasCode(err, "22", "23", "54") && !JobIDTaken(err) }

// Transient reports whether err is an outage or a lost connection, which passes.
func Transient(err error) bool {
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) ||
		errors.Is(err, pgconn.ErrConnClosed) || hasCode(err, "08", "57", "53") || Blocked(err) || ReadOnly(err)
}

func hasCode(err error, prefixes ...string) bool {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		for _, prefix := range prefixes {
			if strings.HasPrefix(pgErr.Code, prefix) {
				return true
			}
		}
	}
	return false
}

// explained adds the remedy to errors that come from how the pool is set up.
func explained(err error) error {
	if hasCode(err, "42P05", "26000") {
		return fmt.Errorf("%w; behind a pooler in transaction mode, add default_query_exec_mode=cache_describe to the connection string", err)
	}
	return err
}

// ID converts a saga's ID. One that is not a UUID becomes NULL, and matches nothing.
func ID(id string) pgtype.UUID {
	parsed, err := uuid.Parse(id)
	return pgtype.UUID{Bytes: parsed, Valid: err == nil}
}

func ids(sagaIDs []string) []pgtype.UUID {
	converted := make([]pgtype.UUID, len(sagaIDs))
	for i, id := range sagaIDs {
		converted[i] = ID(id)
	}
	return converted
}

func timestamp(at machine.Instant) pgtype.Timestamptz {
	return pgtype.Timestamptz{Time: at.Time(), Valid: at != 0}
}
