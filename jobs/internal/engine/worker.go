package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

const (
	// privateConns serve commits, reads, fetches and upkeep. With the lease's and the
	// two listeners', they are what a started client opens beside the host's pool.
	privateConns = 4
	// handBackTime is how long Stop goes on trying to record what it cancelled.
	handBackTime = 5 * time.Second
)

// worker is one start of an engine.
type worker struct {
	Host
	cfg    Config
	writer *writer
	lease  *lease
	lanes  map[string]*lane
	queues []string
	held   holdings
	pools  []*pgxpool.Pool

	suspects suspectRoom

	// alive ends when nothing more may be written.
	alive      context.Context
	kill       context.CancelFunc
	endUpkeep  context.CancelFunc
	upkeep     sync.WaitGroup
	beating    sync.WaitGroup
	stopListen func()

	stopMu   sync.RWMutex
	stopping atomic.Bool
	busy     sync.WaitGroup

	fetchNow, pollNow, alarmsNow, straysNow, beatNow bell
	hurry                                            bell // rung when any Stop runs out of time
	storageTrouble                                   rationed
}

func (e *Engine) startWorker(ctx context.Context) (err error) {
	host, _ := os.Hostname()
	w := &worker{
		Host: Host{Engine: e, ID: fmt.Sprintf("%.50s-%d-%.8s", host, os.Getpid(), rand.Text()), Logger: e.cfg.Logger},
		cfg:  e.cfg, lanes: map[string]*lane{}, held: holdings{jobs: map[int64]struct{}{}}, suspects: newSuspectRoom(),
		fetchNow: newBell(), pollNow: newBell(), alarmsNow: newBell(), straysNow: newBell(), beatNow: newBell(), hurry: newBell(), stopListen: func() {},
	}
	w.alive, w.kill = context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		if err != nil {
			w.close()
		}
	}()
	for _, size := range []int32{privateConns, 1} {
		pool, err := e.open(ctx, size)
		if err != nil {
			return err
		}
		w.pools = append(w.pools, pool)
	}
	w.Store = e.idle.db.On(w.pools[0])
	if err := e.check(ctx, w.Store, true); err != nil {
		return err
	}
	w.writer = newWriter(w.alive, e, w.Store, w)
	for _, def := range e.catalog.sorted {
		l := &lane{definition: def, build: w.newBuild(def), slots: make(chan struct{}, e.cfg.Workers)}
		w.initFetcher(l)
		w.lanes[def.queue] = l
		w.queues = append(w.queues, def.queue)
	}
	if cfg := w.riverConfig(); len(cfg.Queues) > 0 {
		if w.River, err = river.NewClient(riverpgxv5.New(w.pools[0]), cfg); err != nil {
			return err
		}
	}
	w.lease = newLease(w, e.idle.db.On(w.pools[1]), host)
	if err := w.lease.open(ctx); err != nil {
		return fmt.Errorf("taking a lease: %w", err)
	}
	e.worker.Store(w)
	w.stopListen = e.watcher.use()
	w.beating.Go(func() { w.lease.keep(w.alive) })
	// River's own stop is driven by Stop, so that it can finish its writes.
	if w.River != nil {
		if err := w.River.Start(w.alive); err != nil {
			return fmt.Errorf("starting River: %w", err)
		}
	}
	w.startUpkeep()
	return nil
}

// enter counts a goroutine that Stop must wait for, unless Stop has begun.
func (w *worker) enter() bool {
	w.stopMu.RLock()
	defer w.stopMu.RUnlock()
	if w.stopping.Load() {
		return false
	}
	w.busy.Add(1)
	return true
}

func (w *worker) stop(ctx context.Context) error {
	w.stopMu.Lock()
	w.stopping.Store(true)
	w.stopMu.Unlock()
	w.endUpkeep()

	drained := make(chan struct{})
	go func() {
		defer close(drained)
		if w.River != nil {
			_ = w.River.Stop(context.WithoutCancel(ctx)) // it fails only when its context ends
		}
		w.busy.Wait()
		w.upkeep.Wait()
	}()
	var err error
	select {
	case <-drained:
	case <-ctx.Done():
		err = ctx.Err()
	case <-w.hurry:
		err = cmp.Or(ctx.Err(), context.Canceled)
	}
	if err != nil && w.held.count() > 0 {
		err = fmt.Errorf("calls were cancelled and their steps handed back: %w", err)
	} else {
		err = nil
	}
	w.lease.cancelCalls(errStopping)
	giveUp := time.AfterFunc(handBackTime, w.kill)
	defer giveUp.Stop()
	<-drained

	// What is still running under this worker and was never started goes back
	// unsent. The rest is a peer's to take over, now that there is no lease.
	handBack := w.rescue(w.alive, 0)
	w.lease.closed.Store(true)
	if handBack = errors.Join(handBack, w.Store.CloseLease(w.alive, w.ID)); handBack != nil {
		w.Logger.Warn("could not hand everything back; a peer takes over when the lease expires", "error", handBack)
	}
	w.close()
	return err
}

func (w *worker) close() {
	w.Engine.worker.CompareAndSwap(w, nil)
	w.stopListen()
	w.kill()
	w.beating.Wait()
	for _, pool := range w.pools {
		pool.Close()
	}
}

// linger trades 1 to 4 ms a step, more the busier the worker is, for fewer and
// fuller commits. It does not where that would show: to a few callers in Wait,
// or with many of the slots already waiting.
func (w *worker) linger(queued int) time.Duration {
	const few = 100
	running := w.held.count()
	if queued > w.cfg.Workers/8 || running < few && w.Engine.watcher.awaited() {
		return 0
	}
	return min(max(time.Duration(running)*4*time.Microsecond, time.Millisecond), 4*time.Millisecond)
}

// persist calls fn until it succeeds, and reports false if the worker died first.
// Trouble with the database is never a step's failure.
func (w *worker) persist(sagaID string, fn func() error) bool {
	for wait := 10 * time.Millisecond; w.alive.Err() == nil; wait = min(wait*2, time.Second) {
		err := fn()
		if err == nil {
			return true
		}
		if w.alive.Err() == nil && w.storageTrouble.allow() {
			w.Logger.Warn("could not reach a saga's record; keeping its result and trying again", "saga_id", sagaID, "error", err)
		}
		pause(w.alive, wait)
	}
	return false
}

// submit serves req, however many tries that takes.
func (w *worker) submit(h *handle, req *request) bool {
	return w.persist(h.id, func() error {
		w.writer.do(h, req)
		return req.err
	})
}

// bell wakes a loop early. Rings that come together count once.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}
