package web_test

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web"
)

func openMarket(t *testing.T) (*market, *visitor) {
	t.Parallel()
	m := newMarket(t)
	return m, serve(t, m.client, web.Config{Access: operator})
}

func TestThePageSaysWhichPartWasDroppedAndWhatAnActionLeadsTo(t *testing.T) {
	m, v := openMarket(t)
	id := m.silentCard()

	p := v.open("/sagas/" + id)
	p.within("situation").says(
		"The part supply.1 was given up at label.1 because the service refused (closed). The saga went on without it.",
		"Undone: hold.1.", "It is in the part pay.", "undoes the part pay, then tries bank",
	).omits("and rolls the saga back", "supply.0")
	p.within("diagram").says("Try supply 1 dropped 2 done", "If it fails, go on without it", "If it fails, instead Pivot bank", "Part's pivot dispatch no way back for its part")
	p.within("diagram").follow("supply").within("steps").says("hold.1 item 1 of sellers, the part supply Undone", "<b>no</b>").omits("card")
	v.open("/sagas/"+id+"?step=supply.1").within("events").says("supply.1 failed, and began to undo its own steps", "hold.1 undo succeeded", "went on without it").omits("hold.0")
	require.Empty(t, elements(p.root, "b"))
	v.open("/queue").says("The part supply.1 was given up")

	require.NoError(t, m.client.Settle(t.Context(), id+":card", nil, saga.Fail(errors.New("declined"))))
	ct.Wait(t, m.client, id, saga.Completed)
	v.open("/sagas/"+id).says("Completed, with 2 parts given up.", "The part pay was given up at card because the service refused. The saga turned to bank instead.")
}

func TestPastThePivotAPartIsStillOwedItsUndos(t *testing.T) {
	m, v := openMarket(t)
	p := v.open("/sagas/" + m.stuckAfterThePivot()).within("situation")
	p.says(
		"Stuck while undoing the part deliver.1, at book.1", "A part after that point may still undo its own steps.",
		"Still to be undone, in this order: book.1.", "Still to be done: refund.1, dispatch.2.", "Owed only if a part is given up for good: refund.2.",
		"Once its steps are undone, the saga tries refund.", "goes on undoing the part deliver.1, then tries refund",
	).omits("nothing will be undone", "unless the saga goes forward", "olls the saga back")
	p.follow("dispatch.2").within("situation").says("undoes the part deliver.2, then tries refund").omits("olls the saga back")
}

func TestBeforeThePivotOnlyAFailedPartsUndosAreCertain(t *testing.T) {
	m, v := openMarket(t)
	id := m.start(m.basket, "b", script{"label.1": "closed", "hold.1:undo": "left"}, "hold.1", "stuck", "supply.0", "done", "supply.2", "done")
	v.open("/sagas/" + id).says("Still to be undone, in this order: hold.1. To be undone unless the saga goes forward: label.")
}

func TestARolledBackFanOutIsNotShownAsUnsent(t *testing.T) {
	m, v := openMarket(t)
	id := m.start(m.basket, "b", script{"hold.1": "silent"}, "hold.1", "stuck", "supply.0", "done", "supply.2", "done")
	v.open("/sagas/"+id).press("Cancel and roll back", "reason", "not wanted").is(http.StatusOK)
	require.NoError(t, m.client.Settle(t.Context(), id+":hold.1", "ok", nil))
	ct.Wait(t, m.client, id, saga.Compensated)
	p := v.open("/sagas/" + id)
	p.within("steps").says("sellers Undone 3 items").omits("Unsent")
	p.within("diagram").omits("supply 2 done", "unsent")
}

func TestThePageSaysWhichRoundItIsAndWhenTheNextStarts(t *testing.T) {
	m, v := openMarket(t)
	p := v.open("/sagas/" + m.dunning())
	p.within("situation").says(
		"The part collect failed in round 1 (the 2nd of up to 4) at charge.1 because the service refused (no_funds). On ", "UTC round 2 starts, under new keys.",
		"objection got no signal in time, and took its default.")
	p.within("diagram").says("collect · round 1 (the 2nd of up to 4)", "again after 1 ms, 2 d, 4 d. Then the failure passes outward", "or takes its default")
	p.within("events").says("collect began round 1 (the 2nd of up to 4)", "objection got no signal in time").omits("attempt 2", "got its signal")
}

