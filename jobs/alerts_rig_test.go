package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// pager keeps the alerts that it has accepted, in order.
type pager struct {
	mu     sync.Mutex
	alerts []jobs.Alert
}

func (p *pager) accept(_ context.Context, alert jobs.Alert) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.alerts = append(p.alerts, alert)
	return nil
}

func (p *pager) all() []jobs.Alert {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.alerts)
}

func (p *pager) await(t *testing.T, n int) []jobs.Alert {
	t.Helper()
	pgtest.Eventually(t, fmt.Sprint(n, " alerts are delivered"), func() bool { return len(p.all()) >= n })
	return p.all()
}

// open is the last word on each key that has not been cleared.
func (p *pager) open() map[string]jobs.Alert {
	open := map[string]jobs.Alert{}
	for _, alert := range p.all() {
		if open[alert.Key] = alert; alert.Cleared() {
			delete(open, alert.Key)
		}
	}
	return open
}

type cardPayment struct {
	Password string `json:"password"`
	Note     string `json:"note"`
}

// sticking is a saga whose pivot is in doubt at once, with a secret in its error.
var sticking = saga.Define("pay", 1, saga.Pivot("capture", func(_ context.Context, c saga.Call[cardPayment]) (string, error) {
	return "", errors.New("the gateway hung up on " + c.Input.Password)
}).Retry(saga.Policy{MaxAttempts: 1}))

func paging(hook func(context.Context, jobs.Alert) error) jobs.Config {
	return jobs.WithQuickAlerts(jobs.Config{Sagas: []saga.Runnable{sticking}, OnAlert: hook}, time.Minute)
}

func stickOne(t *testing.T, client *jobs.Client, ref string) *saga.Run {
	t.Helper()
	return clienttest.Run(t, client, sticking.Request(ref, cardPayment{Password: "hunter22", Note: "private note"}), saga.Stuck)
}

func giveUpOn(t *testing.T, client *jobs.Client, run *saga.Run) {
	t.Helper()
	_, err := client.Resolve(t.Context(), run.ID, jobs.Resolution{Action: jobs.Abandon, Revision: run.Revision, Actor: "on-call", Reason: "test"})
	require.NoError(t, err)
}

func awaitRows(t *testing.T, pool *pgxpool.Pool, want int, from string) {
	t.Helper()
	pgtest.Eventually(t, fmt.Sprint(want, " rows are in ", from), func() bool {
		return clienttest.Count(t, pool, "SELECT count(*) FROM oxbow."+from) == want
	})
}
