package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/internal/perform"
	"github.com/oxbow/oxbow/jobs/jobconfig"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// Checks holds what comes from outside a saga to its definition and limits. None of
// them needs a database, so package sagatest makes the same ones.
type Checks struct{ def *definition }

// ChecksOf returns the checks of a client that has code and cfg.
func ChecksOf(code saga.Runnable, cfg jobconfig.Config) (Checks, error) {
	c, err := newCatalog([]saga.Runnable{code}, Config{Config: cfg}.withDefaults().Limits)
	if err != nil {
		return Checks{}, err
	}
	return Checks{c.sorted[0]}, nil
}

// Plan returns the definition's.
func (c Checks) Plan() *plan.Plan { return c.def.plan }

// Request checks a request for the saga.
func (c Checks) Request(ctx context.Context, req saga.Request) error {
	_, err := c.def.admit(ctx, req)
	return err
}

// Child checks the input of a saga that would be a child with this lineage.
func (c Checks) Child(ctx context.Context, lineage machine.Lineage, input json.RawMessage) error {
	p := c.def.plan
	return cmp.Or(c.Request(ctx, childRequest(versionKey{p.Name, p.Version}, input)), lineage.Admits(p, c.def.limits.Depth))
}

// Answer holds a task's answer to the limits, and takes out of its text the secrets of
// its saga and of the child, if any, that it has looked at.
func (c Checks) Answer(task *machine.Task, answer saga.Answer, own, child *payload.Scrubber) saga.Answer {
	return withoutSecrets(task, withinLimits(c.def.limits, task, answer), c.def.plan, own, child)
}

const (
	maxLockKeys    = 1000
	maxLockKeySize = 1000
)

// withinLimits gives a broken answer in place of one that is past a limit.
func withinLimits(limits jobtype.Limits, task *machine.Task, answer saga.Answer) saga.Answer {
	if answer.Outcome != saga.OutcomeDone || task.Op == plumbing.OpAccept {
		return answer
	}
	err := withinSize("output", len(answer.Output), limits.Output, "Output")
	switch {
	case err != nil:
	case task.Op == plumbing.OpItems:
		var items []json.RawMessage
		if err = json.Unmarshal(answer.Output, &items); err == nil && task.Items+len(items) > limits.Items {
			err = fmt.Errorf("%w: the saga would have %d fan-out items and Limits.Items is %d; split the work or raise the limit",
				ErrLimit, task.Items+len(items), limits.Items)
		}
	case task.Op == plumbing.OpLocks:
		var keys []string
		err = json.Unmarshal(answer.Output, &keys)
		if len(keys) > maxLockKeys || slices.ContainsFunc(keys, func(key string) bool { return !payload.Printable(key, maxLockKeySize) }) {
			err = fmt.Errorf("%w: a saga may take up to %d locks, each named by 1 to %d bytes of printable text", ErrLimit, maxLockKeys, maxLockKeySize)
		}
	}
	if err != nil {
		return saga.Answer{Outcome: saga.OutcomeBroken, Message: err.Error()}
	}
	return answer
}

// Encode writes a caller's signal or output as JSON.
func Encode(what string, value any) (json.RawMessage, error) {
	encoded, err := payload.Encode(value)
	if err != nil {
		return nil, fmt.Errorf("%w: the %s cannot be written as JSON: %w", ErrShape, what, err)
	}
	return encoded, nil
}

// payload holds a result or signal to the limit and to the step's type.
func (c Checks) payload(ctx context.Context, step, what string, value json.RawMessage, limit int, field string) error {
	if err := withinSize(what, len(value), limit, field); err != nil {
		return err
	}
	node := c.def.plan.Node(step)
	err := cmp.Or(node.Output.Check(value), payload.CheckUnmasked(node.Output, value))
	if err == nil && c.def.code != nil {
		if answer := <-c.def.code.Invoke(ctx, saga.Invocation{Op: plumbing.OpDecode, Step: node.Name, Payload: value}); answer.Outcome != saga.OutcomeDone {
			err = errors.New(payload.Redact(answer.Message, node.Output.Secrets(value)...))
		}
	}
	if err != nil {
		return fmt.Errorf("%w: the %s does not fit step %s: %w", ErrShape, what, step, err)
	}
	return nil
}

// Signal checks a signal's name and payload.
func (c Checks) Signal(ctx context.Context, name string, value json.RawMessage) error {
	if err := unknownSignal(c.def.plan, name); err != nil {
		return err
	}
	return c.payload(ctx, name, "signal", value, c.def.limits.Signal, "Signal")
}

func unknownSignal(plan *plan.Plan, name string) error {
	if node := plan.Node(name); node != nil && node.Kind == saga.KindAwait {
		return nil
	}
	var known []string
	for node := range plan.Steps() {
		if node.Kind == saga.KindAwait {
			known = append(known, node.Name)
		}
	}
	return fmt.Errorf("%w: saga %q v%d does not wait for %.100q; it waits for: %s (a name takes one index for each fan-out and round around its wait, as in name.0, and no others)",
		ErrUnknownSignal, plan.Name, plan.Version, name, cmp.Or(strings.Join(known, ", "), "nothing"))
}

