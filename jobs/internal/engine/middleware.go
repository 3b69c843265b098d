package engine

import (
	"context"
	"slices"

	"github.com/oxbow/oxbow/jobs/jobtype"
)

// around chains the middleware for c's call, the first outermost.
func (w *worker) around(c *claim) func(context.Context, func(context.Context) error) error {
	task, state := c.task, c.state
	return func(ctx context.Context, handler func(context.Context) error) error {
		call := jobtype.HandlerCall{
			SagaID: task.SagaID, Name: state.Plan.Name, Version: state.Plan.Version, Ref: task.Ref, Tenant: state.Tenant, Parent: state.Parent,
			Step: task.Step, Index: slices.Clone(task.Index), Op: task.Op, Key: task.Key(), Attempt: task.Attempt, InDoubt: task.InDoubt,
			Input: slices.Clone(state.Input),
		}
		for _, middleware := range slices.Backward(w.cfg.Middleware) {
			next := handler
			handler = func(ctx context.Context) error { return middleware(ctx, call, next) }
		}
		return handler(ctx)
	}
}
