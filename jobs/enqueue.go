package jobs

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/saga"
)

// Enqueue starts a saga. The same ref with equal input returns the existing run,
// so it is safe to call again after any error. With other input it returns that
// run and [ErrConflict], and for another tenant the error alone.
func (c *Client) Enqueue(ctx context.Context, req saga.Request) (*saga.Run, error) {
	return c.engine.Enqueue(ctx, req)
}

// EnqueueTx is [Client.Enqueue] in tx: the saga starts if and when tx commits.
// A refusal leaves tx usable.
func (c *Client) EnqueueTx(ctx context.Context, tx pgx.Tx, req saga.Request) (*saga.Run, error) {
	return c.engine.EnqueueIn(ctx, store.PGX(tx), req)
}

// EnqueueMany starts all of the sagas or none, and returns their runs in order.
// A refusal is a [*RequestError]. On [ErrConflict] the only run returned is the
// existing one, at that request's index.
func (c *Client) EnqueueMany(ctx context.Context, reqs []saga.Request) ([]*saga.Run, error) {
	return c.engine.EnqueueMany(ctx, nil, reqs)
}

// EnqueueManyTx is [Client.EnqueueMany] in tx. A refusal leaves tx usable.
func (c *Client) EnqueueManyTx(ctx context.Context, tx pgx.Tx, reqs []saga.Request) ([]*saga.Run, error) {
	return c.engine.EnqueueMany(ctx, store.PGX(tx), reqs)
}

// SQLTx is a database/sql transaction on the client's database: a [*sql.Tx], or
// GORM's tx.Statement.ConnPool.
type SQLTx interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// EnqueueSQL is [Client.EnqueueTx] for database/sql and what is built on it.
func (c *Client) EnqueueSQL(ctx context.Context, tx SQLTx, req saga.Request) (*saga.Run, error) {
	return c.engine.EnqueueIn(ctx, store.SQL(tx), req)
}

// EnqueueManySQL is [Client.EnqueueManyTx] for database/sql.
func (c *Client) EnqueueManySQL(ctx context.Context, tx SQLTx, reqs []saga.Request) ([]*saga.Run, error) {
	return c.engine.EnqueueMany(ctx, store.SQL(tx), reqs)
}
