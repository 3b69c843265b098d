package jobs_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestAnUndoGoesNextWhenALimitedServiceHoldsALongLine(t *testing.T) {
	t.Parallel()
	d, g, pool := &diary{}, newGate(), ct.Pool(t)
	hold := saga.Compensatable("hold", func(ctx context.Context, c saga.Call[order]) (string, error) {
		d.add(c.Input.Note)
		return g.do(ctx, c)
	}, func(context.Context, saga.Undo[order, string]) error { d.add("undo"); return nil }).Service("vendor").Timeout(time.Hour)
	def := saga.Define("s", 1, hold, approval(time.Hour))
	client := ct.Start(t, pool, vendorConfig(def, jobs.ServiceConfig{Concurrency: 1}))
	g.answer <- nil
	first := ct.Enqueue(t, client, def.Request("first", order{Note: "first"}))
	ct.Until(t, client, first, "it waits", func(run *saga.Run) bool { return len(run.Outputs) > 0 })
	sure(client.EnqueueMany(t.Context(), owned(def, "new", 300, "", saga.High)))(t)
	awaitCalls(t, d, 2)
	vendorHolds(t, client, 299)

	require.Equal(t, jobs.CancelAccepted, sure(client.Cancel(t.Context(), first, "no"))(t))
	vendorHolds(t, client, 300)
	g.answer <- nil
	require.Equal(t, []string{"first", "new", "undo"}, awaitCalls(t, d, 3))
}

func TestALimitedServiceFinishesTheSagasThatItHasBegunBeforeItBeginsMore(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	def := saga.Define("s", 1, saga.NoUndo("reserve", (&diary{}).do()), d.step("authorize").Service("vendor"), saga.Pivot("capture", d.do()).Service("vendor"))
	client := startPaused(t, pool, vendorConfig(def, jobs.ServiceConfig{Rate: 20}))
	enqueueOrders(t, client, def, 0, 300)
	vendorHolds(t, client, 300)
	require.NoError(t, client.ResumeService(asAda(t), "vendor", "go"))
	pgtest.Eventually(t, "ten captures", func() bool { return countOf(d.all(), "capture") >= 10 })
	calls := d.all()
	require.Less(t, countOf(calls, "authorize")-countOf(calls, "capture"), 100, "in the order of holding, all 300 would be authorized first")
}

func TestTenantsDefinitionsAndPrioritiesShareALimitedService(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	call := saga.Pivot("call", d.noting).Service("vendor")
	imports, checkout := saga.Define("import", 1, call), saga.Define("checkout", 1, call)
	cfg := vendorConfig(imports, jobs.ServiceConfig{Rate: 50})
	cfg.Sagas = append(cfg.Sagas, checkout)
	client := startPaused(t, pool, cfg)
	sure(client.EnqueueMany(t.Context(), owned(imports, "big", 400, "big", 0)))(t)
	vendorHolds(t, client, 400)
	sure(client.EnqueueMany(t.Context(), slices.Concat(
		owned(imports, "small", 2, "small", 0), owned(imports, "none", 2, "", 0), owned(checkout, "checkout", 2, "big", 0), owned(imports, "low", 1, "", saga.Low))))(t)
	vendorHolds(t, client, 407)
	require.NoError(t, client.ResumeService(asAda(t), "vendor", "go"))
	pgtest.Eventually(t, "the others are through", func() bool { calls := d.all(); return len(calls)-countOf(calls, "big") == 7 })
	require.Less(t, countOf(d.all(), "big"), 300)
}

func TestANewSagaThatHasWaitedAwayHalfItsDeadlineGoesBehindFreshOnes(t *testing.T) {
	t.Parallel()
	d, pool := &diary{}, ct.Pool(t)
	def := saga.Define("s", 1, saga.Pivot("call", d.noting).Service("vendor")).Deadline(time.Hour)
	client := startPaused(t, pool, vendorConfig(def, jobs.ServiceConfig{Concurrency: 1}))
	sure(client.EnqueueMany(t.Context(), owned(def, "late", 20, "", 0)))(t)
	vendorHolds(t, client, 20)
	exec(t, pool, `UPDATE oxbow.river_job SET scheduled_at = scheduled_at - interval '40 minutes'`)
	ct.Enqueue(t, client, def.Request("fresh", order{Note: "fresh"}))
	vendorHolds(t, client, 21)
	require.NoError(t, client.ResumeService(asAda(t), "vendor", "go"))
	require.Equal(t, "fresh", awaitCalls(t, d, 21)[0])
}

func TestATenantWhoseCallsAlwaysFailDoesNotKeepTheBreakerOpenForOthers(t *testing.T) {
	t.Parallel()
	def := saga.Define("s", 1, saga.Pivot("pay", func(_ context.Context, c saga.Call[order]) (string, error) {
		if c.Tenant == "bad" {
			return "", errors.New("500 for this account")
		}
		return "paid", nil
	}).Service("vendor"))
	pool := ct.Pool(t)
	client := ct.Start(t, pool, ct.Sagas(def))
	sure(client.EnqueueMany(t.Context(), owned(def, "older", 12, "bad", saga.Low)))(t)
	vendorIs(t, client, jobs.ServiceOpen)
	good := ct.Enqueue(t, client, owned(def, "good", 1, "good", saga.High)[0])
	ct.Enqueue(t, client, owned(def, "younger", 1, "bad", saga.Low)[0])
	ct.Until(t, client, good, "it is tried", func(run *saga.Run) bool {
		exec(t, pool, `UPDATE oxbow.services SET state = state - 'trial_at'`) // the next round is due
		return run.Status == saga.Completed
	})
}

func TestSagasThatPollDoNotKeepAnotherTenantsNewSagaFromALimitedService(t *testing.T) {
	t.Parallel()
	d := &diary{}
	def := saga.Define("s", 1, saga.NoUndo("poll", func(_ context.Context, c saga.Call[order]) (string, error) {
		if d.add(c.Input.Note); c.Tenant == "polling" {
			return "", saga.Pending(time.Millisecond)
		}
		return "ready", nil
	}).ReadOnly().Service("vendor"))
	client := ct.Start(t, ct.Pool(t), vendorConfig(def, jobs.ServiceConfig{Rate: 20}))
	sure(client.EnqueueMany(t.Context(), owned(def, "polling", 80, "polling", 0)))(t)
	awaitCalls(t, d, 90)
	ct.Run(t, client, owned(def, "new", 1, "other", 0)[0], saga.Completed)
}
