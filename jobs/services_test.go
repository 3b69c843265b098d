package jobs_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestServiceOutageOpensTheBreakerEverywhereAndTheBacklogFollowsGradually(t *testing.T) {
	t.Parallel()
	pool, v := clienttest.Pool(t), &vendor{}
	def := saga.Define("buy", 1, vendorStep(v.call))
	first := clienttest.Start(t, pool, clienttest.Sagas(def))
	v.down.Store(true)
	ids := enqueueOrders(t, first, def, 0, 5)
	health := vendorIs(t, clienttest.New(t, pool, jobs.Config{}), jobs.ServiceOpen)
	require.Equal(t, "vendor is down", health.LastError)
	require.True(t, health.NextTrial.After(health.Since))

	// The second process has seen no failure itself.
	require.NoError(t, first.Stop(t.Context()))
	second := clienttest.Start(t, pool, clienttest.Sagas(def))
	ids = append(ids, enqueueOrders(t, second, def, 5, 100)...)
	vendorHolds(t, second, 100)
	require.Less(t, len(v.calls()), 40)

	v.down.Store(false)
	before := len(v.calls())
	vendorIs(t, second, jobs.ServiceRecovering)
	awaitOrders(t, second, ids, saga.Completed)
	calls := v.calls()[before:]
	require.Greater(t, calls[len(calls)-1].Sub(calls[0]), 2*time.Second)
	require.Zero(t, vendorIs(t, second, jobs.ServiceHealthy).Held)
	require.Less(t, timesHeld(t, pool), 140)
}

func TestServiceTrialsSpendNoAttempts(t *testing.T) {
	t.Parallel()
	v := &vendor{}
	def := saga.Define("buy", 1, vendorStep(v.call).Retry(saga.Policy{MaxAttempts: 2, Initial: time.Millisecond}))
	client := clienttest.Start(t, clienttest.Pool(t), vendorConfig(def, jobs.ServiceConfig{Failures: 1}))
	v.down.Store(true)
	id := clienttest.Enqueue(t, client, def.Request("1", order{}))
	pgtest.Eventually(t, "two trials", func() bool { return len(v.calls()) >= 3 })
	vendorHolds(t, client, 1)
	v.down.Store(false)
	clienttest.Wait(t, client, id, saga.Completed)
}

func TestServiceBreakerIgnoresRefusalsAndOnePoisonedSaga(t *testing.T) {
	t.Parallel()
	pool := clienttest.Pool(t)
	def := saga.Define("buy", 1, vendorStep(func(_ context.Context, c saga.Call[order]) (string, error) {
		if c.Input.ID == 0 {
			return "", errors.New("cannot parse this order")
		}
		return "", saga.Fail(errors.New("declined"))
	}))
	client := clienttest.Start(t, pool, clienttest.Sagas(def))
	awaitOrders(t, client, enqueueOrders(t, client, def, 1, 150), saga.Compensated)
	run := clienttest.Run(t, client, def.Request("poison", order{}), saga.Compensated)
	require.Equal(t, saga.CodeOutOfAttempts, run.Cause.Code)
	health := vendorUntil(t, client, "the error is shown", func(s jobs.Service) bool { return s.LastError != "" })
	require.Equal(t, jobs.ServiceHealthy, health.State)
	require.Equal(t, "cannot parse this order", health.LastError)
	require.Zero(t, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.services WHERE state ? 'epoch'`), "it never opened")
}

func TestServicePauseNeedsNoCodeIsAuditedAndOutlastsARestart(t *testing.T) {
	t.Parallel()
	pool, v := clienttest.Pool(t), &vendor{}
	def := saga.Define("buy", 1, saga.Parallel(vendorStep(v.call), saga.NoUndo("other", (&vendor{}).call)))
	_, err := clienttest.New(t, pool, clienttest.Sagas(def)).Services(t.Context()) // stores the plan
	require.NoError(t, err)
	operator, ctx := clienttest.New(t, pool, jobs.Config{}), jobs.WithActor(t.Context(), "on-call", "cli")
	require.ErrorIs(t, operator.PauseService(ctx, "vendor", " "), jobs.ErrInvalid)
	require.ErrorIs(t, operator.PauseService(ctx, "vendr\x00", "typo"), jobs.ErrNotFound)
	require.NoError(t, operator.PauseService(ctx, "vendor", "their maintenance"))

	worker := clienttest.Start(t, pool, clienttest.Sagas(def))
	ids := enqueueOrders(t, worker, def, 0, 10)
	health := vendorHolds(t, operator, 10)
	require.Equal(t, jobs.Service{Name: "vendor", State: jobs.ServicePaused, Since: health.Since, Held: 10, PausedBy: "on-call", PauseReason: "their maintenance"}, health)
	require.NoError(t, worker.Stop(t.Context()))
	require.Empty(t, v.calls())

	require.NoError(t, operator.ResumeService(ctx, "vendor", "they are back"))
	require.NoError(t, worker.Start(t.Context()))
	awaitOrders(t, worker, ids, saga.Completed)
	require.Len(t, v.calls(), 10)
	require.Equal(t, 2, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.audit WHERE (actor, via, subject) = ('on-call', 'cli', 'vendor')
		AND (action, reason) IN (('pause_service', 'their maintenance'), ('resume_service', 'they are back'))`))
}

