package perform

import (
	"context"
	"slices"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs/jobtype"
)

// Around chains the middleware for a task's call, the first outermost.
func Around(chain []jobtype.Middleware, state *machine.State, task *machine.Task) func(context.Context, func(context.Context) error) error {
	return func(ctx context.Context, handler func(context.Context) error) error {
		call := jobtype.HandlerCall{
			SagaID: task.SagaID, Name: state.Plan.Name, Version: state.Plan.Version, Ref: task.Ref, Tenant: state.Tenant, Parent: state.Parent,
			Step: task.Step, Index: slices.Clone(task.Index), Op: task.Op, Key: task.Key(), Attempt: task.Attempt, InDoubt: task.InDoubt,
			Input: slices.Clone(state.Input),
		}
		for _, middleware := range slices.Backward(chain) {
			next := handler
			handler = func(ctx context.Context) error { return middleware(ctx, call, next) }
		}
		return handler(ctx)
	}
}
