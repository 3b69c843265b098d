package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web"
)

func TestTheQueueGroupsByCauseOldestFirstAndSaysWhatIsOwed(t *testing.T) {
	s, v := openShop(t)
	s.buy("order-0", "undo fails", saga.Stuck)
	s.buyMany(1, 12, "capture times out", saga.Stuck)

	p := v.open("/queue").says("Queue 13", "1 stuck checkout at authorize", "Still to be undone, in this order: authorize, reserve", "capture may or may not have taken effect")
	require.Less(t, strings.Index(p.text(), "at authorize"), strings.Index(p.text(), "at capture"))
	first := p.follow("Resolve 12 sagas").within("entries").says("order-1 ", "order-10").omits("order-11")
	first.follow("Newer").within("entries").says("order-11", "order-12").omits("order-10")
	v.send(http.MethodGet, "/queue/group?id=nonsense", "").is(http.StatusUnprocessableEntity).says("is not a group's ID")
}

func TestAGroupKeepsItsOwnerAndNotesAndSaysWhenItIsClear(t *testing.T) {
	s, v := openShop(t)
	id := s.buy("order-1", "capture times out", saga.Stuck)
	v.open(stuckCaptures).press("Save the note", "note", "first line\r\nsecond line ").press("Save the owner").says("Owner: on-call")
	require.Contains(t, v.open("/queue").says("Owner on-call").HTML, "first line\nsecond line<")
	v.open("/sagas/"+id).press("Save the note", "note", "about this one").says("about this one").omits("first line")

	long := strings.Repeat("long ", 500)
	_, kept := v.open(stuckCaptures).press("Save the note", "note", long).is(http.StatusUnprocessableEntity).says("split it in two").form("Save the note")
	require.Equal(t, long, kept.Get("note"))

	s.mended.Store(true)
	v.open(stuckCaptures).press("Retry capture now", "reason", "it is back").says("This group is clear", "first line")
}

func TestOverdueSagasJoinTheQueueAndCanBeHurried(t *testing.T) {
	t.Parallel()
	s := &shop{T: t, pool: ct.Pool(t)}
	// A long backoff, since a wait that the service asked for is not overdue.
	const years = 100_000 * time.Hour
	s.checkout = saga.Define("checkout", 1, saga.Retriable("ship", s.call).Retry(saga.Policy{MaxAttempts: 9, Initial: years, Max: years}).KeyTTL(saga.Forever))
	cfg := ct.Sagas(s.checkout)
	cfg.OverdueAfter = time.Second
	s.client = ct.Start(t, s.pool, cfg)
	id := s.until(s.checkout.Request("order-1", orderWith("ship times out")), func(step saga.StepRun) bool { return step.LastError != "" })
	v := serve(t, s.client, web.Config{Access: operator})

	group := v.untilSays("/queue", "1 overdue checkout at ship").follow("Resolve 1 saga").says("Still running, but for too long")
	s.mended.Store(true)
	group.press("Retry ship now", "reason", "it is back").is(http.StatusOK)
	ct.Wait(t, s.client, id, saga.Completed)
}

func (v *visitor) untilSays(path, words string) (p *page) {
	v.Helper()
	pgtest.Eventually(v, path+" says "+words, func() bool {
		p = v.open(path)
		return strings.Contains(p.text(), words)
	})
	return p
}

func TestABulkActionIsPreviewedThenLeavesAChangedSagaAlone(t *testing.T) {
	s, v := openShop(t)
	ids, other := s.buyMany(1, 4, "capture times out", saga.Stuck), s.buy("other", "ship times out", saga.Stuck)
	preview := v.open(stuckCaptures).press("Preview", "decision", "Retry").says("Retry: 4 sagas", "Ready 4", "Sends the call again")
	s.mended.Store(true)
	v.open("/sagas/"+ids[0]).press("Abandon ", "reason", "by hand").is(http.StatusOK)

	refused := preview.press("Start on 4 sagas", "reason", "it is back", "rate", "1,000").is(http.StatusUnprocessableEntity).says("plain number")
	started := refused.press("Start on 4 sagas", "rate", " 100 ").says("it is back")
	done := v.untilSays(started.Request.URL.Path, "4 of 4").says("Done 3", "Changed since 1")
	done.follow("Changed since").within("items").says("order-1").omits("order-2")
	for _, id := range ids[1:] {
		ct.Wait(t, s.client, id, saga.Completed)
	}
	require.Equal(t, saga.Stuck, s.run(other).Status)
	preview.press("Start on 4 sagas", "reason", "again").is(http.StatusConflict).says("already been started")
	v.open("/bulk").says("Retry: 4 sagas", "on-call it is back")
}

