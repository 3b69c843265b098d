package jobs_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func renewalFor(tenant string, priority int) saga.Request {
	req := renewals.Request("", membership{Plan: "gold"})
	req.Tenant, req.Priority = tenant, priority
	return req
}

func TestATicksSagaWaitsInItsTenantsLineAndTellsItsHandler(t *testing.T) {
	def := saga.Define("renewal", 1, saga.Pivot("charge", func(_ context.Context, c saga.Call[membership]) (string, error) { return c.Tenant, nil }))
	tt := newTimetable(t, def)
	tt.oweDays(dormant("ann", renewalFor("acme", saga.Low)), 2)
	require.NoError(t, tt.Pause(t.Context(), "renewal", 0, "to see the line"))
	tt.work(def)
	refs := tt.caughtUp("ann")
	require.Equal(t, []string{`renewal "acme" -1 new 2 resume`}, waitingLines(t, tt.Client, jobs.WaitingFilter{}, 50))
	require.NoError(t, tt.Resume(t.Context(), "renewal", 0, "seen"))
	run := tt.runOf(refs[0], saga.Completed)
	require.Equal(t, saga.Low, run.Priority)
	require.JSONEq(t, `"acme"`, string(run.Outputs["charge"]))
}

func TestASchedulesPriorityMayChangeButNotItsTenant(t *testing.T) {
	tt := newSQLTimetable(t)
	const ann = `'ann', '@daily', 'renewal', '{"plan": "gold"}', anchor => $1, version => 1, tenant => $2, priority => $3, raise_errors => false`
	require.True(t, tt.changes(ann, farOff, "acme", saga.High))
	require.Equal(t, "acme", tt.stored("ann").Tenant)
	require.False(t, tt.changes(ann, farOff, "acme", saga.High))
	require.NoError(t, tt.Schedule(t.Context(), dormant("ann", renewalFor("acme", saga.Low))))
	require.Equal(t, saga.Low, tt.stored("ann").Priority)
	require.True(t, tt.changes(ann, farOff, "acme", nil))
	before := tt.stored("ann")
	require.Equal(t, saga.Normal, before.Priority)

	for _, c := range []struct {
		tenant   string
		priority int
		err      error
		says     string
	}{
		{"rival", 0, jobs.ErrConflict, "another tenant"}, {"", 0, jobs.ErrConflict, "another tenant"},
		{"a\nb", 0, jobs.ErrInvalid, "printable"}, {"acme", 2, jobs.ErrInvalid, "the priority is 2"},
	} {
		err := tt.Schedule(t.Context(), dormant("ann", renewalFor(c.tenant, c.priority)))
		require.ErrorIs(t, err, c.err)
		require.ErrorContains(t, err, c.says)
		var refusal string
		require.NoError(t, tt.pool.QueryRow(t.Context(), `SELECT error FROM oxbow.schedule(`+ann+`)`, farOff, c.tenant, c.priority).Scan(&refusal))
		require.Contains(t, refusal, c.says)
	}
	require.Equal(t, before, tt.stored("ann"))
}

func TestAnotherTenantsSagaUnderATicksRefIsBroughtToAPerson(t *testing.T) {
	tt := newTimetable(t, renewals)
	rival := renewalFor("rival", 0)
	rival.Ref = januaryRefs("ann", 1)[0]
	id := ct.Enqueue(t, tt.Client, rival)
	tt.oweDays(dormant("ann", renewalFor("acme", 0)), 1)
	tt.work(renewals)
	require.Equal(t, id, tt.alerted(jobs.AlertRefTaken, 1)[0].SagaID)
}
