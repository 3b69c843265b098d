package jobs_test

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestOneOutageSendsAFewPages(t *testing.T) {
	t.Parallel()
	const sagas = 600
	var p pager
	pool, log := clienttest.Pool(t), clienttest.NewLog(t)
	cfg := paging(p.accept)
	cfg.DashboardURL, cfg.Logger = "https://ops.test", log.Logger()
	client := clienttest.Start(t, pool, cfg)
	clienttest.Start(t, pool, cfg)
	var requests []saga.Request
	for i := range sagas {
		requests = append(requests, sticking.Request(fmt.Sprint(i), cardPayment{}))
	}
	runs, err := client.EnqueueMany(t.Context(), requests)
	require.NoError(t, err)

	pgtest.Eventually(t, "the pager has the whole count", func() bool {
		total := 0
		for _, alert := range p.open() {
			total += alert.Count
		}
		return total == sagas
	})
	require.Len(t, p.open(), 6)
	require.Less(t, len(p.all()), 25)
	for _, alert := range p.open() {
		if alert.Group {
			require.Equal(t, "https://ops.test/queue", alert.URL)
			require.Contains(t, alert.Summary(), "pay: 595 more stuck at capture")
		}
	}
	var listed int
	for filter := (jobs.AlertFilter{Limit: 250}); ; {
		page, err := client.Alerts(t.Context(), filter)
		require.NoError(t, err)
		if len(page) == 0 {
			break
		}
		listed, filter.After = listed+len(page), page[len(page)-1].ID
	}
	require.Equal(t, sagas, listed)
	require.GreaterOrEqual(t, strings.Count(log.String(), `msg="alert raised"`), sagas)

	var last string
	require.NoError(t, pool.QueryRow(t.Context(), `SELECT saga_id::text FROM oxbow.alerts ORDER BY id DESC LIMIT 1`).Scan(&last))
	for _, run := range runs {
		if run.ID != last {
			giveUpOn(t, client, clienttest.Wait(t, client, run.ID, saga.Stuck))
		}
	}
	pgtest.Eventually(t, "only the group is open", func() bool { return len(p.open()) == 1 })
	require.Equal(t, 1, clienttest.Count(t, pool, `SELECT count(*) FROM oxbow.notices WHERE folded AND cleared_at IS NULL`))
	giveUpOn(t, client, clienttest.Wait(t, client, last, saga.Stuck))
	pgtest.Eventually(t, "the group is cleared", func() bool { return len(p.open()) == 0 })
}

func TestAlertsThatComeAndGoAreFoldedToo(t *testing.T) {
	t.Parallel()
	var p pager
	pool := clienttest.Pool(t)
	client := clienttest.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{sticking}, OnAlert: p.accept})
	for i := range 9 {
		giveUpOn(t, client, stickOne(t, client, fmt.Sprint(i)))
		if i == 5 {
			awaitRows(t, pool, 1, "notices WHERE folded AND cleared_at IS NOT NULL")
		}
	}
	p.await(t, 12)
	awaitRows(t, pool, 1, "notices WHERE folded AND size = 3 AND due_at > now() + interval '3 minutes' AND cleared_at IS NULL")
	require.Len(t, p.all(), 12)
}

func TestTwentyThousandAlertsAtOnceAreOneGroup(t *testing.T) {
	t.Parallel()
	var p pager
	pool := clienttest.Pool(t)
	clienttest.Start(t, pool, jobs.Config{OnAlert: p.accept, Logger: slog.New(slog.DiscardHandler)})
	_, err := pool.Exec(t.Context(), `
		INSERT INTO oxbow.alerts (kind, saga_id, name, version, step, code)
		SELECT 'stuck', gen_random_uuid(), 'pay', 1, 'capture', 'in_doubt' FROM generate_series(1, 20000)`)
	require.NoError(t, err)
	p.await(t, 6)
	awaitRows(t, pool, 1, "notices WHERE size = 19995")
	_, err = pool.Exec(t.Context(), `UPDATE oxbow.alerts SET cleared_at = now()`)
	require.NoError(t, err)
	pgtest.Eventually(t, "all are cleared", func() bool { return len(p.open()) == 0 })
	require.True(t, slices.ContainsFunc(p.all(), func(a jobs.Alert) bool { return a.Cleared() && a.Count == 19995 }))
	require.Less(t, len(p.all()), 20)
}
