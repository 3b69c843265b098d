package participant_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/internal/postgres"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/saga"
)

func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

func TestBusinessCodeCannotEndTheTransaction(t *testing.T) {
	b := newBank(t)
	for _, sql := range []string{"COMMIT", "SELECT 1; END", "COMMIT AND CHAIN", "ROLLBACK", "ROLLBACK AND CHAIN"} {
		_, err := participant.Do(t.Context(), b.guard, request("k"), func(ctx context.Context, tx pgx.Tx) (int, error) {
			_, _ = b.take(ctx, tx)
			_, _ = tx.Exec(ctx, sql)
			_, _ = b.take(ctx, tx)
			return 0, nil
		})
		require.Error(t, err, sql)
		require.Equal(t, 100, b.balance(), sql)
		require.Zero(t, b.rows(), sql)
	}

	var kept pgx.Tx
	_, err := participant.Do(t.Context(), b.guard, request("k"), func(ctx context.Context, tx pgx.Tx) (int, error) {
		kept = tx
		require.ErrorIs(t, tx.Commit(ctx), participant.ErrTxOwned)
		require.ErrorIs(t, tx.Rollback(ctx), participant.ErrTxOwned)
		require.Error(t, pgx.BeginFunc(ctx, tx, func(savepoint pgx.Tx) error {
			_, err := b.takeThen(errors.New("never mind"))(ctx, savepoint)
			return err
		}))
		return b.take(ctx, tx)
	})
	require.NoError(t, err)
	_, err = b.take(t.Context(), kept)
	require.ErrorIs(t, err, pgx.ErrTxClosed)
	require.Equal(t, 90, b.balance())
}

func TestAHandlersMistakesRollBackAndSpendAnAttempt(t *testing.T) {
	b := newBank(t)
	b.exec(`CREATE TABLE seats (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)`)
	for cause, mistake := range map[string]func(context.Context, pgx.Tx) (any, error){
		"returned nil": func(ctx context.Context, tx pgx.Tx) (any, error) { _, _ = tx.Exec(ctx, `SELECT 1/0`); return nil, nil },
		"close them":   func(ctx context.Context, tx pgx.Tx) (any, error) { return tx.Query(ctx, `SELECT 1`) },
		"as JSON":      func(context.Context, pgx.Tx) (any, error) { return func() {}, nil },
		"refused to commit": func(ctx context.Context, tx pgx.Tx) (any, error) {
			_, err := tx.Exec(ctx, `INSERT INTO seats VALUES (1), (1)`)
			return nil, err
		},
		"deadline": func(_ context.Context, tx pgx.Tx) (any, error) {
			_, err := tx.Exec(within(t, 20*time.Millisecond), `SELECT pg_sleep(2)`)
			return nil, saga.Fail(err)
		},
	} {
		_, err := participant.Do(t.Context(), b.guard, request("k"), func(ctx context.Context, tx pgx.Tx) (any, error) {
			_, _ = b.take(ctx, tx)
			return mistake(ctx, tx)
		})
		require.ErrorContains(t, err, cause)
		requireOutcome(t, saga.OutcomeNoEffect, err)
	}
	require.Equal(t, 100, b.balance())
	require.Zero(t, b.rows())
}

func TestAPanicFreesTheKeyAndTheConnection(t *testing.T) {
	b := newBank(t)
	for _, leave := range []func(){func() { panic("boom") }, runtime.Goexit} {
		step := participant.Pivot(b.guard, "debit", func(ctx context.Context, tx pgx.Tx, _ saga.Call[Payment]) (int, error) {
			defer leave()
			return b.take(ctx, tx)
		})
		for range 5 {
			require.Equal(t, saga.OutcomeUnknown, invoke(t, saga.Define("pay", 1, step), saga.OpDo, "id", "debit").Outcome)
		}
	}
	require.Equal(t, 100, b.balance())
	require.Zero(t, b.pool.Stat().AcquiredConns())
}

func TestAStarvedPoolPostponesBeforeTheDeadline(t *testing.T) {
	b := newBank(t)
	for range 4 {
		conn, err := b.pool.Acquire(t.Context())
		require.NoError(t, err)
		defer conn.Release()
	}
	ctx := within(t, 2*time.Second)
	_, err := participant.Do(ctx, b.guard, request("k"), b.take)
	require.NoError(t, ctx.Err())
	requireOutcome(t, saga.OutcomePostponed, err)
	require.ErrorContains(t, err, "pool is starved, with 4 of 4")
}

