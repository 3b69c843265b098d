package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// load reads sagas through conn, past the cache. It gives nil for one that does
// not exist and, with an error, for one whose plan it cannot read.
func (e *Engine) load(ctx context.Context, conn store.Conn, from int64, ids ...string) ([]*machine.State, []*store.Stored, error) {
	db := e.idle.db
	reads := make([]store.Read, len(ids))
	for i, id := range ids {
		reads[i] = store.Read{ID: id, Have: from}
	}
	sent := uptime()
	loaded, now, err := db.Load(ctx, conn, reads)
	if err != nil {
		return nil, nil, err
	}
	e.clock.observe(now, sent)
	var unreadable error
	states := make([]*machine.State, len(ids))
	for i, stored := range loaded {
		if stored == nil {
			continue
		}
		def, err := e.catalog.of(ctx, db, conn, stored)
		if errors.Is(err, plan.ErrUnreadable) {
			unreadable = err
			continue
		} else if err != nil {
			return nil, nil, err
		}
		if from == store.Outline && plumbing.Abridged(ctx) {
			if err := e.fillInStory(ctx, conn, def.plan, stored); err != nil {
				return nil, nil, err
			}
		}
		states[i] = machine.New(def.plan, stored.Origin)
		stored.FoldInto(states[i])
	}
	return states, loaded, unreadable
}

// normalID spells a saga's ID as it is stored.
func (e *Engine) normalID(ctx context.Context, id string) (string, error) {
	parsed := store.ID(id)
	if !parsed.Valid {
		return "", notFound(id)
	}
	return parsed.String(), e.ready(ctx)
}

// change applies an event, which may be nil, to the latest state of a saga, and
// then calls look in the saga's turn.
func change[T any](ctx context.Context, e *Engine, id string, event machine.Event, look func(*handle, machine.Reply) T) (T, error) {
	return serve(ctx, e, id, &request{event: event}, look)
}

// serve is change for any request.
func serve[T any](ctx context.Context, e *Engine, id string, req *request, look func(*handle, machine.Reply) T) (T, error) {
	var seen T
	id, err := e.normalID(ctx, id)
	if err != nil {
		return seen, err
	}
	return detached(ctx, func() (T, error) {
		var seen T
		req.fresh, req.outside = true, true
		req.then = func(h *handle) { seen = look(h, req.reply) }
		for wait := 10 * time.Millisecond; ; wait = min(wait*2, time.Second) {
			wr, done := e.borrow()
			wr.send(id, req)
			done()
			// A blocked write did not happen, and a read can move to another pool.
			if retry := store.Blocked(req.err) || req.err != nil && req.event == nil && wr != e.writer(); !retry || !pause(ctx, wait) {
				break
			}
		}
		if req.err != nil {
			return seen, req.err
		}
		return seen, req.refusal
	})
}

// Get returns a saga as it stands.
func (e *Engine) Get(ctx context.Context, id string) (*saga.Run, error) {
	seen, err := change(ctx, e, id, nil, sketchOf)
	if err != nil {
		return nil, err
	}
	return e.fillIn(ctx, seen)
}

// Find returns the saga with a name and ref.
func (e *Engine) Find(ctx context.Context, name, ref string) (*saga.Run, error) {
	id, err := e.IDOf(ctx, nil, name, ref)
	if err != nil {
		return nil, err
	}
	return e.Get(ctx, id)
}

// IDOf returns the ID of the saga with a name and ref, through conn if it is not nil.
func (e *Engine) IDOf(ctx context.Context, conn store.Conn, name, ref string) (string, error) {
	if err := e.ready(ctx); err != nil {
		return "", err
	}
	if payload.Printable(name, 100) && payload.Printable(ref, 2000) {
		wr, done := e.borrow()
		defer done()
		if conn == nil {
			conn = wr.db.Direct()
		}
		ids, err := wr.db.Find(ctx, conn, []string{name}, []string{ref})
		if err != nil {
			return "", err
		}
		if ids[0] != "" {
			return ids[0], nil
		}
	}
	return "", fmt.Errorf("%w: no %.100q saga has the ref %.300q; check both, or it may have been pruned", machine.ErrNotFound, name, ref)
}

// Story is all that is known of a saga at one moment.
type Story struct {
	Run     *saga.Run
	Plan    *saga.Plan
	Rows    []machine.Row
	Choices []jobtype.Choice
	Now     machine.Instant
	Damaged bool

	state  *machine.State
	origin machine.Origin
}

// Stories reads sagas with their histories. It gives nil for one that does not exist or cannot be read.
func (e *Engine) Stories(ctx context.Context, ids ...string) ([]*Story, error) {
	if err := e.ready(ctx); err != nil {
		return nil, err
	}
	if plumbing.Abridged(ctx) {
		return e.stories(ctx, e.idle.db.Direct(), store.Outline, ids)
	}
	return e.stories(ctx, e.idle.db.Direct(), store.Whole, ids)
}

// Outlines is Stories through conn, without large values, for judging what may be done.
func (e *Engine) Outlines(ctx context.Context, conn store.Conn, ids []string) ([]*Story, error) {
	return e.stories(ctx, conn, store.Outline, ids)
}

func (e *Engine) stories(ctx context.Context, conn store.Conn, from int64, ids []string) ([]*Story, error) {
	spelled := make([]string, len(ids))
	for i, id := range ids {
		spelled[i] = store.ID(id).String()
	}
	states, stored, err := e.load(ctx, conn, from, spelled...)
	if errors.Is(err, plan.ErrUnreadable) {
		err = nil // it must not hold up the others
	}
	stories, now := make([]*Story, len(states)), e.clock.now()
	for i, state := range states {
		if state != nil {
			stories[i] = &Story{Run: state.Run(), Plan: plan.Clone(state.Plan.Plan), Rows: stored[i].Rows, Choices: state.Choices(now), Now: now, Damaged: state.Damaged()}
			stories[i].state, stories[i].origin = state, stored[i].Origin
		}
	}
	return stories, err
}

// Story reads one saga with its history.
func (e *Engine) Story(ctx context.Context, id string) (*Story, error) {
	stories, err := e.Stories(ctx, id)
	if err != nil {
		return nil, err
	}
	if stories[0] == nil {
		_, why := e.Get(ctx, id)
		return nil, cmp.Or(why, notFound(id))
	}
	return stories[0], nil
}
