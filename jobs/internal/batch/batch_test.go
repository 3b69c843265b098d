package batch

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

func TestRequestsThatQueueShareBoundedBatchesAndOnlyTheCulpritFails(t *testing.T) {
	const callers, culprit = 3500, 1234
	errBad, release := errors.New("bad"), make(chan struct{})
	var mu sync.Mutex
	var sizes []int
	g := &Group[int, int]{
		Split: func(err error) bool { return errors.Is(err, errBad) },
		Run: func(reqs []int) ([]int, error) {
			mu.Lock()
			sizes = append(sizes, len(reqs))
			mu.Unlock()
			if <-release; slices.Contains(reqs, culprit) {
				return nil, errBad
			}
			return reqs, nil
		},
	}
	var wg sync.WaitGroup
	for i := range callers {
		wg.Go(func() {
			if got, err := g.Do(i, 1); i == culprit {
				assert.ErrorIs(t, err, errBad)
			} else if assert.NoError(t, err) {
				assert.Equal(t, i, got)
			}
		})
	}
	pgtest.Eventually(t, "all have queued behind the first batches", func() bool {
		mu.Lock()
		defer mu.Unlock()
		return len(sizes) == 2 && sizes[0]+sizes[1]+g.queued() == callers
	})
	close(release)
	wg.Wait()
	require.Equal(t, maxItems, slices.Max(sizes))
	require.Less(t, len(sizes), 30)
}
