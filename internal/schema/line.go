// Package schema applies numbered SQL files to one Postgres schema, and records
// there which of them it has applied.
package schema

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Default is the schema that Oxbow uses unless told otherwise.
const Default = "oxbow"

// maxName leaves room for ".river_leadership" in a channel name of 63 bytes.
const maxName = 46

var (
	validName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
	validFile = regexp.MustCompile(`^([0-9]{1,9})_([a-z0-9_]+)\.sql$`)
)

// Name returns name, or [Default] if it is empty, or why it cannot be used.
func Name(name string) (string, error) {
	name = cmp.Or(name, Default)
	if !validName.MatchString(name) || len(name) > maxName || strings.HasPrefix(name, "pg_") {
		return "", fmt.Errorf("oxbow: schema name %.80q cannot be used: choose up to %d lower-case letters, digits and underscores, not starting with a digit or pg_", name, maxName)
	}
	return name, nil
}

// Expand replaces {{schema}} in sql by the quoted name and {{schema_name}} by
// the bare one. name must come from [Name].
func Expand(sql, name string) string {
	return strings.NewReplacer("{{schema}}", pgx.Identifier{name}.Sanitize(), "{{schema_name}}", name).Replace(sql)
}

// Migration is SQL that is applied once, in a transaction of its own.
type Migration struct {
	Version int
	Name    string
	SQL     string
	// Oldest is the oldest release that can work on a schema that has it. It is
	// empty for the migrations of the first release.
	Oldest string
	// Unavailable, if set, says why this build lacks the SQL.
	Unavailable error
}

// Line is a named list of migrations in rising order. Versions may have gaps.
type Line struct {
	Name       string
	Migrations []Migration
	// Borrowed marks a library's line. Release 0.1.0 applied as much of it as the
	// program happened to link, so a version that nothing else explains is let be.
	Borrowed bool
}

// Load reads the line in dir, whose files are named like 001_sagas.sql. The
// files are embedded, so a wrong name is a fault of the build and Load panics.
//
// The files up to version original were in the first release. Each later one has a
// line such as "-- Oldest release: 0.1.0", or else shuts out all releases before this.
func Load(name string, files fs.FS, dir string, original int) Line {
	entries, err := fs.ReadDir(files, dir)
	if err != nil {
		panic(err)
	}
	line := Line{Name: name}
	for _, entry := range entries {
		parts := validFile.FindStringSubmatch(entry.Name())
		if parts == nil {
			panic(fmt.Sprintf("migration %s is not named like 001_sagas.sql", entry.Name()))
		}
		version, _ := strconv.Atoi(parts[1]) // nine digits at most
		if line.has(version) {
			panic(fmt.Sprintf("migration %s shares its number with another", entry.Name()))
		}
		sql, err := fs.ReadFile(files, path.Join(dir, entry.Name()))
		if err != nil {
			panic(err)
		}
		m := Migration{Version: version, Name: parts[2], SQL: string(sql)}
		if version > original {
			m.Oldest = cmp.Or(OldestRelease(m.SQL), Release)
		}
		line.Migrations = append(line.Migrations, m)
	}
	slices.SortFunc(line.Migrations, func(a, b Migration) int { return cmp.Compare(a.Version, b.Version) })
	return line
}

func (l Line) has(version int) bool {
	return slices.ContainsFunc(l.Migrations, func(m Migration) bool { return m.Version == version })
}
