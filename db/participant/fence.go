package participant

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/saga"
)

// Fence refuses a saga whose lock has passed to another. Call it with
// [saga.Call.Locks], or some of them, before the change that they protect, and
// return its error.
//
// It records each lock's token in tx, which then commits synchronously whatever
// the database's setting. If a higher one has been recorded for the
// same key, it returns a definite refusal with code [saga.CodeLockLost]. Until tx
// ends, other transactions that fence the same key wait. Tokens are pruned with
// the guard's other rows, and a lock that expired before that is refused too.
func (g *Guard) Fence(ctx context.Context, tx pgx.Tx, locks ...saga.Lock) error {
	if g.invalid != nil {
		return saga.NoEffect(g.invalid)
	}
	if len(locks) == 0 {
		return invalid("Fence was given no locks: declare them with Definition.Locks")
	}
	var b pgx.Batch
	var lost error
	// One order for everyone, so that two fences cannot deadlock.
	for _, lock := range slices.SortedFunc(slices.Values(locks), func(a, b saga.Lock) int { return cmp.Compare(a.Key, b.Key) }) {
		if err := checkKey(lock.Key); err != nil {
			return err
		}
		if lock.Token <= 0 || lock.ExpiresAt.IsZero() {
			return invalid(fmt.Sprintf("lock %q lacks its token or expiry: pass it as it is in Call.Locks", lock.Key))
		}
		var highest int64
		b.Queue(g.sql.keep, g.cfg.Retention.Microseconds(), lock.ExpiresAt)
		b.Queue(g.sql.fence, lock.Key, lock.Token, lock.ExpiresAt).QueryRow(func(row pgx.Row) error { return row.Scan(&highest) })
		// Read second, so that it covers a purge that the write waited for.
		b.Queue(g.sql.horizon, lock.ExpiresAt).QueryRow(func(row pgx.Row) error {
			var purged bool
			err := row.Scan(&purged)
			if purged || highest > lock.Token {
				lost = fmt.Errorf("participant: token %d no longer holds the lock on %q", lock.Token, lock.Key)
			}
			return err
		})
	}
	if err := tx.SendBatch(ctx, &b).Close(); g.redial.Notice(g.pool, err) {
		return g.trouble("checking lock tokens", err)
	} else if err != nil {
		return fmt.Errorf("participant: checking lock tokens: %w", err)
	}
	if lost != nil {
		return saga.FailCode(saga.CodeLockLost, lost)
	}
	g.pruning.written.Add(int64(len(locks)))
	if _, guarded := tx.(*lentTx); !guarded {
		// No guarded call may ever come to prune, but tx must not wait for a full pool.
		if stat := g.pool.Stat(); stat.AcquiredConns() < stat.MaxConns() {
			g.pruneIfDue(ctx, g.pool)
		}
	}
	return nil
}
