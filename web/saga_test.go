package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace"

	"github.com/oxbow/oxbow/internal/payload"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web"
)

func openShop(t *testing.T) (*shop, *visitor) {
	t.Parallel()
	s := newShop(t)
	return s, serve(t, s.client, web.Config{Access: operator})
}

func TestASagasPageTellsEveryAttemptAndOffersOnlyLegalActions(t *testing.T) {
	s, v := openShop(t)
	id := s.buy("order-1", "capture times out", saga.Stuck)

	p := v.open("/sagas/"+id).says("order-1", id+":capture", "c-1042", payload.Hidden)
	p.within("events").says("attempt 1", "attempt 2", "context deadline exceeded", "capture got stuck", "reserve succeeded", "Enqueued")
	p.within("diagram").says("Pivot capture no way back Stuck", "reserve can be undone Done")
	p.within("situation").says("Retry capture now", "Mark capture done", "Mark capture not done", "Abandon ")

	v.open("/sagas/" + s.buy("order-2", "ship times out", saga.Stuck)).says("Retry ship now").omits("Cancel and roll back")
	v.open("/sagas/"+s.buy("order-3", "", saga.Completed)).omits("Retry", "Abandon", "Cancel")
	v.send(http.MethodGet, "/sagas/nonsense", "").is(http.StatusNotFound).says("No saga has the ID")
}

func TestAResolutionIsRecordedUnderTheUsersOwnName(t *testing.T) {
	s, v := openShop(t)
	id := s.buy("order-1", "capture times out", saga.Stuck)

	v.open("/sagas/"+id).press("Mark capture done", "reason", " seen at the provider \r\n", "actor", "somebody else", "json", "\ufeff{\r\n “id”: “ch_1”\r\n}\r\n").
		is(http.StatusOK).says("Recorded as done", "by on-call")
	require.JSONEq(t, `{"id":"ch_1"}`, string(ct.Wait(t, s.client, id, saga.Completed).Outputs["capture"]))
	require.Equal(t, 1, ct.Count(t, s.pool, "SELECT count(*) FROM oxbow.audit WHERE actor = 'on-call' AND via = 'dashboard' AND reason = 'seen at the provider'"))
}

func TestARefusedFormSaysWhyAndKeepsWhatWasTyped(t *testing.T) {
	s, v := openShop(t)
	id := s.buy("order-1", "capture times out", saga.Stuck)
	p, before := v.open("/sagas/"+id), s.run(id).Revision
	_, untouched := p.form("Mark capture done")

	for _, c := range []struct{ reason, output, why string }{
		{"  ", `{"id":"ch_1"}`, "Give a reason"},
		{"checked", "{\n\"id\": ch_1}", "The JSON breaks at line 2"},
		{"checked", `{"id": 7}`, "does not fit step capture"},
		{"checked", `{"token": "[hidden]"}`, "Put in the real value"},
		{"checked", untouched.Get("json"), "and it is empty"},
		{"checked", `{"token": "t"}`, `its "id" is empty`},
	} {
		_, kept := p.press("Mark capture done", "reason", c.reason, "json", c.output).is(http.StatusUnprocessableEntity).says(c.why).form("Mark capture done")
		require.Equal(t, []string{c.reason, c.output}, []string{kept.Get("reason"), kept.Get("json")})
	}
	v.send(http.MethodPost, "/sagas/"+id, "do=resolve&reason=x&revision=latest").is(http.StatusUnprocessableEntity).says("arrived incomplete")
	require.Equal(t, before, s.run(id).Revision)

	p.press("Mark capture done", "reason", "checked").press("Mark capture done", "as_is", "true").says("Recorded as done")
}

func TestAFormFromAnOlderRevisionChangesNothing(t *testing.T) {
	s, v := openShop(t)
	id := s.buy("order-1", "capture times out", saga.Stuck)
	old := v.open("/sagas/" + id)
	s.mended.Store(true)
	v.open("/sagas/"+id).press("Retry capture now", "reason", "the provider is back").says("being tried again")
	ct.Wait(t, s.client, id, saga.Completed)

	old.press("Mark capture not done", "reason", "a long explanation").is(http.StatusConflict).says("changed after you opened", "a long explanation", "Completed")
}

func TestARetryPastTheKeysLifetimeSaysWhyItNeedsForce(t *testing.T) {
	s, v := openShop(t)
	id := ct.Run(t, s.client, s.restock.Request("r-1", orderWith("count times out")), saga.Stuck).ID
	s.mended.Store(true)

	p := v.open("/sagas/"+id).says("Force a retry", "may have forgotten its key").press("Send count again anyway", "reason", "checked").is(http.StatusConflict)
	v.open("/sagas").press("Preview for all", "decision", "retry").says("Ready 0", "Needs force 1")
	v.open("/sagas").press("Preview for all", "decision", "Force retry").press("Start on", "reason", "x").is(http.StatusUnprocessableEntity).says("tick the box")
	require.Equal(t, saga.Stuck, s.run(id).Status)
	p.press("Send count again anyway", "force", "true").says("was retried by force")
}

func TestRetryNowHurriesAStepBetweenAttempts(t *testing.T) {
	s, v := openShop(t)
	id := s.retrying("order-1")
	s.mended.Store(true)
	v.open("/sagas/"+id).says("503 Service Unavailable", "next in").press("Retry ship now", "reason", "it is back").is(http.StatusOK)
	ct.Wait(t, s.client, id, saga.Completed)
}

