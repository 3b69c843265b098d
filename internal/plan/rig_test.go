package plan_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

func give[In, Out any](context.Context, saga.Call[In]) (out Out, _ error) { return out, nil }
func echo[In any](_ context.Context, c saga.Call[In]) (In, error)         { return c.Input, nil }
func takeBack(context.Context, saga.Undo[int, int]) error                 { return nil }
func byKey(context.Context, saga.Call[int], string) error                 { return nil }
func always(saga.Call[int]) bool                                          { return true }
func twice(c saga.Call[int]) []int                                        { return []int{c.Input, c.Input} }
func finally(context.Context, saga.Ended[int]) error                      { return nil }
func keys(int) []string                                                   { return []string{"k"} }

func hold(name string) *saga.Step[int, int]   { return saga.Compensatable(name, echo[int], takeBack) }
func look(name string) *saga.Step[int, int]   { return saga.NoUndo(name, echo[int]) }
func commit(name string) *saga.Step[int, int] { return saga.Pivot(name, echo[int]) }
func finish(name string) *saga.Step[int, int] { return saga.Retriable(name, echo[int]) }

func of(nodes ...saga.Node[int]) *saga.Definition[int] { return saga.Define("s", 1, nodes...) }

func planOf(t *testing.T, definition saga.Runnable) *plan.Plan {
	t.Helper()
	described, err := definition.Plan()
	require.NoError(t, err)
	return plan.New(described)
}
