package engine

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestIdleSagasAreForgottenOldestFirstOnceTheyFillTheirHalfOfMemory(t *testing.T) {
	wr := &writer{engine: &Engine{}, handles: map[string]*handle{}}
	wr.engine.cfg.Memory = 200
	use := func(id string, bytes int64) (kept []string) {
		h := wr.acquire(id)
		h.going.Store(true)
		h.large.Store(true)
		h.footprint.Store(bytes)
		wr.release(h)
		return slices.Sorted(maps.Keys(wr.handles))
	}
	use("a", 40)
	use("b", 40)
	require.Equal(t, []string{"a", "b"}, use("a", 50))
	require.Equal(t, []string{"a", "c"}, use("c", 40))
	require.Equal(t, []string{"a", "c"}, use("too large", 101))
	wr.acquire("a")
	require.Equal(t, []string{"a", "d"}, use("d", 100), "one in use stays")
}
