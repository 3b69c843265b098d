//go:build !race

// Half a million attempts on one goroutine would give the race detector much to do and nothing to find.

package machine_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/saga"
)

func TestAProviderIsDownForTwoHoursOnDefaultSettings(t *testing.T) {
	const outage = 2 * time.Hour
	for _, sagas := range []int{1, 10_000} {
		t.Run(fmt.Sprint(sagas), func(t *testing.T) {
			p := &provider{back: epoch.Add(outage), trouble: timesOut}
			def := saga.Define("order", 1, saga.Pivot("charge", p.do))
			plan, perSecond := indexed(t, def), make([]int, (outage+6*time.Minute)/time.Second)
			for i := range sagas {
				o := p.drive(t, plan, fmt.Sprint("saga-", i), func(*machine.Task) saga.Answer { return saga.AnswerOf(p.call()) })
				require.Equal(t, saga.Completed, o.Status, "%v after %v", o.Cause, o.took)
				require.LessOrEqual(t, o.took, outage+5*time.Minute)
				for _, at := range o.sent {
					perSecond[at/time.Second]++
				}
			}
			// All began in the same instant. Once they have backed off, and when the provider
			// returns, no second brings it more than one saga in 80.
			peak := slices.Max(perSecond[20*60:])
			t.Logf("%d calls a saga, and at most %d in a second", p.calls/sagas, peak)
			require.LessOrEqual(t, peak, max(sagas/80, 2))
			require.Less(t, p.calls/sagas, 70)
		})
	}
}
