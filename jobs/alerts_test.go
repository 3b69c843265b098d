package jobs_test

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestAStuckSagaIsRaisedThenClearedUnderOneKey(t *testing.T) {
	t.Parallel()
	var p pager
	pool := clienttest.Pool(t)
	client := clienttest.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{sticking}, OnAlert: p.accept, DashboardURL: "https://ops.test/oxbow/"})
	run := stickOne(t, client, "order-1")

	raise := p.await(t, 1)[0]
	require.Equal(t, jobs.Alert{
		ID: raise.ID, Key: raise.Key, Kind: jobs.AlertStuck, SagaID: run.ID, Name: "pay", Version: 1, Step: "capture",
		Code: run.Cause.Code, Message: run.Cause.Message, Count: 1, RaisedAt: raise.RaisedAt, URL: "https://ops.test/oxbow/sagas/" + run.ID,
	}, raise)
	require.NotEmpty(t, raise.Key)
	text, err := json.Marshal(raise)
	require.NoError(t, err)
	require.Contains(t, string(text), "hung up")
	require.NotRegexp(t, "hunter22|private note|order-1", string(text))
	listed, err := client.Alerts(t.Context(), jobs.AlertFilter{})
	require.NoError(t, err)
	require.Equal(t, []jobs.Alert{raise}, listed)

	awaitRows(t, pool, 0, "notices WHERE due_at IS NOT NULL")
	giveUpOn(t, client, run) // on the revision from before the delivery
	cleared := p.await(t, 2)[1]
	require.True(t, cleared.Cleared())
	require.Equal(t, raise.Key, cleared.Key)
	awaitRows(t, pool, 0, "notices WHERE due_at IS NOT NULL")
	awaitRows(t, pool, 0, "river_job")
	require.Len(t, p.all(), 2)

	listed, err = client.Alerts(t.Context(), jobs.AlertFilter{})
	require.NoError(t, err)
	require.Empty(t, listed)
	listed, err = client.Alerts(t.Context(), jobs.AlertFilter{SagaID: run.ID, Kind: jobs.AlertStuck, Cleared: true})
	require.NoError(t, err)
	require.Len(t, listed, 1)
}

type brokenError struct{ text string }

func (e *brokenError) Error() string { return e.text }

func TestAClearWaitsForItsRaiseHoweverTheHookFails(t *testing.T) {
	t.Parallel()
	var p pager
	var calls atomic.Int32
	resolved := make(chan struct{})
	pool := clienttest.Pool(t)
	client := clienttest.Start(t, pool, jobs.WithQuickAlerts(paging(func(ctx context.Context, alert jobs.Alert) error {
		switch calls.Add(1) {
		case 1:
			<-resolved
			return errors.New("pager\x00down")
		case 2:
			panic("pager\x00broke")
		case 3:
			runtime.Goexit()
		case 4:
			<-t.Context().Done()
			return nil
		case 5:
			return (*brokenError)(nil)
		case 7:
			return errors.New("the clear fails too")
		}
		return p.accept(ctx, alert)
	}), time.Second))
	giveUpOn(t, client, stickOne(t, client, "a"))
	awaitRows(t, pool, 1, "notices WHERE cleared_at IS NOT NULL")
	close(resolved)

	got := p.await(t, 2)
	require.False(t, got[0].Cleared())
	require.True(t, got[1].Cleared())
	require.Equal(t, got[0].Key, got[1].Key)
	require.GreaterOrEqual(t, calls.Load(), int32(8))
}

