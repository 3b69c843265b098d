package storedtest

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

func TestWhatAnyReleaseStoredIsDrivenToItsEnd(t *testing.T) {
	if *release != "" {
		require.True(t, t.Run("writing", writeDump))
	}
	for _, dump := range glob(t, testdata, "*.sql") {
		t.Run(dump, func(t *testing.T) {
			w := upgrade(t, read(t, testdata, dump))
			for _, s := range scenarios {
				require.True(t, s.stored(w.story(s)), "%s reads as %+v", s.ref, w.story(s).Run)
			}
			w.checkOperatorsRecords()
			w.checkGuardRows()
			w.checkEvents()

			// Before the workers start, so that no wait can run out first.
			for _, s := range scenarios {
				if s.after != nil {
					s.after(w, w.story(s).Run)
				}
			}
			require.NoError(t, w.client.Start(w.ctx()))
			for _, s := range scenarios {
				pgtest.Eventually(t, s.ref+" to end", func() bool { return w.story(s).Run.Status.Finished() })
				assert.Equal(t, s.want, w.story(s).Run.Status, s.ref)
				assert.Equal(t, s.calls, w.called(s.ref), s.ref)
			}
			w.checkNothingIsLeft()
		})
	}
}

func upgrade(t *testing.T, dump string) *world {
	t.Helper()
	url := pgtest.URL(t)
	// A dump changes its session's settings, so it gets a connection of its own.
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), dump)
	require.NoError(t, err)
	require.NoError(t, conn.Close(t.Context()))

	w := newWorld(t, pgtest.Connect(t, url))
	require.NoError(t, migrations.Up(w.ctx(), w.pool, migrations.Config{}))
	// However old the dump is, nothing is pruned and whatever can be overdue is.
	w.client = clienttest.New(t, w.pool, jobs.Config{
		Sagas: w.sagas(), Retention: lifetime, AuditRetention: lifetime, OverdueAfter: time.Second,
	})
	return w
}

func (w *world) openAlerts(kind jobs.AlertKind) []jobs.Alert {
	alerts, err := w.client.Alerts(w.ctx(), jobs.AlertFilter{Kind: kind})
	require.NoError(w.t, err)
	return alerts
}

func (w *world) checkOperatorsRecords() {
	remarks, err := w.client.Remarks(w.ctx(), w.story(named("in doubt")).Run.ID)
	require.NoError(w.t, err)
	require.Equal(w.t, "payments team", remarks.Owner)
	require.Equal(w.t, "asked the provider", remarks.Notes[len(remarks.Notes)-1].Text)

	audit, err := w.client.Audit(w.ctx(), jobs.AuditFilter{SagaID: w.story(named("abandoned")).Run.ID}, jobs.Paging{})
	require.NoError(w.t, err)
	require.Len(w.t, audit.Items, 1)
	require.Equal(w.t, jobs.BulkRunning, w.bulk().State)

	var stuckSagas, alerted []string
	for _, s := range scenarios {
		if run := w.story(s).Run; run.Status == saga.Stuck {
			stuckSagas = append(stuckSagas, run.ID)
		}
	}
	for _, alert := range w.openAlerts(jobs.AlertStuck) {
		alerted = append(alerted, alert.SagaID)
	}
	require.ElementsMatch(w.t, stuckSagas, alerted)

	contradictions := w.openAlerts(jobs.AlertContradicted)
	require.Len(w.t, contradictions, 1)
	require.NoError(w.t, w.client.AcknowledgeAlert(w.ctx(), contradictions[0].ID, "refunded"))
}

func (w *world) checkNothingIsLeft() {
	pgtest.Eventually(w.t, "the bulk action to end", func() bool { return w.bulk().State == jobs.BulkDone })
	require.EqualValues(w.t, 2, w.bulk().Done)
	pgtest.Eventually(w.t, "every alert to clear", func() bool { return len(w.openAlerts("")) == 0 })
	locks, err := w.client.Locks(w.ctx(), "", jobs.Paging{})
	require.NoError(w.t, err)
	require.Empty(w.t, locks.Items)
	stats, err := w.client.Stats(w.ctx(), jobs.LastHour)
	require.NoError(w.t, err)
	require.Zero(w.t, stats.Counts.Live())
	require.EqualValues(w.t, len(scenarios), stats.Counts.Finished())
}
