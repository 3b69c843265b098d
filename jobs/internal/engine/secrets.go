package engine

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// secretsOf returns the secrets that a task's handler could see: those in the
// input, its item, and the outputs of the saga and of that item.
func secretsOf(task *machine.Task, plan *plan.Plan, input json.RawMessage) []string {
	secrets := plan.Input.Secrets(input)
	if task.Payload != nil {
		secrets = append(secrets, task.Node.Output.Secrets(task.Payload)...)
	}
	task.Outputs(func(outputs map[string]json.RawMessage) {
		for node := range plan.Steps() {
			if node.Kind == saga.KindForEach {
				if len(task.Index) > 0 {
					secrets = append(secrets, node.Output.Secrets(slices.Concat([]byte("["), task.Input, []byte("]")))...)
				}
				continue
			}
			ids := []string{node.Name}
			for depth, i := range task.Index {
				ids = append(ids, fmt.Sprintf("%s.%d", ids[depth], i))
			}
			for _, id := range ids {
				if output := outputs[id]; output != nil {
					secrets = append(secrets, node.Output.Secrets(output)...)
				}
			}
		}
	})
	return secrets
}

// allSecrets returns the secrets in a saga's input and in all of its outputs.
func allSecrets(state *machine.State) []string {
	secrets := state.Plan.Input.Secrets(state.Input)
	for id, output := range state.Outputs() {
		if node := state.Plan.Node(id); node != nil {
			secrets = append(secrets, node.Output.Secrets(output)...)
		}
	}
	return secrets
}
