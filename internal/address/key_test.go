package address_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/address"
)

// Providers remember these, so a change would repeat effects across an upgrade.
func TestKeysKeepTheirSpelling(t *testing.T) {
	const id = "01947f3a-5b6c-7d8e-9fa0-b1c2d3e4f506"
	key := address.Key(id, address.At("ticket", address.PathOf([]int{3, 0})), true)
	require.Equal(t, id+":ticket.3.0:undo", key)
	require.Equal(t, "01947f3a-5b6c-4d8e-a2d7-57e0674a3471", address.UUID(key))

	sagaID, step, undo := address.SplitKey(key)
	require.Equal(t, []string{id, "ticket.3.0"}, []string{sagaID, string(step)})
	require.True(t, undo)
	first, last := address.SagaRange(address.UUID(key))
	require.True(t, first <= id && id <= last)
}
