package sagatest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// Handler names one function of a saga, and what [Call] gives it.
type Handler struct {
	// Step is the step's name, with an index for each fan-out and round around it
	// ("ticket.0"), or [saga.FinallyStep]. A Repeat also takes the round that has ended.
	Step string
	// Op picks the step's function: [saga.OpUndo], [saga.OpProbe] and so on. It
	// defaults to the action, an Await's accept, a fan-out's list or the condition of an If or Repeat.
	Op saga.Op
	// Input is the saga's input or, inside a fan-out, the item. It defaults to the
	// zero value.
	Input any
	// SagaInput is what [saga.InputOf] gives inside a fan-out.
	SagaInput any
	// Outputs holds results by step ID. An undo is given its own step's, and an
	// Await its own as the signal.
	Outputs map[string]any
	// Dropped lists the parts that have been given up.
	Dropped []saga.DroppedPart

	// SagaID is what keys are made from. It defaults to one per test, so that two
	// calls of a step in the same test share their key.
	SagaID string
	// Ref defaults to "sagatest".
	Ref string
	// Tenant defaults to none.
	Tenant string
	// Attempt defaults to 1.
	Attempt int
	InDoubt bool
	Locks   []saga.Lock
	// Status and Cause are the ending that Finally is told. Status defaults to
	// [saga.Completed].
	Status saga.Status
	Cause  *saga.Cause
}

