// Package durable lets the called side know, on a pool that it did not
// configure, that a commit will survive a crash or a failover.
package durable

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// Insist is an expression that makes its transaction commit synchronously. Any
// setting but off is left as it is.
const Insist = `CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END`

// HasStandby is an expression that is true if commits may wait for a standby.
const HasStandby = `current_setting('synchronous_standby_names') <> ''`

var errUnconfirmed = errors.New("the wait for the synchronous standby was cancelled, so a failover could still lose the commit")

// Commit commits conn's transaction. Postgres reports success, with a warning,
// when a wait for the standby is cancelled. Commit makes that an error.
func Commit(ctx context.Context, conn *pgconn.PgConn) error { return confirm(ctx, conn, "COMMIT") }

// Flush returns once all that was committed before it is durable. write is an
// expression that writes to the log, without which a commit waits for nothing.
func Flush(ctx context.Context, conn *pgconn.PgConn, write string) error {
	return confirm(ctx, conn, "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT "+Insist+", "+write+"; COMMIT")
}

// confirm reads the replies itself, since pgx shows warnings only to a callback
// that is set before connecting.
func confirm(ctx context.Context, conn *pgconn.PgConn, sql string) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	conn.Frontend().SendQuery(&pgproto3.Query{String: "SET LOCAL client_min_messages = warning; " + sql})
	var verdict error
	for err = conn.Frontend().Flush(); err == nil; {
		var message pgproto3.BackendMessage
		message, err = conn.ReceiveMessage(ctx)
		switch m := message.(type) {
		case *pgproto3.ErrorResponse:
			verdict = pgconn.ErrorResponseToPgError(m)
		case *pgproto3.NoticeResponse:
			// The text is translated, and the code is that of any warning.
			if m.Routine == "SyncRepWaitForLSN" {
				verdict = cmp.Or(verdict, errUnconfirmed)
			}
		case *pgproto3.ReadyForQuery:
			return verdict
		}
	}
	_ = conn.Close(ctx) // replies are outstanding
	return fmt.Errorf("waiting for the commit to be durable: %w", err)
}
