package plan_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

func TestChangesOfStepsBreakAVersion(t *testing.T) {
	a, b, c := hold("a"), look("b"), commit("c")
	before := planOf(t, of(a, b, c))
	for want, after := range map[string]*saga.Definition[int]{
		`step "b" was removed`:                                       of(a, c),
		`step "d" was added`:                                         of(a, b, c, finish("d")),
		`step "b" was no_undo and is now compensatable`:              of(a, hold("b"), c),
		`the steps were arranged as [a, b, c] and are now [b, a, c]`: of(b, a, c),
		`When on step "a" was added`:                                 of(a.When(always), b, c),
		`Delay on step "b" was added`:                                of(a, b.Delay(1), c),
		`Locks was added`:                                            of(a, b, c).Locks(1, keys),
		`Finally was added`:                                          of(a, b, c).Finally(finally),
		`the steps were arranged as [a, b, c] and are now [parallel(a, b), c]`: of(saga.Parallel(a, b), c),
	} {
		require.Equal(t, []string{want}, planOf(t, after).Breaks(before, nil), nil)
		require.Len(t, before.Breaks(planOf(t, after), nil), 1, "the reverse of: "+want)
	}
}

func TestTuningBreaksNothing(t *testing.T) {
	before := of(hold("a").Delay(1), saga.ForEach("each", twice, look("b"))).Locks(1, keys)
	tuned := hold("a").Delay(2).Timeout(3).Deadline(4).KeyTTL(5).Retry(saga.Policy{MaxAttempts: 6}).Service("s").UndoByKey(byKey).Probe(give[int, *int])
	after := of(tuned, saga.Concurrency(7, saga.ForEach("each", twice, look("b")))).Locks(8, keys).Deadline(9)
	require.Empty(t, planOf(t, after).Breaks(planOf(t, before), nil), nil)
}

func carrying[T any](t *testing.T) *plan.Plan {
	return planOf(t, saga.Define("s", 1,
		saga.NoUndo("a", echo[T]), saga.Await[T, T]("b", time.Hour, nil),
		saga.ForEach("c", func(saga.Call[T]) []T { return nil }, saga.NoUndo("d", give[T, int]))))
}

func TestFieldsMayBeAddedButNotRemovedOrRetyped(t *testing.T) {
	type first struct {
		Cents int
		Parts map[string][]*first
	}
	type grown struct {
		Note  string
		Parts map[string][]*grown
		Cents int64 `oxbow:"secret"`
	}
	type retyped struct {
		Cents int
		Parts map[string][]*struct{ Cents float64 }
	}
	require.Empty(t, carrying[grown](t).Breaks(carrying[first](t), nil), nil)
	require.Equal(t, []string{
		`Note in the input was removed`, `Note in the output of step "a" was removed`,
		`Note in the signal of step "b" was removed`, `[].Note in the items of step "c" was removed`,
	}, carrying[first](t).Breaks(carrying[grown](t), nil), nil)
	require.Equal(t, []string{
		`Parts[][].Cents in the input was a whole number (int64) and is now a number (float64)`, `Parts[][].Parts in the input was removed`,
	}, carrying[retyped](t).Breaks(carrying[first](t), nil)[:2])
	require.NotEmpty(t, carrying[map[int]int](t).Breaks(carrying[map[string]int](t), nil), nil)
	require.NotEmpty(t, carrying[int](t).Breaks(carrying[*int](t), nil), nil)
	require.NotEmpty(t, carrying[int32](t).Breaks(carrying[int64](t), nil), nil)
}
