package admission

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/saga"
)

func TestWhatWasLetGoIsNotStarvedInMemoryByHigherPriorities(t *testing.T) {
	var w Waiting[int]
	add := func(priority int) { w.Add("q", Owner{Priority: priority}, New, false, priority) }
	add(saga.Low)
	add(0)
	add(0)
	var served []int
	for range 3 * share {
		add(saga.High)
		first := true
		w.Review(func(priority int) Verdict {
			if !first {
				return Stop
			}
			first, served = false, append(served, priority)
			return Leave
		})
	}
	require.Equal(t, saga.High, served[0])
	require.Subset(t, served[:share], []int{0, saga.Low})
	w.Review(func(priority int) Verdict {
		require.Equal(t, saga.High, priority)
		return Leave
	})
	require.Empty(t, w.rounds)
}