// Call runs one handler of def under its step's timeout, with no database, and
// returns the answer as the engine would class it. Read a result with [Output].
//
// It fails the test if h does not fit the saga, or if the handler would have
// parked it, as by asking for an output that it was not given.
func Call(t testing.TB, def saga.Runnable, h Handler) saga.Answer {
	t.Helper()
	described, err := def.Plan()
	if err != nil {
		t.Fatalf("sagatest: %v", err)
	}
	indexed := plan.New(described)
	node, index := nodeOf(indexed, h.Step), address.Step(h.Step).Path().Index()
	if node == nil {
		t.Fatalf("sagatest: saga %q has no step %q; check the name, and add an index for each fan-out and round, as in name.0", described.Name, h.Step)
	}
	if node.Form == plan.Part {
		t.Fatalf("sagatest: %q is a Try, which has no function; name one of its steps", node.Name)
	}
	ops := opsOf(node.PlanNode)
	op := cmp.Or(h.Op, ops[0])
	if !slices.Contains(ops, op) {
		t.Fatalf("sagatest: step %q has no %s function; set Handler.Op to one of %v", node.Name, op, ops)
	}
	outputs := payloadsOf(t, described, "Handler.Outputs", h.Outputs)
	for id := range outputs {
		if indexed.Node(id) == nil {
			t.Fatalf("sagatest: Handler.Outputs names %q; give one index for each fan-out around the step, as in name.0", id)
		}
	}
	if (op == saga.OpUndo || op == plumbing.OpAccept) && outputs[h.Step] == nil {
		t.Fatalf("sagatest: the %s function of %q needs that step's own value; put it in Handler.Outputs", op, h.Step)
	}
	field, whole := "Input", h.Input
	if node.FanOut != nil {
		field, whole = "SagaInput", h.SagaInput
	}
	sagaInput, err := payload.Encode(whole)
	if err == nil && whole != nil {
		err = described.Input.Check(sagaInput)
	}
	if err != nil {
		t.Fatalf("sagatest: Handler.%s does not fit saga %q: %v", field, described.Name, err)
	}
	input, err := payload.Encode(h.Input)
	if err != nil {
		t.Fatalf("sagatest: Handler.Input cannot be written as JSON: %v", err)
	}
	for _, part := range h.Dropped {
		if n := indexed.Node(part.ID); n == nil || n.Form != plan.Part {
			t.Fatalf("sagatest: Handler.Dropped names %q; give the name of a Try, with an index for each fan-out and round around it", part.ID)
		}
	}
	results := resultsOf(indexed, outputs, h.Dropped)

	ctx, cancel := context.WithTimeout(t.Context(), node.Timeout)
	defer cancel()
	call := saga.Invocation{
		Op: op, SagaID: cmp.Or(h.SagaID, idFor(t.Name())), Ref: cmp.Or(h.Ref, "sagatest"), Tenant: h.Tenant, Step: node.Name, Index: index,
		Attempt: cmp.Or(h.Attempt, 1), InDoubt: h.InDoubt, FirstSent: time.Now(), Locks: h.Locks,
		Input: input, Payload: outputs[h.Step], Status: cmp.Or(h.Status, saga.Completed), Cause: h.Cause, Dropped: h.Dropped,
	}
	*plumbing.Of(&call) = plumbing.Loan{
		Results:   func(read func(*plumbing.Results)) { read(results) },
		SagaInput: sagaInput,
		Logger:    slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	answer := <-def.Invoke(ctx, call)
	if answer.Outcome == saga.OutcomeBroken {
		t.Fatalf("sagatest: %s would park the saga: %s", point{step: h.Step, op: op}, answer.Message)
	}
	return answer
}

// nodeOf is [plan.Plan.Node] for a function. A Repeat's condition is asked inside a round.
func nodeOf(p *plan.Plan, id string) *plan.Node {
	if n := p.Named(address.Name(id)); n != nil && n.Form == plan.Loop {
		if index := address.Step(id).Path().Index(); len(index) != len(n.Levels)+1 {
			return nil
		}
		return n
	}
	return p.Node(id)
}

// resultsOf takes each fan-out and round to reach as far as its last given result or part.
func resultsOf(p *plan.Plan, outputs map[string]json.RawMessage, dropped []saga.DroppedPart) *plumbing.Results {
	results := &plumbing.Results{Values: outputs, Counts: map[string]int{}, Dropped: map[string]plumbing.Cause{}}
	ids := slices.Collect(maps.Keys(outputs))
	for _, part := range dropped {
		results.Dropped[part.ID], ids = plumbing.Cause(part.Cause), append(ids, part.ID)
	}
	for _, id := range ids {
		path := address.Step(id).Path()
		for i, index := range path.Index() {
			level := string(p.Node(id).Levels[i].On(path))
			results.Counts[level] = max(results.Counts[level], index+1)
		}
	}
	return results
}

// Output returns the result in answer, and fails the test unless that is done.
func Output[Out any](t testing.TB, answer saga.Answer) (out Out) {
	t.Helper()
	if answer.Outcome != saga.OutcomeDone {
		t.Fatalf("sagatest: there is no output, since the answer is: %s", describe(answer))
	}
	out, err := payload.Decode[Out](answer.Output)
	if err != nil {
		t.Fatalf("sagatest: the output %q does not decode as %T: %v", answer.Output, out, err)
	}
	return out
}

// opsOf lists the node's functions, its main one first.
func opsOf(node *saga.PlanNode) []saga.Op {
	ops := []saga.Op{saga.OpDo}
	switch node.Kind {
	case saga.KindAwait:
		ops[0] = plumbing.OpAccept
	case saga.KindForEach:
		ops[0] = plumbing.OpItems
	case saga.KindIf, saga.KindRepeat:
		ops[0] = saga.OpWhen
	case saga.KindCompensatable:
		ops = append(ops, saga.OpUndo)
	default:
	}
	if node.UndoByKey {
		ops = append(ops, saga.OpUndoByKey)
	}
	if node.Probe {
		ops = append(ops, saga.OpProbe)
	}
	if node.When {
		ops = append(ops, saga.OpWhen)
	}
	return ops
}

// idFor makes a saga ID of the usual form from a test's name.
func idFor(test string) string {
	sum := sha256.Sum256([]byte(test))
	return fmt.Sprintf("00000000-0000-7000-8000-%x", sum[:6])
}
