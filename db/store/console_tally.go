package store

import (
	"context"
	"math"
	"time"

	"github.com/oxbow/oxbow/saga"
)

// keptTallies adds up to the finished sagas that are kept. A fold moves rows from
// one half to the other in one transaction, so the sum is exact at any moment.
const keptTallies = `
	SELECT name, version, status, step, sagas, ended_by FROM {{schema}}.tally_totals
	UNION ALL SELECT name, version, status, step, delta, ended_at FROM {{schema}}.tally_log`

// durationBin is the bin of a row of tally_log.
const durationBin = `round(4 * ln(greatest(seconds::float8, 0.001)) / ln(2::float8))::integer`

// BinSeconds is the duration that a bin stands for, within 9%.
func BinSeconds(bin int) float64 { return math.Exp2(float64(bin) / 4) }

// Resolution is a span of time cut into buckets.
type Resolution struct{ Span, Width time.Duration }

// FoldTallies moves up to limit rows of the log into the totals and the buckets,
// and returns how many. It moves none while another process is at it.
func (s *Store) FoldTallies(ctx context.Context, resolutions []Resolution, limit int) (folded int, err error) {
	var widths []time.Duration
	for _, r := range resolutions {
		widths = append(widths, r.Width)
	}
	err = s.Brief()(ctx, s.sql(`
		WITH taken AS (
			DELETE FROM {{schema}}.tally_log WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM {{schema}}.tally_log
				WHERE (SELECT pg_try_advisory_xact_lock(hashtextextended('{{schema_name}} tallies', 0))) LIMIT $1))
			RETURNING *
		), totals AS (
			INSERT INTO {{schema}}.tally_totals AS t (name, version, status, step, sagas, ended_by)
			SELECT name, version, status, step, sum(delta), coalesce(max(ended_at) FILTER (WHERE delta > 0), 'epoch')
			FROM taken GROUP BY name, version, status, step
			ON CONFLICT (name, version, status, step)
			DO UPDATE SET sagas = t.sagas + excluded.sagas, ended_by = greatest(t.ended_by, excluded.ended_by)
		), minutes AS (
			SELECT date_bin('1 minute', ended_at, 'epoch') AS at, name, status, step, `+durationBin+` AS bin, sum(delta) AS sagas
			FROM taken WHERE delta > 0 GROUP BY 1, 2, 3, 4, 5
		), buckets AS (
			INSERT INTO {{schema}}.tally_buckets AS b (width, at, name, status, step, bin, sagas)
			SELECT width, date_bin(width, at, 'epoch'), coalesce(name, ''), status, coalesce(step, ''), coalesce(bin, 0), sum(sagas)
			FROM minutes, unnest($2::interval[]) AS width GROUP BY width, 2, status, GROUPING SETS (bin, (name, step))
			ON CONFLICT (width, at, name, status, step, bin) DO UPDATE SET sagas = b.sagas + excluded.sagas
		)
		SELECT count(*) FROM taken`), []any{limit, widths}, []any{&folded}, nil)
	return folded, err
}

// PruneBuckets deletes the buckets that have left their span.
func (s *Store) PruneBuckets(ctx context.Context, r Resolution) error {
	return s.run(ctx, s.Brief(), `DELETE FROM {{schema}}.tally_buckets WHERE width = $1 AND at < now() - $2::interval - $1::interval`, r.Width, r.Span)
}

// Endings counts the sagas that ended in a window, by one of two breakdowns:
// time and duration, or, when At is zero, name and step.
type Endings struct {
	At         time.Time
	Bin        int
	Name, Step string
	Status     saga.Status
	Sagas      int64
}

// Endings returns what ended from the bucket that starts at from onwards.
func (s *Store) Endings(ctx context.Context, width time.Duration, from time.Time) ([]Endings, error) {
	return structs[Endings](ctx, s, `
		WITH endings AS MATERIALIZED (
			SELECT at, bin, name, step, status, sagas, name = '' AS timed FROM {{schema}}.tally_buckets WHERE width = $1 AND at >= $2
			UNION ALL
			SELECT date_bin($1, ended_at, 'epoch'), `+durationBin+`, name, step, status, delta, true
			FROM {{schema}}.tally_log WHERE delta > 0 AND ended_at >= $2
		)
		SELECT at, bin, '', '', status, sum(sagas)::bigint FROM endings WHERE timed GROUP BY at, bin, status
		UNION ALL
		SELECT `+zeroTime+`, 0, name, step, status, sum(sagas)::bigint FROM endings WHERE name <> '' GROUP BY name, step, status`, width, from)
}

// CountLimit is where counting stops, for all but stuck and finished sagas.
const CountLimit = 100_000

// Count is the sagas of one version that have one status at one step.
type Count struct {
	Name    string
	Version int
	Status  saga.Status
	Step    string
	// Overdue is counted apart from the others, in rows where they are zero.
	Sagas, Retrying, Waiting, Overdue int64
	// Oldest is the longest that one has been at the step. A wait does not count, unless it is stuck.
	Oldest time.Duration
}

// Counts returns all counts as of one snapshot. Of the sagas that are under way
// it counts the oldest CountLimit, and as many overdue ones.
func (s *Store) Counts(ctx context.Context) ([]Count, error) {
	return structs[Count](ctx, s, `
		SELECT name, version, status, step, count(*), count(*) FILTER (WHERE retrying), count(*) FILTER (WHERE waiting), 0::bigint,
			greatest(now() - min(since) FILTER (WHERE NOT waiting), '0')
		FROM (
			SELECT name, version, status, step, retrying, waiting, since FROM {{schema}}.live WHERE status <> 'stuck' ORDER BY id LIMIT $1
		) going GROUP BY name, version, status, step
		UNION ALL
		SELECT name, version, status, step, count(*), 0, 0, 0, greatest(now() - min(since), '0')
		FROM {{schema}}.live WHERE status = 'stuck' GROUP BY name, version, status, step
		UNION ALL
		SELECT name, version, status, step, 0, 0, 0, count(*), '0' FROM (`+overdueSagas+`) late GROUP BY name, version, status, step
		UNION ALL
		SELECT name, version, status, step, sum(sagas)::bigint, 0, 0, 0, '0' FROM (`+keptTallies+`) kept
		GROUP BY name, version, status, step HAVING sum(sagas) <> 0`, CountLimit)
}

// overdueSagas are the oldest $1 that are overdue and not stuck.
const overdueSagas = `SELECT * FROM {{schema}}.live WHERE overdue AND status <> 'stuck' ORDER BY id LIMIT $1`
