package plan

import (
	"encoding/json"
	"slices"

	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/saga"
)

// Scrubber knows the secrets in a saga's input, baggage and outputs, by p's marks.
func (p *Plan) Scrubber(input json.RawMessage, baggage string, outputs map[string]json.RawMessage) *payload.Scrubber {
	scrubber := new(payload.Scrubber)
	scrubber.Add(p.Input.Secrets(input)...)
	scrubber.Add(payload.BaggageSecrets(baggage)...)
	for step, output := range outputs {
		p.Teach(scrubber, step, output)
	}
	return scrubber
}

// Teach gives scrubber the secrets in one more output.
func (p *Plan) Teach(scrubber *payload.Scrubber, step string, output json.RawMessage) {
	if node := p.Node(step); node != nil {
		scrubber.Add(node.Output.Secrets(output)...)
	}
}

var ownCodes = []string{
	saga.CodeRefused, saga.CodeCancelled, saga.CodeDeadline, saga.CodeLockLost, saga.CodeOutOfAttempts, saga.CodeOutOfTime,
	saga.CodeInDoubt, saga.CodeKeyExpired, saga.CodeUndoRefused, saga.CodeExpired, saga.CodeRejected, saga.CodeMarkedNotDone,
	saga.CodeAbandoned, saga.CodeRestored, saga.CodeOutOfRounds, saga.CodeContradicted, saga.CodeEmptyOutput, saga.CodeBroken,
}

// RedactCode scrubs a stored code. Oxbow's own are left alone: to hide one would
// only tell that it is somebody's secret.
func RedactCode(scrubber *payload.Scrubber, code string) string {
	if slices.Contains(ownCodes, code) {
		return code
	}
	return scrubber.RedactCode(code)
}
