package durable

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ErrReadOnly says that a connection reached a server that refuses writes.
var ErrReadOnly = errors.New("the database is read-only, as it is during a failover")

// redialEvery keeps a spell of read-only from becoming a storm of connections.
const redialEvery = time.Second

// Redialer replaces a pool's connections when they refuse writes. Those that
// reached a demoted server stay healthy in the pool's eyes, long after its name
// has come to mean the new one.
type Redialer struct{ last atomic.Pointer[time.Time] }

// Notice reports whether err is a refusal to write. If so, pool's connections are
// replaced as they fall idle.
func (r *Redialer) Notice(pool *pgxpool.Pool, err error) bool {
	pgErr, _ := errors.AsType[*pgconn.PgError](err)
	if !errors.Is(err, ErrReadOnly) && (pgErr == nil || pgErr.Code != "25006") {
		return false
	}
	if last := r.last.Load(); (last == nil || time.Since(*last) >= redialEvery) && r.last.CompareAndSwap(last, new(time.Now())) {
		pool.Reset()
	}
	return true
}
