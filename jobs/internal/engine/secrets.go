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

// scrubberFor waits out any trouble with the database for as long as the worker lives.
func (w *worker) scrubberFor(c *claim, whole *plan.Plan) (scrubber *payload.Scrubber, complete bool) {
	if w.persist(c.task.SagaID, func() (err error) {
		scrubber, err = c.secrets.scrubber(w.alive, w.Store, w.writer.bulkyConn, whole)
		return err
	}) {
		return scrubber, true
	}
	// The handler has outlived the worker, and its answer may yet be stored.
	scrubber, err := c.secrets.scrubber(context.WithoutCancel(w.alive), w.Store, w.Engine.bulkyConn, whole)
	return scrubber, err == nil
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
		states, _, err := e.load(ctx, e.idle.db.Direct(), store.FromStart, spelled...)
		if err != nil && !errors.Is(err, plan.ErrUnreadable) {
			return err
		}
		for i, state := range states {
			if state == nil {
				use(some[i], nil)
				continue
			}
			scrubber := state.Scrubber()
			if err := teach(ctx, e.idle.db, e.idle.db.Direct(), state.ID, state.Plan, state.AllUnloaded(), scrubber); err != nil {
				return err
			}
			use(some[i], scrubber)
		}
	}
	return nil
}
