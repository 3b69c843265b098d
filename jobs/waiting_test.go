package jobs_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// waitingLines follows the pages to the end, and gives each line in a few words.
func waitingLines(t *testing.T, client *jobs.Client, f jobs.WaitingFilter, limit int) (lines []string) {
	t.Helper()
	for p := (jobs.Paging{Limit: limit}); ; {
		page := sure(client.Waiting(t.Context(), f, p))(t)
		require.LessOrEqual(t, len(page.Items), limit)
		for _, l := range page.Items {
			require.WithinDuration(t, time.Now(), l.Since, 24*time.Hour, "a job's place in line is not a time")
			lines = append(lines, fmt.Sprintf("%s %q %d %s %d %s", l.Name, l.Tenant, l.Priority, l.Stage, l.Jobs, l.For))
		}
		if p.Cursor = page.Next; page.Next == "" {
			return lines
		}
	}
}

func TestWaitingTellsWhoWaitsForAWorkerAndWhy(t *testing.T) {
	t.Parallel()
	g, pool, ctx := newGate(), ct.Pool(t), t.Context()
	busy, idle := saga.Define("busy", 1, saga.Pivot("charge", g.do)), named("idle")
	client := startWithOneSlot(t, pool, busy)
	require.Empty(t, waitingLines(t, client, jobs.WaitingFilter{}, 50))
	ct.Enqueue(t, client, busy.Request("in hand", order{}))
	<-g.entered
	later := owned(busy, "later", 1, "acme", saga.High)[0].At(farOff)
	sure(ct.New(t, pool, ct.Sagas(busy, idle)).EnqueueMany(ctx, slices.Concat(
		owned(busy, "a", 3, "acme", saga.High), owned(busy, "b", 2, "acme", saga.Low), owned(busy, "c", 4, "", 0), owned(busy, "d", 1, "", saga.Low),
		owned(idle, "e", 5, "Ωmega", 0), []saga.Request{later})))(t)

	acme := []string{`busy "acme" 1 new 3 free_worker`, `busy "acme" -1 new 2 free_worker`}
	omega := []string{`idle "Ωmega" 0 new 5 any_worker`}
	pgtest.Eventually(t, "the worker is heard from", func() bool { return slices.Equal(acme, waitingLines(t, client, jobs.WaitingFilter{Tenant: "acme"}, 1)) })
	require.NoError(t, client.Pause(ctx, "busy", 0, "a bug"))
	all := []string{`busy "" 0 new 4 resume`, `busy "acme" 1 new 3 resume`, `busy "acme" -1 new 2 resume`, `busy "" -1 new 1 resume`, omega[0]}
	for _, limit := range []int{1, 2, 50} {
		require.ElementsMatch(t, all, waitingLines(t, client, jobs.WaitingFilter{}, limit))
	}
	require.Equal(t, omega, waitingLines(t, client, jobs.WaitingFilter{Name: "idle"}, 50))
	require.Empty(t, waitingLines(t, client, jobs.WaitingFilter{Name: "idle", Tenant: "acme"}, 50))
	require.Empty(t, waitingLines(t, client, jobs.WaitingFilter{Name: "\x00", Tenant: "\xff"}, 50))
	_, err := client.Waiting(ctx, jobs.WaitingFilter{}, jobs.Paging{Cursor: "nonsense"})
	require.ErrorIs(t, err, jobs.ErrInvalid)
}

func TestWaitingTellsWhichServiceHoldsWhomAtWhatStage(t *testing.T) {
	t.Parallel()
	d, v, pool := &diary{}, &vendor{}, ct.Pool(t)
	fresh := saga.Define("fresh", 1, vendorStep(v.call))
	late := saga.Define("late", 1, saga.Pivot("first", d.noting), saga.Retriable("call", v.call).Service("vendor"))
	cfg := vendorConfig(fresh, jobs.ServiceConfig{Concurrency: 3})
	cfg.Sagas = append(cfg.Sagas, late)
	client := startPaused(t, pool, cfg)
	sure(client.EnqueueMany(t.Context(), slices.Concat(
		owned(fresh, "a", 2, "", 0), owned(fresh, "b", 3, "acme", saga.High), owned(late, "c", 1, "", 0), owned(late, "d", 4, "acme", 0))))(t)
	vendorUntil(t, client, "all are held under its limit", func(s jobs.Service) bool { return s.Held == 10 && s.Concurrency == 3 })
	require.NoError(t, client.Pause(t.Context(), "late", 0, "a bug"))

	want := []string{`fresh "" 0 new 2 service`, `fresh "acme" 1 new 3 service`, `late "" 0 under_way 1 resume`, `late "acme" 0 under_way 4 resume`}
	pgtest.Eventually(t, fmt.Sprint(want), func() bool { return slices.Equal(want, waitingLines(t, client, jobs.WaitingFilter{}, 1)) })
	acme := sure(client.Waiting(t.Context(), jobs.WaitingFilter{Tenant: "acme"}, jobs.Paging{}))(t).Items
	require.Len(t, acme, 2)
	for _, line := range acme {
		require.Equal(t, &jobs.HoldingService{Name: "vendor", State: jobs.ServicePaused, Concurrency: 3}, line.Service)
	}
}

func TestWaitingCountsLessFarOnALongerPageAndSaysSo(t *testing.T) {
	t.Parallel()
	def := named("s")
	client, requests := ct.New(t, ct.Pool(t), ct.Sagas(def)), owned(def, "big", 101, "big", saga.High)
	for i := range 60 {
		requests = append(requests, owned(def, fmt.Sprint(i, "/"), 1, fmt.Sprint("tenant ", i), 0)...)
	}
	sure(client.EnqueueMany(t.Context(), requests))(t)
	require.Len(t, slices.Compact(waitingLines(t, client, jobs.WaitingFilter{}, 7)), 61)

	among := sure(client.Waiting(t.Context(), jobs.WaitingFilter{}, jobs.Paging{Limit: 500}))(t).Items[0]
	require.Equal(t, "big 100 true", fmt.Sprint(among.Tenant, " ", among.Jobs, among.AtLeast))
	alone := sure(client.Waiting(t.Context(), jobs.WaitingFilter{Tenant: "big"}, jobs.Paging{Limit: 500}))(t).Items[0]
	require.Equal(t, "101 false", fmt.Sprint(alone.Jobs, alone.AtLeast))
}
