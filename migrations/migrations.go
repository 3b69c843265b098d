// Package migrations creates and upgrades Oxbow's tables, River's and the called
// side's among them, in a schema of their own.
package migrations

import (
	"context"
	"embed"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/internal/schema"
)

//go:embed sql/*.sql
var files embed.FS

var lines = sync.OnceValue(func() []schema.Line {
	return append([]schema.Line{riverLine(), schema.Load("sagas", files, "sql", 4)}, schema.CalledSide...)
})

// What [Check] can find. Test for them with [errors.Is].
var (
	// ErrMissing means that the schema was never migrated.
	ErrMissing = schema.ErrMissing
	// ErrOutdated means that the schema lacks a migration of this build.
	ErrOutdated = schema.ErrOutdated
	// ErrNewer means that the schema holds a migration that needs a later release.
	ErrNewer = schema.ErrNewer
)

// ErrRiver means that the program links a version of River that Oxbow cannot work
// with. [Up], [SQL] and a client's Start can return it.
var ErrRiver = schema.ErrRiver

// Config says where the tables go.
type Config struct {
	// Schema defaults to "oxbow". It holds up to 46 lower-case letters, digits
	// and underscores.
	Schema string
}

func (c Config) set() schema.Set {
	return schema.Set{Schema: c.Schema, Lines: lines(), Remedy: "call migrations.Up or run `oxbow migrate`", Whole: true}
}

// Up applies each migration that the schema lacks, in a transaction of its own.
// Any number of processes may call it at once, and any may die midway. The role
// must own the database or the schema, unless there is nothing to apply. On a
// schema that needs a later release it changes nothing and returns [ErrNewer].
//
// Sagas may be running. A migration that cannot have a lock at once gives way to
// them and is tried again until ctx ends, so Up outwaits a long transaction.
func Up(ctx context.Context, pool *pgxpool.Pool, cfg Config) error {
	return cfg.set().Up(ctx, pool)
}

// Querier is a *pgxpool.Pool, a *pgx.Conn or a pgx.Tx.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Check returns nil if this build can work with the schema. It only
// reads, and what it finds never aborts a transaction.
func Check(ctx context.Context, db Querier, cfg Config) error {
	return cfg.set().Check(ctx, db)
}

// Script is one migration for another tool to apply.
type Script struct {
	// Name, such as "sagas_001_sagas", is the same in every later release.
	Name string
	// SQL also records the migration, so that [Check] and [Up] know of it.
	SQL string
}

// SQL returns all that [Up] would run on an empty database. Apply the scripts in
// order, and commit each before the next. After an upgrade, apply those whose
// names are new.
func SQL(cfg Config) ([]Script, error) {
	all, err := cfg.set().Scripts()
	var scripts []Script
	for _, script := range all {
		scripts = append(scripts, Script(script))
	}
	return scripts, err
}
