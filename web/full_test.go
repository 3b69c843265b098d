package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// sections are the pages that exist whatever the database holds.
var sections = []string{"/", "/queue", "/sagas", "/alerts", "/bulk", "/schedules", "/waiting", "/services", "/locks", "/outbox", "/definitions", "/workers", "/audit"}

var stuckCaptures = "/queue/group?id=" + url.QueryEscape("stuck:checkout:capture:in_doubt")

// buyMany is buy for n orders at once, whose refs count from first.
func (s *shop) buyMany(first, n int, trouble string, want saga.Status) (ids []string) {
	s.Helper()
	for i := range n {
		ids = append(ids, ct.Enqueue(s, s.client, s.checkout.Request(fmt.Sprint("order-", first+i), orderWith(trouble))))
	}
	for _, id := range ids {
		ct.Wait(s, s.client, id, want)
	}
	return ids
}

// contradicted returns a completed saga whose capture was then reported to have failed.
func (s *shop) contradicted(ref string) string {
	s.Helper()
	id := s.buy(ref, "", saga.Completed)
	require.ErrorIs(s, s.client.Settle(s.Context(), id+":capture", nil, saga.Fail(fmt.Errorf("the charge was reversed"))), jobs.ErrConflict)
	return id
}

// contend returns a saga that holds a lock and one that waits for it.
func (s *shop) contend() (holder, waiter string) {
	s.Helper()
	holder = s.until(s.restock.Request("restock-1", orderWith("")), func(step saga.StepRun) bool { return step.ID == "delivery" })
	waiter = ct.Enqueue(s, s.client, s.restock.Request("restock-2", orderWith("")))
	pgtest.Eventually(s, "the second waits for the lock", func() bool {
		locks, err := s.client.Locks(s.Context(), "", jobs.Paging{})
		return err == nil && len(locks.Items) == 2
	})
	return holder, waiter
}

func (s *shop) outbox() *outbox.Outbox {
	box, err := outbox.New(s.pool, outbox.Config{Logger: ct.NewLog(s).Logger()})
	require.NoError(s, err)
	return box
}

// park relays n events to a broker that refuses them until the shop is mended.
func (s *shop) park(box *outbox.Outbox, n int) {
	s.Helper()
	for i := range n {
		event := outbox.Event{Topic: "order.paid", Key: fmt.Sprint("order-", i), Payload: json.RawMessage(`{"cents":12900,"token":"` + tokenSecret + `"}`)}
		require.NoError(s, pgx.BeginFunc(s.Context(), s.pool, func(tx pgx.Tx) error { return box.Write(s.Context(), tx, event) }))
	}
	var relay sync.WaitGroup
	s.Cleanup(relay.Wait)
	relay.Go(func() {
		_ = box.Relay(s.Context(), outbox.PublisherFunc(func(context.Context, outbox.Event) error { // if it fails, nothing is parked below
			if s.mended.Load() {
				return nil
			}
			return fmt.Errorf("%w: the subject is not allowed", outbox.ErrPoison)
		}))
	})
	s.untilParked(box, n)
}

func (s *shop) untilParked(box *outbox.Outbox, n int) {
	s.Helper()
	pgtest.Eventually(s, fmt.Sprint(n, " events are parked and no others wait"), func() bool {
		lag, err := box.Lag(s.Context())
		return err == nil && lag.Parked == n && lag.Waiting+lag.Retrying == 0
	})
}

// fill puts something of every kind in the shop, and returns the pages that it adds.
func (s *shop) fill(box *outbox.Outbox) (pages []string) {
	s.Helper()
	ctx := jobs.WithActor(s.Context(), "on-call", "cli")
	s.buyMany(1000, 40, "", saga.Completed)
	declined := s.buyMany(1040, 4, "capture declines", saga.Compensated)
	stuck := s.buyMany(1044, 3, "capture times out", saga.Stuck)
	undo := s.buy("order-1047", "undo fails", saga.Stuck)
	for _, id := range []string{stuck[0], undo, declined[0], s.contradicted("order-1048"), s.retrying("order-1049"), s.book("trip-311", 2), s.stuckTickets("trip-312", 60)} {
		pages = append(pages, "/sagas/"+id)
	}
	s.contend()
	s.park(box, 2)
	pages = append(pages, s.subscribe("box/ann"), s.queueUp(markupTenant))

	const group = "stuck:checkout:capture:in_doubt"
	require.NoError(s, s.client.AddNote(ctx, group, "The provider reports an outage. Retry once its status page is green."))
	require.NoError(s, s.client.Assign(ctx, group, "on-call"))
	require.NoError(s, s.client.PauseService(ctx, "carrier", "maintenance until 06:00"))
	preview, err := s.client.PreviewBulk(ctx, jobs.BulkRequest{Action: jobs.BulkCancel, Sagas: []jobs.Seen{{ID: declined[0]}, {ID: declined[1]}}})
	require.NoError(s, err)
	_, err = s.client.StartBulk(ctx, preview.Bulk.ID, jobs.BulkStart{Reason: "duplicate orders"})
	require.NoError(s, err)
	return append(pages, stuckCaptures, fmt.Sprint("/bulk/", preview.Bulk.ID), "/definitions/plan?name=trip")
}
