package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// redacted takes the secrets that scrubber knows, and more, out of an answer's text.
func redacted(answer saga.Answer, scrubber *payload.Scrubber, more ...string) saga.Answer {
	answer.Message = scrubber.Redact(answer.Message, more...)
	if answer.Code != saga.CodeRefused && answer.Code != saga.CodeRejected {
		answer.Code = scrubber.RedactCode(answer.Code, more...)
	}
	return answer
}

// withoutSecrets is redacted for all that a task's handler could read, going by the marks
// in whole. child is nil unless the task has looked at one.
func withoutSecrets(task *machine.Task, answer saga.Answer, whole *plan.Plan, own, child *payload.Scrubber) saga.Answer {
	if child != nil {
		answer = redacted(answer, child)
	}
	node := cmp.Or(whole.Named(task.Step), task.Node)
	return redacted(answer, own, node.Output.Secrets(task.Payload)...)
}

// scrubberFor loads every result first, since a service may echo what an earlier step got from it.
func (w *worker) scrubberFor(c *claim, whole *plan.Plan) (scrubber *payload.Scrubber) {
	var loaded bool
	c.task.Loan().Results(func(*plumbing.Results) { scrubber, loaded = c.state.ScrubberBy(whole), c.state.Loaded() }) // for the lock that it holds
	if !loaded {
		w.visit(c.task.SagaID, &request{allOutputs: true, then: func(h *handle) { scrubber = h.state.ScrubberBy(whole) }})
	}
	return scrubber
}

// Scrubbers calls use with each of the sagas' scrubbers, which is nil for one that is gone
// or whose plan this build cannot read.
func (e *Engine) Scrubbers(ctx context.Context, ids []string, use func(id string, scrubber *payload.Scrubber)) error {
	const together = 50 // bounds the memory that large sagas take
	for some := range slices.Chunk(ids, together) {
		spelled := make([]string, len(some))
		for i, id := range some {
			spelled[i] = store.ID(id).String()
		}
		states, _, err := e.load(ctx, e.idle.db.Direct(), store.Whole, spelled...)
		if err != nil && !errors.Is(err, plan.ErrUnreadable) {
			return err
		}
		for i, state := range states {
			if state == nil {
				use(some[i], nil)
			} else {
				use(some[i], state.Scrubber())
			}
		}
	}
	return nil
}
