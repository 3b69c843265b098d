package store

import "context"

// Flush makes the transaction that conn is in wait, when it commits, until all
// that it could see is as durable as a commit is. Call it before acknowledging
// a request by what was read alone, such as a repeat.
func (s *Store) Flush(ctx context.Context, conn Conn) error {
	return s.run(ctx, conn, `SELECT FROM {{schema}}.flush()`)
}
