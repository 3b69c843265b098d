package schema

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// There are two ledgers. Release 0.1.0 reads only oxbow_migrations, so that holds
// its own migrations and those that must shut it out. oxbow_upgrades holds every
// later one, with the oldest release that can work with it.

// CREATE SCHEMA IF NOT EXISTS needs the right to create one even if it exists.
const ledgerSQL = `DO $$ BEGIN
    IF NOT EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = '{{schema_name}}') THEN
        CREATE SCHEMA {{schema}};
    END IF;
END $$;

CREATE TABLE IF NOT EXISTS {{schema}}.oxbow_migrations (
    line       text        NOT NULL,
    version    integer     NOT NULL,
    applied_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (line, version)
);
`

const upgradesSQL = `CREATE TABLE IF NOT EXISTS {{schema}}.oxbow_upgrades (
    line           text        NOT NULL,
    version        integer     NOT NULL,
    oldest_release text        NOT NULL,
    applied_at     timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (line, version)
);

-- Whoever may use the schema can check it, with no new grant.
GRANT SELECT ON {{schema}}.oxbow_upgrades TO PUBLIC;
`

// recordSQL enters the step in the ledgers.
func (s step) recordSQL() (sql string) {
	if s.original() || !admits(s.Oldest, firstRelease) {
		sql = fmt.Sprintf("INSERT INTO {{schema}}.oxbow_migrations (line, version) VALUES ('%s', %d);\n", s.line, s.Version)
	}
	if !s.original() {
		sql += fmt.Sprintf("INSERT INTO {{schema}}.oxbow_upgrades (line, version, oldest_release) VALUES ('%s', %d, '%s');\n", s.line, s.Version, s.Oldest)
	}
	return sql
}

type applied struct {
	Line    string
	Version int
	// Oldest is empty if the migration does not say.
	Oldest string
}

type contents struct {
	database, schema       string
	hasLedger, hasUpgrades bool
	applied                []applied
}

// The catalog answers for any role, where to_regclass raises an error.
const catalogSQL = `
SELECT current_database()::text, current_user::text, c.oid IS NOT NULL, u.oid IS NOT NULL,
    coalesce(has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'), false)
        AND has_table_privilege(u.oid, 'SELECT') IS NOT FALSE
FROM (SELECT) AS always
LEFT JOIN pg_catalog.pg_namespace n ON n.nspname = '{{schema_name}}'
LEFT JOIN pg_catalog.pg_class c ON c.relnamespace = n.oid AND c.relname = 'oxbow_migrations'
LEFT JOIN pg_catalog.pg_class u ON u.relnamespace = n.oid AND u.relname = 'oxbow_upgrades'`

// readLedgers prepares no statement, so it works behind any pooler.
func readLedgers(ctx context.Context, db Querier, name string) (contents, error) {
	found := contents{schema: name}
	var role string
	var readable bool
	err := db.QueryRow(ctx, Expand(catalogSQL, name), pgx.QueryExecModeExec).
		Scan(&found.database, &role, &found.hasLedger, &found.hasUpgrades, &readable)
	if err != nil {
		return found, fmt.Errorf("oxbow: looking for schema %q: %w", name, err)
	}
	if !found.hasLedger {
		return found, nil
	}
	if !readable {
		return found, fmt.Errorf("oxbow: role %q may not read schema %q: grant it USAGE on the schema and access to its tables", role, name)
	}
	query := `SELECT line, version, '' FROM {{schema}}.oxbow_migrations ORDER BY 1, 2`
	if found.hasUpgrades {
		query = `SELECT line, version, coalesce(oldest_release, '')
			FROM {{schema}}.oxbow_migrations FULL JOIN {{schema}}.oxbow_upgrades USING (line, version) ORDER BY 1, 2`
	}
	rows, _ := db.Query(ctx, Expand(query, name), pgx.QueryExecModeExec)
	if found.applied, err = pgx.CollectRows(rows, pgx.RowToStructByPos[applied]); err != nil {
		return found, fmt.Errorf("oxbow: reading the migrations of schema %q: %w", name, err)
	}
	return found, nil
}
