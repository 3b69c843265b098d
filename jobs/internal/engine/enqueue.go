package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/tracing"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// insertion is a checked request.
type insertion struct {
	store.NewSaga
	def *definition
}

func (e *Engine) checkRequest(ctx context.Context, db *store.Store, conn store.Conn, req saga.Request) (insertion, error) {
	def, err := e.catalog.find(ctx, db, conn, req.Name, req.Version)
	if err != nil {
		return insertion{}, err
	}
	in, refusal := def.admit(ctx, req)
	if refusal == nil {
		return in, nil
	}
	// Another build may just have added the field, or raised the limit.
	if def, err = e.catalog.latest(ctx, db, conn, req.Name, def.plan.Version); err != nil {
		return insertion{}, err
	}
	return def.admit(ctx, req)
}

func (def *definition) admit(ctx context.Context, req saga.Request) (insertion, error) {
	limits := def.limits
	switch {
	case len(req.Ref) > limits.Ref:
		return insertion{}, fmt.Errorf("%w: the ref is %d bytes and Limits.Ref is %d; use a shorter one", ErrLimit, len(req.Ref), limits.Ref)
	case !payload.Printable(req.Ref, limits.Ref):
		return insertion{}, fmt.Errorf("%w: the ref %q is empty or not printable UTF-8; use something like an order number", machine.ErrInvalid, req.Ref)
	case req.StartAt.After(time.Now().AddDate(100, 0, 0)):
		return insertion{}, fmt.Errorf("%w: the start time is more than 100 years away; pass an earlier one", machine.ErrInvalid)
	case req.StartAt.Before(time.Unix(1, 0)):
		req.StartAt = time.Time{}
	}
	if err := withinSize("input", len(req.Input), limits.Input, "Input"); err != nil {
		return insertion{}, err
	}
	if err := cmp.Or(plan.CheckInput(def.plan.Plan, req), payload.CheckUnmasked(def.plan.Input, req.Input)); err != nil {
		return insertion{}, fmt.Errorf("%w: the input does not fit saga %q v%d: %w", ErrShape, def.plan.Name, def.plan.Version, err)
	}
	req.Version = def.plan.Version
	return insertion{NewSaga: store.NewSaga{Request: req, Trace: tracing.Of(ctx), By: AuthorOf(ctx)}, def: def}, nil
}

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
	return wr.db.Insert(ctx, conn, sagas, wr.owner, wake)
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
	l := w.openLane(in.def)
	if l != nil && in.StartAt.IsZero() {
		job, err := wr.newJobID()
		if err != nil {
			return nil, err
		}
		if c = w.claimInSlot(l, job); c != nil {
			in.Job = job
		}
	}
	era := w.era()
	origin, err := wr.inserts.Do(in, len(in.Input))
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
		return machine.New(in.def.plan, origin).Run(), nil
	}
	origin.Input = slices.Clone(origin.Input)
	state := machine.New(in.def.plan, origin)
	run := state.Run()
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

// EnqueueIn starts one saga in the transaction that conn is in.
func (e *Engine) EnqueueIn(ctx context.Context, conn store.Conn, req saga.Request) (*saga.Run, error) {
	return one(e.EnqueueMany(ctx, conn, []saga.Request{req}))
}

func one(runs []*saga.Run, err error) (*saga.Run, error) {
	if refused, ok := err.(*jobtype.RequestError); ok { //nolint:errorlint // only this package's own wrapper is taken off
		err = refused.Err
	}
	if len(runs) == 0 {
		return nil, err
	}
	return runs[0], err
}

