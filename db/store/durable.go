package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
)

// Flush makes the transaction that conn is in wait, when it commits, until all
// that it could see is as durable as a commit is. Call it before acknowledging
// a request by what was read alone, such as a repeat.
func (s *Store) Flush(ctx context.Context, conn Conn) error {
	return s.run(ctx, conn, `SELECT FROM {{schema}}.flush()`)
}

var errUnreplicated = errors.New("the commit may not have reached the synchronous standby; try again")

// cutShort marks a connection whose wait for the standby was cancelled, which
// Postgres reports as a success with a warning.
const cutShort = "oxbow: wait for the standby cut short"

// watchReplication makes cfg's connections take note of that warning.
func watchReplication(cfg *pgconn.Config) {
	hosts := cfg.OnNotice
	cfg.OnNotice = func(conn *pgconn.PgConn, notice *pgconn.Notice) {
		if notice.Routine == "SyncRepWaitForLSN" {
			conn.CustomData()[cutShort] = true
		}
		if hosts != nil {
			hosts(conn, notice)
		}
	}
}

// unreplicated says whether a commit that succeeded may yet be lost in a failover.
// On the host's pool the only sign is a context that has ended.
func unreplicated(ctx context.Context, conn *pgconn.PgConn) error {
	if _, warned := conn.CustomData()[cutShort]; warned {
		delete(conn.CustomData(), cutShort)
		return errUnreplicated
	}
	return ctx.Err()
}
