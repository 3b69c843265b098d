package remote_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/web/remote"
)

func byUser(r *http.Request) string { return r.Header.Get("User") }

// redeployed is the same service, on the same records, with other settings.
func (s *service) redeployed(cfg remote.ServerConfig) *service {
	next := &service{t: s.t, pool: s.pool, guard: s.guard}
	return next.start(cfg)
}

// as sends an action, undo or probe of user's, and returns the status.
func (s *service) as(user, suffix, key string, firstSent time.Time) int {
	s.t.Helper()
	header := "Oxbow-Action-Key"
	if suffix == "" {
		header = "Idempotency-Key"
	}
	return s.raw("/charges"+suffix, `{"Cents":30}`, "User", user, header, key, "Oxbow-First-Sent", firstSent.Format(time.RFC3339Nano)).Status
}

func TestAServerMustSayWhoSharesKeys(t *testing.T) {
	t.Parallel()
	for _, cfg := range []remote.ServerConfig{{}, {Scope: byUser, SharedScope: true}, {SharedScope: true, SharedUntil: time.Now()}} {
		require.Panics(t, func() { remote.NewServer(nil, cfg) })
	}
}

func TestACallerWithNoNameIsTurnedAway(t *testing.T) {
	t.Parallel()
	s := newService(t, remote.ServerConfig{Scope: byUser})
	require.Equal(t, 500, s.as("", "", "k", time.Now()))
	require.Equal(t, 100, s.balance())
}

func TestTheSharedScopeKeepsItsStoredName(t *testing.T) {
	t.Parallel()
	s := newService(t, shared)
	s.as("a", "", "k", time.Now())
	var key string
	require.NoError(t, s.pool.QueryRow(t.Context(), `SELECT key FROM oxbow.processed_requests`).Scan(&key))
	require.Equal(t, `""k`, key)
}

func TestAKeyFromTheSharedScopeNeitherRunsAgainNorLeaks(t *testing.T) {
	t.Parallel()
	before, sent := newService(t, shared), time.Now()
	require.Equal(t, 200, before.as("a", "", "k", sent))
	after := before.redeployed(remote.ServerConfig{Scope: byUser})
	for _, suffix := range []string{"", "/probe", "/undo"} {
		require.Equal(t, 500, after.as("a", suffix, "k", sent))
	}
	require.Equal(t, 70, after.balance())
}

func TestScopesCanBeBroughtInWhileCallsAreRetried(t *testing.T) {
	t.Parallel()
	old, sent := newService(t, shared), time.Now()
	rolling := old.redeployed(remote.ServerConfig{Scope: byUser, SharedUntil: sent.Add(time.Minute)})
	require.Equal(t, 200, rolling.as("a", "", "k", sent))
	require.Equal(t, 200, old.as("a", "", "k", sent))
	require.Equal(t, 70, old.balance(), "old and new replicas agree")

	later := old.redeployed(remote.ServerConfig{Scope: byUser, SharedUntil: sent.Add(-2 * time.Hour)})
	require.Equal(t, 200, later.as("a", "", "k", sent))
	require.Equal(t, 200, later.as("a", "/probe", "k", sent))
	require.Equal(t, 70, old.balance())
	require.Equal(t, 204, later.as("a", "/undo", "k", sent))
	require.Equal(t, 100, old.balance())

	backdated := sent.Add(-3 * time.Hour)
	require.Equal(t, 204, later.as("b", "/undo", "new", backdated))
	require.Equal(t, 200, later.as("a", "", "new", sent))
	require.Equal(t, 404, later.as("b", "/probe", "other", backdated))
	require.Equal(t, 410, later.as("b", "/probe", "new", backdated), "only its own tombstone")
	require.Equal(t, 70, old.balance())
}