// EnqueueMany starts all of the sagas or none, in the transaction that conn is
// in or, if conn is nil, in one of its own.
func (e *Engine) EnqueueMany(ctx context.Context, conn store.Conn, reqs []saga.Request) (runs []*saga.Run, err error) {
	if err := e.ready(ctx); err != nil {
		return nil, err
	}
	db, reader := e.idle.db, conn
	if conn == nil {
		reader = db.Direct()
	}
	batch := make([]insertion, len(reqs))
	chosen := map[string]int{}
	for i, req := range reqs {
		req.Version = cmp.Or(req.Version, chosen[req.Name])
		if batch[i], err = e.checkRequest(ctx, db, reader, req); err != nil {
			return nil, &jobtype.RequestError{Index: i, Err: err}
		}
		if reqs[i].Version == 0 {
			chosen[req.Name] = batch[i].Version
		}
	}
	enqueue := func(conn store.Conn) (err error) {
		runs, err = e.enqueueChecked(ctx, conn, batch)
		return err
	}
	switch {
	case len(reqs) <= 1:
		err = enqueue(reader)
	case conn != nil:
		err = store.Atomically(ctx, conn, func() error { return enqueue(conn) })
	default:
		err = pgx.BeginTxFunc(ctx, e.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error { return enqueue(store.PGX(tx)) })
		if errors.Is(err, machine.ErrConflict) {
			// A rollback waits for nothing.
			err = cmp.Or(db.Flush(ctx, reader), err)
		}
	}
	if _, conflict := err.(*jobtype.RequestError); err != nil && !conflict { //nolint:errorlint // a wrapped one could not be taken back
		return nil, err
	}
	return runs, err
}

const (
	insertItems = 2000
	insertBytes = 16 << 20
)

// enqueueChecked inserts the sagas, and reads those whose ref was taken. On a
// conflict it returns only the run that the request conflicts with.
func (e *Engine) enqueueChecked(ctx context.Context, conn store.Conn, batch []insertion) ([]*saga.Run, error) {
	runs := make([]*saga.Run, len(batch))
	for from := 0; from < len(batch); {
		var chunk []insertion
		var positions []int
		for i, size := from, 0; i < len(batch) && len(chunk) < insertItems && size < insertBytes; i++ {
			if runs[i] == nil {
				chunk, positions, size = append(chunk, batch[i]), append(positions, i), size+len(batch[i].Input)
			}
		}
		found, err := e.insertOrFind(ctx, conn, chunk, len(batch) == 1)
		if err != nil {
			return nil, err
		}
		for j, state := range found {
			if state == nil {
				continue
			}
			i, run := positions[j], state.Run()
			if runs[i] = run; !batch[i].repeats(state) {
				clear(runs)
				runs[i] = run
				return runs, &jobtype.RequestError{Index: i, Err: fmt.Errorf("%w: the ref %q already names saga %s with other input; use a new ref", machine.ErrConflict, run.Ref, run.ID)}
			}
		}
		// A gap is a saga that was pruned between the insert and the read.
		for from < len(batch) && runs[from] != nil {
			from++
		}
	}
	return runs, nil
}

// repeats reports whether in asks for the input that a saga has.
func (in insertion) repeats(state *machine.State) bool {
	shape := in.def.plan.Input
	if in.Version == state.Plan.Version {
		shape = state.Plan.Input // read later, so it may have more fields
	}
	return payload.EqualAs(state.Plan.Input, state.Input, shape, in.Input)
}

func (e *Engine) insertOrFind(ctx context.Context, conn store.Conn, batch []insertion, ration bool) ([]*machine.State, error) {
	origins, err := e.idle.insert(ctx, conn, batch, ration)
	if err != nil {
		return nil, err
	}
	found := make([]*machine.State, len(batch))
	var taken []int
	var names, refs []string
	for i, origin := range origins {
		if origin.ID != "" {
			found[i] = machine.New(batch[i].def.plan, origin)
		} else {
			taken, names, refs = append(taken, i), append(names, batch[i].Name), append(refs, batch[i].Ref)
		}
	}
	if len(taken) == 0 {
		return found, nil
	}
	ids, err := e.idle.db.Find(ctx, conn, names, refs)
	if err != nil {
		return nil, err
	}
	states, _, err := e.load(ctx, conn, store.Whole, ids...)
	if err != nil {
		return nil, err
	}
	for j, state := range states {
		found[taken[j]] = state
	}
	// What was found may be a commit that no standby has yet.
	return found, e.idle.db.Flush(ctx, conn)
}
