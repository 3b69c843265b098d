package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// Retention is how long a process wants the records of its definitions kept.
type Retention struct{ Sagas, Audit Ask }

// Ask is one length of time, and whether the user chose it over the default.
type Ask struct {
	Keep   time.Duration
	Chosen bool
}

// unknownRetention is what the migration asks for on behalf of release 0.1.0.
const unknownRetention = `interval '1000 years'`

// AskRetention records what r wants, unless that was done within fresh. The longest
// ask counts, since pruning cannot be taken back. It lapses once workers have asked
// only for less for a week, or for as long as it is itself, and a default
// never outlasts a choice. A process that serves nothing can only lengthen.
func (s *Store) AskRetention(ctx context.Context, conn Conn, r Registration, fresh time.Duration) error {
	names, versions := make([]string, len(r.Plans)), make([]int32, len(r.Plans))
	for i, p := range r.Plans {
		names[i], versions[i] = p.Name, int32(p.Version)
	}
	sagas, audit := r.Retention.Sagas, r.Retention.Audit
	if !r.Serving && !sagas.Chosen && !audit.Chosen {
		return nil
	}
	return s.run(ctx, conn, `
		WITH asked AS (
			INSERT INTO {{schema}}.retention_asks AS a (name, version, records, keep, chosen)
			SELECT d.name, d.version, x.records, x.keep, x.chosen FROM unnest(@names::text[], @versions::integer[]) AS d (name, version),
				(VALUES ('sagas', @sagas::interval, @sagas_chosen::boolean), ('audit', @audit::interval, @audit_chosen::boolean)) AS x (records, keep, chosen)
			WHERE (@serving::boolean OR x.chosen) AND NOT EXISTS (
				SELECT FROM {{schema}}.retention_asks o
				WHERE (o.name, o.version, o.records, o.keep, o.chosen) = (d.name, d.version, x.records, x.keep, x.chosen)
					AND @fresh::interval > '0' AND o.asked_at > now() - @fresh::interval)
			ORDER BY 1, 2, 3
			ON CONFLICT (name, version, records, keep, chosen) DO UPDATE
			SET asked_at = now(), since = CASE WHEN a.asked_at > now() - interval '1 hour' THEN a.since ELSE now() END
			RETURNING *
		)
		DELETE FROM {{schema}}.retention_asks WHERE ctid = ANY (ARRAY(
			SELECT longer.ctid FROM asked a JOIN {{schema}}.retention_asks longer USING (name, version, records)
			WHERE @serving AND longer.keep > a.keep AND (a.chosen OR NOT longer.chosen) AND (
				a.chosen AND longer.keep = `+unknownRetention+`
				OR greatest(longer.asked_at, a.since) < now() - least(greatest(longer.keep, interval '1 minute'), interval '7 days'))
			FOR UPDATE OF longer SKIP LOCKED))`, named{
		"names": names, "versions": versions, "serving": r.Serving, "fresh": fresh,
		"sagas": sagas.Keep, "sagas_chosen": sagas.Chosen, "audit": audit.Keep, "audit_chosen": audit.Chosen,
	})
}

// retentions selects (name, version, keep) for each definition whose finished sagas may be pruned.
const retentions = `(
	SELECT name, version, max(keep) AS keep FROM {{schema}}.retention_asks WHERE records = 'sagas'
	GROUP BY name, version HAVING max(keep) < ` + unknownRetention + `)`

// longestRetention is how long records that all definitions share are kept. It
// is null, and they stay, while nobody has spoken for a saga that is stored.
func longestRetention(records string) string {
	return `(
		WITH known AS (
			SELECT name, max(keep) AS keep FROM {{schema}}.retention_asks WHERE records = '` + records + `'
			GROUP BY name, version HAVING max(keep) < ` + unknownRetention + `)
		SELECT max(keep) FROM known WHERE NOT EXISTS (
			SELECT FROM {{schema}}.definitions d WHERE d.name NOT IN (SELECT name FROM known) AND (
				d.queue IN (SELECT unnest(queues) FROM {{schema}}.workers)
				OR EXISTS (SELECT FROM {{schema}}.tally_totals t WHERE t.name = d.name COLLATE "C" AND t.sagas > 0))))`
}

const (
	// pruneRevisions bounds the history that one batch deletes, its last saga aside.
	pruneRevisions = 20_000
	// prunePage bounds how many endings one statement passes over.
	prunePage = 5000
)

// Prune deletes the sagas that ended longer ago than their definition's
// retention, batch at a time.
//
// Endings are indexed by time alone, so those of definitions that keep theirs for
// longer lie in the way. Each definition remembers how far it has come, and the
// few sagas that it had to leave behind are met on a pass from the start each day.
func (s *Store) Prune(ctx context.Context, batch int) error {
	if again, err := s.TakeDuty(ctx, "prune from the start", 24*time.Hour); err != nil {
		return err
	} else if again {
		if err := s.run(ctx, s.Brief(), `UPDATE {{schema}}.definitions SET pruned_to = NULL WHERE (name, version) IN (
			SELECT name, version FROM {{schema}}.definitions WHERE pruned_to IS NOT NULL FOR UPDATE SKIP LOCKED)`); err != nil {
			return err
		}
	}
	keeps, err := column[pgtype.Interval](ctx, s, s.Brief(), `SELECT DISTINCT keep FROM `+retentions+` r`)
	for i := 0; i < len(keeps) && err == nil; i++ {
		err = s.pruneKept(ctx, keeps[i], batch)
	}
	return err
}

