//go:build system

package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web"
)

func TestAnOperatorOnAPhoneClearsTheQueue(t *testing.T) {
	for _, scripts := range []string{"with scripts", "without scripts"} {
		t.Run(scripts, func(t *testing.T) {
			s := newShop(t)
			stuck, trip := s.buyMany(1, 4, "capture times out", saga.Stuck), s.book("trip-1", 1)
			b := browse(serve(t, s.client, web.Config{Access: operator, Prefix: "/ops/sagas"}))
			b.do(chromedp.EmulateViewport(375, 740))
			if scripts == "without scripts" {
				b.disableScripts()
			}

			b.load("/ops/sagas/")
			require.Equal(t, scripts == "without scripts", eval[bool](b, `document.getElementById("live").hidden`))
			b.goTo(b.click("a", "Open the queue"))
			b.goTo(b.click("a", "Resolve 4 sagas"))
			b.sees("may or may not have taken effect")
			b.do(b.click("summary strong", "Mark not done"))
			b.fillIn("Reason", "no such charge at the provider")
			b.goTo(b.click("button", "Mark capture not done"))
			ct.Wait(t, s.client, stuck[0], saga.Compensated)

			s.mended.Store(true)
			b.goTo(b.click("button", "Preview"))
			b.fillIn("Reason", "the provider is back")
			b.goTo(b.click("button", "Start on 3 sagas"))
			for _, id := range stuck[1:] {
				ct.Until(t, s.client, id, "the bulk retry completes it", func(run *saga.Run) bool { return run.Status == saga.Completed })
			}

			b.do(b.click("input", "ID, key or ref"))
			b.goTo(chromedp.KeyEvent(" trip-1 \r"))
			b.sees("Near matches")
			b.picture("near")
			b.goTo(b.click("a", "trip trip-1"))
			b.do(b.click("summary strong", "Send the signal"))
			b.do(chromedp.KeyEvent("\tY\tfine"))
			b.goTo(b.click("button", "Send approve"))
			require.JSONEq(t, `{"approved":true,"comment":"fine"}`, string(ct.Wait(t, s.client, trip, saga.Completed).Outputs["approve"]))

			b.load("/ops/sagas/queue")
			b.sees("Nothing needs a person")
		})
	}
}

func TestALiveRefreshKeepsTypedTextAndTheRevisionThatWasSeen(t *testing.T) {
	s := newShop(t)
	id := s.buy("order-1", "capture times out", saga.Stuck)
	b := browse(serve(t, s.client, web.Config{Access: operator}))
	b.load("/sagas/" + id)
	b.do(b.click("summary", "Output of reserve"))
	b.do(b.click("summary strong", "Mark not done"))
	b.fillIn("Reason", "half a thou")

	s.mended.Store(true)
	_, err := s.client.Resolve(t.Context(), id, jobs.Resolution{Action: jobs.Retry, Revision: s.run(id).Revision, Actor: "colleague", Reason: "got there first"})
	require.NoError(t, err)
	b.sees("ship succeeded")
	b.sees("Since you opened the form, capture of checkout order-1 has changed")
	b.sees("reserve_81")

	b.do(chromedp.KeyEvent("ght"))
	require.Equal(t, "half a thought", eval[string](b, "document.activeElement.value"))
	b.goTo(b.click("button", "Mark capture not done"))
	b.expectComplaint("409")
	b.sees("The saga changed after you opened the page")
	require.Equal(t, saga.Completed, s.run(id).Status)
}

func TestALiveListTakesInNewSagasButKeepsASelection(t *testing.T) {
	s := newShop(t)
	b := browse(serve(t, s.client, web.Config{Access: operator}))
	b.load("/sagas")
	s.buy("order-1", "capture times out", saga.Stuck)
	b.until(`document.querySelector("#list .badge.danger")`)

	b.do(b.click("input", "Select checkout order-1"))
	s.buy("order-2", "capture times out", saga.Stuck)
	b.until(`document.querySelector("nav .count").innerText === "2"`)
	b.goTo(b.click("button", "Preview for the ticked"))
	b.sees("Retry: 1 saga")
}

func TestAPageSaysWhenItCannotBeRefreshed(t *testing.T) {
	s := newShop(t)
	b := browse(serve(t, s.client, web.Config{Access: operator}))
	b.load("/queue")
	b.do(b.click("button", "Live updates"))
	b.Close()
	b.do(chromedp.KeyEvent("r"))
	b.sees("could not be refreshed")
	b.expectComplaint("ERR_CONNECTION_REFUSED")
}

func TestShortcutsMoveAboutButLeaveTypingAlone(t *testing.T) {
	s := newShop(t)
	s.buyMany(1, 2, "", saga.Completed)
	b := browse(serve(t, s.client, web.Config{Access: viewer}))
	b.load("/")
	b.do(chromedp.KeyEvent("?"))
	b.sees("Keyboard shortcuts")
	b.goTo(chromedp.KeyEvent("gs"))
	b.do(chromedp.KeyEvent("jj"))
	require.Equal(t, "order-1", eval[string](b, "document.activeElement.innerText"))
	b.do(chromedp.KeyEvent("/gq"))
	require.Contains(t, eval[string](b, `document.getElementById("find").value`), "gq")
}

func TestARestoreIsOnEveryPageUntilNothingIsFoundLost(t *testing.T) {
	const alarm = "The database was restored and may have lost writes"
	s := newShop(t)
	back, other := s.book("trip-1", 0), s.book("trip-2", 0)
	v := serve(t, s.client, web.Config{Access: operator, Outbox: s.outbox()})
	v.open("/alerts").omits(alarm).press("Declare that", "reason", "a snapshot").says("The database Restored", "Close the alert about the restore")
	for _, path := range sections {
		v.open(path).says(alarm)
	}
	for _, id := range []string{back, other} {
		v.open("/sagas/"+id).press("Cancel and roll back", "reason", "asked for").omits("The saga rolls back.").says("may have done more than is shown")
	}
	v.open("/workers").press("lost nothing", "reason", "unchecked").says("tick the box")

	b := browse(v)
	b.load("/alerts")
	b.inspect("restore-alerts")
	b.load("/sagas/" + back)
	b.inspect("restore-saga")
	b.load("/sagas/" + back)
	b.do(b.click("summary strong", "Roll back"))
	b.fillIn("Reason", "nothing at the services")
	b.goTo(b.click("button", "Let the rollback go ahead for trip trip-1"))
	ct.Wait(t, s.client, back, saga.Compensated)

	b.load("/workers")
	b.do(b.click("summary", "Nothing was lost"))
	b.do(b.click("label.tick", "I checked"))
	b.fillIn("Reason", "the writers were stopped first")
	b.goTo(b.click("button", "lost nothing"))
	require.NotContains(t, eval[string](b, "document.body.innerText"), alarm)
	ct.Until(t, s.client, other, "it rolls back", func(run *saga.Run) bool { return run.Status == saga.Compensated })
}
