package jobs

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/jobs/jobtype"
)

// LockEntry is one saga's place in the line for a Key. Its State is "held",
// "waiting" or "expired".
// Its fields are those of [jobtype.LockEntry].
type LockEntry = jobtype.LockEntry

// Locks lists the keys that start with prefix, each with its holder and then
// its waiters in turn.
func (c *Client) Locks(ctx context.Context, prefix string, p Paging) (*Page[LockEntry], error) {
	after, limit, err := p.open("locks")
	if err != nil {
		return nil, err
	}
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := db.LockEntries(ctx, prefix, after.text, after.number, limit+1)
	if err != nil {
		return nil, err
	}
	return pageOf("locks", entries, limit, func(e LockEntry) place { return place{e.Token, e.Key} }), nil
}

// Locked reports whether a saga holds key. An expired lock is not held. A saga
// may take the key a moment later, so guard writes with the lock's token.
func (c *Client) Locked(ctx context.Context, key string) (bool, error) {
	return c.locked(ctx, nil, key)
}

// LockedTx is [Client.Locked] in tx.
func (c *Client) LockedTx(ctx context.Context, tx pgx.Tx, key string) (bool, error) {
	return c.locked(ctx, store.PGX(tx), key)
}

// LockedSQL is [Client.LockedTx] for database/sql.
func (c *Client) LockedSQL(ctx context.Context, tx SQLTx, key string) (bool, error) {
	return c.locked(ctx, store.SQL(tx), key)
}

func (c *Client) locked(ctx context.Context, conn store.Conn, key string) (bool, error) {
	db, err := c.engine.Store(ctx)
	if err != nil {
		return false, err
	}
	if conn == nil {
		conn = db.Direct()
	}
	return db.Locked(ctx, conn, key)
}

// BreakLock takes all of a saga's locks away, so that it rolls back unless its
// pivot has been dispatched. It is [ErrNotFound] unless that saga holds key.
func (c *Client) BreakLock(ctx context.Context, id, key, reason string) error {
	_, act, err := c.acting(ctx, reason)
	if err != nil {
		return err
	}
	return c.engine.BreakLock(ctx, id, key, act.Reason)
}
