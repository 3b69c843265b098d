package jobs

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// Send is [Client.Signal] by the saga's ref, with a value that the compiler has checked:
//
//	client.Send(ctx, approve.Signal(refund, "refund-17", Approval{By: "finance"}))
func (c *Client) Send(ctx context.Context, signal saga.Signal) error { return c.send(ctx, nil, signal) }

// SendTx is [Client.Send] in tx. A refusal leaves tx usable.
func (c *Client) SendTx(ctx context.Context, tx pgx.Tx, signal saga.Signal) error {
	return c.send(ctx, store.PGX(tx), signal)
}

// SendSQL is [Client.SendTx] for database/sql.
func (c *Client) SendSQL(ctx context.Context, tx SQLTx, signal saga.Signal) error {
	return c.send(ctx, store.SQL(tx), signal)
}

func (c *Client) send(ctx context.Context, conn store.Conn, signal saga.Signal) error {
	if err := plumbing.Get(signal); err != nil {
		return fmt.Errorf("%w: %w", ErrShape, err)
	}
	id, err := c.engine.IDOf(ctx, conn, signal.Name, signal.Ref)
	if err != nil {
		return err
	}
	return c.signal(ctx, conn, id, signal.Wait, signal.Value)
}
