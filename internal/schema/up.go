package schema

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A role's timeouts must not cut short the wait for another migrator, and a
// frozen migrator must not hold the lock for ever.
const lockSQL = `
SET LOCAL statement_timeout = 0;
SET LOCAL lock_timeout = 0;
SET LOCAL idle_in_transaction_session_timeout = '1min';
SELECT pg_advisory_xact_lock(hashtextextended('oxbow migrations {{schema_name}}', 0));
SET LOCAL lock_timeout TO DEFAULT`

// Writers queue behind a migration that waits for a lock, so it waits only briefly,
// and then rests for longer. The wait doubles, to outlast transactions that always
// overlap, but two of them stay under the second after which Postgres would end
// one side of a deadlock.
const (
	firstLockWait = 50 * time.Millisecond
	lastLockWait  = 400 * time.Millisecond
	restPerWait   = 4
)

// Up applies each migration that the schema lacks. Any number of processes may
// call it at once. It changes nothing in a schema that is newer than the set.
func (s Set) Up(ctx context.Context, pool *pgxpool.Pool) error {
	found, err := s.inspect(ctx, pool)
	if err != nil {
		return err
	}
	pending := s.pending(found)
	err = unavailable(pending)
	for more := len(pending) > 0; more && err == nil; {
		more, err = s.applyPatiently(ctx, pool, found.schema)
	}
	if errorCode(err) == "42501" {
		return fmt.Errorf("%w: migrate as a role that owns the database, or that owns schema %q and its tables", err, found.schema)
	}
	return err
}

func errorCode(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}

// applyPatiently tries the next migration until it gets its locks.
func (s Set) applyPatiently(ctx context.Context, pool *pgxpool.Pool, name string) (more bool, _ error) {
	var blocked error
	for wait := firstLockWait; ; wait = min(2*wait, lastLockWait) {
		// At a stricter level the snapshot would be older than the lock.
		err := pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) (err error) {
			more, err = s.applyNext(ctx, tx, name, wait)
			return err
		})
		if code := errorCode(err); code == "55P03" || code == "40P01" {
			if blocker := oldestHolder(ctx, pool, name); blocked == nil || blocker != "" {
				blocked = fmt.Errorf("%w; let the open transactions on its tables end%s, and migrate again", err, blocker)
			}
		} else if err == nil || blocked == nil || ctx.Err() == nil {
			return more, err
		}
		select {
		case <-ctx.Done():
			return false, fmt.Errorf("%w: %w", blocked, ctx.Err())
		case <-time.After(restPerWait * wait):
		}
	}
}

// oldestHolder describes the oldest transaction with a lock in the schema, if it can be seen.
func oldestHolder(ctx context.Context, db Querier, name string) (description string) {
	_ = db.QueryRow(ctx, Expand(`
		SELECT format(' (the oldest is process %s, application "%s")', a.pid, a.application_name)
		FROM pg_catalog.pg_locks l JOIN pg_catalog.pg_stat_activity a USING (pid) JOIN pg_catalog.pg_class c ON c.oid = l.relation
		WHERE l.granted AND l.database = a.datid AND a.datname = current_database() AND c.relnamespace = to_regnamespace('{{schema}}')
		ORDER BY a.xact_start LIMIT 1`, name), pgx.QueryExecModeExec).Scan(&description)
	return description
}

func (s Set) applyNext(ctx context.Context, tx pgx.Tx, name string, lockWait time.Duration) (more bool, _ error) {
	if _, err := tx.Exec(ctx, Expand(lockSQL, name)); err != nil {
		return false, fmt.Errorf("oxbow: waiting for other migrators of schema %q: %w", name, err)
	}
	found, err := s.inspect(ctx, tx)
	pending := s.pending(found)
	if err != nil || len(pending) == 0 {
		return false, err
	}
	var ledgers string
	if !found.hasLedger {
		ledgers = ledgerSQL
	}
	if !found.hasUpgrades {
		ledgers += upgradesSQL
	}
	if _, err := tx.Exec(ctx, Expand(ledgers, name)); err != nil {
		return false, fmt.Errorf("oxbow: creating schema %q: %w", name, err)
	}
	next := pending[0]
	sql := next.sql(name)
	if !next.original() {
		sql = fmt.Sprintf("SET LOCAL lock_timeout = %d;\n%s", lockWait.Milliseconds(), sql)
	}
	if _, err := tx.Exec(ctx, sql); err != nil {
		return false, fmt.Errorf("oxbow: applying migration %s to schema %q: %w", next.name(), name, err)
	}
	return len(pending) > 1, nil
}
