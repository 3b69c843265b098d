//go:build system

package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/busytest"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web"
)

// opener is a script for what unfolds one of a saga's decisions.
func opener(id, decision string) string {
	return fmt.Sprintf(`document.querySelector('details:has(> form [name=saga][value=%q]):has(> form [value=%q]) > summary')`, id, decision)
}

// sagaOf is a script for the saga that an element's form acts on.
func sagaOf(element string) string {
	return element + `?.closest("details")?.querySelector("[name=saga]")?.value ?? ""`
}

// refreshes waits for a refresh that began after now, without asking for one.
func (b *browser) refreshes() {
	b.Helper()
	eval[chromedp.Void](b, `new Promise((done) => {
		const began = performance.now();
		document.addEventListener("refreshed", () => performance.getEntriesByType("resource").some((e) => e.initiatorType === "fetch" && e.startTime > began) && done());
	})`)
}

func (s *shop) abandon(id string) {
	s.Helper()
	_, err := s.client.Resolve(s.Context(), id, jobs.Resolution{Action: jobs.Abandon, Revision: s.run(id).Revision, Actor: "colleague", Reason: "got there first"})
	require.NoError(s, err)
}

func TestARefreshKeepsFocusWithItsSaga(t *testing.T) {
	s := newShop(t)
	ids := s.buyMany(1, 4, "capture times out", saga.Stuck)
	b := browse(serve(t, s.client, web.Config{Access: operator}))
	pgtest.Eventually(t, "the wording settles", func() bool { return !strings.Contains(b.open(stuckCaptures).text(), "may still be running") })
	b.load(stuckCaptures)
	eval[chromedp.Void](b, opener(ids[2], "retry")+".focus()")
	b.do(chromedp.KeyEvent("\t"))

	require.NoError(t, s.client.AddNote(t.Context(), ids[0], "this makes the first saga's card\ntwo lines taller"))
	b.sees("two lines taller")
	require.True(t, eval[bool](b, "document.activeElement === "+opener(ids[2], "mark_done")), "focus has left the third saga's Mark done")

	s.abandon(ids[2])
	b.refreshes()
	require.Equal(t, ids[2], eval[string](b, sagaOf("document.activeElement")))
	b.do(chromedp.KeyEvent("r"))
	b.until("!" + opener(ids[2], "mark_done"))
	require.Empty(t, eval[string](b, sagaOf("document.activeElement")))
}

func TestARefreshPutsNoOtherSagasButtonWhereOneWas(t *testing.T) {
	s := newShop(t)
	ids := s.buyMany(1, 4, "capture times out", saga.Stuck)
	b := browse(serve(t, s.client, web.Config{Access: operator}))
	b.do(chromedp.EmulateViewport(1280, 1400))
	b.load(stuckCaptures)
	// No pointer is over the page, as when a finger is on its way.
	there := eval[string](b, `(({ x, y }) => "document.elementFromPoint(" + (x + 20) + "," + (y + 20) + ")")(`+opener(ids[0], "mark_done")+`.getBoundingClientRect())`)

	s.abandon(ids[0])
	b.refreshes()
	require.Equal(t, ids[0], eval[string](b, sagaOf(there)))
	b.sees("There are changes")
	b.picture("held")
	require.Empty(t, b.violations())
	b.do(b.click("button", "Show them"))
	b.until("!" + opener(ids[0], "mark_done"))
}

func TestARefreshPutsNoOtherSagaUnderThePointer(t *testing.T) {
	s := newShop(t)
	s.buy("order-1", "capture times out", saga.Stuck)
	b := browse(serve(t, s.client, web.Config{Access: operator}))
	b.load("/sagas")
	at := eval[[]float64](b, `(({ x, y }) => [x + 5, y + 5])(document.querySelector("#list td a").getBoundingClientRect())`)
	b.do(chromedp.MouseEvent("mouseMoved", at[0], at[1]))

	s.buy("order-2", "", saga.Completed)
	b.refreshes()
	require.Equal(t, "order-1", eval[string](b, fmt.Sprintf("document.elementFromPoint(%v, %v).innerText", at[0], at[1])))
	b.do(chromedp.MouseEvent("mouseMoved", 1, 1))
	b.sees("order-2")
}

