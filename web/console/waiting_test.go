package console_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
)

func TestALineNamesItsServicesStateOrLimit(t *testing.T) {
	bank := jobs.HoldingService{Name: "bank", Concurrency: 3, Rate: 10, Per: time.Second}
	line := jobs.WaitingLine{For: jobs.ForService, Service: &bank}
	for state, want := range map[jobs.ServiceState]string{
		jobs.ServiceHealthy:    "service bank: limit of 3 at once, limit of 10 per 1s",
		jobs.ServiceRecovering: "service bank: recovering, limit of 3 at once, limit of 10 per 1s",
		jobs.ServiceOpen:       "service bank: breaker open",
	} {
		bank.State = state
		require.Equal(t, want, console.WaitsFor(line))
	}
	bank.State, line.For = jobs.ServicePaused, jobs.ForResume
	require.Equal(t, "its paused definition to be resumed, and service bank: paused", console.WaitsFor(line))
}
