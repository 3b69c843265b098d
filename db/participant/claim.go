package participant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/db/internal/durable"
	"github.com/oxbow/oxbow/internal/usercode"
	"github.com/oxbow/oxbow/saga"
)

const (
	// triesInPlace bounds the runs of a transaction that keeps colliding.
	triesInPlace = 4
	// defaultIdle is how long a call with no deadline may leave its transaction idle.
	defaultIdle  = time.Minute
	rollbackWait = 5 * time.Second
)

// claim is a transaction that holds one key.
type claim struct {
	*Guard
	conn *pgxpool.Conn
	tx   pgx.Tx
	req  Request

	stored record
	// purged says that a missing row proves nothing.
	purged bool
	// ran says that the answer is business code's, and not the stored one.
	ran                  bool
	readOnly, hasStandby bool
}

// withKey runs work while it holds the request's key, and rolls back unless work
// commits.
func (g *Guard) withKey(ctx context.Context, req Request, work func(*claim) error) error {
	conn, err := g.acquire(ctx)
	if err != nil {
		return err
	}
	defer g.release(conn)
	c := &claim{Guard: g, conn: conn, req: req}
	defer c.rollback(ctx)
	for range triesInPlace {
		if err = c.begin(ctx); err != nil {
			return err
		}
		if err = work(c); !errors.Is(err, errConflict) {
			break
		}
	}
	if c.rollback(ctx); c.stored.state != absent && !c.ran {
		if err := g.confirm(ctx, conn); err != nil {
			return err
		}
	}
	if !conn.Conn().IsClosed() {
		g.pruning.written.Add(1)
		g.pruneIfDue(ctx, conn)
	}
	return err
}

// confirm waits until a row that was read is durable. Its writer may have given
// up on the standby, which leaves the row visible here all the same.
func (g *Guard) confirm(ctx context.Context, conn *pgxpool.Conn) error {
	ctx, cancel := patience(ctx)
	defer cancel()
	if err := durable.Flush(ctx, conn.Conn().PgConn(), g.sql.flush); err != nil {
		return g.trouble("repeating an answer", fmt.Errorf("%w: %w", errUnconfirmed, err))
	}
	return nil
}

// begin starts afresh, takes the key and reads its row, in one round trip.
func (c *claim) begin(ctx context.Context) error {
	c.rollback(ctx)
	c.ran = false
	idle := defaultIdle
	if deadline, ok := ctx.Deadline(); ok {
		idle = max(0, time.Until(deadline))
	}
	var b pgx.Batch
	b.BeginTx(pgx.TxOptions{})
	b.Queue(c.sql.lock, c.req.Key, strconv.FormatInt(min(idle.Milliseconds()+1000, math.MaxInt32), 10))
	b.Queue(c.sql.read, c.req.Key, c.req.FirstSent).QueryRow(c.scan)
	b.Queue(sealSQL)

	ctx, cancel := patience(ctx)
	defer cancel()
	results := c.conn.Conn().SendBatch(ctx, &b)
	c.tx = results.Tx()
	err := results.Close()
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return saga.Postpone(ErrBusy, troubleWait)
	}
	if c.conn.Conn().PgConn().ParameterStatus("in_hot_standby") == "on" {
		err = durable.ErrReadOnly // a standby refuses even to read at SERIALIZABLE
	}
	return c.trouble("claiming the key", err)
}

func (c *claim) scan(row pgx.Row) error {
	err := row.Scan(&c.stored.state, &c.stored.fingerprint, &c.stored.reply, &c.stored.verdict, &c.purged, &c.readOnly, &c.hasStandby)
	if err == nil && c.readOnly {
		return durable.ErrReadOnly
	}
	return err
}

// rollback may fail: the pool drops a connection that is still in a transaction.
func (c *claim) rollback(ctx context.Context) {
	if c.conn.Conn().IsClosed() || c.conn.Conn().PgConn().TxStatus() == 'I' {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rollbackWait)
	defer cancel()
	if _, err := c.conn.Exec(ctx, "ROLLBACK"); err != nil {
		_ = c.conn.Conn().Close(ctx)
	}
}

// run lends the transaction to business code. It returns that code's error as
// it is, unless the transaction's own fate explains it better.
func (c *claim) run(ctx context.Context, business func(pgx.Tx) error) error {
	lent := &lentTx{tx: c.tx}
	defer lent.returned.Store(true)
	c.ran = true
	err := usercode.Error(business(lent))

	conn := c.conn.Conn().PgConn()
	timedOut := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) || sqlState(err) == idleTooLong
	switch {
	case conn.TxStatus() == 'I':
		return errEnded
	case collided(err):
		return conflict(err)
	case ctx.Err() != nil || timedOut:
		return saga.NoEffect(cmp.Or(err, ctx.Err()))
	case conn.IsClosed():
		return saga.Postpone(fmt.Errorf("participant: the connection was lost before the commit: %w", cmp.Or(err, pgconn.ErrConnClosed)), troubleWait)
	case err == nil && conn.IsBusy():
		return saga.NoEffect(errors.New("participant: rolled back, since the handler left rows or batch results open: close them"))
	case err == nil && conn.TxStatus() == 'E':
		return saga.NoEffect(errors.New("participant: rolled back, since a statement failed and the handler returned nil: return that error"))
	}
	return err
}

// rolledBack marks an error after which the guard commits nothing.
func rolledBack(err error) error {
	switch saga.AnswerOf(err).Outcome {
	case saga.OutcomeFailed, saga.OutcomePostponed:
		return err
	default:
		if errors.Is(err, errEnded) {
			return err
		}
		return saga.NoEffect(err)
	}
}

// commit writes the key's row and commits, in one round trip unless there
// is a standby to hear from.
func (c *claim) commit(ctx context.Context, r record) error {
	var b pgx.Batch
	b.Queue(unsealSQL)
	now := time.Now()
	keeps := c.keptAt.Load() != now.Unix() || c.req.FirstSent.After(now)
	if keeps {
		b.Queue(c.sql.keep, c.cfg.Retention.Microseconds(), c.req.FirstSent)
	}
	if c.stored.state == absent {
		b.Queue(c.sql.insert, c.req.Key, r.state, r.reply, r.verdict, c.req.fingerprint(), c.req.keptFrom())
	} else {
		b.Queue(c.sql.update, c.req.Key, r.state, r.reply, r.verdict)
	}
	if !c.hasStandby {
		b.Queue("COMMIT")
	}
	err := c.conn.Conn().SendBatch(ctx, &b).Close()
	if err == nil && c.hasStandby {
		err = durable.Commit(ctx, c.conn.Conn().PgConn())
	}
	if err == nil {
		if keeps {
			c.keptAt.Store(now.Unix())
		}
		return nil
	}
	// Above READ COMMITTED the snapshot is older than the lock, so a twin's row
	// shows only as a duplicate.
	pgErr, _ := errors.AsType[*pgconn.PgError](err)
	if collided(err) || pgErr != nil && pgErr.Code == uniqueViolation && pgErr.TableName == "processed_requests" {
		return conflict(err)
	}
	if rejected(err) {
		return saga.NoEffect(fmt.Errorf("participant: the database refused to commit: %w", err))
	}
	return fmt.Errorf("participant: cannot tell whether the transaction committed; repeat the call with the same key: %w", err)
}

func conflict(err error) error {
	return saga.Postpone(fmt.Errorf("%w: %w", errConflict, err), 10*time.Millisecond+rand.N(100*time.Millisecond))
}
