package store

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// OpenPrivate opens up to size connections to where host connects, which the
// application's own queries cannot use up.
func OpenPrivate(ctx context.Context, host *pgxpool.Pool, size int32) (*pgxpool.Pool, error) {
	cfg := host.Config()
	cfg.MaxConns, cfg.MinConns, cfg.MinIdleConns = size, 0, 0
	cfg.PingTimeout = 2 * time.Second
	cfg.ConnConfig.ConnectTimeout = cmp.Or(cfg.ConnConfig.ConnectTimeout, 10*time.Second)
	cfg.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheStatement
	cfg.ConnConfig.StatementCacheCapacity = max(cfg.ConnConfig.StatementCacheCapacity, 512)
	cfg.ConnConfig.OnNotification = nil // the host's would take River's
	watchReplication(&cfg.ConnConfig.Config)
	hostsBeforeClose := cfg.BeforeClose
	cfg.BeforeClose = func(conn *pgx.Conn) {
		if hostsBeforeClose != nil {
			hostsBeforeClose(conn)
		}
		// pgx waits 15 seconds for a silent server's goodbye, and the pool counts the connection until then.
		if conn.IsClosed() {
			_ = conn.PgConn().Conn().Close()
		}
	}
	pool, err := pgxpool.NewWithConfig(ctx, cfg)
	if err != nil {
		return nil, err
	}
	// A pooler answers with a process ID of its own making.
	var direct bool
	err = pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		return conn.QueryRow(ctx, "SELECT pg_backend_pid() = $1::bigint", pgx.QueryExecModeSimpleProtocol, int64(conn.Conn().PgConn().PID())).Scan(&direct)
	})
	if err == nil && direct {
		return pool, nil
	}
	pool.Close()
	if err != nil {
		return nil, err
	}
	cfg = cfg.Copy()
	cfg.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	cfg.ConnConfig.DescriptionCacheCapacity = max(cfg.ConnConfig.DescriptionCacheCapacity, 512)
	return pgxpool.NewWithConfig(ctx, cfg)
}

// Pooled reports whether OpenPrivate found a pooler in front of the store's pool.
func (s *Store) Pooled() bool {
	return s.private && s.pool.Config().ConnConfig.DefaultQueryExecMode == pgx.QueryExecModeCacheDescribe
}

// SynchronousCommit reports whether commits wait for the disk.
func (s *Store) SynchronousCommit(ctx context.Context) (bool, error) {
	var on bool
	err := s.pool.QueryRow(ctx, "SELECT current_setting('synchronous_commit') <> 'off'").Scan(&on)
	return on, err
}

// Snapshot is a transaction that keeps vacuum from removing dead rows.
type Snapshot struct {
	PID         int
	Application string
	Age         time.Duration
}

// OldestSnapshot returns the oldest one that this role can see, or nil.
func (s *Store) OldestSnapshot(ctx context.Context) (*Snapshot, error) {
	var found *Snapshot
	var snapshot Snapshot
	err := s.Direct()(ctx, `
		SELECT pid, application_name, clock_timestamp() - xact_start FROM pg_stat_activity
		WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()
			AND xact_start IS NOT NULL AND (backend_xmin IS NOT NULL OR backend_xid IS NOT NULL)
		ORDER BY xact_start LIMIT 1`,
		nil, []any{&snapshot.PID, &snapshot.Application, &snapshot.Age}, func() error {
			found = &snapshot
			return nil
		})
	return found, err
}

// Connect opens one connection as pool would, without taking it from the pool.
func Connect(ctx context.Context, pool *pgxpool.Pool) (*pgx.Conn, error) {
	cfg := pool.Config()
	cfg.ConnConfig.OnNotification = nil
	if cfg.BeforeConnect != nil {
		if err := cfg.BeforeConnect(ctx, cfg.ConnConfig); err != nil {
			return nil, err
		}
	}
	return pgx.ConnectConfig(ctx, cfg.ConnConfig)
}