// RepeatedSignal judges a signal that was not stored: because first was, or else because it is late.
func (c Checks) RepeatedSignal(name string, first *perform.Signal, value json.RawMessage, late error) error {
	switch {
	case first == nil || first.Payload == nil:
		return cmp.Or(late, fmt.Errorf("%w: the wait for %s expired first", machine.ErrTooLate, name))
	case c.def.plan.Node(name).Output.Equal(first.Payload, value):
		return nil
	case first.Sender == machine.DefaultSender:
		return fmt.Errorf("%w: the wait for %s expired first and took its default, which stands", machine.ErrConflict, name)
	}
	return fmt.Errorf("%w: the signal %s has already arrived with another payload, which stands", machine.ErrConflict, name)
}

// AnswerOf is the answer that a caller of Settle gives.
func AnswerOf(output any, outcome error) (answer saga.Answer, err error) {
	answer = saga.AnswerOf(outcome)
	if output = plumbing.Of(&answer).Open(output); outcome == nil {
		answer.Output, err = Encode("output", output)
	} else {
		answer.Message = payload.HideUncut(answer.Message, payload.SecretsIn(output))
	}
	return answer, err
}

// Settlement checks an answer to the call with this key, and makes its event.
func (c Checks) Settlement(ctx context.Context, key string, answer saga.Answer, secrets *payload.Scrubber) (settled machine.Settled, err error) {
	_, step, undo := address.SplitKey(key)
	switch node := c.def.plan.Node(string(step)); {
	case answer.Outcome != saga.OutcomeDone && answer.Outcome != saga.OutcomeFailed:
		err = fmt.Errorf("%w: only success (a nil error) or saga.Fail settles a step, and %q is neither", machine.ErrInvalid, payload.Redact(answer.Message))
	case node == nil || node.Form != plan.Call:
		err = fmt.Errorf("%w: %.200q is not the key of a call; a key reads <saga ID>:<step>, with :undo added for an undo", machine.ErrNotFound, key)
	case answer.Outcome != saga.OutcomeDone || undo || step == saga.FinallyStep:
		answer.Output = nil
	default:
		err = c.payload(ctx, string(step), "output", answer.Output, c.def.limits.Output, "Output")
	}
	return machine.Settled{Step: step, Undo: undo, Answer: redacted(answer, secrets), By: AuthorOf(ctx)}, err
}

// SettleError is what the sender of a settlement is told, given how applying it went.
func SettleError(key string, reply machine.Reply, err error) error {
	switch {
	case reply.Contradicted:
		return fmt.Errorf("%w: %s was already settled otherwise; the answer is recorded and an alert is raised", machine.ErrConflict, key)
	case err == nil && reply.Lack != "":
		return fmt.Errorf("%w: the answer is recorded, but later steps and undos act on the output, and %s; send it again with what the service recorded, or confirm that it is right as it is", ErrEmptyOutput, reply.Lack)
	}
	return err
}

// Situation is what bears on an operator's decision, taken from the saga.
type Situation struct {
	stale   error
	choice  jobtype.Choice
	secrets *payload.Scrubber
}

// SituationOf reads the saga for [Checks.Decision].
func SituationOf(state *machine.State, decision machine.Resolved, now machine.Instant) Situation {
	choice, _ := state.Choose(decision.Action, decision.Step, now) // the machine reports that error
	return Situation{state.Stale(decision.Revision, decision.Action, decision.Step, now), choice, state.Scrubber()}
}

// Decision checks an operator's output, and takes the secrets out of their reason.
// allowEmpty confirms an output that is empty.
func (c Checks) Decision(ctx context.Context, at Situation, decision machine.Resolved, allowEmpty bool) (machine.Resolved, error) {
	var given []string
	err := at.stale
	if err == nil && at.choice.NeedsOutput && len(decision.Output) > 0 {
		if err = c.payload(ctx, at.choice.Step, "output", decision.Output, c.def.limits.Output, "Output"); err == nil {
			shape := c.def.plan.Node(at.choice.Step).Output
			given, err = shape.Secrets(decision.Output), CheckFilled(shape, decision.Output, allowEmpty)
		}
	}
	decision.Reason = at.secrets.Redact(decision.Reason, given...)
	return decision, err
}

// CheckFilled refuses an operator's output that is empty, or whose ID is, unless they allow it.
func CheckFilled(shape *payload.Shape, output json.RawMessage, allowEmpty bool) error {
	if lack := shape.Lack(output); lack != "" && !allowEmpty {
		return fmt.Errorf("%w: later steps and undos act on the output, and %s; fill in what the service recorded, or confirm that it is right as it is", ErrEmptyOutput, lack)
	}
	return nil
}
