package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

func replyOf(_ *handle, reply machine.Reply) machine.Reply { return reply }

// Named returns who is acting in ctx, or the application if nobody was named.
func Named(ctx context.Context) machine.Author {
	author := AuthorOf(ctx)
	author.Actor = cmp.Or(author.Actor, "application")
	return author
}

// withReason applies an event whose reason must lose the saga's secrets first.
func (e *Engine) withReason(ctx context.Context, id, reason string, event func(reason string) machine.Event) (machine.Reply, error) {
	seen, err := change(ctx, e, id, nil, secretsOf)
	if err != nil {
		return machine.Reply{}, err
	}
	scrubber, err := e.scrubberOf(ctx, seen, reason)
	if err != nil {
		return machine.Reply{}, err
	}
	return change(ctx, e, id, event(scrubber.Redact(reason)), replyOf)
}

// Cancel rolls a saga back if it is not too late. If seen is set, the saga must
// still be at that revision.
func (e *Engine) Cancel(ctx context.Context, id string, seen *int64, reason string) (jobtype.CancelResult, error) {
	reply, err := e.withReason(ctx, id, reason, func(reason string) machine.Event {
		return machine.Cancelled{Reason: reason, By: Named(ctx), Seen: seen}
	})
	return reply.Cancel, err
}

// BreakLock takes a saga's locks away.
func (e *Engine) BreakLock(ctx context.Context, id, key, reason string) error {
	_, err := e.withReason(ctx, id, reason, func(reason string) machine.Event {
		return machine.LockBroken{Key: key, Reason: reason, By: Named(ctx)}
	})
	return err
}

// Resolve carries out an operator's decision. allowEmpty confirms an output that is empty.
func (e *Engine) Resolve(ctx context.Context, id string, decision machine.Resolved, allowEmpty bool) (*saga.Run, error) {
	after, err := e.decide(ctx, id, decision, allowEmpty)
	if err != nil {
		return nil, err
	}
	run, err := e.fillIn(ctx, after)
	if err != nil {
		return nil, fmt.Errorf("the decision was carried out, but the saga could not be read afterwards: %w", err)
	}
	return run, nil
}

// Decide is Resolve for a caller that reads none of the run's values.
func (e *Engine) Decide(ctx context.Context, id string, decision machine.Resolved, allowEmpty bool) (*saga.Run, error) {
	after, err := e.decide(ctx, id, decision, allowEmpty)
	return after.run, err
}

func (e *Engine) decide(ctx context.Context, id string, decision machine.Resolved, allowEmpty bool) (sketch, error) {
	decision.By = machine.Author{Actor: payload.Clean(cmp.Or(AuthorOf(ctx).Actor, decision.By.Actor)), Via: AuthorOf(ctx).Via}
	var def *definition
	var seen secrets
	at, err := change(ctx, e, id, nil, func(h *handle, _ machine.Reply) Situation {
		def, seen = h.def, secrets{h, h.state}
		return SituationOf(h.state, decision, e.clock.now())
	})
	if err == nil {
		at.secrets, err = e.scrubberOf(ctx, seen, decision.Reason)
	}
	// Some decisions need the saga's code or its workers, which the machine cannot see.
	if err == nil {
		decision, err = Checks{def}.Decision(ctx, at, decision, allowEmpty)
	}
	if action, _ := machine.ActionNamed(decision.Action); err == nil && action.AsksIfServed {
		var served bool
		wr, done := e.borrow()
		served, err = wr.db.Served(ctx, def.queue, e.cfg.Timing.Lease)
		done()
		decision.Unserved = !served
	}
	if err != nil {
		return sketch{}, err
	}
	return change(ctx, e, id, decision, sketchOf)
}

// Settle answers the call that was sent under key.
func (e *Engine) Settle(ctx context.Context, key string, answer saga.Answer) error {
	key, err := e.spellKey(ctx, key)
	if err != nil {
		return err
	}
	id, _, _ := address.SplitKey(key)
	type target struct {
		def     *definition
		secrets secrets
	}
	at, err := change(ctx, e, id, nil, func(h *handle, _ machine.Reply) target { return target{h.def, secrets{h, h.state}} })
	if err != nil {
		return err
	}
	scrubber, err := e.scrubberOf(ctx, at.secrets, answer.Message+answer.Code)
	if err != nil {
		return err
	}
	settled, err := Checks{at.def}.Settlement(ctx, key, answer, scrubber)
	if err != nil {
		return err
	}
	reply, err := serve(ctx, e, id, &request{event: settled}, replyOf)
	return SettleError(key, reply, err)
}

// Signal stores a signal, in the transaction that conn is in if it is not nil.
func (e *Engine) Signal(ctx context.Context, conn store.Conn, id, name string, value json.RawMessage) error {
	id, err := e.normalID(ctx, id)
	if err != nil {
		return err
	}
	type target struct {
		plan          *plan.Plan
		unknown, late error
	}
	look := func(state *machine.State) target {
		if err := unknownSignal(state.Plan, name); err != nil {
			return target{unknown: err}
		}
		return target{plan: state.Plan, late: state.Signallable(address.Step(name))}
	}
	var at target
	db := e.idle.db
	if conn == nil {
		conn = db.Direct()
		at, err = serve(ctx, e, id, &request{}, func(h *handle, _ machine.Reply) target { return look(h.state) })
	} else {
		var states []*machine.State
		if states, _, err = e.load(ctx, conn, store.FromStart, id); err == nil && states[0] == nil {
			err = notFound(id)
		} else if err == nil {
			at = look(states[0])
		}
	}
	if err = cmp.Or(err, at.unknown); err != nil {
		return err
	}
	def, err := e.catalog.find(ctx, db, conn, at.plan.Name, at.plan.Version)
	if err != nil {
		return err
	}
	if err := (Checks{def}).Signal(ctx, name, value); err != nil {
		return err
	}
	if at.late == nil {
		if stored, err := db.InsertSignal(ctx, conn, id, name, value, AuthorOf(ctx)); stored || err != nil {
			return err
		}
	}
	first, err := db.Signal(ctx, conn, id, name)
	if err == nil {
		err = Checks{def}.RepeatedSignal(name, signalOf(first), value, at.late)
	}
	if err != nil {
		return err
	}
	return db.Flush(ctx, conn)
}