func TestAFailingHookIsBackedOffAndMayAskForLonger(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	pool := clienttest.Pool(t)
	client := clienttest.Start(t, pool, paging(func(context.Context, jobs.Alert) error {
		if calls.Add(1) < 7 {
			return errors.New("down")
		}
		return saga.RetryAfter(errors.New("slow down"), 30*time.Minute)
	}))
	stickOne(t, client, "a")
	awaitRows(t, pool, 1, "notices WHERE due_at > now() + interval '25 minutes'")
	require.Equal(t, int32(7), calls.Load())
	// Six waits that double from 20 ms, less a fifth.
	require.Equal(t, 1, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.notices WHERE due_at - interval '30 minutes' - tried_since > '1 second'`))
}

func TestARaiseThatLandsAfterItsClearIsClearedAgain(t *testing.T) {
	t.Parallel()
	var p pager
	var calls atomic.Int32
	woken := make(chan struct{})
	client := clienttest.Start(t, clienttest.Pool(t), jobs.WithQuickAlerts(paging(func(ctx context.Context, alert jobs.Alert) error {
		if calls.Add(1) == 1 {
			<-woken
		}
		return p.accept(ctx, alert)
	}), time.Second))
	giveUpOn(t, client, stickOne(t, client, "a"))
	require.True(t, p.await(t, 2)[1].Cleared())
	close(woken)
	p.await(t, 4)
	require.Empty(t, p.open())
}

func TestAnAlertOutlivesTheProcessThatWasDeliveringIt(t *testing.T) {
	t.Parallel()
	pool := clienttest.Pool(t)
	entered := make(chan jobs.Alert, 10)
	first := clienttest.Start(t, pool, jobs.WithTiming(paging(func(_ context.Context, alert jobs.Alert) error {
		entered <- alert
		<-t.Context().Done()
		return nil
	}), 2*time.Second, 0))
	stickOne(t, first, "a")
	lost := <-entered
	// The job is River's own kind of unique job, dated by the database.
	require.Equal(t, 1, clienttest.Count(t, pool, `
		SELECT count(*) FROM oxbow.river_job WHERE kind = 'oxbow_alert' AND unique_key IS NOT NULL AND state = 'running' AND scheduled_at < created_at`))
	first.Kill()

	var p pager
	clienttest.Start(t, pool, jobs.WithTiming(paging(p.accept), 2*time.Second, 0))
	require.Equal(t, lost, p.await(t, 1)[0])
}

func TestAHangingHookDoesNotHoldUpStop(t *testing.T) {
	t.Parallel()
	entered := make(chan struct{}, 10)
	client := clienttest.Start(t, clienttest.Pool(t), jobs.WithQuickAlerts(paging(func(context.Context, jobs.Alert) error {
		entered <- struct{}{}
		<-t.Context().Done()
		return nil
	}), time.Hour))
	stickOne(t, client, "a")
	<-entered
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	require.NoError(t, client.Stop(ctx))
	require.NoError(t, ctx.Err())
}

func TestWithoutAHookAlertsAreLoggedAndKeptForOneEvenPastRetention(t *testing.T) {
	t.Parallel()
	pool, log := clienttest.Pool(t), clienttest.NewLog(t)
	cfg := paging(nil)
	cfg.Logger, cfg.Retention = log.Logger(), time.Millisecond
	client := clienttest.Start(t, pool, cfg)
	run := stickOne(t, client, "a")
	giveUpOn(t, client, run)
	awaitRows(t, pool, 0, "sagas")
	awaitRows(t, pool, 0, "alerts")
	require.Contains(t, log.String(), `level=ERROR msg="alert raised" kind=stuck saga_id=`+run.ID)
	require.NotContains(t, log.String(), "hunter22")

	var p pager
	clienttest.Start(t, pool, jobs.Config{OnAlert: p.accept}) // it has no sagas of its own
	got := p.await(t, 2)
	require.Equal(t, []string{run.ID, run.ID}, []string{got[0].SagaID, got[1].SagaID})
	require.Equal(t, []bool{false, true}, []bool{got[0].Cleared(), got[1].Cleared()})
}

func TestASagaIsNotPrunedBeforeItsAlertIsSeen(t *testing.T) {
	t.Parallel()
	pool := clienttest.Pool(t)
	routing, err := pool.Begin(t.Context())
	require.NoError(t, err)
	defer routing.Rollback(t.Context())
	_, err = routing.Exec(t.Context(), `SELECT pg_advisory_xact_lock(hashtextextended('oxbow.notices', 0))`)
	require.NoError(t, err)

	var p pager
	plain := saga.Define("plain", 1, new(diary).step("a"))
	cfg := paging(p.accept)
	cfg.Sagas, cfg.Retention = append(cfg.Sagas, plain), time.Millisecond
	client := clienttest.Start(t, pool, cfg)
	giveUpOn(t, client, stickOne(t, client, "a"))
	clienttest.Enqueue(t, client, plain.Request("later", order{}))
	awaitRows(t, pool, 0, "sagas WHERE name = 'plain'")
	require.Empty(t, p.all())

	require.NoError(t, routing.Rollback(t.Context()))
	require.True(t, p.await(t, 2)[1].Cleared())
	awaitRows(t, pool, 0, "sagas")
}

func TestAContradictionStaysOpenUntilAcknowledged(t *testing.T) {
	t.Parallel()
	var p pager
	pool := clienttest.Pool(t)
	def := saga.Define("plain", 1, new(diary).step("a"))
	cfg := paging(p.accept)
	cfg.Sagas = append(cfg.Sagas, def)
	client := clienttest.Start(t, pool, cfg)
	run := clienttest.Run(t, client, def.Request("a", order{}), saga.Completed)
	require.ErrorIs(t, client.Settle(t.Context(), run.ID+":a", nil, saga.Fail(errors.New("declined"))), jobs.ErrConflict)
	alert := p.await(t, 1)[0]
	require.Equal(t, jobs.AlertContradicted, alert.Kind)
	stickOne(t, client, "b")
	stuck := p.await(t, 2)[1]

	ctx := jobs.WithActor(t.Context(), "on-call", "cli")
	require.ErrorIs(t, client.AcknowledgeAlert(ctx, alert.ID, " "), jobs.ErrInvalid)
	require.ErrorIs(t, client.AcknowledgeAlert(ctx, 999, "refunded"), jobs.ErrNotFound)
	require.ErrorContains(t, client.AcknowledgeAlert(ctx, stuck.ID, "seen"), "clears by itself")
	awaitRows(t, pool, 2, "alerts WHERE cleared_at IS NULL")

	require.NoError(t, client.AcknowledgeAlert(ctx, alert.ID, "refunded\x00"))
	require.NoError(t, client.AcknowledgeAlert(ctx, alert.ID, "again"))
	cleared := p.await(t, 3)[2]
	require.True(t, cleared.Cleared())
	require.Equal(t, alert.Key, cleared.Key)
	var entries []string
	require.NoError(t, pool.QueryRow(t.Context(), `SELECT array_agg(concat_ws(' ', actor, via, action, saga_id, subject, reason)) FROM oxbow.audit`).Scan(&entries))
	require.Equal(t, []string{"on-call cli acknowledge " + run.ID + " a refunded\uFFFD"}, entries)
}

func TestUnservedAndOverdueAlertsAreDeliveredClearedAndPruned(t *testing.T) {
	t.Parallel()
	var p pager
	pool, g := clienttest.Pool(t), newGate()
	def := saga.Define("slow", 2, saga.Retriable("wait", g.do).Timeout(time.Hour))
	own := jobs.Config{Sagas: []saga.Runnable{def}, OverdueAfter: 500 * time.Millisecond, Retention: time.Millisecond}
	id := clienttest.Enqueue(t, clienttest.New(t, pool, own), def.Request("a", order{}))
	cfg := jobs.WithTiming(paging(p.accept), 0, 300*time.Millisecond)
	cfg.DashboardURL, cfg.Retention = "http://ops.test", time.Millisecond
	clienttest.Start(t, pool, cfg)

	links := map[jobs.AlertKind]string{}
	for _, alert := range p.await(t, 2) {
		links[alert.Kind] = alert.URL
	}
	require.Equal(t, map[jobs.AlertKind]string{jobs.AlertUnserved: "http://ops.test/queue", jobs.AlertOverdue: "http://ops.test/sagas/" + id}, links)

	g.answer <- nil
	clienttest.Start(t, pool, own)
	pgtest.Eventually(t, "both are cleared", func() bool { return len(p.open()) == 0 })
	awaitRows(t, pool, 0, "alerts")
	awaitRows(t, pool, 0, "notices WHERE due_at IS NOT NULL")
	_, err := pool.Exec(t.Context(), `UPDATE oxbow.notices SET cleared_at = cleared_at - interval '25 hours'`)
	require.NoError(t, err)
	awaitRows(t, pool, 0, "notices")
}

func TestADeliveryOwedToAFailingPagerIsKeptForAMonth(t *testing.T) {
	t.Parallel()
	pool, log := clienttest.Pool(t), clienttest.NewLog(t)
	_, err := pool.Exec(t.Context(), `
		INSERT INTO oxbow.notices (id, alert_id, kind, name, version, step, code, message, folded, raised_at, opens_at, due_at, cleared_at, attempts)
		SELECT gen_random_uuid(), 1, 'stuck', name, 1, '', '', '', false, now(), now(), now(), now() - age, attempts FROM (VALUES
			('kept, new', interval '23 hours', 0), ('never offered', '25 hours', 0), ('kept, failing', '29 days', 1), ('given up', '31 days', 1)
		) AS x (name, age, attempts)`)
	require.NoError(t, err)
	clienttest.Start(t, pool, jobs.Config{Logger: log.Logger()})
	pgtest.Eventually(t, "the loss is logged", func() bool { return strings.Count(log.String(), "gave up delivering") == 1 })
	awaitRows(t, pool, 2, "notices")
	awaitRows(t, pool, 2, "notices WHERE name LIKE 'kept%'")
}

func TestBadAlertSettingsAndFiltersAreRefused(t *testing.T) {
	t.Parallel()
	pool := clienttest.Pool(t)
	for _, link := range []string{"ops.test/sagas", "/sagas", "ftp://ops.test", "https://me:hunter22@ops.test", "https://ops.test?x=1", "https://ops.test/#x"} {
		_, err := jobs.NewClient(pool, jobs.Config{DashboardURL: link, Workers: -1})
		require.ErrorContains(t, err, "Config.DashboardURL", link)
		require.ErrorContains(t, err, "Config.Workers")
		require.NotContains(t, err.Error(), "hunter22")
	}
	client := clienttest.New(t, pool, jobs.Config{})
	for _, filter := range []jobs.AlertFilter{{Limit: -1}, {Limit: 1001}, {Kind: "stuk"}} {
		_, err := client.Alerts(t.Context(), filter)
		require.ErrorIs(t, err, jobs.ErrInvalid)
	}
	listed, err := client.Alerts(t.Context(), jobs.AlertFilter{SagaID: "no ID"})
	require.NoError(t, err)
	require.Empty(t, listed)
}
