package sagatest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/internal/postgres"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/migrations"
)

// Pool returns a pool on a database that holds Oxbow's tables, the guard's among
// them, and nothing else. It runs each of statements there, to create and fill
// your own. Each call gets a database to itself, until the test ends.
//
// In the setup function of [Run] it is much quicker: an earlier subtest's
// database is emptied and used again.
func Pool(t testing.TB, statements ...string) *pgxpool.Pool {
	t.Helper()
	var pool *pgxpool.Pool
	if lender, ok := lenders.Load(t); ok {
		pool = lender.(*spares).lend(t)
	} else {
		pool = pgtest.Pool(t)
		migrate(t, pool)
	}
	for _, statement := range statements {
		if _, err := pool.Exec(t.Context(), statement); err != nil {
			t.Fatalf("sagatest: running %.200q: %v", statement, err)
		}
	}
	return pool
}

func migrate(t testing.TB, pool *pgxpool.Pool) {
	t.Helper()
	if err := migrations.Up(t.Context(), pool, migrations.Config{}); err != nil {
		t.Fatalf("sagatest: %v", err)
	}
}

// lenders maps each running subtest of a matrix to that matrix's spares.
var lenders sync.Map

// spares are the databases that one matrix's subtests pass on to each other.
type spares struct {
	owner *testing.T
	mu    sync.Mutex
	free  []spare
}

type spare struct {
	url string
	// clear empties the tables that migrating left empty.
	clear string
}

const dropOwnSchemas = `
	DO $$ DECLARE name text; BEGIN
		FOR name IN SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_.*|information_schema|oxbow)$' LOOP
			EXECUTE format('DROP SCHEMA IF EXISTS %I CASCADE', name);
		END LOOP;
	END $$;
	CREATE SCHEMA public;`

func newSpares(owner *testing.T) *spares { return &spares{owner: owner} }

func (s *spares) lendTo(t *testing.T) {
	lenders.Store(t, s)
	t.Cleanup(func() { lenders.Delete(t) })
}

func (s *spares) lend(t testing.TB) *pgxpool.Pool {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	var db spare
	if last := len(s.free) - 1; last >= 0 {
		db, s.free = s.free[last], s.free[:last]
	} else {
		db.url = s.open(t)
	}
	usable := false
	t.Cleanup(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		// A pool that never got its connections back may still hold locks.
		if usable {
			s.free = append(s.free, db)
		}
	})
	pool := pgtest.Connect(t, db.url)
	t.Cleanup(func() { usable = usable && pool.Stat().AcquiredConns() == 0 })

	var err error
	if db.clear == "" {
		migrate(t, pool)
		db.clear, err = clearing(t.Context(), pool)
	} else {
		_, err = pool.Exec(t.Context(), dropOwnSchemas+db.clear)
	}
	if err != nil {
		t.Fatalf("sagatest: emptying the test database: %v", err)
	}
	usable = true
	return pool
}

// open makes a database that lasts as long as the matrix.
func (s *spares) open(t testing.TB) string {
	t.Helper()
	db, err := postgres.Open(t.Context())
	if err != nil {
		t.Fatalf("sagatest: %v", err)
	}
	s.owner.Cleanup(func() {
		if err := db.Close(); err != nil {
			s.owner.Errorf("sagatest: %v", err)
		}
	})
	return db.URL
}

func clearing(ctx context.Context, pool *pgxpool.Pool) (string, error) {
	rows, _ := pool.Query(ctx, `SELECT format('oxbow.%I', tablename) FROM pg_tables WHERE schemaname = 'oxbow'`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return "", err
	}
	var clear strings.Builder
	for _, table := range tables {
		var filled bool
		if err := pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM "+table+")").Scan(&filled); err != nil {
			return "", err
		}
		if !filled {
			// Opening a table's indexes to delete from it costs more than seeing that it has no pages.
			fmt.Fprintf(&clear, "IF pg_relation_size('%[1]s') > 0 THEN DELETE FROM %[1]s; END IF; ", table)
		}
	}
	return "DO $$ BEGIN " + clear.String() + "END $$", nil
}
