package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/saga"
)

// A notification makes its transaction commit alone, so while enqueues come less
// than rush apart, only one in each wakeGap sends any. Workers fetch once more
// after the last.
const (
	rush    = time.Millisecond
	wakeGap = 5 * time.Millisecond
)

func (wr *writer) insert(ctx context.Context, conn store.Conn, batch []insertion, ration bool) ([]machine.Origin, error) {
	sagas := make([]store.NewSaga, len(batch))
	var wake []string
	for i, in := range batch {
		sagas[i] = in.NewSaga
		if in.Job != 0 || slices.Contains(wake, in.def.queue) {
			continue
		}
		now := int64(uptime())
		if calm := now-in.def.lastEnqueue.Swap(now) > int64(rush); calm || !ration || now-in.def.lastWake.Load() > int64(wakeGap) {
			in.def.lastWake.Store(now)
			wake = append(wake, in.def.queue)
		}
	}
	origins, err := wr.db.Insert(ctx, conn, sagas, wr.owner, wake)
	if store.Undefined(err) {
		wr.engine.checked.Store(false)
		err = fmt.Errorf("the database has lost the saga's definition, as in a failover or a restore; try again, which stores it anew: %w", err)
	}
	return origins, err
}

func (wr *writer) insertBatch(ctx context.Context, batch []insertion) ([]machine.Origin, machine.Instant, error) {
	origins, err := wr.insert(ctx, wr.db.Brief(), batch, false)
	if err != nil {
		return nil, 0, err
	}
	return origins, origins[0].CreatedAt, nil
}

// Enqueue starts one saga, sharing a transaction with concurrent calls. If this
// process runs that saga and has room, its first job is claimed at insert.
func (e *Engine) Enqueue(ctx context.Context, req saga.Request) (*saga.Run, error) {
	if err := e.ready(ctx); err != nil {
		return nil, err
	}
	wr, done := e.borrow()
	in, err := e.checkRequest(ctx, wr.db, wr.db.Direct(), req)
	done()
	if err != nil {
		return nil, err
	}
	run, err := detached(ctx, func() (*saga.Run, error) {
		wr, done := e.borrow()
		defer done()
		return wr.enqueue(in)
	})
	if run != nil || err != nil && !store.Blocked(err) {
		return run, err
	}
	// The ref is taken, perhaps by an open transaction: wait for that alone.
	for wait := 5 * time.Millisecond; ; wait = min(wait*2, time.Second) {
		if run, err = one(e.enqueueChecked(ctx, e.idle.db.NoWait(), []insertion{in})); !store.Blocked(err) {
			return run, err
		}
		if !pause(ctx, wait) {
			return nil, fmt.Errorf("an open transaction has enqueued the same ref: %w", ctx.Err())
		}
	}
}

// enqueue returns nil if the ref, or a job ID in its batch, is taken.
func (wr *writer) enqueue(in insertion) (*saga.Run, error) {
	w := wr.worker
	var c *claim
	l := w.openLane(in.def.queue)
	// While others wait, it takes its turn among them.
	if l != nil && in.StartAt.IsZero() && !l.fetcher.behind.Load() && w.likelyRoom(len(in.Input)) {
		job, err := wr.newJobID()
		if err != nil {
			return nil, err
		}
		if c = w.claimInSlot(l, job); c != nil {
			in.Job = job
		}
	}
	era := w.era()
	origin, err := bySize(&wr.inserts, &wr.bulky.inserts, in, len(in.Input))
	if err != nil || origin.ID == "" {
		if c != nil {
			w.giveBack(l, c)
		}
		if wr.dropJobIDs(err) {
			err = nil
		}
		return nil, err
	}
	if c == nil {
		return created(machine.New(in.def.plan, origin)), nil
	}
	origin.Input = slices.Clone(origin.Input)
	state := machine.New(in.def.plan, origin)
	run := created(state)
	h := wr.acquire(origin.ID)
	c.at = origin.CreatedAt
	first := &request{seed: &seed{state, in.def, era}, then: func(h *handle) { c.prepare(h, wr.engine.clock.now()) }}
	h.going.Store(true)
	go func() {
		w.submit(h, first) // if the worker dies instead, so does the run
		w.runInSlot(l, h, c)
	}()
	return run, nil
}

// created is the run of a saga that the caller's request has just made.
func created(state *machine.State) *saga.Run {
	run := state.Run()
	run.Created = true
	return run
}

// detached runs fn, which takes no context, for as long as ctx lasts.
func detached[T any](ctx context.Context, fn func() (T, error)) (T, error) {
	var zero T
	if err := ctx.Err(); err != nil {
		return zero, err
	}
	if ctx.Done() == nil {
		return fn()
	}
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = fn()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}
