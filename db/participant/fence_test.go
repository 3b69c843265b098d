package participant_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/saga"
)

func lock(key string, token int64) saga.Lock {
	return saga.Lock{Key: key, Token: token, ExpiresAt: time.Now().Add(time.Minute)}
}

func (b *bank) fence(locks ...saga.Lock) error {
	ctx := b.t.Context()
	return pgx.BeginFunc(ctx, b.pool, func(tx pgx.Tx) error { return b.guard.Fence(ctx, tx, locks...) })
}

func TestAStaleTokenIsRefused(t *testing.T) {
	b := newBank(t)
	require.NoError(t, b.fence(lock("a", 5)))
	require.NoError(t, b.fence(lock("a", 6)))
	require.NoError(t, b.fence(lock("a", 6), lock("b", 1)))
	answer := saga.AnswerOf(b.fence(lock("b", 1), lock("a", 5)))
	require.Equal(t, saga.OutcomeFailed, answer.Outcome)
	require.Equal(t, saga.CodeLockLost, answer.Code)

	require.ErrorIs(t, b.fence(), participant.ErrInvalid)
	require.ErrorIs(t, b.fence(saga.Lock{Key: "a"}), participant.ErrInvalid)
}

func TestAStaleTokenWaitsForTheNewHoldersCommit(t *testing.T) {
	b, stale := newBank(t), make(chan error, 1)
	require.NoError(t, pgx.BeginFunc(t.Context(), b.pool, func(tx pgx.Tx) error {
		require.NoError(t, b.guard.Fence(t.Context(), tx, lock("a", 2)))
		go func() { stale <- b.fence(lock("a", 1)) }()
		pgtest.Eventually(t, "the stale holder to wait", func() bool {
			return b.number(`SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`) == 1
		})
		return nil
	}))
	require.Equal(t, saga.CodeLockLost, saga.AnswerOf(<-stale).Code)
}

func TestFencesPruneThemselvesAndStillRefuse(t *testing.T) {
	b := newBank(t)
	require.NoError(t, b.fence(lock("a", 9)))
	b.age(100 * day)
	b.guard = participant.NewGuard(b.pool, participant.Config{})
	require.NoError(t, b.fence(lock("b", 1)))
	require.Zero(t, b.number(`SELECT count(*) FROM oxbow.fences WHERE key = 'a'`))

	ancient := saga.Lock{Key: "a", Token: 8, ExpiresAt: time.Now().Add(-100 * day)}
	require.Equal(t, saga.CodeLockLost, saga.AnswerOf(b.fence(ancient)).Code)
	require.NoError(t, b.fence(lock("a", 10)))
}