func TestAContradictionHoldsTheElseUntilItIsAcknowledged(t *testing.T) {
	m, v := openMarket(t)
	id := m.silentCard()
	require.ErrorIs(t, m.client.Settle(t.Context(), id+":label.1", "after all", nil), jobs.ErrConflict)
	require.NoError(t, m.client.Settle(t.Context(), id+":card", nil, saga.Fail(errors.New("declined"))))
	m.reaches(id, "pay", "stuck")

	v.open("/sagas/"+id).says("Stuck at pay because a late answer contradicts the record", "Once the contradiction is acknowledged, the saga tries bank.", "an Else that waits for this then starts").
		press("Close the alert", "reason", "the label is void").is(http.StatusOK)
	m.reaches(id, "bank", "done")
}

func TestASignalFromThePageNamesItsRound(t *testing.T) {
	m, v := openMarket(t)
	id := m.inReview()
	first := v.open("/sagas/"+id).says("small found its condition false, and chose drafts.", "reminds after 1 d", "Is sent only if the wait is still open.")
	first.within("diagram").says("If small No")
	first.press("Send approve.0", "value.approved", "false").is(http.StatusOK)
	m.reaches(id, "approve.1", "waiting")

	first.press("Send approve.0", "value.approved", "true").is(http.StatusConflict)
	v.open("/sagas/"+id).says("drafts is in round 1 (the 2nd of up to 2).", "It is in the Else of small, round 1 of drafts.", "drafts asked for another round", "Was not needed.").
		omits("was skipped").press("Send approve.1", "value.approved", "false").is(http.StatusOK)
	ct.Wait(t, m.client, id, saga.Compensated)
	v.open("/sagas/" + id).says("Rolled back from drafts because it asked for more rounds than its limit.")
}

func TestAParentAndItsChildLinkToEachOther(t *testing.T) {
	m, v := openMarket(t)
	parent, child := m.stuckChild()

	p := v.open("/sagas/"+parent).says("settle waits for its child, the saga "+child, "settle started the child payout", "1 child saga").omits("may or may not")
	p.says("Its child is cancelled too", "Its child goes on by itself")
	p.within("events").follow("Open the child of settle").says(child + ":transfer")
	p = p.within("family").says("Child payout, for settle Stuck").follow("payout").says("Rolling back fails that step, and abandoning leaves it in doubt.")
	require.Equal(t, "/sagas/"+parent, p.within("family").follow("month month-1, at settle").Request.URL.Path)

	p.press("Abandon ", "reason", "the bank cannot tell").is(http.StatusOK)
	m.reaches(parent, "settle", "stuck")
	v.open("/sagas/"+parent).says("Stuck at settle because its child was abandoned.", "see what its child, the saga "+child, "settle saw its child abandoned", "for settle Abandoned").
		omits("Ask the service")
}

func TestAChildsCauseIsNotTakenForItsParents(t *testing.T) {
	m, v := openMarket(t)
	run := ct.Run(t, m.client, m.month.Request("month-1", script{"transfer": saga.CodeDeadline}), saga.Compensated)
	v.open("/sagas/"+run.ID).says("Rolled back from settle because its child rolled back (deadline).", "settle saw its child roll back")
}

func TestThePageDoesNotGrowWithRoundsPartsOrChildren(t *testing.T) {
	t.Parallel()
	const many = 150
	refuse := func(context.Context, saga.Call[int]) (int, error) { return 0, saga.Fail(errors.New("no")) }
	kid := saga.Define("kid", 1, saga.Pivot("refuse", refuse))
	def := saga.Define("import", 1, saga.Repeat("pages", many, func(c saga.Call[int]) bool { return c.Index[0] < many-1 },
		saga.Try("record", saga.NoUndo("load", saga.Child[int, int, int](kid, func(saga.Call[int]) int { return 0 }, nil)))))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def, kid))

	p := serve(t, client, web.Config{Access: operator}).open("/sagas/" + ct.Run(t, client, def.Request("1", 0), saga.Completed).ID)
	require.Less(t, len(p.HTML), 100<<10)
	p.within("situation").says("Completed, with 150 parts given up.", "The part record.149 was", "and 139 more", "pages finished in round 149 (the 150th of up to 150).")
	p.within("steps").says("load.149")
}
