package store

import (
	"context"
	"time"

	"github.com/oxbow/oxbow/internal/machine"
)

// Beat is what a worker learns by renewing its lease.
type Beat struct {
	// Held is false if the lease had been taken away.
	Held   bool
	Now    machine.Instant
	Paused []string
}

// OpenLease gives a worker a lease.
func (s *Store) OpenLease(ctx context.Context, worker, host string, queues []string) error {
	return s.run(ctx, s.Direct(), `
		INSERT INTO {{schema}}.workers (id, host, queues) VALUES ($1, $2, coalesce($3::text[], '{}'))
		ON CONFLICT (id) DO UPDATE SET beat_at = now()`, worker, host, queues)
}

// RenewLease extends a lease, and reports how many sagas the worker is running.
func (s *Store) RenewLease(ctx context.Context, worker string, running int) (Beat, error) {
	var beat Beat
	var now time.Time
	err := s.Brief()(ctx, s.sql(`
		WITH renewed AS (UPDATE {{schema}}.workers SET beat_at = clock_timestamp(), running = $2 WHERE id = $1 RETURNING id)
		SELECT EXISTS (SELECT FROM renewed), clock_timestamp(), `+pausedQueues),
		[]any{worker, running}, []any{&beat.Held, &now, &beat.Paused}, nil)
	beat.Now = machine.At(now)
	return beat, err
}

// ExpireLeases takes away leases not renewed within ttl, and returns their workers.
func (s *Store) ExpireLeases(ctx context.Context, ttl time.Duration) ([]string, error) {
	return column[string](ctx, s, s.Brief(), `
		DELETE FROM {{schema}}.workers WHERE id = ANY (ARRAY(
			SELECT id FROM {{schema}}.workers WHERE beat_at < now() - $1::interval FOR UPDATE SKIP LOCKED))
		RETURNING id`, ttl)
}

// CloseLease ends a lease, so that peers need not wait for it to expire.
func (s *Store) CloseLease(ctx context.Context, worker string) error {
	return s.run(ctx, s.Direct(), `DELETE FROM {{schema}}.workers WHERE id = $1`, worker)
}

// TakeDuty reports whether the caller is the first to ask for the named duty
// since it was last taken, at least every ago.
func (s *Store) TakeDuty(ctx context.Context, name string, every time.Duration) (bool, error) {
	taken, err := column[bool](ctx, s, s.Brief(), `
		INSERT INTO {{schema}}.duties AS d (name, due_at)
		SELECT $1, now() + $2::interval WHERE NOT EXISTS (SELECT FROM {{schema}}.duties WHERE name = $1 AND due_at > now())
		ON CONFLICT (name) DO UPDATE SET due_at = excluded.due_at WHERE d.due_at <= now()
		RETURNING true`, name, every)
	if Blocked(err) {
		return false, nil
	}
	return len(taken) > 0, err
}
