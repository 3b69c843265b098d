package pgtest

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
)

// LazyWAL are settings under which a crash loses every recent commit that did not wait for the disk.
func LazyWAL() map[string]string {
	return map[string]string{"synchronous_commit": "off", "wal_writer_delay": "10s", "wal_writer_flush_after": "1GB", "bgwriter_lru_maxpages": "0", "autovacuum": "off"}
}

// AbsentStandby is a synchronous standby that never answers.
type AbsentStandby struct {
	t     testing.TB
	admin *pgxpool.Pool
}

// LoseStandby makes commits wait for a standby that is not there. The server
// at url must be the test's own.
func LoseStandby(t testing.TB, url string) *AbsentStandby {
	t.Helper()
	s := &AbsentStandby{t, Connect(t, url)}
	s.name("absent")
	// The setting takes hold once the checkpointer has seen it.
	Eventually(t, "commits wait for the standby", func() bool {
		var returned atomic.Bool
		go func() {
			_, _ = s.admin.Exec(context.Background(), `SELECT pg_logical_emit_message(true, 'pgtest', '')`)
			returned.Store(true)
		}()
		waited := false
		Eventually(t, "a commit returns", func() bool { waited = s.CancelWaits() > 0 || waited; return returned.Load() })
		return waited
	})
	t.Cleanup(s.Excuse)
	return s
}

func (s *AbsentStandby) name(name string) {
	for _, sql := range []string{"ALTER SYSTEM SET synchronous_standby_names = '" + name + "'", "SELECT pg_reload_conf()"} {
		_, err := s.admin.Exec(context.Background(), sql)
		require.NoError(s.t, err)
	}
}

// Excuse lets commits go on without the standby.
func (s *AbsentStandby) Excuse() { s.name("") }

// CancelWaits ends the commits' waits as an administrator would, and returns how many there were.
func (s *AbsentStandby) CancelWaits() (n int) {
	require.NoError(s.t, s.admin.QueryRow(context.Background(),
		`SELECT count(pg_cancel_backend(pid)) FROM pg_stat_activity WHERE wait_event = 'SyncRep'`).Scan(&n))
	return n
}

// Interrupt runs call, cancels each of its waits for the standby, and returns its error.
func (s *AbsentStandby) Interrupt(call func() error) error {
	result := make(chan error, 1)
	go func() { result <- call() }()
	Eventually(s.t, "the call returns", func() bool { s.CancelWaits(); return len(result) > 0 })
	return <-result
}

// StaleDNS makes the connections that a pool opens while stale is set refuse
// writes for as long as they stay open, as those to a demoted server do.
func StaleDNS(stale *atomic.Bool) func(*pgxpool.Config) {
	return func(cfg *pgxpool.Config) {
		cfg.BeforeConnect = func(_ context.Context, conn *pgx.ConnConfig) error {
			conn.RuntimeParams["default_transaction_read_only"] = strconv.FormatBool(stale.Load())
			return nil
		}
	}
}
