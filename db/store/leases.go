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
	return s.run(ctx, s.Brief(), `
		INSERT INTO {{schema}}.workers (id, host, queues) VALUES ($1, $2, coalesce($3::text[], '{}'))
		ON CONFLICT (id) DO UPDATE SET beat_at = now()`, worker, host, queues)
}

// RenewLease extends a lease, and reports how many sagas the worker is running.
func (s *Store) RenewLease(ctx context.Context, worker string, running int) (Beat, error) {
	var beat Beat
	var now time.Time
	var seen sighting
	err := s.Brief()(ctx, s.sql(`
		WITH renewed AS (UPDATE {{schema}}.workers SET beat_at = clock_timestamp(), running = $2 WHERE id = $1 RETURNING id),`+beatCopy+`
		SELECT EXISTS (SELECT FROM renewed), clock_timestamp(), `+pausedQueues+`, server_started, beats FROM copy_beat`),
		[]any{worker, running}, []any{&beat.Held, &now, &beat.Paused, &seen.server, &seen.beats}, nil)
	if err == nil {
		s.witness.last.Store(&seen)
	}
	beat.Now = machine.At(now)
	return beat, err
}

// ExpireLeases takes away leases not renewed within ttl, and returns their
// workers. A beat in the future was made before the clock stepped back.
func (s *Store) ExpireLeases(ctx context.Context, ttl time.Duration) ([]string, error) {
	return column[string](ctx, s, s.Brief(), `
		DELETE FROM {{schema}}.workers WHERE id = ANY (ARRAY(
			SELECT id FROM {{schema}}.workers WHERE beat_at NOT BETWEEN now() - $1::interval AND now() + $1::interval FOR UPDATE SKIP LOCKED))
		RETURNING id`, ttl)
}

// CloseLease ends a lease, so that peers need not wait for it to expire. It dates
// the worker's definitions, or which was served last would depend on when a sweep ran.
func (s *Store) CloseLease(ctx context.Context, worker string) error {
	return s.run(ctx, s.Direct(), `
		WITH closed AS (DELETE FROM {{schema}}.workers WHERE id = $1 RETURNING queues)
		`+markServed("closed"), worker)
}

// dutyTaken is false of a time so far ahead that the clock must have stepped back.
const dutyTaken = `d.due_at > now() AND d.due_at <= now() + 2 * $2::interval`

// TakeDuty reports whether the caller is the first to ask for the named duty
// since it was last taken, at least every ago.
func (s *Store) TakeDuty(ctx context.Context, name string, every time.Duration) (bool, error) {
	taken, err := column[bool](ctx, s, s.Brief(), `
		INSERT INTO {{schema}}.duties AS d (name, due_at)
		SELECT $1, now() + $2::interval WHERE NOT EXISTS (SELECT FROM {{schema}}.duties d WHERE name = $1 AND `+dutyTaken+`)
		ON CONFLICT (name) DO UPDATE SET due_at = excluded.due_at WHERE NOT (`+dutyTaken+`)
		RETURNING true`, name, every)
	if Blocked(err) {
		return false, nil
	}
	return len(taken) > 0, err
}
