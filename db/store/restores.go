package store

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// Witness remembers how far a process has seen the database get, so that it can
// tell a copy that has fallen back. A process's stores share one.
type Witness struct{ last atomic.Pointer[sighting] }

type sighting struct {
	server time.Time
	beats  int64
}

// noticeCopy skips the function, which costs five times as much, while the row that it keeps is plainly this copy's.
const noticeCopy = `
	SELECT {{schema}}.notice_copy($1, $2) WHERE NOT EXISTS (
		SELECT FROM {{schema}}.this_copy
		WHERE single AND xmin = written_by AND tableoid = relation AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
			AND server_started = pg_postmaster_start_time() AND server_started = coalesce($1, server_started)
			AND synchronous = (current_setting('synchronous_standby_names') <> '' AND current_setting('synchronous_commit') NOT IN ('local', 'off')))`

func (w *Witness) args() []any {
	if last := w.last.Load(); last != nil {
		return []any{last.server, last.beats}
	}
	return []any{nil, nil}
}

// beatCopy defines copy_beat (server_started, beats). Of several workers, one beats at a time.
const beatCopy = `
	beaten AS (
		UPDATE {{schema}}.this_copy SET beats = beats + 1, seen_at = clock_timestamp(), written_by = pg_current_xact_id()::xid
		WHERE single = (SELECT single FROM {{schema}}.this_copy WHERE single FOR UPDATE SKIP LOCKED)
		RETURNING beats
	), copy_beat AS (SELECT server_started, coalesce((SELECT beats FROM beaten), beats) AS beats FROM {{schema}}.this_copy WHERE single)`

// NoticeCopy looks whether the database is the one that Oxbow last ran on, as
// each brief transaction does.
func (s *Store) NoticeCopy(ctx context.Context) error {
	for {
		// Another process may be recording what it has found.
		if err := s.brief(ctx, func(*pgx.Batch) {}); !Blocked(err) {
			return err
		}
	}
}

// mostCounted bounds the count of a restore's sagas.
const mostCounted = 100_000

// OpenRestore returns the latest restore that still has an open alert or an unfinished saga.
func (s *Store) OpenRestore(ctx context.Context) (*jobtype.Restore, error) {
	found, err := structs[jobtype.Restore](ctx, s, `
		SELECT id, noticed_at, sign, coalesce(nullif(intact_until, 'epoch'), `+zeroTime+`), alert_id, unfinished
		FROM {{schema}}.restores r, LATERAL (SELECT count(*) FROM (SELECT FROM {{schema}}.live WHERE id <= r.last_saga LIMIT $1) l) c (unfinished)
		WHERE confirmed_at IS NULL AND (unfinished > 0 OR EXISTS (SELECT FROM {{schema}}.alerts WHERE id = r.alert_id AND cleared_at IS NULL))
		ORDER BY id DESC LIMIT 1`, mostCounted)
	if len(found) == 0 {
		return nil, err
	}
	r := &found[0]
	r.NoticedAt, r.IntactUntil = r.NoticedAt.UTC(), r.IntactUntil.UTC()
	return r, err
}

// ConfirmRestore records that a restore lost nothing, and reports whether there is one with that ID.
func (s *Store) ConfirmRestore(ctx context.Context, id int64, act Act) (bool, error) {
	found, err := column[bool](ctx, s, s.Brief(), `
		WITH confirmed AS (
			UPDATE {{schema}}.restores SET confirmed_at = now() WHERE id = @id AND confirmed_at IS NULL RETURNING id, alert_id
		), cleared AS (
			UPDATE {{schema}}.alerts SET cleared_at = now() WHERE id = (SELECT alert_id FROM confirmed) AND cleared_at IS NULL
		), audited AS (
			INSERT INTO {{schema}}.audit (actor, via, action, subject, reason) SELECT @actor, @via, 'confirm_nothing_lost', 'restore ' || id, @reason FROM confirmed
		)
		SELECT true FROM {{schema}}.restores WHERE id = @id`, act.with(named{"id": id}))
	return len(found) > 0, err
}

// DeclareRestore records a restore on an operator's word.
func (s *Store) DeclareRestore(ctx context.Context, act Act) error {
	_, err := column[string](ctx, s, s.Brief(), `
		WITH audited AS (INSERT INTO {{schema}}.audit (actor, via, action, reason) VALUES (@actor, @via, 'declare_restore', @reason))
		SELECT {{schema}}.notice_copy(NULL, NULL, 'an operator said so')::text`, act.with(named{}))
	return err
}

// Vindicated returns up to limit sagas that are stuck for a restore which has
// since been found to have lost nothing.
func (s *Store) Vindicated(ctx context.Context, limit int) ([]string, error) {
	return column[string](ctx, s, s.Brief(), `
		SELECT id::text FROM {{schema}}.live l
		WHERE status = 'stuck' AND code = '`+saga.CodeRestored+`'
			AND id <= (SELECT last_saga FROM {{schema}}.restores WHERE confirmed_at IS NOT NULL AND last_saga IS NOT NULL ORDER BY last_saga DESC LIMIT 1)
			AND NOT EXISTS (SELECT FROM {{schema}}.restores WHERE confirmed_at IS NULL AND last_saga >= l.id)
		LIMIT $1`, limit)
}