func TestBackAndReloadFillNoFormWithAnotherSagasValues(t *testing.T) {
	const typed = `[...document.querySelectorAll("main :is(input, textarea)")].filter((f) => f.checked || f.value !== f.defaultValue && f.type !== "checkbox")
		.map((f) => f.form.elements.saga?.value ?? f.value.split(" ")[0])`
	for _, scripts := range []string{"with scripts", "without scripts"} {
		t.Run(scripts, func(t *testing.T) {
			s := newShop(t)
			ids := s.buyMany(1, 4, "capture times out", saga.Stuck)
			b := browse(serve(t, s.client, web.Config{Access: operator}))
			if scripts == "without scripts" {
				b.disableScripts()
			}
			back := func() {
				eval[chromedp.Void](b, `window.left = true; history.back()`)
				b.until(`!window.left && document.readyState === "complete"`)
			}

			b.load(stuckCaptures)
			b.do(b.click("summary strong", "Mark done"))
			eval[chromedp.Void](b, `document.querySelector("details[open] textarea").select()`)
			b.do(chromedp.KeyEvent(`{"id":"ch_first"}`))
			b.fillIn("Reason", "seen at the provider")
			b.picture("deciding")
			b.goTo(b.click("button", "Mark capture done"))
			ct.Wait(t, s.client, ids[0], saga.Completed)
			back()
			require.Subset(t, ids[:1], eval[[]string](b, typed))

			b.load("/sagas?status=stuck")
			b.do(b.click("input", "order-4"))
			b.goTo(b.click("button", "Preview for the ticked"))
			s.abandon(ids[3])
			back()
			require.Subset(t, ids[3:], eval[[]string](b, typed))

			b.load(stuckCaptures)
			b.do(b.click("summary strong", "Mark not done"))
			b.fillIn("Reason", "about the second")
			s.abandon(ids[1])
			b.goTo(chromedp.Reload())
			require.Empty(t, eval[[]string](b, typed))
		})
	}
}

func TestAnEmptyOutputIsConfirmedAndEachBannerNamesItsSaga(t *testing.T) {
	s := newShop(t)
	id := s.buy("order-1 ", "capture times out", saga.Stuck)
	s.buy("order-1", "capture times out", saga.Stuck)
	b := browse(serve(t, s.client, web.Config{Access: operator}))
	b.load(stuckCaptures)
	b.do(b.click("summary strong", "Mark done"))
	eval[chromedp.Void](b, `document.querySelector("details[open] textarea").select()`)
	b.do(chromedp.KeyEvent(`{}`))
	b.fillIn("Reason", "seen at the provider")
	b.goTo(b.click("button", "Mark capture done"))
	require.Equal(t, saga.Stuck, s.run(id).Status)
	b.expectComplaint("422")
	b.sees(`That was not done for capture of checkout "order-1 ".`)
	b.inspect("empty-output")

	b.do(b.click("label.tick", "The output is right as it is"))
	b.goTo(b.click("button", `Mark capture done for checkout "order-1 "`))
	b.sees(`capture of checkout "order-1 ": Recorded as done.`)
	ct.Wait(t, s.client, id, saga.Completed)
}

func TestCancelFromAPageThatIsOutOfDateIsRefused(t *testing.T) {
	s := newShop(t)
	id := s.book("trip-1", 0)
	b := browse(serve(t, s.client, web.Config{Access: operator}))
	b.load("/sagas/" + id)
	b.do(b.click("summary", "Cancel or abandon"))
	b.do(b.click("summary strong", "Cancel"))
	b.fillIn("Reason", "asked for")
	_, err := s.client.Cancel(t.Context(), id, "a colleague was first")
	require.NoError(t, err)
	b.goTo(b.click("button", "Cancel and roll back"))
	require.Contains(t, eval[string](b, "document.body.innerText"), "That was not done for trip trip-1. The saga changed after you opened the page")
	b.expectComplaint("409")
}

func TestAFormOnABusyFanOutStaysUsable(t *testing.T) {
	s := newShop(t)
	busy := busytest.Start(t, s.pool)
	b := browse(serve(t, s.client, web.Config{Access: operator}))
	b.load("/sagas/" + busy.ID + "?step=parcel.1")
	b.sees("refund. Do none of these by hand")
	b.do(b.click("summary strong", "Retry now"))
	b.fillIn("Reason", "the carrier is back")
	busy.MoveOn()
	b.refreshes()
	require.NotContains(t, eval[string](b, "document.body.innerText"), "Since you opened the form")
	b.picture("busy")
	b.goTo(b.click("button", "Retry parcel.1 now for busy busy-1"))
	b.sees("parcel.1 of busy busy-1: The step is being tried again")
	busy.Until("parcel.1", saga.StepDone)
}