func TestAThousandWaitingCallsLeaveTheHostAConnection(t *testing.T) {
	b, gate := newBank(t), make(chan struct{})
	open := sync.OnceFunc(func() { close(gate) })
	defer open()
	var inside atomic.Int64
	finished := make(chan []error, 1)
	go func() {
		finished <- atOnce(1000, func(i int) error {
			_, err := participant.Do(t.Context(), b.guard, request(i), func(context.Context, pgx.Tx) (int, error) {
				inside.Add(1)
				<-gate
				return i, nil
			})
			return err
		})
	}()
	pgtest.Eventually(t, "the guard to fill its share", func() bool { return inside.Load() >= 3 })
	require.NoError(t, b.pool.Ping(within(t, 10*time.Second)))
	require.EqualValues(t, 3, inside.Load())
	open()
	require.NoError(t, errors.Join(<-finished...))
	require.Equal(t, 1000, b.rows())
}

func TestCollisionsAreRetriedThenPostponed(t *testing.T) {
	b := newBank(t)
	for _, state := range []string{"40001", "40P01"} {
		runs := 0
		collide := func(times int) error {
			_, err := participant.Do(t.Context(), b.guard, request(state), func(ctx context.Context, tx pgx.Tx) (int, error) {
				if runs++; runs > times {
					return b.take(ctx, tx)
				}
				_, err := tx.Exec(ctx, `DO $$ BEGIN RAISE SQLSTATE '`+state+`'; END $$`)
				return 0, saga.Fail(err) // even so, it is no refusal
			})
			return err
		}
		requireOutcome(t, saga.OutcomePostponed, collide(100))
		require.NoError(t, collide(runs+1))
	}
	require.Equal(t, 80, b.balance())
}

func TestADatabaseThatIsDownPostpones(t *testing.T) {
	server := pgtest.Server(t, postgres.Options{})
	b := bankAt(t, server.URL)
	_, err := participant.Do(t.Context(), b.guard, request("k"), func(ctx context.Context, tx pgx.Tx) (int, error) {
		require.NoError(t, server.Crash())
		_, err := b.take(ctx, tx)
		return 0, saga.Fail(err)
	})
	requireOutcome(t, saga.OutcomePostponed, err)
	for range 5 {
		_, err = b.do(request("k"))
		requireOutcome(t, saga.OutcomePostponed, err)
	}
	require.NoError(t, server.Restart(t.Context()))
	require.NoError(t, persist(func() error { _, err := b.do(request("k")); return err }))
	require.Equal(t, 90, b.balance())
}

func TestAFrozenHolderLosesItsKey(t *testing.T) {
	b, frozen, thaw := newBank(t), make(chan struct{}), make(chan struct{})
	woken := make(chan error, 1)
	go func() {
		_, err := participant.Do(within(t, 5*time.Second), b.guard, request("k"), func(ctx context.Context, tx pgx.Tx) (int, error) {
			defer func() { close(frozen); <-thaw }()
			return b.take(ctx, tx)
		})
		woken <- err
	}()
	<-frozen
	require.Equal(t, 100, b.balance()) // also opens the connection for the next call
	_, err := participant.Do(within(t, time.Second), b.guard, request("k"), b.take)
	requireOutcome(t, saga.OutcomePostponed, err)
	require.ErrorIs(t, err, participant.ErrBusy)

	_, err = b.do(request("k"))
	close(thaw)
	require.NoError(t, err)
	requireOutcome(t, saga.OutcomeNoEffect, <-woken)
	require.Equal(t, 90, b.balance())
}

// wire counts round trips, and can lose the reply to a commit.
type wire struct {
	net.Conn
	writes     *atomic.Int64
	loseCommit *atomic.Bool
}

func (w wire) Write(p []byte) (int, error) {
	w.writes.Add(1)
	return w.Conn.Write(p)
}

func (w wire) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	if bytes.Contains(p[:n], []byte("COMMIT\x00")) && w.loseCommit.Swap(false) {
		return 0, io.ErrUnexpectedEOF
	}
	return n, err
}

func tapped(t *testing.T) (*bank, wire) {
	tap := wire{writes: new(atomic.Int64), loseCommit: new(atomic.Bool)}
	return newBank(t, func(c *pgxpool.Config) {
		c.MaxConns = 1
		c.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
		c.ConnConfig.AfterNetConnect = func(_ context.Context, _ *pgconn.Config, conn net.Conn) (net.Conn, error) {
			return wire{conn, tap.writes, tap.loseCommit}, nil
		}
	}), tap
}

func TestALostCommitIsUnknownAndItsRepeatReplays(t *testing.T) {
	b, tap := tapped(t)
	tap.loseCommit.Store(true)
	_, err := b.do(request("k"))
	requireOutcome(t, saga.OutcomeUnknown, err)
	_, err = b.do(request("k"))
	require.NoError(t, err)
	require.Equal(t, 90, b.balance())
}

func TestTheGuardAddsTwoRoundTrips(t *testing.T) {
	b, tap := tapped(t)
	for i := range 2 { // the first prepares the statements
		tap.writes.Store(0)
		_, err := b.do(request(i))
		require.NoError(t, err)
	}
	require.EqualValues(t, 3, tap.writes.Load())
}