func TestServicePausedWhileOpenRecoversOnResume(t *testing.T) {
	t.Parallel()
	v := &vendor{}
	def := saga.Define("buy", 1, vendorStep(v.call))
	client := clienttest.Start(t, clienttest.Pool(t), clienttest.Sagas(def))
	v.down.Store(true)
	ids := enqueueOrders(t, client, def, 0, 8)
	vendorIs(t, client, jobs.ServiceOpen)
	require.NoError(t, client.PauseService(t.Context(), "vendor", "looking into it"))
	vendorHolds(t, client, 8)
	v.down.Store(false)
	require.NoError(t, client.ResumeService(t.Context(), "vendor", "fixed"))
	awaitOrders(t, client, ids, saga.Completed)
}

func TestServiceThatStepsNoLongerNameLetsItsJobsGo(t *testing.T) {
	t.Parallel()
	pool, v := clienttest.Pool(t), &vendor{}
	def := saga.Define("buy", 1, vendorStep(v.call))
	old := startPaused(t, pool, clienttest.Sagas(def))
	ids := enqueueOrders(t, old, def, 0, 5)
	vendorHolds(t, old, 5)
	require.NoError(t, old.Stop(t.Context()))
	awaitOrders(t, clienttest.Start(t, pool, clienttest.Sagas(saga.Define("buy", 1, saga.NoUndo("call", v.call)))), ids, saga.Completed)
}

func TestServiceHoldYieldsToCancelAndTheSagasDeadline(t *testing.T) {
	t.Parallel()
	v, d := &vendor{}, &diary{}
	pay := saga.Pivot("pay", v.call).Service("vendor")
	patient, hurried := saga.Define("patient", 1, d.step("a"), pay), saga.Define("hurried", 1, d.step("b"), pay).Deadline(3*time.Second)
	client := startPaused(t, clienttest.Pool(t), clienttest.Sagas(patient, hurried))

	id := clienttest.Enqueue(t, client, patient.Request("1", order{}))
	vendorHolds(t, client, 1)
	result, err := client.Cancel(t.Context(), id, "changed my mind")
	require.NoError(t, err)
	require.Equal(t, jobs.CancelAccepted, result, "a held pivot has not been dispatched")
	clienttest.Wait(t, client, id, saga.Compensated)

	require.Equal(t, saga.CodeDeadline, clienttest.Run(t, client, hurried.Request("1", order{}), saga.Compensated).Cause.Code)
	require.Equal(t, []string{"a", "undo a", "b", "undo b"}, d.all())
	require.Empty(t, v.calls())
	vendorHolds(t, client, 0)
}

func TestServiceHoldYieldsToTheStepsDeadline(t *testing.T) {
	t.Parallel()
	pool, g := clienttest.Pool(t), newGate()
	def := saga.Define("buy", 1, vendorStep(g.do).Deadline(4*time.Second))
	client := clienttest.Start(t, pool, clienttest.Sagas(def))
	id := clienttest.Enqueue(t, client, def.Request("1", order{}))
	<-g.entered
	require.NoError(t, client.PauseService(t.Context(), "vendor", "maintenance"))
	g.answer <- saga.RetryAfter(saga.NoEffect(errors.New("busy")), 1500*time.Millisecond)
	require.Equal(t, saga.CodeOutOfTime, clienttest.Wait(t, client, id, saga.Compensated).Cause.Code)
	require.Equal(t, 1, timesHeld(t, pool))
}

func TestServiceThatHangsLeavesWorkersToSagasThatDoNotCallIt(t *testing.T) {
	t.Parallel()
	var hung atomic.Int32
	answer := make(chan struct{})
	hang := vendorStep(func(ctx context.Context, _ saga.Call[order]) (string, error) {
		hung.Add(1)
		select {
		case <-answer:
		case <-ctx.Done():
		}
		return "", ctx.Err()
	}).Timeout(time.Hour).When(func(c saga.Call[order]) bool { return c.Input.ID < 100 })
	def := saga.Define("buy", 1, hang, saga.NoUndo("rest", (&vendor{}).call))
	client := clienttest.Start(t, clienttest.Pool(t), jobs.Config{Sagas: []saga.Runnable{def}, Workers: 20})
	blocked := enqueueOrders(t, client, def, 0, 100)
	vendorHolds(t, client, 95)

	awaitOrders(t, client, enqueueOrders(t, client, def, 100, 300), saga.Completed)
	require.EqualValues(t, 5, hung.Load())
	close(answer)
	awaitOrders(t, client, blocked, saga.Completed)
}

func TestServiceThatIsSlowButAnswersGetsNearlyAllWorkers(t *testing.T) {
	t.Parallel()
	v := &vendor{latency: 400 * time.Millisecond}
	def := saga.Define("buy", 1, vendorStep(v.call))
	client := clienttest.Start(t, clienttest.Pool(t), jobs.Config{Sagas: []saga.Runnable{def}, Workers: 40})
	awaitOrders(t, client, enqueueOrders(t, client, def, 0, 250), saga.Completed)
	_, most := v.load()
	require.Equal(t, 36, most)
}

func TestServiceConfigMistakesAreAllReported(t *testing.T) {
	t.Parallel()
	_, err := jobs.NewClient(pgtest.Pool(t), jobs.Config{Services: map[string]jobs.ServiceConfig{
		"a": {Concurrency: -1}, "b": {Per: time.Minute}, "c": {Rate: 1, Per: time.Millisecond}, "e": {TenantRate: -1}, "d": {Failures: 101},
	}})
	for _, want := range []string{`["a"]: Concurrency`, `["b"]: Per has no Rate`, `["c"]: Per must`, `["d"]: Failures`, `["e"]: TenantConcurrency`} {
		require.ErrorContains(t, err, want)
	}
}
