// Package engine runs sagas: it carries events to the state machine, commits
// what the machine decides, and calls handlers.
package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/schema"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

// Engine is one client. Until it is started it works on the host's pool and
// runs no steps.
type Engine struct {
	cfg     Config
	pool    *pgxpool.Pool
	catalog *catalog
	clock   clock
	watcher *watcher
	idle    *writer
	worker  atomic.Pointer[worker]

	checked   atomic.Bool
	checking  chan struct{} // a lock that ctx can give up on
	lifecycle sync.Mutex
}

// New checks cfg and reports every mistake. It does no I/O.
func New(pool *pgxpool.Pool, cfg Config) (*Engine, error) {
	cfg = cfg.withDefaults()
	var mistakes []error
	need := func(ok bool, problem string) {
		if !ok {
			mistakes = append(mistakes, errors.New(problem))
		}
	}
	l := cfg.Limits
	need(pool != nil, "the pool is nil; pass one from pgxpool.New")
	need(cfg.Workers > 0 && cfg.Workers <= 10_000, "Config.Workers must be from 1 to 10,000, or 0 for the default")
	need(min(cfg.Retention, cfg.AuditRetention, cfg.OverdueAfter) > 0, "Config.Retention, AuditRetention and OverdueAfter must be positive, or 0 for the default")
	need(min(l.Input, l.Output, l.Signal, l.Ref, l.Steps, l.Items, l.Depth) > 0, "Config.Limits must be positive, or 0 for the default")
	need(l.Total >= l.Input+machine.MeteredFrom, "Limits.Total must be at least 64 KiB more than Limits.Input, or 0 for the default")
	need(cfg.Memory > 0, "Config.Memory must be positive, or 0 for the default")
	need(l.Ref <= 2000, "Limits.Ref must be at most 2,000, which is what an index can hold")
	need(max(l.Input, l.Output, l.Signal) <= 256<<20, "Limits.Input, Output and Signal must be at most 256 MiB")
	need(!slices.ContainsFunc(cfg.Middleware, func(m jobtype.Middleware) bool { return m == nil }), "Config.Middleware holds a nil; remove it")
	name, nameErr := schema.Name(cfg.Schema)
	catalog, catalogErr := newCatalog(cfg.Sagas, l)
	if err := errors.Join(append(mistakes, nameErr, catalogErr)...); err != nil {
		return nil, err
	}
	cfg.Schema = name
	e := &Engine{cfg: cfg, pool: pool, catalog: catalog, checking: make(chan struct{}, 1)}
	e.idle = newWriter(context.Background(), e, store.New(pool, name), nil)
	e.watcher = &watcher{engine: e, waiters: map[string][]*waiter{}}
	return e, nil
}

// Config returns the configuration with its defaults filled in.
func (e *Engine) Config() Config { return e.cfg }

// Store returns the store on the host's pool, once the schema has been checked.
func (e *Engine) Store(ctx context.Context) (*store.Store, error) { return e.idle.db, e.ready(ctx) }

// Plan returns a saga's plan, with every field and secret mark of any build.
// Version 0 is the highest that is served.
func (e *Engine) Plan(ctx context.Context, name string, version int) (*saga.Plan, error) {
	if err := e.ready(ctx); err != nil {
		return nil, err
	}
	wr, done := e.borrow()
	defer done()
	def, err := e.catalog.latest(ctx, wr.db, wr.db.Direct(), name, version)
	if err != nil {
		return nil, err
	}
	return plan.Clone(def.plan.Plan), nil
}

func (e *Engine) writer() *writer {
	if w := e.worker.Load(); w != nil {
		return w.writer
	}
	return e.idle
}

// borrow returns a writer whose connections Stop leaves open until done is called.
func (e *Engine) borrow() (wr *writer, done func()) {
	if w := e.worker.Load(); w != nil && w.enter() {
		return w.writer, w.busy.Done
	}
	return e.idle, func() {}
}

// ready checks the schema and stores new plans, once. It uses a connection of
// its own, since its caller may be holding the pool's last.
func (e *Engine) ready(ctx context.Context) error {
	if e.checked.Load() {
		return nil
	}
	select {
	case e.checking <- struct{}{}:
		defer func() { <-e.checking }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if e.checked.Load() {
		return nil
	}
	pool, err := e.open(ctx, 1)
	if err != nil {
		return err
	}
	defer pool.Close()
	return e.check(ctx, e.idle.db.On(pool), false)
}

func (e *Engine) open(ctx context.Context, size int32) (*pgxpool.Pool, error) {
	pool, err := store.OpenPrivate(ctx, e.pool, size)
	if err != nil {
		return nil, fmt.Errorf("connecting to Postgres: %w", err)
	}
	return pool, nil
}

func (e *Engine) check(ctx context.Context, db *store.Store, replacePlans bool) error {
	if err := migrations.Check(ctx, db.Pool(), migrations.Config{Schema: e.cfg.Schema}); err != nil {
		return err
	}
	durable, err := db.SynchronousCommit(ctx)
	if err != nil {
		return err
	}
	if !durable {
		return fmt.Errorf("%w: synchronous_commit is off, so a crash of Postgres could lose sagas; add synchronous_commit=on to the connection string, or set it for the role", machine.ErrInvalid)
	}
	if err := db.NoticeCopy(ctx); err != nil {
		return err
	}
	if replacePlans {
		if err := probeRiver(ctx, db); err != nil {
			return err
		}
	}
	if err := e.catalog.register(ctx, db, e.cfg, replacePlans); err != nil {
		return err
	}
	e.checked.Store(true)
	return nil
}

// Start begins running steps. ctx bounds the start alone.
func (e *Engine) Start(ctx context.Context) error {
	e.lifecycle.Lock()
	defer e.lifecycle.Unlock()
	if e.worker.Load() != nil {
		return errors.New("the client is already started; call Stop first")
	}
	return e.startWorker(ctx)
}

// Stop lets calls finish until ctx ends, then cancels them and hands their
// steps back. It returns ctx's error if it had to cancel any.
func (e *Engine) Stop(ctx context.Context) error {
	if w := e.worker.Load(); w != nil {
		// An earlier Stop with more patience may be holding the lock.
		defer context.AfterFunc(ctx, w.hurry.ring)()
	}
	e.lifecycle.Lock()
	defer e.lifecycle.Unlock()
	var err error
	if w := e.worker.Load(); w != nil {
		err = w.stop(ctx)
	}
	e.watcher.retire()
	return err
}

// Kill stops as a crash would: nothing more is written, and the lease is left
// to expire. It returns at once, and a later Stop waits for the remains.
func (e *Engine) Kill() {
	if w := e.worker.Load(); w != nil {
		w.kill()
	}
}

// Stopping reports whether Stop has begun and not yet returned.
func (e *Engine) Stopping() bool {
	w := e.worker.Load()
	return w != nil && w.stopping.Load()
}
