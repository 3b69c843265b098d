package schema

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
)

// What [Set.Check] can find.
var (
	ErrMissing  = errors.New("oxbow: the tables are missing")
	ErrOutdated = errors.New("oxbow: the tables are older than this build")
	ErrNewer    = errors.New("oxbow: the tables are newer than this build")
)

// Querier is a pool, a connection or a transaction.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Set is the lines that one part of Oxbow needs in one schema.
type Set struct {
	// Schema goes through [Name].
	Schema string
	// Lines are applied in order.
	Lines []Line
	// Remedy tells users how to apply them, as in "call Guard.Migrate".
	Remedy string
	// Whole says that this build knows no other lines, so that any other line
	// in the schema comes from a newer one, and may shut it out.
	Whole bool
}

// Check returns nil if the schema holds the set's migrations, and no other that
// this release cannot work with. It raises no SQL error of its own, so db may be
// a caller's transaction.
func (s Set) Check(ctx context.Context, db Querier) error {
	found, err := s.inspect(ctx, db)
	if err != nil {
		return err
	}
	pending := s.pending(found)
	switch {
	case len(pending) == 0:
		return nil
	case !slices.ContainsFunc(found.applied, func(a applied) bool { return a.Line == s.Lines[0].Name }):
		return fmt.Errorf("%w from schema %q of database %q: %s, or check the database address and schema name", ErrMissing, found.schema, found.database, s.Remedy)
	}
	return fmt.Errorf("%w: schema %q lacks migration %s: %s", ErrOutdated, found.schema, pending[0].name(), s.Remedy)
}

func (s Set) inspect(ctx context.Context, db Querier) (contents, error) {
	name, err := Name(s.Schema)
	if err != nil {
		return contents{}, err
	}
	found, err := readLedgers(ctx, db, name)
	if err != nil {
		return found, err
	}
	for _, a := range found.applied {
		if !s.shutOutBy(a) {
			continue
		}
		needs := "which this build does not know"
		if a.Oldest != "" {
			needs = fmt.Sprintf("which needs release %s or later, and this is %s", a.Oldest, Release)
		}
		return found, fmt.Errorf("%w: schema %q holds migration %d of %q, %s: upgrade Oxbow in this program", ErrNewer, name, a.Version, a.Line, needs)
	}
	return found, nil
}

func (s Set) shutOutBy(a applied) bool {
	i := slices.IndexFunc(s.Lines, func(l Line) bool { return l.Name == a.Line })
	switch {
	case i < 0 && !s.Whole, i >= 0 && s.Lines[i].has(a.Version):
		return false
	case a.Oldest == "":
		return i < 0 || !s.Lines[i].Borrowed
	}
	return !admits(a.Oldest, Release)
}

func (s Set) pending(found contents) []step {
	var steps []step
	for _, line := range s.Lines {
		for _, m := range line.Migrations {
			if !slices.ContainsFunc(found.applied, func(a applied) bool { return a.Line == line.Name && a.Version == m.Version }) {
				steps = append(steps, step{line.Name, m})
			}
		}
	}
	return steps
}