func TestABulkActionCoversTheTickedOrTheWholeFilterAndCanBeStopped(t *testing.T) {
	s, v := openShop(t)
	ids := s.buyMany(1, 3, "capture times out", saga.Stuck)
	s.buy("other", "ship times out", saga.Stuck)
	list := v.open("/sagas?step=capture")
	list.press("Preview for the ticked", "decision", "abandon").is(http.StatusUnprocessableEntity).says("No saga is ticked")
	list.press("Preview for the ticked", "decision", "mark_done", "seen", fmt.Sprint(ids[1], " ", s.run(ids[1]).Revision)).
		press("Start on 1 saga", "reason", "seen", "json", `{"id":"ch_2"}`).is(http.StatusOK)
	ct.Until(t, s.client, ids[1], "it is marked done", func(run *saga.Run) bool { return run.Status == saga.Completed })

	// A filter that cannot be read must not widen to every saga.
	v.send(http.MethodPost, "/sagas?status=stuk", "do=preview&scope=filter&decision=abandon").is(http.StatusUnprocessableEntity).omits("Start on")

	running := list.press("Preview for all that match", "decision", "abandon").press("Start on 2 sagas", "reason", "given up", "rate", "0.01")
	running.press("Stop now", "reason", "second thoughts").says("stopped by on-call")
	require.Equal(t, saga.Stuck, s.run(ids[2]).Status)
}

func TestTheListFiltersPagesAndKeepsAWrongFilterForCorrecting(t *testing.T) {
	s, v := openShop(t)
	s.buyMany(100, 52, "", saga.Completed)
	s.buy("declined", "capture declines", saga.Compensated)
	s.retrying("slow")

	v.open("/sagas").follow("Retrying").within("list").says("slow").omits("declined")
	v.open("/sagas?status=+Compensated+&version=V1&from=2h+ago").within("list").says("declined", "card_declined").omits("order-1")
	first := v.open("/sagas?status=completed").says("order-151").omits("order-101")
	s.buy("newer", "", saga.Completed)
	first.follow("Older").within("list").says("order-101", "order-100").omits("order-102", "declined")

	v.open("/sagas?name=trip").says("No saga matches")
	_, kept := v.send(http.MethodGet, "/sagas?from=03/04/2030&step=ship", "").is(http.StatusBadRequest).says("could be 2030-04-03 or 2030-03-04").form("Apply")
	require.Equal(t, "03/04/2030 ship", kept.Get("from")+" "+kept.Get("step"))
}

func TestFindGoesStraightToASagaByIDKeyOrRef(t *testing.T) {
	s, v := openShop(t)
	id := s.buy("a/b?c", "", saga.Completed)
	for typed, want := range map[string]string{
		" " + strings.ToUpper(id) + "\r\n": "/sagas/" + id,
		`"` + id + `:reserve:undo"`:        "/sagas/" + id + "?step=reserve",
		"a/b?c":                            "/sagas/" + id,
		"nothing":                          "/sagas?q=nothing",
		"":                                 "/sagas",
	} {
		require.Equal(t, want, v.open("/find?q="+url.QueryEscape(typed)).Request.URL.RequestURI(), "%q", typed)
	}
}

func TestEveryRefIsFoundAsItIsAndLooksLikeNoOther(t *testing.T) {
	s, v := openShop(t)
	plain := s.buy("order-1", "capture times out", saga.Stuck)
	for _, ref := range []string{"order-1 ", "order-1\u200b", "\u00a0"} {
		find, spelled := "/find?q="+url.QueryEscape(ref), strconv.Quote(ref)
		v.open(find).says("No saga matches").omits("Preview", "Mark done")
		id := s.buy(ref, "capture times out", saga.Stuck)
		require.Equal(t, "/sagas/"+id, v.open(find).says("Mark capture done for checkout "+spelled).Request.URL.Path)
		v.open("/sagas?q="+url.QueryEscape(ref)).press("Preview for all", "decision", "retry").says("Retry: 1 saga", spelled)
		require.Equal(t, "/sagas/"+id, v.open("/find?q="+url.QueryEscape(spelled)).within("near").follow(spelled).Request.URL.Path)
	}
	s.buy(plain, "", saga.Completed)
	for _, text := range []string{plain, plain + " "} {
		require.Equal(t, "/sagas", v.open("/find?q="+url.QueryEscape(text)).Request.URL.Path, "an ID that is also a ref names two sagas")
	}
}

func TestABulkActionAsksBeforeItGivesAnEmptyOutput(t *testing.T) {
	s, v := openShop(t)
	ids := s.buyMany(1, 2, "capture times out", saga.Stuck)
	v.open(stuckCaptures).press("Preview", "decision", "mark_done").omits("right as it is").
		press("Start on", "reason", "seen", "json", "{}").is(http.StatusUnprocessableEntity).says("The output is right as it is").
		press("Start on", "as_is", "true").is(http.StatusOK)
	ct.Until(t, s.client, ids[1], "it is marked done", func(run *saga.Run) bool { return run.Status == saga.Completed })
}

func TestEveryFormOfASagaNamesItAndNoLinkCanWordABanner(t *testing.T) {
	s, v := openShop(t)
	id := s.buy("order-1", "capture times out", saga.Stuck)
	for _, p := range []*page{v.open("/sagas/" + id).within("main"), v.open(stuckCaptures).within("entries")} {
		for _, form := range elements(p.root, "form") {
			label, _ := attr(form, "aria-label")
			for _, name := range []string{label, textOf(elements(form, "button")[0]), textOf(elements(form.Parent, "summary")[0])} {
				require.Contains(t, name, "checkout order-1")
			}
		}
	}
	v.open("/queue?done=retry/" + id + "/ring+this+number").says("checkout order-1: The step is being tried again").omits("ring this")
}
