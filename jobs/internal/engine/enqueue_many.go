package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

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
		err = db.Transact(ctx, enqueue)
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
		found, fresh, err := e.insertOrFind(ctx, conn, chunk, len(batch) == 1)
		if err != nil {
			return nil, err
		}
		for j, state := range found {
			if state == nil {
				continue
			}
			i, run := positions[j], state.Run()
			// A build from before tenants may repeat a request, or have made the first.
			if asked := batch[i].Tenant; asked != "" && run.Tenant != "" && asked != run.Tenant {
				clear(runs)
				return runs, &jobtype.RequestError{Index: i, Err: fmt.Errorf("%w: the ref %q belongs to another tenant; refs are shared among tenants, so put the tenant in the ref", machine.ErrConflict, run.Ref)}
			}
			if runs[i], run.Created = run, fresh[j].ID != ""; !batch[i].repeats(state) {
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

// insertOrFind returns each request's saga, and an origin with an ID for those that it inserted.
func (e *Engine) insertOrFind(ctx context.Context, conn store.Conn, batch []insertion, ration bool) ([]*machine.State, []machine.Origin, error) {
	origins, err := e.idle.insert(ctx, conn, batch, ration)
	if err != nil {
		return nil, nil, err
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
		return found, origins, nil
	}
	ids, err := e.idle.db.Find(ctx, conn, names, refs)
	if err != nil {
		return nil, nil, err
	}
	states, _, err := e.load(ctx, conn, store.Whole, ids...)
	if err != nil {
		return nil, nil, err
	}
	for j, state := range states {
		found[taken[j]] = state
	}
	// What was found may be a commit that no standby has yet.
	return found, origins, e.idle.db.Flush(ctx, conn)
}
