package store

import (
	"context"
	"time"

	"github.com/oxbow/oxbow/jobs/jobtype"
)

// Version is a stored definition and who serves it.
type Version struct {
	Name         string
	Version      int
	RegisteredAt time.Time
	Paused       bool
	Workers      []string
	// Scheduled means that a schedule asks for this very version.
	Scheduled bool
}

// Versions returns every stored definition, with the workers that have beaten within lease.
func (s *Store) Versions(ctx context.Context, lease time.Duration) ([]Version, error) {
	return structs[Version](ctx, s, `
		SELECT name, version, registered_at, queue = ANY (`+pausedQueues+`),
			ARRAY(SELECT id FROM {{schema}}.workers WHERE d.queue = ANY (queues) AND beat_at > now() - $1::interval ORDER BY id),
			EXISTS (SELECT FROM {{schema}}.schedules WHERE name = d.name AND version = d.version OFFSET 0)
		FROM {{schema}}.definitions d ORDER BY name, version DESC`, lease)
}

// Workers returns the holders of leases, oldest first.
func (s *Store) Workers(ctx context.Context, lease time.Duration) ([]jobtype.Worker, error) {
	return structs[jobtype.Worker](ctx, s, `
		SELECT id, host, ARRAY(SELECT name || ' v' || version FROM {{schema}}.definitions WHERE queue = ANY (w.queues) ORDER BY name, version),
			running, started_at, beat_at, beat_at > now() - $1::interval
		FROM {{schema}}.workers w ORDER BY started_at, id`, lease)
}

// SetPaused pauses or resumes a version, or all if version is 0, and audits each that it changes.
func (s *Store) SetPaused(ctx context.Context, act Act, name string, version int, paused bool) error {
	return s.run(ctx, s.Direct(), `
		WITH chosen AS (
			SELECT queue, name || ' v' || version AS subject, @paused::boolean AS paused FROM {{schema}}.definitions WHERE name = @name AND @version::bigint IN (0, version)
		),`+switchQueues+`
		`+auditAct+`action, subject, NULL FROM switched`, act.with(named{"name": name, "version": version, "paused": paused}))
}

// Server is how Postgres is set up, as this connection sees it.
type Server struct {
	Now                                time.Time
	Version                            int
	SynchronousCommit                  string
	Fsync, FullPageWrites, Autovacuums bool
}

// Server reads the settings that Oxbow depends on.
func (s *Store) Server(ctx context.Context) (server Server, err error) {
	err = s.Direct()(ctx, `
		SELECT clock_timestamp(), current_setting('server_version_num')::integer, current_setting('synchronous_commit'),
			current_setting('fsync')::boolean, current_setting('full_page_writes')::boolean, current_setting('autovacuum')::boolean`,
		nil, []any{&server.Now, &server.Version, &server.SynchronousCommit, &server.Fsync, &server.FullPageWrites, &server.Autovacuums}, nil)
	return server, err
}

// Bloated names the tables with more than floor dead rows and more dead rows than live ones.
func (s *Store) Bloated(ctx context.Context, floor int) ([]string, error) {
	return column[string](ctx, s, s.Direct(), `
		SELECT format('%s (%s)', relname, n_dead_tup) FROM pg_stat_user_tables
		WHERE schemaname = $1 AND n_dead_tup > greatest($2::bigint, n_live_tup) ORDER BY n_dead_tup DESC`, s.schema, floor)
}
