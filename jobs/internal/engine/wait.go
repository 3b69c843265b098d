package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs/internal/listen"
	"github.com/oxbow/oxbow/saga"
)

const (
	waitPoll = 500 * time.Millisecond
	// listenLinger keeps the connection of a client that is not started between
	// one Wait and the next.
	listenLinger = 3 * time.Second
)

// watcher owns the listening connection and the one poll that all waiters share.
// It runs while the engine is started or someone waits.
type watcher struct {
	engine *Engine

	mu      sync.Mutex
	waiters map[string][]*waiter
	users   int
	lastUse time.Duration
	stop    func() // nil unless it is running
}

type waiter struct {
	// woken gets a run, or nil to make the waiter read one.
	woken  chan *saga.Run
	joined time.Duration
}

// Wait returns when the saga is finished or stuck, or with the latest run when
// ctx ends.
func (e *Engine) Wait(ctx context.Context, id string) (*saga.Run, error) {
	id, err := e.normalID(ctx, id)
	if err != nil {
		return nil, err
	}
	woken, leave := e.watcher.join(id)
	defer leave()
	var latest *saga.Run
	// A saga that is running right here needs no read: its end will be announced.
	for look := !e.writer().going(id); ; look = true {
		if look && ctx.Err() == nil {
			run, err := e.getDurable(ctx, id)
			switch {
			case err == nil && (run.Status.Finished() || run.Status == saga.Stuck):
				return run, nil
			case err == nil:
				latest = run
			case ctx.Err() == nil && !store.Transient(err):
				return latest, err
			}
		}
		select {
		case run := <-woken:
			if run != nil {
				return run, nil
			}
		case <-ctx.Done():
			last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			run, err := e.getDurable(last, id)
			cancel()
			if err == nil && (run.Status.Finished() || run.Status == saga.Stuck) {
				return run, nil
			}
			return cmp.Or(run, latest), ctx.Err()
		}
	}
}

// getDurable is Get, but reports no ending that a failover could take back.
func (e *Engine) getDurable(ctx context.Context, id string) (*saga.Run, error) {
	var replicated bool
	seen, err := change(ctx, e, id, nil, func(h *handle, reply machine.Reply) sketch {
		replicated = h.replicated && h.state.Status().Finished()
		return sketchOf(h, reply)
	})
	if err != nil {
		return nil, err
	}
	run, err := e.fillIn(ctx, seen)
	if err != nil || !replicated {
		return run, err
	}
	wr, done := e.borrow()
	defer done()
	if err := wr.db.Flush(ctx, wr.db.Brief()); err != nil {
		return nil, err
	}
	return run, nil
}

func (w *watcher) join(id string) (woken <-chan *saga.Run, leave func()) {
	me := &waiter{woken: make(chan *saga.Run, 1), joined: uptime()}
	done := w.use()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiters[id] = append(w.waiters[id], me)
	return me.woken, func() {
		defer done()
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.waiters[id] = slices.DeleteFunc(w.waiters[id], func(other *waiter) bool { return other == me }); len(w.waiters[id]) == 0 {
			delete(w.waiters, id)
		}
	}
}

// wake makes a saga's waiters read it.
func (w *watcher) wake(id string) { w.hand(id, nil, 0) }

// hand gives a saga's waiters the run of a commit that was sent at the given
// uptime. One that joined since may know of something newer, and must read.
func (w *watcher) hand(id string, run func() *saga.Run, sent time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, waiter := range w.waiters[id] {
		switch {
		case len(waiter.woken) > 0:
		case waiter.joined < sent:
			waiter.woken <- run()
		default:
			waiter.woken <- nil
		}
	}
}

func (w *watcher) awaited() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.waiters) > 0
}

// use keeps the watcher running until the function it returns is called.
func (w *watcher) use() func() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.users++; w.stop == nil {
		w.start()
	}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.users, w.lastUse = w.users-1, uptime()
	}
}

func (w *watcher) start() {
	e := w.engine
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	w.stop = func() {
		cancel()
		running.Wait()
	}
	running.Go(func() {
		listen.Run(ctx, listen.Config{
			Pool: cmp.Or(e.cfg.ListenPool, e.pool), Schema: e.cfg.Schema, Logger: e.cfg.Logger,
			Topics: []string{store.StoppedTopic, store.WakeTopic, store.ControlTopic},
			Notify: func(ctx context.Context, topic, payload string) error {
				return e.writer().db.Notify(ctx, topic, payload)
			},
			Deliver: w.deliver,
		})
	})
	running.Go(func() {
		// The first poll comes early, for what ended before listening began.
		for wait := waitPoll / 10; pause(ctx, wait); wait = waitPoll {
			w.mu.Lock()
			ids := slices.Collect(maps.Keys(w.waiters))
			if w.users == 0 && uptime()-w.lastUse > listenLinger && ctx.Err() == nil && w.stop != nil {
				w.stop = nil
				cancel()
			}
			w.mu.Unlock()
			if len(ids) > 0 {
				stopped, _ := e.writer().db.FinishedOrStuck(ctx, ids) // the next poll tries again
				for _, id := range stopped {
					w.wake(id)
				}
			}
		}
	})
}

func (w *watcher) deliver(topic, payload string) {
	worker := w.engine.worker.Load()
	switch {
	case topic == store.StoppedTopic:
		for id := range strings.FieldsSeq(payload) {
			// A saga that this process holds is about to wake its waiters with the run.
			if worker == nil || !worker.writer.committing(id) {
				w.wake(id)
			}
		}
	case worker == nil:
	case topic == store.ControlTopic:
		worker.beatNow.ring()
	default:
		worker.woken(store.WokenQueue(payload))
	}
}

// retire stops the watcher now, unless someone still waits.
func (w *watcher) retire() {
	w.mu.Lock()
	stop := w.stop
	if w.users > 0 || stop == nil {
		w.mu.Unlock()
		return
	}
	w.stop = nil
	w.mu.Unlock()
	stop()
}
