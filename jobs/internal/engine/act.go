package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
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
	secrets, err := change(ctx, e, id, nil, func(h *handle, _ machine.Reply) *payload.Scrubber { return h.state.Scrubber() })
	if err != nil {
		return machine.Reply{}, err
	}
	return change(ctx, e, id, event(secrets.Redact(reason)), replyOf)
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
	decision.By = machine.Author{Actor: payload.Clean(cmp.Or(AuthorOf(ctx).Actor, decision.By.Actor)), Via: AuthorOf(ctx).Via}
	type target struct {
		def     *definition
		stale   error
		choice  jobtype.Choice
		secrets *payload.Scrubber
	}
	at, err := change(ctx, e, id, nil, func(h *handle, _ machine.Reply) target {
		choice, _ := h.state.Choose(decision.Action, decision.Step, e.clock.now()) // the machine reports that error
		return target{h.def, h.state.Stale(decision.Revision, decision.Action, decision.Step, e.clock.now()), choice, h.state.Scrubber()}
	})
	var given []string
	action, _ := machine.ActionNamed(decision.Action)
	// Some decisions need the saga's code or its workers, which the machine cannot see.
	switch {
	case err != nil:
	case at.stale != nil:
		err = at.stale
	case action.AsksIfServed:
		var served bool
		wr, done := e.borrow()
		served, err = wr.db.Served(ctx, at.def.queue, e.cfg.Timing.Lease)
		done()
		decision.Unserved = !served
	case at.choice.NeedsOutput && len(decision.Output) > 0:
		if err = e.checkPayload(ctx, at.def, at.choice.Step, "output", decision.Output, at.def.limits.Output, "Output"); err == nil {
			shape := at.def.plan.Node(at.choice.Step).Output
			given, err = shape.Secrets(decision.Output), CheckFilled(shape, decision.Output, allowEmpty)
		}
	}
	if err != nil {
		return nil, err
	}
	decision.Reason = at.secrets.Redact(decision.Reason, given...)
	return change(ctx, e, id, decision, runOf)
}

// CheckFilled refuses an operator's output that is empty, or whose ID is, unless they allow it.
func CheckFilled(shape *payload.Shape, output json.RawMessage, allowEmpty bool) error {
	if lack := shape.Lack(output); lack != "" && !allowEmpty {
		return fmt.Errorf("%w: later steps and undos act on the output, and %s; fill in what the service recorded, or confirm that it is right as it is", ErrEmptyOutput, lack)
	}
	return nil
}

// checkPayload holds a result or signal to the limit and to the step's type.
func (e *Engine) checkPayload(ctx context.Context, def *definition, step, what string, value json.RawMessage, limit int, field string) error {
	if err := withinSize(what, len(value), limit, field); err != nil {
		return err
	}
	node := def.plan.Node(step)
	err := cmp.Or(node.Output.Check(value), payload.CheckUnmasked(node.Output, value))
	if err == nil && def.code != nil {
		if answer := <-def.code.Invoke(ctx, saga.Invocation{Op: plumbing.OpDecode, Step: node.Name, Payload: value}); answer.Outcome != saga.OutcomeDone {
			err = errors.New(payload.Redact(answer.Message, node.Output.Secrets(value)...))
		}
	}
	if err != nil {
		return fmt.Errorf("%w: the %s does not fit step %s: %w", ErrShape, what, step, err)
	}
	return nil
}

// Settle answers the call that was sent under key.
func (e *Engine) Settle(ctx context.Context, key string, answer saga.Answer) error {
	key, err := e.spellKey(ctx, key)
	if err != nil {
		return err
	}
	id, step, undo := address.SplitKey(key)
	if answer.Outcome != saga.OutcomeDone && answer.Outcome != saga.OutcomeFailed {
		return fmt.Errorf("%w: only success (a nil error) or saga.Fail settles a step, and %q is neither", machine.ErrInvalid, payload.Redact(answer.Message))
	}
	type target struct {
		def     *definition
		secrets *payload.Scrubber
	}
	hasText := answer.Message != "" || answer.Code != ""
	at, err := serve(ctx, e, id, &request{allOutputs: hasText}, func(h *handle, _ machine.Reply) target {
		if !hasText {
			return target{def: h.def}
		}
		return target{h.def, h.state.Scrubber()}
	})
	if err != nil {
		return err
	}
	node := at.def.plan.Node(string(step))
	if node == nil || node.Form != plan.Call {
		return fmt.Errorf("%w: %.200q is not the key of a call; a key reads <saga ID>:<step>, with :undo added for an undo", machine.ErrNotFound, key)
	}
	if answer.Outcome != saga.OutcomeDone || undo || step == saga.FinallyStep {
		answer.Output = nil
	} else if err := e.checkPayload(ctx, at.def, string(step), "output", answer.Output, at.def.limits.Output, "Output"); err != nil {
		return err
	}
	answer = redacted(answer, at.secrets)
	reply, err := serve(ctx, e, id, &request{event: machine.Settled{Step: step, Undo: undo, Answer: answer, By: AuthorOf(ctx)}}, replyOf)
	if reply.Contradicted {
		return fmt.Errorf("%w: %s was already settled otherwise; the answer is recorded and an alert is raised", machine.ErrConflict, key)
	}
	if err == nil && reply.Lack != "" {
		return fmt.Errorf("%w: the answer is recorded, but later steps and undos act on the output, and %s; send it again with what the service recorded, or confirm that it is right as it is", ErrEmptyOutput, reply.Lack)
	}
	return err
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
		if node := state.Plan.Node(name); node == nil || node.Kind != saga.KindAwait {
			return target{unknown: unknownSignal(state.Plan, name)}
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
	if err := e.checkPayload(ctx, def, name, "signal", value, def.limits.Signal, "Signal"); err != nil {
		return err
	}
	if at.late == nil {
		if stored, err := db.InsertSignal(ctx, conn, id, name, value, AuthorOf(ctx)); stored || err != nil {
			return err
		}
	}
	switch first, err := db.Signal(ctx, conn, id, name); {
	case err != nil:
		return err
	case first == nil || first.Payload == nil:
		return cmp.Or(at.late, fmt.Errorf("%w: the wait for %s expired first", machine.ErrTooLate, name))
	case !def.plan.Node(name).Output.Equal(first.Payload, value):
		return fmt.Errorf("%w: the signal %s has already arrived with another payload, which stands", machine.ErrConflict, name)
	}
	return db.Flush(ctx, conn)
}

func unknownSignal(plan *plan.Plan, name string) error {
	var known []string
	for node := range plan.Steps() {
		if node.Kind == saga.KindAwait {
			known = append(known, node.Name)
		}
	}
	return fmt.Errorf("%w: saga %q v%d does not wait for %.100q; it waits for: %s (add the index of each item or round around it, as in name.0)",
		ErrUnknownSignal, plan.Name, plan.Version, name, cmp.Or(strings.Join(known, ", "), "nothing"))
}
