package participant_test

import (
	"context"
	"errors"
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

func (b *bank) fenceAlone(token int64) error {
	return pgx.BeginFunc(b.t.Context(), b.pool, func(tx pgx.Tx) error {
		return b.guard.Fence(b.t.Context(), tx, saga.Lock{Key: "account", Token: token, ExpiresAt: time.Now().Add(time.Minute)})
	})
}

func TestWhatWasAnsweredSurvivesACrashWithSynchronousCommitOff(t *testing.T) {
	t.Parallel()
	server := pgtest.Server(t, postgres.Options{Settings: pgtest.LazyWAL()})
	b := bankAt(t, server.URL)
	b.exec(`CHECKPOINT`)
	crash := func() {
		require.NoError(t, server.Restart(t.Context()))
		b.pool.Reset()
	}
	_, err := participant.Do(t.Context(), b.guard, request("k"), func(ctx context.Context, tx pgx.Tx) (int, error) {
		_, err := tx.Exec(ctx, `SET LOCAL synchronous_commit = off`)
		return b.takeThen(err)(ctx, tx)
	})
	require.NoError(t, err)
	crash()
	require.Equal(t, 90, b.balance())

	require.NoError(t, b.undo(request("k")))
	crash()
	require.Equal(t, 100, b.balance())

	require.NoError(t, b.fenceAlone(2))
	crash()
	requireOutcome(t, saga.OutcomeFailed, b.fenceAlone(1))
}

func TestNothingIsAnsweredWhileTheSynchronousStandbyLacksIt(t *testing.T) {
	t.Parallel()
	url := pgtest.Server(t, postgres.Options{Settings: map[string]string{"client_min_messages": "error"}}).URL
	b := bankAt(t, url)
	do := func(key string, result error) func() error {
		return func() error {
			_, err := participant.Do(t.Context(), b.guard, request(key), b.takeThen(result))
			return err
		}
	}
	requireOutcome(t, saga.OutcomePending, do("finished", saga.Pending(time.Hour))())
	standby := pgtest.LoseStandby(t, url)
	calls := []struct {
		name string
		call func() error
		want saga.Outcome
	}{
		{"an action", do("done", nil), saga.OutcomeDone},
		{"a refusal", do("refused", saga.Fail(nil)), saga.OutcomeFailed},
		{"an acceptance", do("pending", saga.Pending(time.Hour)), saga.OutcomePending},
		{"an undo", func() error { return b.undo(request("blocked")) }, saga.OutcomeDone},
		{"an action after its undo", do("blocked", nil), saga.OutcomeFailed},
		{"a lookup", func() error {
			_, err := participant.Lookup[int](t.Context(), b.guard, request("done"))
			return err
		}, saga.OutcomeDone},
		{"a finish", func() error {
			_, err := participant.Finish(t.Context(), b.guard, "finished", func(context.Context, pgx.Tx, int) (int, error) { return 1, nil })
			return err
		}, saga.OutcomeDone},
	}
	for _, c := range calls {
		require.ErrorContains(t, standby.Interrupt(c.call), "synchronous standby", c.name)
		requireOutcome(t, saga.OutcomePostponed, standby.Interrupt(c.call))
	}
	requireOutcome(t, saga.OutcomeUnknown, standby.Interrupt(do("one more", nil)))
	standby.Excuse()
	for _, c := range calls {
		requireOutcome(t, c.want, c.call())
	}
	require.Equal(t, 60, b.balance())
}

func TestReadOnlyConnectionsPostponeCallsAndAreReplaced(t *testing.T) {
	t.Parallel()
	var stale atomic.Bool
	b := newBank(t, pgtest.StaleDNS(&stale), func(c *pgxpool.Config) { c.MaxConns = 8 })
	refuseOnError := func(ctx context.Context, tx pgx.Tx) (int, error) {
		taken, err := b.take(ctx, tx)
		if err != nil {
			err = saga.Fail(err)
		}
		return taken, err
	}
	for name, call := range map[string]func() error{
		"do":    func() error { _, err := participant.Do(t.Context(), b.guard, request("k"), refuseOnError); return err },
		"undo":  func() error { return b.undo(request("other")) },
		"fence": func() error { return b.fenceAlone(1) },
		"prune": func() error { _, err := b.guard.Prune(t.Context()); return err },
		"probe": func() error { _, err := participant.Lookup[int](t.Context(), b.guard, request("none")); return err },
	} {
		b.guard = participant.NewGuard(b.pool, participant.Config{})
		stale.Store(true)
		b.pool.Reset()
		require.Equal(t, saga.OutcomePostponed, saga.AnswerOf(call()).Outcome, name)
		b.balance() // leaves a stale connection in the pool
		stale.Store(false)
		pgtest.Eventually(t, name+" works again", func() bool {
			err := call()
			if err != nil {
				requireOutcome(t, saga.OutcomePostponed, err)
			}
			return err == nil
		})
	}
	require.EqualValues(t, 1, b.debits.Load())
}

func TestANilPointerReturnedAsAnErrorRollsBack(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	var none *pgconn.PgError
	for _, result := range []error{none, saga.Fail(none), errors.Join(errors.New("first"), none)} {
		_, err := participant.Do(t.Context(), b.guard, request("k"), b.takeThen(result))
		requireOutcome(t, saga.OutcomeNoEffect, err)
		require.ErrorContains(t, err, "nil *pgconn.PgError")
	}
	require.Equal(t, 100, b.balance())
}

func TestAGuardPrunesNothingThatAnotherOnItsSchemaKeepsLonger(t *testing.T) {
	t.Parallel()
	for name, write := range map[string]func(*bank) error{
		"a call":  func(b *bank) error { _, err := b.do(request("k")); return err },
		"a token": func(b *bank) error { return b.fenceAlone(1) },
	} {
		b := newBank(t)
		brief := b.guard
		b.guard = participant.NewGuard(b.pool, participant.Config{Retention: 365 * day})
		require.NoError(t, write(b))
		pruneAfter := func(age time.Duration) int64 {
			b.age(age)
			b.exec(`UPDATE oxbow.guard_retentions SET needed_until = needed_until - $1::interval`, age)
			pruned, err := brief.Prune(t.Context())
			require.NoError(t, err)
			return pruned
		}
		require.Zero(t, pruneAfter(364*day), name)
		require.EqualValues(t, 1, pruneAfter(2*day), name)

		pruneAfter(40 * day)
		b.addOldRows(3)
		require.EqualValues(t, 3, pruneAfter(0), "a retention that is long out of use binds nobody")
	}
}
