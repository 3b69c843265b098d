package store

import (
	"context"
	"time"
)

// Frozen names the tables whose rows a publication keeps from being updated or
// deleted, each with that publication. Postgres needs the rows to have an identity,
// which a column list must cover and a row filter must keep to.
func (s *Store) Frozen(ctx context.Context) ([]string, error) {
	return column[string](ctx, s, s.Direct(), `
		SELECT format('%s (%s)', c.relname, p.pubname)
		FROM pg_publication_tables t
		JOIN pg_publication p ON p.pubname = t.pubname AND (p.pubupdate OR p.pubdelete)
		JOIN pg_namespace n ON n.nspname = t.schemaname
		JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = t.tablename
		LEFT JOIN pg_index i ON i.indrelid = c.oid AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END
		LEFT JOIN pg_publication_rel r ON r.prpubid = p.oid AND r.prrelid = c.oid
		WHERE t.schemaname = $1 AND CASE WHEN c.relreplident = 'f' THEN r.prattrs IS NOT NULL ELSE
			i.indkey IS NULL OR NOT r.prattrs::int2[] @> i.indkey::int2[] OR EXISTS (
				SELECT FROM regexp_matches(r.prqual::text, ':varattno (\d+)', 'g') AS filtered WHERE filtered[1]::int2 <> ALL (i.indkey::int2[])) END
		ORDER BY 1`, s.schema)
}

// StalledUpkeep names the chores that have had work waiting for longer than patience.
func (s *Store) StalledUpkeep(ctx context.Context, patience time.Duration) ([]string, error) {
	return column[string](ctx, s, s.Direct(), `
		SELECT chore FROM (VALUES
			('emptying tally_log', (SELECT min(ended_at) FROM (SELECT ended_at FROM {{schema}}.tally_log WHERE delta > 0 LIMIT 1000) first)),
			('passing on alerts', (SELECT raised_at FROM {{schema}}.alerts WHERE notice IS NULL ORDER BY id LIMIT 1)),
			('delivering alerts', (SELECT min(tried_since) FROM {{schema}}.notices WHERE due_at IS NOT NULL)),
			('sweeping live sagas', (SELECT due_at FROM {{schema}}.duties WHERE name = 'sweep' AND EXISTS (SELECT FROM {{schema}}.workers)))
		) AS chores (chore, waiting_since) WHERE waiting_since < now() - $1::interval`, patience)
}
