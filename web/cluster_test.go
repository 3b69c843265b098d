package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/payload"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web"
)

func TestAViewerWithoutTheSagasCodeSeesEveryPageAndNoFormThatActs(t *testing.T) {
	s, _ := openShop(t)
	box := s.outbox()
	paths := append(s.fill(box), sections...)
	v := serve(t, ct.New(t, s.pool, jobs.Config{}), web.Config{Access: viewer, Outbox: box, Title: "Shop, staging"})
	for _, path := range paths {
		require.NotContains(t, v.open(path).says("Shop, staging").HTML, `method="post"`, path)
	}
	v.open("/").says("A person is needed for 5 sagas", "Stuck 5", "Completed 41", "Compensated 4", "contradicts", "Calls to carrier are held", "2 parked events", "45 sagas ended in the last 1h", "8.9%")
	v.open("/").within("figures").follow("Stuck").within("list").says("order-1044").omits("order-1000")
}

func TestNoAddressBreaksAPage(t *testing.T) {
	s, _ := openShop(t)
	v := serve(t, s.client, web.Config{Access: operator, Outbox: s.outbox()})
	id := s.buy("order-1", "capture times out", saga.Stuck)
	names := strings.Fields("q id name version status step state steps events groups code from cursor window kind prefix result actor saga via action done")
	for _, path := range append([]string{"/sagas/" + id, "/sagas/" + id + "/payload", "/find", "/queue/group", "/definitions/plan", "/bulk/1"}, sections...) {
		for _, value := range []string{"\x00\xff", "-1", "9223372036854775807"} {
			all := url.Values{}
			for _, name := range names {
				all.Set(name, value)
			}
			queries := []string{all.Encode()}
			if value == "\x00\xff" {
				queries = append(queries, strings.Split(all.Encode(), "&")...)
			}
			for _, query := range queries {
				require.Less(t, v.send(http.MethodGet, path+"?"+query, "").StatusCode, 500, "%s?%s", path, query)
			}
		}
	}
}

func TestEmptyPagesSayWhatToDoNext(t *testing.T) {
	v := serve(t, idle(t), web.Config{Access: operator})
	for path, advice := range map[string]string{
		"/": "client.Enqueue", "/sagas": "oxbow enqueue", "/queue": "Nothing needs a person", "/bulk": "Start one from", "/alerts": "OnAlert",
		"/services": ".Service(", "/locks": "Locks", "/definitions": "Config.Sagas", "/workers": "client.Start", "/audit": "will be listed here",
	} {
		v.open(path).within("main").says(advice)
	}
	v.send(http.MethodGet, "/outbox", "").is(http.StatusNotFound).omits("Outbox")
}

func TestDefinitionsAndServicesArePausedAndResumedWithAReason(t *testing.T) {
	s, v := openShop(t)
	for path, name := range map[string]string{"/definitions": "checkout v1", "/services": "payments"} {
		v.open(path).press("Pause "+name, "reason", " ").is(http.StatusUnprocessableEntity).says("Give a reason").
			press("Pause "+name, "reason", "maintenance").says("Paused").
			press("Resume "+name, "reason", "all clear").says("Resumed.", "Pause "+name)
	}
	s.buy("order-1", "", saga.Completed)
	v.open("/audit").says("on-call via dashboard Pause service payments maintenance", "checkout")
	v.open("/audit?action=Resume+Service&via=Dashboard").within("list").says("all clear").omits("maintenance", "checkout")
	v.open("/definitions").follow("trip v2").says("For each of passengers", "Pivot charge", "flowchart")
	v.open("/workers").says("Alive", "checkout v1")
}

func TestAVersionWithSagasAndNoWorkerStandsOut(t *testing.T) {
	s, v := openShop(t)
	s.book("trip-1", 0)
	require.NoError(t, s.client.Stop(t.Context()))
	v.open("/").says("Unfinished sagas have no worker: trip v2").follow("See the definitions").says("trip v2 No worker")
}

func TestBreakingALockLetsTheWaiterGo(t *testing.T) {
	s, v := openShop(t)
	holder, waiter := s.contend()
	v.open("/locks?prefix=other").says("No such key")
	v.open("/locks").says("shelf/c-1042 Held restock restock-1", "Waiting restock restock-2").press("Break the lock on shelf", "reason", "it hangs").says("The lock is broken")
	ct.Wait(t, s.client, holder, saga.Compensated)
	v.untilSays("/locks", "Held restock restock-2")
	v.open("/sagas/" + waiter).says("locks")
}

func TestAContradictionStaysOpenUntilAcknowledged(t *testing.T) {
	s, v := openShop(t)
	first, second := s.contradicted("order-1"), s.contradicted("order-2")
	s.buy("order-3", "capture times out", saga.Stuck)
	v.open("/alerts?kind=stuck").says("context deadline exceeded").omits("Close the alert")
	v.open("/alerts").press("Close the alert", "reason", "refunded").says("The alert is closed")
	v.open("/sagas/" + first).omits("Close the alert")
	v.open("/sagas/"+second).says("contradicts what was recorded").press("Close the alert", "reason", "refunded").omits("Close the alert")
}

func TestParkedEventsAreDiscardedOrRetried(t *testing.T) {
	s, _ := openShop(t)
	box := s.outbox()
	v := serve(t, s.client, web.Config{Access: operator, Outbox: box})
	v.open("/outbox").says("No relay is running")
	s.park(box, 4)

	p := v.open("/outbox").says("Parked 4", "the subject is not allowed", payload.Hidden).omits("No relay")
	p.press("Discard event", "reason", "a test order").says("on-call Discarded 1 event", "Parked 3")
	p.press("Discard event", "reason", "twice").is(http.StatusConflict).says("meanwhile")
	s.mended.Store(true)
	v.open("/outbox").press("Retry event", "reason", "allowed now").is(http.StatusOK)
	s.untilParked(box, 2)
	v.open("/outbox").press("Retry every parked event", "reason", "allowed now").is(http.StatusOK)
	s.untilParked(box, 0)
}
