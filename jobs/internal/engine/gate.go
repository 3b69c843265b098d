package engine

import (
	"context"

	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// Gate decides whether a call to a service may go now.
type Gate interface {
	// Admit returns nil to hold the job until the store is told to let it go. It
	// may wait briefly.
	Admit(ctx context.Context, ask Ask) Pass
}

// Ask is a call that wants to go.
type Ask struct {
	Service, SagaID string
	// Queue is that of the saga's definition. With Owner and Stage it gives the call its place in line.
	Queue string
	admission.Owner
	Stage admission.Stage
	// Released means that the service held the job and has let it go, and Trial
	// that it did so to try an open breaker.
	Released, Trial bool
	// Probe means that the call only reads, and Once that its step allows one attempt.
	Probe, Once bool
	// NoUndo means that its step, such as a quote, may only read.
	NoUndo bool
}

// Irrevocable reports whether the call, if it ends in doubt, cannot be sent again.
func (a Ask) Irrevocable() bool { return a.Once && !a.Probe }

func (c *claim) ask(l *lane, service string) Ask {
	policy := c.task.Node.Retry
	if plumbing.IsUndo(c.task.Op) {
		policy = c.task.Node.UndoRetry
	}
	return Ask{
		Service: service, SagaID: c.task.SagaID, Released: c.heldBy == service, Trial: c.heldBy == service && c.trial,
		Queue: l.queue, Owner: c.state.Owner, Stage: c.stage,
		Probe: c.task.Op == saga.OpProbe, Once: policy.MaxAttempts == 1, NoUndo: c.task.Node.Kind == saga.KindNoUndo,
	}
}

// Pass is told how an admitted call ended, and reports whether that attempt is
// free of the step's budget. A call that was cut short or never made is postponed.
type Pass func(saga.Answer) (free bool)

// Served returns, by queue, the plans that this process has code for.
func (h *Host) Served() map[string]*saga.Plan {
	plans := map[string]*saga.Plan{}
	for _, def := range h.Engine.catalog.sorted {
		plans[def.queue] = def.plan.Plan
	}
	return plans
}

// Alive outlasts the context of an extension's Run: it ends when the worker may
// write nothing more.
func (h *Host) Alive() context.Context {
	if w := h.Engine.worker.Load(); w != nil {
		return w.alive
	}
	ended, end := context.WithCancel(context.Background())
	end()
	return ended
}
