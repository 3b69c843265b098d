package sagatest

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// CallMade is one call of an action, a probe or an undo.
type CallMade struct {
	// Step is the step's ID, such as "ticket.3".
	Step    string
	Op      saga.Op
	Key     string
	Attempt int
	// After is the virtual time from the start of the play.
	After time.Duration
	// Outcome is pending for a call that started a child.
	Outcome saga.Outcome
	Output  json.RawMessage
	Message string
}

// Name returns the step's ID with any function but the action added: "ticket.3:undo".
func (c CallMade) Name() string { return point{step: c.Step, op: c.Op}.String() }

// Calls is a list of calls, oldest first.
type Calls []CallMade

// Names returns the name of each call.
func (calls Calls) Names() []string {
	names := make([]string, len(calls))
	for i, call := range calls {
		names[i] = call.Name()
	}
	return names
}

// String gives a line for each call, with its time and its outcome.
func (calls Calls) String() string {
	var text strings.Builder
	for _, call := range calls {
		text.WriteString(elapsed(call.After) + " " + call.Name() + ": " + string(call.Outcome) + "\n")
	}
	return text.String()
}

// Calls returns the calls of the steps with these names or IDs or, given none, of all.
// A child's are its own. It fails the test for a step that the saga does not have, so
// that a misspelt name cannot pass for a step that never ran.
func (p *Player) Calls(steps ...string) Calls {
	p.t.Helper()
	for _, step := range steps {
		node := p.state.Plan.Named(address.Name(step))
		if node == nil || node.Form != plan.Call || step != node.Name && p.state.Plan.Node(step) == nil {
			p.t.Fatalf("sagatest: saga %q has no step %q that makes calls; give a step's name, or its ID with one index for each fan-out and round", p.state.Plan.Name, step)
		}
	}
	return slices.DeleteFunc(slices.Clone(p.calls), func(c CallMade) bool {
		return len(steps) > 0 && !slices.Contains(steps, c.Step) && !slices.Contains(steps, address.Name(c.Step))
	})
}
