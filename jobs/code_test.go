package jobs_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/saga"
)

func TestARefusalsCodeIsCleanedThoughItHasNoMessage(t *testing.T) {
	t.Parallel()
	d := &diary{}
	def := saga.Define("s", 1, d.step("a"), d.step("b", saga.FailCode("05\x00", errors.New(""))))
	run := ct.Run(t, ct.Start(t, ct.Pool(t), ct.Sagas(def)), def.Request("r", order{}), saga.Compensated)
	require.Equal(t, "05\uFFFD", run.Cause.Code)
}
