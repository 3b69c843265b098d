package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
)

var (
	errStopping  = errors.New("the worker was stopped")
	errLeaseLost = errors.New("the worker lost its lease")
)

// lease is a worker's proof of life, kept on a connection of its own.
type lease struct {
	worker *worker
	db     *store.Store
	host   string
	ttl    time.Duration

	// renewed is the uptime at which the last successful beat was sent.
	renewed atomic.Int64
	// era rises whenever the worker has been out of touch.
	era    atomic.Int64
	closed atomic.Bool
	// These belong to keep. skew is the database's clock less the uptime.
	inTouchSince time.Duration
	skew         machine.Instant

	mu     sync.RWMutex
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func newLease(w *worker, db *store.Store, host string) *lease {
	l := &lease{worker: w, db: db, host: host, ttl: w.cfg.Timing.Lease}
	l.ctx, l.cancel = context.WithCancelCause(w.alive)
	return l
}

func (w *worker) era() int64 {
	if w == nil {
		return 0
	}
	return w.lease.era.Load()
}

// calls is the context under which handlers run.
func (l *lease) calls() context.Context {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.ctx
}

func (l *lease) cancelCalls(cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if errors.Is(context.Cause(l.ctx), errStopping) {
		return
	}
	l.cancel(cause)
	if !errors.Is(cause, errStopping) {
		l.ctx, l.cancel = context.WithCancelCause(l.worker.alive)
	}
}

// sound reports whether no peer can have taken the lease.
func (l *lease) sound() bool { return uptime()-time.Duration(l.renewed.Load()) < l.ttl }

// await returns once the lease is sound, or false if ctx ends first.
func (l *lease) await(ctx context.Context) bool {
	for !l.sound() && pause(ctx, l.ttl/100) {
	}
	return ctx.Err() == nil
}

func (l *lease) open(ctx context.Context) error {
	if err := l.db.OpenLease(ctx, l.worker.ID, l.host, l.worker.queues); err != nil {
		return err
	}
	return l.beat(ctx)
}

func (l *lease) keep(ctx context.Context) {
	l.worker.every(ctx, l.ttl/5, l.worker.beatNow, "renewing the lease", func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, max(l.ttl/2, time.Second))
		defer cancel()
		if err := l.beat(ctx); err != nil {
			l.inTouchSince = 0
			return err
		}
		return l.expirePeers(ctx)
	})
}

func (l *lease) beat(ctx context.Context) error {
	w, sent := l.worker, uptime()
	beat, err := l.db.RenewLease(ctx, w.ID, w.held.count())
	if err != nil || l.closed.Load() {
		return err
	}
	w.Engine.clock.observe(beat.Now, sent)
	// When the database's clock steps, every lease looks wrong until its next beat.
	skew := beat.Now.Add(-sent)
	if skew.Sub(l.skew).Abs() > l.ttl/2 && l.inTouchSince != 0 {
		l.inTouchSince = uptime()
	}
	l.skew = skew
	for queue, lane := range w.lanes {
		lane.paused.Store(slices.Contains(beat.Paused, queue))
	}
	if !beat.Held {
		w.Logger.Warn("this worker was silent for too long and lost its lease; cancelling its calls", "worker", w.ID)
		l.cancelCalls(errLeaseLost)
		w.Engine.checked.Store(false) // a failover that lost the lease may have lost the definitions too
		if err := l.db.OpenLease(ctx, w.ID, l.host, w.queues); err != nil {
			return err
		}
	}
	if gap := uptime() - time.Duration(l.renewed.Load()); !beat.Held || l.inTouchSince == 0 || gap > l.ttl*3/5 {
		l.inTouchSince = uptime()
		l.era.Add(1)
	}
	l.renewed.Store(int64(sent))
	return nil
}

// expirePeers takes the leases of silent workers, but only after this one has
// been in touch for a whole term: after an outage everyone's lease looks old.
func (l *lease) expirePeers(ctx context.Context) error {
	if uptime()-l.inTouchSince < l.ttl || l.worker.stopping.Load() {
		return nil
	}
	expired, err := l.db.ExpireLeases(ctx, l.ttl)
	for _, peer := range expired {
		l.worker.Logger.Warn("a worker stopped responding; taking over its steps", "worker", peer)
		l.worker.straysNow.ring()
	}
	return err
}
