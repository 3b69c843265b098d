package jobs

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/internal/engine"
)

// Signal gives value to the saga's Await called name, now or when the saga
// gets there. Inside a fan-out the name carries the item's index: "approve.3".
//
// An equal repeat succeeds and a different one is [ErrConflict]. The other
// refusals are [ErrUnknownSignal], [ErrShape] and [ErrTooLate].
func (c *Client) Signal(ctx context.Context, id, name string, value any) error {
	return c.signal(ctx, nil, id, name, value)
}

// SignalTx is [Client.Signal] in tx. A refusal leaves tx usable.
func (c *Client) SignalTx(ctx context.Context, tx pgx.Tx, id, name string, value any) error {
	return c.signal(ctx, store.PGX(tx), id, name, value)
}

// SignalSQL is [Client.SignalTx] for database/sql.
func (c *Client) SignalSQL(ctx context.Context, tx SQLTx, id, name string, value any) error {
	return c.signal(ctx, store.SQL(tx), id, name, value)
}

func (c *Client) signal(ctx context.Context, conn store.Conn, id, name string, value any) error {
	encoded, err := engine.Encode("signal", value)
	if err != nil {
		return err
	}
	return c.engine.Signal(ctx, conn, id, name, encoded)
}

// Settle answers the call that was sent under key, as from a webhook or a
// broker's reply. outcome is nil, with the step's output, or a saga.Fail.
//
// The first answer wins, even while the call is still running. An equal repeat
// succeeds. A contrary one is recorded, raises an alert and is [ErrConflict].
//
// An output that lacks its ID, or is empty where it could name the effect, is
// recorded too and is [ErrEmptyOutput]. The step is then stuck until a whole
// answer comes or an operator decides. See [AllowEmpty].
func (c *Client) Settle(ctx context.Context, key string, output any, outcome error) error {
	answer, err := engine.AnswerOf(output, outcome)
	if err != nil {
		return err
	}
	return c.engine.Settle(ctx, key, answer)
}

// AllowEmpty wraps an output for [Client.Settle] that is right even if it is empty, or its ID is.
func AllowEmpty(output any) any { return plumbing.AsIs{Output: output} }
