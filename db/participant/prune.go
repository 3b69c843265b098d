package participant

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
)

// Calls prune as they go. A batch follows every pruneEvery rows written and is
// larger than that, so pruning keeps up at any load.
const (
	pruneEvery = 250
	pruneBatch = 1000
	// pruneBudget is the longest that a batch may hold up the call that runs it.
	pruneBudget = 250 * time.Millisecond
	// pruneRest is the wait after a batch that found little.
	pruneRest = time.Minute
	// failureRest is the wait after one that failed, however many rows are written.
	failureRest = 5 * time.Second
	// backlogRest times a full batch's duration is the wait for the next.
	backlogRest = 9
)

// pace says when the next batch is due.
type pace struct {
	written atomic.Int64

	mu     sync.Mutex // held through a batch
	next   time.Time
	failed bool
}

type batcher interface {
	SendBatch(ctx context.Context, b *pgx.Batch) pgx.BatchResults
}

// pruneIfDue runs one batch on db, outside the transaction of the call.
func (g *Guard) pruneIfDue(ctx context.Context, db batcher) {
	p := &g.pruning
	if !p.mu.TryLock() {
		return
	}
	defer p.mu.Unlock()
	start := time.Now()
	if start.Before(p.next) && (p.failed || p.written.Load() < pruneEvery) {
		return
	}
	// Whatever happens, the call's answer must still arrive in time.
	ctx, cancel := patience(ctx)
	defer cancel()
	ctx, cancelBatch := context.WithTimeout(ctx, 2*pruneBudget)
	defer cancelBatch()

	p.written.Store(0)
	deleted, err := g.pruneOnce(ctx, db, pruneBudget)
	rest := pruneRest
	if err != nil {
		rest = failureRest
	} else if deleted >= pruneBatch {
		rest = backlogRest * time.Since(start)
	}
	p.next, p.failed = time.Now().Add(rest), err != nil
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		g.cfg.Logger.WarnContext(ctx, "oxbow: the guard could not prune, and will try again", "schema", g.cfg.Schema, "error", err)
	}
}

// Prune deletes every record past [Config.Retention], unless another guard's
// is longer, and returns how many. Calls do this as they go, so it is needed only to empty a
// guard that gets no more of them.
func (g *Guard) Prune(ctx context.Context) (total int64, _ error) {
	for {
		conn, err := g.acquire(ctx)
		if err != nil {
			return total, err
		}
		deleted, err := g.pruneOnce(ctx, conn, 0)
		g.release(conn)
		if total += deleted; err != nil || deleted < pruneBatch {
			return total, err
		}
	}
}

// pruneOnce sets the horizon a little past the newest row that it deletes, in
// case a caller's first-sent time shifts between attempts.
func (g *Guard) pruneOnce(ctx context.Context, db batcher, timeout time.Duration) (deleted int64, _ error) {
	margin := min(g.cfg.Retention/10, time.Hour)
	var b pgx.Batch
	b.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
	b.Queue(pruneSettingsSQL, strconv.FormatInt(timeout.Milliseconds(), 10))
	b.Queue(g.sql.prune, g.cfg.Retention.Microseconds(), margin.Microseconds(), pruneBatch).
		QueryRow(func(row pgx.Row) error { return row.Scan(&deleted) })
	b.Queue("COMMIT")
	if err := db.SendBatch(ctx, &b).Close(); err != nil {
		return 0, g.trouble("pruning", err)
	}
	return deleted, nil
}
