package sagatest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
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
	// Step is the step's name, with the item's index inside a fan-out
	// ("ticket.0"), or [saga.FinallyStep].
	Step string
	// Op picks the step's function: [saga.OpUndo], [saga.OpProbe] and so on. It
	// defaults to the action, an Await's accept or a fan-out's list.
	Op saga.Op
	// Input is the saga's input or, inside a fan-out, the item. It defaults to the
	// zero value.
	Input any
	// Outputs holds results by step ID. An undo is given its own step's, and an
	// Await its own as the signal.
	Outputs map[string]any

	// SagaID is what keys are made from. It defaults to one per test, so that two
	// calls of a step in the same test share their key.
	SagaID string
	// Ref defaults to "sagatest".
	Ref string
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
	node := indexed.Node(h.Step)
	if node == nil {
		t.Fatalf("sagatest: saga %q has no step %q; check the name, and inside a fan-out add the item's index, as in name.0", described.Name, h.Step)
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
	index := address.Step(h.Step).Path().Index()
	input, err := payload.Encode(h.Input)
	if err == nil && h.Input != nil && len(index) == 0 {
		err = described.Input.Check(input)
	}
	if err != nil {
		t.Fatalf("sagatest: Handler.Input does not fit saga %q: %v", described.Name, err)
	}

	ctx, cancel := context.WithTimeout(t.Context(), node.Timeout)
	defer cancel()
	call := saga.Invocation{
		Op: op, SagaID: cmp.Or(h.SagaID, idFor(t.Name())), Ref: cmp.Or(h.Ref, "sagatest"), Step: node.Name, Index: index,
		Attempt: cmp.Or(h.Attempt, 1), InDoubt: h.InDoubt, FirstSent: time.Now(), Locks: h.Locks,
		Input: input, Payload: outputs[h.Step], Status: cmp.Or(h.Status, saga.Completed), Cause: h.Cause,
	}
	*plumbing.Of(&call) = plumbing.Loan{
		Results:   func(read func(*plumbing.Results)) { read(resultsOf(indexed, outputs)) },
		SagaInput: input,
		Logger:    slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	answer := <-def.Invoke(ctx, call)
	if answer.Outcome == saga.OutcomeBroken {
		t.Fatalf("sagatest: %s would park the saga: %s", point{step: h.Step, op: op}, answer.Message)
	}
	return answer
}

// resultsOf takes each fan-out and round to reach as far as its last given result.
func resultsOf(p *plan.Plan, outputs map[string]json.RawMessage) *plumbing.Results {
	results := &plumbing.Results{Values: outputs, Counts: map[string]int{}}
	for id := range outputs {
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
