package store

import (
	"context"

	"github.com/oxbow/oxbow/jobs/jobtype"
)

// LockEntries returns holders and waiters whose key starts with prefix, in order
// of key and token, beyond the given ones.
func (s *Store) LockEntries(ctx context.Context, prefix, key string, token int64, limit int) ([]jobtype.LockEntry, error) {
	if prefix, key = storable(prefix), storable(key); key < prefix {
		key, token = prefix, 0
	}
	return structs[jobtype.LockEntry](ctx, s, `
		SELECT l.key, l.ticket, l.saga_id::text, s.name, s.ref,
			CASE WHEN l.expires_at IS NULL THEN 'waiting' WHEN l.expires_at > now() THEN 'held' ELSE 'expired' END,
			l.requested_at, coalesce(l.expires_at, `+zeroTime+`)
		FROM (SELECT * FROM {{schema}}.locks WHERE (key, ticket) > (@key, @token) ORDER BY key, ticket LIMIT @limit) l,
			LATERAL (SELECT name, ref FROM {{schema}}.sagas WHERE id = l.saga_id OFFSET 0) s
		WHERE starts_with(l.key, @prefix) ORDER BY l.key, l.ticket`, named{"prefix": prefix, "key": key, "token": token, "limit": limit})
}

// Locked reports whether a saga holds key now. Only the first in line can.
func (s *Store) Locked(ctx context.Context, conn Conn, key string) (bool, error) {
	held, err := column[bool](ctx, s, conn, `
		SELECT (expires_at > clock_timestamp()) IS TRUE FROM {{schema}}.locks WHERE key = $1 ORDER BY ticket LIMIT 1`, storable(key))
	return len(held) > 0 && held[0], err
}
