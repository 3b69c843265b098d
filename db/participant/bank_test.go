package participant_test

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/saga"
)

// bank is one account of 100 behind a guard.
type bank struct {
	t              *testing.T
	pool           *pgxpool.Pool
	guard          *participant.Guard
	debits, undone atomic.Int64
}

func newBank(t *testing.T, tweaks ...func(*pgxpool.Config)) *bank {
	return bankAt(t, pgtest.URL(t), tweaks...)
}

func bankAt(t *testing.T, url string, tweaks ...func(*pgxpool.Config)) *bank {
	cfg, err := pgxpool.ParseConfig(url)
	require.NoError(t, err)
	cfg.MaxConns = 4
	for _, tweak := range tweaks {
		tweak(cfg)
	}
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(func() {
		if !t.Failed() {
			pool.Close()
		}
	})
	b := &bank{t: t, pool: pool, guard: participant.NewGuard(pool, participant.Config{})}
	require.NoError(t, b.guard.Migrate(t.Context()))
	b.exec(accountSQL)
	return b
}

func isolation(level string) func(*pgxpool.Config) {
	return func(c *pgxpool.Config) { c.ConnConfig.RuntimeParams["default_transaction_isolation"] = level }
}

func execMode(mode pgx.QueryExecMode) func(*pgxpool.Config) {
	return func(c *pgxpool.Config) { c.ConnConfig.DefaultQueryExecMode = mode }
}

func (b *bank) exec(sql string, args ...any) {
	b.t.Helper()
	_, err := b.pool.Exec(b.t.Context(), sql, args...)
	require.NoError(b.t, err)
}

func (b *bank) number(sql string) (n int) {
	b.t.Helper()
	require.NoError(b.t, b.pool.QueryRow(b.t.Context(), sql).Scan(&n))
	return n
}

func (b *bank) balance() int { return b.number(`SELECT balance FROM account`) }
func (b *bank) rows() int    { return b.number(`SELECT count(*) FROM oxbow.processed_requests`) }

func (b *bank) take(ctx context.Context, tx pgx.Tx) (int, error) {
	b.debits.Add(1)
	_, err := tx.Exec(ctx, `UPDATE account SET balance = balance - 10`)
	return 10, err
}

// takeThen takes the money and returns err.
func (b *bank) takeThen(err error) func(context.Context, pgx.Tx) (int, error) {
	return func(ctx context.Context, tx pgx.Tx) (int, error) {
		taken, takeErr := b.take(ctx, tx)
		if takeErr != nil {
			return 0, takeErr
		}
		return taken, err
	}
}

func (b *bank) do(req participant.Request) (int, error) {
	return participant.Do(b.t.Context(), b.guard, req, b.take)
}

func (b *bank) undo(req participant.Request) error {
	return participant.Undo(b.t.Context(), b.guard, req, func(ctx context.Context, tx pgx.Tx, taken int) error {
		b.undone.Add(1)
		_, err := tx.Exec(ctx, `UPDATE account SET balance = balance + $1`, taken)
		return err
	})
}

func request[K string | int](key K) participant.Request {
	return participant.Request{Key: fmt.Sprint(key), FirstSent: time.Now()}
}

func requireOutcome(t *testing.T, want saga.Outcome, err error) {
	t.Helper()
	require.Equal(t, want, saga.AnswerOf(err).Outcome, "%v", err)
}

// persist repeats a postponed call, as a saga would.
func persist(call func() error) error {
	for deadline := time.Now().Add(time.Minute); ; {
		if err := call(); saga.AnswerOf(err).Outcome != saga.OutcomePostponed || time.Now().After(deadline) {
			return err
		}
	}
}

func atOnce(n int, call func(i int) error) []error {
	errs := make([]error, n)
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { errs[i] = persist(func() error { return call(i) }) })
	}
	wg.Wait()
	return errs
}

// invoke calls a step of def as a worker would.
func invoke(t *testing.T, def saga.Runnable, op saga.Op, sagaID, step string) saga.Answer {
	return <-def.Invoke(t.Context(), saga.Invocation{
		Op: op, SagaID: sagaID, Step: step, Attempt: 1, FirstSent: time.Now(),
		Input: json.RawMessage(`{"Cents":30}`), Payload: json.RawMessage(`{"Cents":30}`),
	})
}
