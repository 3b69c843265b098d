package engine

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/saga"
)

func TestAWaiterIsNotHandedARunFromBeforeItsCall(t *testing.T) {
	w := &watcher{waiters: map[string][]*waiter{}, stop: func() {}}
	early, _ := w.join("s")
	sent := w.waiters["s"][0].joined + 1
	for uptime() < sent {
	}
	late, _ := w.join("s")

	w.hand("s", func() *saga.Run { return &saga.Run{Status: saga.Stuck} }, sent)
	require.Equal(t, saga.Stuck, (<-early).Status)
	require.Nil(t, <-late, "it must read the saga, which may have been resolved since")
}
