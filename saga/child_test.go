package saga_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/jobs/sagatest"
	"github.com/oxbow/oxbow/saga"
)

func TestAMisusedChildParksItsParentAndStartsNothing(t *testing.T) {
	input := func(c saga.Call[int]) int { return c.Input }
	child := saga.Child[int, int, int](saga.Define("kid", 1, commit("a")), input, nil)
	for want, handler := range map[string]func(context.Context, saga.Call[int]) (int, error){
		"make it with saga.Define": saga.Child[int, int, int](nil, input, nil),
		"pass a function":          saga.Child[int, int, int](saga.Define("kid", 1, commit("a")), nil, nil),
		"give each a step of its own": func(ctx context.Context, c saga.Call[int]) (int, error) {
			_, _ = child(ctx, c)
			return child(ctx, c)
		},
		"return the child's result and error as they are": func(ctx context.Context, c saga.Call[int]) (int, error) {
			out, _ := child(ctx, c)
			return out, nil
		},
	} {
		play := sagatest.Play(t, of(saga.Pivot("step", handler)), 0)
		require.Equal(t, saga.Stuck, play.Run().Status, want)
		require.Contains(t, play.Run().Cause.Message, want)
		require.Empty(t, play.Children())
	}
}