func TestCancelSaysWhatItAchieved(t *testing.T) {
	s, v := openShop(t)
	early, late, pending := s.book("trip-1", 0), s.book("trip-2", 0), s.buy("order-1", "capture times out", saga.Stuck)
	v.open("/sagas/"+early).press("Cancel and roll back", "reason", "asked for").says("Cancelled.")
	ct.Wait(t, s.client, early, saga.Compensated)
	v.open("/sagas/"+pending).press("Cancel and roll back", "reason", "asked for").says("The pivot has already been sent", "Cancel pending")

	p := v.open("/sagas/" + late)
	require.NoError(t, s.client.Signal(t.Context(), late, "approve", approval{Approved: true}))
	ct.Wait(t, s.client, late, saga.Completed)
	p.press("Cancel and roll back", "reason", "asked for").is(http.StatusConflict).says("changed after you opened")
}

func TestAPersonApprovesFromTheSagasPage(t *testing.T) {
	s, v := openShop(t)
	id := s.book("trip-1", 1)
	p := v.open("/sagas/" + id)
	_, kept := p.press("Send approve", "value.comment", "fine").is(http.StatusUnprocessableEntity).says("Choose yes or no for approved").form("Send approve")
	require.Equal(t, "fine", kept.Get("value.comment"))

	p.press("Send approve", "value.approved", "TRUE", "value.comment", " within budget ").says("The signal is stored")
	require.JSONEq(t, `{"approved":true,"comment":"within budget"}`, string(ct.Wait(t, s.client, id, saga.Completed).Outputs["approve"]))
	p.press("Send approve", "value.approved", "false").is(http.StatusConflict).says("already arrived")

	list := s.until(s.restock.Request("r-1", orderWith("")), func(step saga.StepRun) bool { return step.ID == "delivery" })
	v.open("/sagas/"+list).press("Send delivery", "json", "[1, 2]").is(http.StatusOK)
	ct.Wait(t, s.client, list, saga.Completed)
}

func TestALargeFanOutIsFoldedAndResolvedOneItemAtATime(t *testing.T) {
	s, v := openShop(t)
	id := s.stuckTickets("trip-1", 350)

	p := v.open("/sagas/" + id)
	p.within("diagram").says("passengers × 350", "14 stuck", "336 done")
	require.Less(t, len(p.HTML), 100<<10, "the page must not grow with the items")
	p.within("events").follow("Older").within("events").says("31–60 of")
	p.within("steps").follow("14 stuck").within("steps").says("ticket.328").omits("ticket.329").follow("14 stuck").within("steps").says("1–25 of 3")

	s.mended.Store(true)
	v.open("/sagas/"+id+"?step=ticket.328").says("In doubt ticket.328 may or may not").omits("Retry ticket.103 now").press("Retry ticket.328 now", "reason", "this one first").is(http.StatusOK)
	ct.Until(t, s.client, id, "that item is done", func(run *saga.Run) bool { return run.Outputs["ticket.328"] != nil })
	v.open("/sagas/"+id).within("diagram").says("13 stuck", "337 done")
}

func TestALongPayloadIsCutAndCanBeReadWholeButMasked(t *testing.T) {
	s, v := openShop(t)
	input := order{Customer: strings.Repeat("long ", 10_000) + "end", Card: cardSecret}
	p := v.open("/sagas/" + ct.Run(t, s.client, s.checkout.Request("order-1", input), saga.Completed).ID).omits("long end")
	whole := p.follow("Show all").says("long end", payload.Hidden)
	require.Contains(t, whole.Header.Get("Content-Type"), "text/plain")
}

func TestUsersTextStaysText(t *testing.T) {
	s, v := openShop(t)
	const markup = `"><b id="injected">&amp;</b>`
	id := s.buy(markup, "capture times out", saga.Stuck)
	p := v.open("/sagas/"+id).press("Abandon ", "reason", markup).says(markup, "Abandoned")
	require.Empty(t, elements(p.root, "b"))
}

func TestASagaLinksToItsTrace(t *testing.T) {
	s, v := openShop(t)
	span := trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{0xab, 15: 1}, SpanID: trace.SpanID{0xcd, 7: 2}})
	ctx := trace.ContextWithSpanContext(t.Context(), span)
	run, err := s.client.Enqueue(ctx, s.checkout.Request("order-1", orderWith("")))
	require.NoError(t, err)

	v.open("/sagas/" + run.ID).says(span.TraceID().String())
	linked := serve(t, s.client, web.Config{Access: viewer, TraceURL: "https://traces.example.com/{trace_id}?span={span_id}"})
	require.Contains(t, linked.open("/sagas/"+run.ID).HTML, `href="https://traces.example.com/`+span.TraceID().String()+"?span="+span.SpanID().String())
}

func TestADamagedHistoryIsOwnedUpToAndItsSagaCanBeAbandoned(t *testing.T) {
	s, v := openShop(t)
	id := s.book("trip-1", 0)
	require.NoError(t, s.client.Stop(t.Context()))
	_, err := s.pool.Exec(t.Context(), "UPDATE oxbow.history SET change = 'damaged' WHERE saga_id = $1 AND revision = 2", id)
	require.NoError(t, err)

	v.open("/sagas/" + id).says("stored history cannot be read")
	_, err = s.pool.Exec(t.Context(), "UPDATE oxbow.river_job SET scheduled_at = now()") // the next worker to look parks it
	require.NoError(t, err)
	ct.Wait(t, ct.Start(t, s.pool, ct.Sagas(s.trip)), id, saga.Stuck)
	v.open("/sagas/"+id).says("The whole saga", "Fix the cause first").press("Abandon ", "reason", "cannot be restored").says("The saga is abandoned")
}
