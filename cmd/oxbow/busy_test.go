//go:build unix

package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/busytest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestStuckItemsAreResolvedWhileOthersRun(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	busy := busytest.Start(t, r.pool)
	require.Regexp(t, `Undecided: .*: refund\. Do none of these by hand`, r.run(0, "show", "busy-1"))
	seen := fmt.Sprint(busy.MoveOn())
	first := decode[jobs.Story](r.shell, 0, "show", "busy-1")[0].Run.Cause.Step
	other := map[string]string{"parcel.0": "parcel.1", "parcel.1": "parcel.0"}[first]

	many := []string{"resolve", "retry", "--select", busy.ID + "@" + seen, "-m", "why", "--yes"}
	r.run(0, many...)
	busy.Until(first, saga.StepDone)
	r.run(exitPartial, many...) // the other item is now the cause, but was not the one chosen
	r.run(0, "resolve", "retry", "busy-1", "--step", other, "--revision", seen, "-m", "why")
	busy.Until(other, saga.StepDone)
}
