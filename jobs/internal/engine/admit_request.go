package engine

import (
	"context"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/saga"
)

// Admit checks a request as Enqueue would, for a caller that stores it itself,
// and fills in its version. It reads definitions through conn.
func (e *Engine) Admit(ctx context.Context, db *store.Store, conn store.Conn, req saga.Request) (saga.Request, error) {
	in, err := e.checkRequest(ctx, db, conn, req)
	return in.Request, err
}
