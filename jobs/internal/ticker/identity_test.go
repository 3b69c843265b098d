package ticker

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
)

func TestASagasIDKeepsItsForm(t *testing.T) {
	tick := time.Date(2024, 1, 31, 9, 0, 0, 0, time.UTC)
	ref := Ref("ann@example.com", tick.In(time.FixedZone("", 3600)))
	require.Equal(t, "ann@example.com@2024-01-31T09:00:00Z", ref)
	id := sagaID("oxbow", "renewal", ref, tick)
	require.Equal(t, "018d5ebf-2202-7d8f-b461-fb55e446df73", id)
	require.EqualValues(t, 7, uuid.MustParse(id).Version())
	seconds, _ := uuid.MustParse(id).Time().UnixTime()
	require.Equal(t, tick.Unix(), seconds)
	require.NotEqual(t, id, sagaID("other", "renewal", ref, tick))
	require.NotEqual(t, id, sagaID("oxbow", "other", ref, tick))
}

func TestOnlyATicksRefIsSplit(t *testing.T) {
	id, tick, ok := SplitRef("ann@example.com@2024-01-31T09:00:00Z")
	require.True(t, ok)
	require.Equal(t, "ann@example.com", id)
	require.Equal(t, time.Date(2024, 1, 31, 9, 0, 0, 0, time.UTC), tick)
	for _, ref := range []string{"", "order-1", "ann@example.com", "2024-01-31T09:00:00Z", "@2024-01-31T09:00:00Z", "a@2024-01-31T10:00:00+01:00"} {
		_, _, ok := SplitRef(ref)
		require.False(t, ok, ref)
	}
}
