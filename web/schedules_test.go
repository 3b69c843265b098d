package web_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web"
)

// subscribe returns the page of a new schedule whose first tick is far off.
func (s *shop) subscribe(id string) string {
	s.Helper()
	require.NoError(s, s.client.Schedule(s.Context(), jobs.Schedule{
		ID: id, Cron: "@monthly", Zone: "Europe/Berlin", Anchor: time.Date(2090, 1, 31, 8, 0, 0, 0, time.UTC), Request: s.checkout.Request("", orderWith("")),
	}))
	return "/schedules/one?id=" + url.QueryEscape(id)
}

// missATick makes every schedule owe the moment before it was made, with the given input.
func (s *shop) missATick(input string) {
	s.Helper()
	_, err := s.pool.Exec(s.Context(), `
		UPDATE oxbow.schedules SET next_at = '2024-01-31Z', next_local = '2024-01-31', input = convert_to($1, 'UTF8'),
			due_at = CASE WHEN due_at IS NOT NULL THEN now() END, revision = DEFAULT`, input)
	require.NoError(s, err)
}

func TestAScheduleIsPausedResumedAndRemovedWithAReason(t *testing.T) {
	s, v := openShop(t)
	v.open("/schedules").says("oxbow schedules set")
	ann, bob := s.subscribe("box/ann"), s.subscribe("box/bob ")
	v.open("/schedules").says("box/ann Active checkout v1 @monthly in Europe/Berlin", `"box/bob "`).follow("box/ann").says("Next 2090-01-31 08:00:00 UTC", "[hidden]").
		press("Pause", "reason", " ").is(http.StatusUnprocessableEntity).says("Give a reason").
		press("Pause", "reason", "disputed").says("Paused by on-call")
	v.open("/schedules?state=paused").within("list").says("box/ann").omits("box/bob")
	v.open(bob).press("Pause", "reason", "on holiday")

	s.missATick(`{"cents":900}`)
	v.open(bob).press("Resume from now", "reason", "back").says("Resumed.", "Next 2090-01-31")
	v.open(ann).press("Resume and catch up", "reason", "settled")
	v.untilSays(ann, "Last 2024-01-31")
	v.open(ann).follow("2024-01-31").says("box/ann@2024-01-31T00:00:00Z")
	v.open(bob).omits("Last 2024").press("Remove", "reason", "moved away").says("The schedule is removed", "box/ann").omits("box/bob")
	v.send(http.MethodGet, bob, "").is(http.StatusNotFound)
	v.send(http.MethodGet, "/schedules?state=asleep", "").is(http.StatusBadRequest).says("asleep")
	v.open("/audit").says("on-call via dashboard Unschedule box/bob moved away", "box/ann (start the ticks from 2024-01-31T00:00:00Z) settled")
}

func TestAHeldScheduleSaysWhy(t *testing.T) {
	s, v := openShop(t)
	s.subscribe("box/ann")
	s.missATick(`{"cnts":900}`)
	v.untilSays("/schedules?state=held", "box/ann")
	v.open("/schedules?state=held").follow("box/ann").says("cannot start", "cnts is not a known field")
}

func TestATakenRefStaysOpenUntilAcknowledged(t *testing.T) {
	s, v := openShop(t)
	s.buy("box/ann@2024-01-31T00:00:00Z", "", saga.Completed)
	s.subscribe("box/ann")
	s.missATick(`{"cents":900}`)
	v.untilSays("/alerts", "already had the ref")
	v.open("/alerts").press("Close the alert", "reason", "billed by hand").says("The alert is closed").omits("already had the ref")
}

func TestAFieldThatALaterVersionMarksSecretIsHiddenInASchedule(t *testing.T) {
	t.Parallel()
	type open struct{ Voucher string }
	type closed struct {
		Voucher string `oxbow:"secret"`
	}
	pool := ct.Pool(t)
	v1 := saga.Define("renewal", 1, saga.Await("go", time.Hour, func(saga.Call[open], bool) error { return nil }))
	v2 := saga.Define("renewal", 2, saga.Await("go", time.Hour, func(saga.Call[closed], bool) error { return nil }))
	following := v1.Request("", open{tokenSecret})
	following.Version = 0
	require.NoError(t, ct.New(t, pool, ct.Sagas(v1)).Schedule(t.Context(), jobs.Schedule{ID: "ann", Cron: "@every 9000h", Request: following}))
	serve(t, ct.Start(t, pool, ct.Sagas(v2)), web.Config{Access: viewer}).open("/schedules/one?id=ann").says("[hidden]")
}
