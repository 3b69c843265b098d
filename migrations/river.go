package migrations

import (
	"fmt"
	"strings"

	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/oxbow/oxbow/internal/schema"
)

// riverMigrations are those of River's that Oxbow's schema has, from version 1.
// The linked River lends their SQL, and has no say in which they are or their names.
var riverMigrations = []string{
	"create_river_migration", "initial_schema", "river_job_tags_non_null", "pending_and_more", "migration_unique_client",
	"bulk_unique", "notification_outbox_sqlite_jsonb_and_sql_cleanup", "job_id_autoincrement",
}

// riverLineColumn is the version at which River's own ledger gains its line column.
const riverLineColumn = 5

// riverLine turns River's migrations into a line, so that they run under the
// same lock as the rest. Each also writes River's ledger, for River's own tools.
func riverLine() schema.Line {
	migrator, loadErr := rivermigrate.New(riverpgxv5.New(nil), nil)
	line := schema.Line{Name: "river", Borrowed: true}
	for i, name := range riverMigrations {
		m := schema.Migration{Version: i + 1, Name: name}
		var theirs rivermigrate.Migration
		err := loadErr
		if err == nil {
			theirs, err = migrator.GetVersion(m.Version)
		}
		if err != nil {
			m.Unavailable = schema.RiverError(fmt.Sprintf("lacks its migration %d, which Oxbow's schema is built on (%v)", m.Version, err))
		}
		row := fmt.Sprintf("(line, version) VALUES ('main', %d)", m.Version)
		if m.Version < riverLineColumn {
			row = fmt.Sprintf("(version) VALUES (%d)", m.Version)
		}
		m.SQL = strings.ReplaceAll(theirs.SQLUp, "/* TEMPLATE: schema */", "{{schema}}.") + "\n;\nINSERT INTO {{schema}}.river_migration " + row + ";"
		line.Migrations = append(line.Migrations, m)
	}
	return line
}
