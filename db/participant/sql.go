package participant

import (
	"github.com/oxbow/oxbow/db/internal/durable"
	"github.com/oxbow/oxbow/internal/schema"
)

// An advisory lock stands for the key's row, which is then written only once.
// The timeout frees the key when its holder freezes.
const lockSQL = `
SELECT pg_advisory_xact_lock(hashtextextended('{{schema_name}} ' || $1::text, 0)),
    set_config('idle_in_transaction_session_timeout', $2::text, true)`

// One statement has one snapshot, and a purge moves the horizon in the commit
// that deletes the rows: a call sees its row or the horizon that covers it.
const readSQL = `
SELECT coalesce(r.state, ''), r.fingerprint, r.reply, r.verdict, $2::timestamptz <= h.purged_to,
    current_setting('transaction_read_only')::boolean, ` + durable.HasStandby + `
FROM {{schema}}.purge_horizon h
LEFT JOIN {{schema}}.processed_requests r ON r.key = $1::text
LIMIT 1`

// COMMIT runs a held cursor's query, and this one fails. So until the guard
// closes it, no SQL that business code sends can commit.
const (
	sealSQL   = `DECLARE oxbow_guard CURSOR WITH HOLD FOR SELECT current_setting('only the guard may commit this transaction')`
	unsealSQL = `CLOSE oxbow_guard`
)

// keepSQL goes with a write about once a second. It takes the retention in microseconds, and the
// time that it counts from.
const keepSQL = `SELECT {{schema}}.guard_keep($1::bigint * interval '1 microsecond', $2::timestamptz), ` + durable.Insist

const insertSQL = `
INSERT INTO {{schema}}.processed_requests (key, state, reply, verdict, fingerprint, kept_from)
VALUES ($1::text, $2::text, $3::bytea, $4::bytea, $5::bytea, greatest(now(), $6::timestamptz))
RETURNING ` + durable.Insist

const updateSQL = `
UPDATE {{schema}}.processed_requests SET state = $2::text, reply = $3::bytea, verdict = $4::bytea WHERE key = $1::text
RETURNING ` + durable.Insist

const fenceSQL = `
INSERT INTO {{schema}}.fences AS f (key, token, kept_from)
VALUES ($1::text, $2::bigint, greatest(now(), $3::timestamptz))
ON CONFLICT (key) DO UPDATE
SET token = greatest(f.token, excluded.token), kept_from = greatest(f.kept_from, excluded.kept_from)
RETURNING token`

const flushSQL = `{{schema}}.guard_flush()`

const horizonSQL = `SELECT $1::timestamptz <= purged_to FROM {{schema}}.purge_horizon`

// pruneSQL takes the retention and the horizon's margin in microseconds, and
// the most rows to delete from each table.
const pruneSQL = `
WITH expiry AS MATERIALIZED (
    SELECT now() - {{schema}}.guard_retention($1::bigint * interval '1 microsecond')
), requests AS (
    DELETE FROM {{schema}}.processed_requests WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM {{schema}}.processed_requests
        WHERE kept_from < (TABLE expiry)
        ORDER BY kept_from LIMIT $3::integer FOR UPDATE SKIP LOCKED))
    RETURNING kept_from
), fences AS (
    DELETE FROM {{schema}}.fences WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM {{schema}}.fences
        WHERE kept_from < (TABLE expiry)
        ORDER BY kept_from LIMIT $3::integer FOR UPDATE SKIP LOCKED))
    RETURNING kept_from
), gone AS (
    SELECT count(*) AS count, max(kept_from) AS newest FROM (TABLE requests UNION ALL TABLE fences) AS both_tables
), horizon AS (
    UPDATE {{schema}}.purge_horizon
    SET purged_to = greatest(purged_to, newest + $2::bigint * interval '1 microsecond')
    FROM gone WHERE count > 0
)
SELECT count FROM gone`

// The planner's guesses about a table that is filling or emptying must not turn
// a batch into a scan of all of it.
const pruneSettingsSQL = `
SELECT set_config('statement_timeout', $1::text, true), set_config('jit', 'off', true),
    set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true)`

type statements struct{ lock, read, keep, insert, update, fence, horizon, prune, flush string }

func statementsFor(name string) statements {
	in := func(sql string) string { return schema.Expand(sql, name) }
	return statements{in(lockSQL), in(readSQL), in(keepSQL), in(insertSQL), in(updateSQL), in(fenceSQL), in(horizonSQL), in(pruneSQL), in(flushSQL)}
}
