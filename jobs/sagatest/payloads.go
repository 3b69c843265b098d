package sagatest

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/saga"
)

// payloads are outputs or signals by step ID or name.
type payloads map[string]json.RawMessage

// of returns the payload for a step's ID or, failing that, for its name.
func (p payloads) of(id string) json.RawMessage {
	if value, ok := p[id]; ok {
		return value
	}
	return p[address.Name(id)]
}

// payloadsOf encodes values, each of which must fit the output of its step.
func payloadsOf(t testing.TB, plan *saga.Plan, field string, values map[string]any) payloads {
	t.Helper()
	encoded := payloads{}
	for id, value := range values {
		node := plan.Step(address.Name(id))
		if node == nil || node.Output == nil {
			t.Fatalf("sagatest: %s names %q, but saga %q has no such step with an output; check the name", field, id, plan.Name)
		}
		data, err := payload.Encode(value)
		if err == nil {
			err = node.Output.Check(data)
		}
		if err != nil {
			t.Fatalf("sagatest: %s[%q] does not fit that step's type: %v", field, id, err)
		}
		encoded[id] = data
	}
	return encoded
}

// signalsOf encodes values, each of which must fit every Await of its name in the plans.
func signalsOf(t testing.TB, plans []*saga.Plan, field string, values map[string]any) payloads {
	t.Helper()
	signals := payloads{}
	for id, value := range values {
		waits := slices.DeleteFunc(slices.Clone(plans), func(p *saga.Plan) bool {
			node := p.Step(address.Name(id))
			return node == nil || node.Kind != saga.KindAwait
		})
		if len(waits) == 0 {
			t.Fatalf("sagatest: %s names %q, but saga %q has no such step that is an Await, nor has any of Case.Children; check the name", field, id, plans[0].Name)
		}
		for _, p := range waits {
			maps.Copy(signals, payloadsOf(t, p, field, map[string]any{id: value}))
		}
	}
	return signals
}