// pruneKept prunes the definitions whose retention is keep.
func (s *Store) pruneKept(ctx context.Context, keep pgtype.Interval, batch int) error {
	const kept = `(SELECT name, version FROM ` + retentions + ` r WHERE keep = @keep::interval)`
	from := pgtype.Timestamptz{InfinityModifier: pgtype.NegativeInfinity, Valid: true}
	for {
		// The page has no end of its own if it is the last.
		var to pgtype.Timestamptz
		err := s.Brief()(ctx, s.sql(`
			SELECT start, (SELECT ended_at FROM {{schema}}.ended WHERE ended_at > start AND ended_at < now() - @keep::interval ORDER BY ended_at OFFSET @page LIMIT 1)
			FROM (SELECT greatest(@from::timestamptz, min(coalesce(pruned_to, '-infinity'))) AS start FROM {{schema}}.definitions WHERE (name, version) IN `+kept+`) d`),
			[]any{named{"keep": keep, "from": from, "page": prunePage}}, []any{&from, &to}, nil)
		for full := true; full && err == nil; {
			err = s.Brief()(ctx, s.sql(`
				WITH oldest AS (
					SELECT id, revision FROM {{schema}}.ended e
					WHERE ended_at > @from::timestamptz AND ended_at <= least(@to::timestamptz, now() - @keep::interval)
						AND name || ' ' || version = ANY (ARRAY(SELECT name || ' ' || version FROM `+kept+` k))
						AND NOT EXISTS (SELECT FROM {{schema}}.alerts WHERE saga_id = e.id AND (cleared_at IS NULL OR notice IS NULL))
						AND NOT `+parentUnfinished+`
					ORDER BY ended_at LIMIT @batch FOR UPDATE SKIP LOCKED
				),`+deleteOldest), []any{named{"keep": keep, "batch": batch, "revisions": pruneRevisions, "from": from, "to": to}}, []any{&full}, nil)
		}
		if err != nil || !to.Valid {
			return err
		}
		// An ending is dated before it commits, so the last minute stays open.
		if err := s.run(ctx, s.Brief(), `
			UPDATE {{schema}}.definitions SET pruned_to = least(@to::timestamptz, now() - interval '1 minute') WHERE (name, version) IN (
				SELECT name, version FROM {{schema}}.definitions
				WHERE (name, version) IN `+kept+` AND coalesce(pruned_to, '-infinity') BETWEEN @from::timestamptz AND @to::timestamptz FOR UPDATE SKIP LOCKED)`,
			named{"keep": keep, "from": from, "to": to}); err != nil {
			return err
		}
		from = to
	}
}

// deleteOldest follows oldest (id, revision). It deletes those sagas with all that
// belongs to them, and selects whether the batch of @batch was full.
const deleteOldest = `
	counted AS (SELECT id, sum(revision) OVER (ROWS UNBOUNDED PRECEDING) - revision AS before FROM oldest),
	gone AS (
		DELETE FROM {{schema}}.ended WHERE id = ANY (ARRAY(SELECT id FROM counted WHERE before < @revisions::bigint))
		RETURNING id, name, version, status, step, revision
	),
	origins AS (DELETE FROM {{schema}}.sagas WHERE id = ANY (ARRAY(SELECT id FROM gone))),
	histories AS (DELETE FROM {{schema}}.history WHERE saga_id = ANY (ARRAY(SELECT id FROM gone))),
	orphaned AS (DELETE FROM {{schema}}.children WHERE id = ANY (ARRAY(SELECT id FROM gone))),
	signalled AS (DELETE FROM {{schema}}.signals WHERE saga_id = ANY (ARRAY(SELECT id FROM gone))),
	alerted AS (DELETE FROM {{schema}}.alerts WHERE saga_id = ANY (ARRAY(SELECT id FROM gone))),
	tallied AS (
		INSERT INTO {{schema}}.tally_log (ended_at, seconds, version, delta, name, status, step)
		SELECT now(), 0, version, -count(*), name, status, step FROM gone GROUP BY name, version, status, step
	)
	SELECT count(*) = @batch OR coalesce(sum(revision), 0) >= @revisions FROM gone`

// PruneAudit looks at the limit oldest audit entries, deletes those past every
// definition's retention and reports whether that was all of them.
func (s *Store) PruneAudit(ctx context.Context, limit int) (bool, error) {
	gone, err := column[bool](ctx, s, s.Brief(), `
		DELETE FROM {{schema}}.audit
		WHERE id = ANY (ARRAY(SELECT id FROM {{schema}}.audit ORDER BY id LIMIT $1)) AND at < now() - `+longestRetention("audit")+`
		RETURNING true`, limit)
	return len(gone) == limit, err
}
