package store

import (
	"context"
	"database/sql"
	"fmt"
	"reflect"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// Conn is where a statement runs: the pool, or a caller's transaction of either
// driver. It scans each row into dest and then calls each, which may be nil.
type Conn func(ctx context.Context, statement string, args, dest []any, each func() error) error

// PGXQuerier is a pgx pool, connection or transaction.
type PGXQuerier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// PGX runs statements on q.
func PGX(q PGXQuerier) Conn {
	return func(ctx context.Context, statement string, args, dest []any, each func() error) error {
		rows, _ := q.Query(ctx, statement, args...) // the error comes back through rows
		return explained(forEach(rows, dest, each))
	}
}

// Direct runs statements on the pool, waiting for locks as long as ctx allows.
func (s *Store) Direct() Conn { return PGX(s.pool) }

// Brief runs each statement on the pool, giving up on locks quickly.
func (s *Store) Brief() Conn {
	return func(ctx context.Context, statement string, args, dest []any, each func() error) error {
		return s.brief(ctx, func(batch *pgx.Batch) {
			batch.Queue(statement, args...).Query(func(rows pgx.Rows) error { return forEach(rows, dest, each) })
		})
	}
}

// NoWait is Brief for a statement that a caller's open transaction may block
// for long. It gives way at once, so that trying again ties up no connection.
func (s *Store) NoWait() Conn {
	return func(ctx context.Context, statement string, args, dest []any, each func() error) error {
		return s.brief(ctx, func(batch *pgx.Batch) {
			batch.Queue(giveWayAtOnce)
			batch.Queue(statement, args...).Query(func(rows pgx.Rows) error { return forEach(rows, dest, each) })
			batch.Queue(briefSettings) // a commit that notifies may have to queue
		})
	}
}

const giveWayAtOnce = `SELECT set_config('lock_timeout', '1ms', true)`

func forEach(rows pgx.Rows, dest []any, each func() error) error {
	if dest == nil {
		rows.Close()
		return rows.Err()
	}
	if each == nil {
		each = func() error { return nil }
	}
	_, err := pgx.ForEachRow(rows, dest, each)
	return err
}

// SQLQuerier is a database/sql transaction, or anything that queries like one.
type SQLQuerier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// SQL runs statements on q. Arrays are sent as text, which every driver can do.
func SQL(q SQLQuerier) Conn {
	return func(ctx context.Context, statement string, args, dest []any, each func() error) error {
		types := pgtype.NewMap()
		plain := make([]any, len(args))
		for i, arg := range args {
			plain[i] = arg
			if kind := reflect.TypeOf(arg); kind.Kind() == reflect.Slice && kind.Elem().Kind() != reflect.Uint8 {
				text, err := types.Encode(0, pgtype.TextFormatCode, arg, nil)
				if err != nil {
					return fmt.Errorf("encoding argument %d: %w", i+1, err)
				}
				plain[i] = sql.NullString{String: string(text), Valid: text != nil}
			}
		}
		rows, err := q.QueryContext(ctx, statement, plain...)
		if err != nil {
			return explained(err)
		}
		defer rows.Close()
		for rows.Next() {
			if dest == nil {
				continue
			}
			if err := rows.Scan(dest...); err != nil {
				return err
			}
			if each != nil {
				if err := each(); err != nil {
					return err
				}
			}
		}
		return rows.Err()
	}
}

// run executes a statement that returns nothing of interest.
func (s *Store) run(ctx context.Context, conn Conn, statement string, args ...any) error {
	return conn(ctx, s.sql(statement), args, nil, nil)
}

// column returns a statement's only column.
func column[T any](ctx context.Context, s *Store, conn Conn, statement string, args ...any) ([]T, error) {
	var value T
	var values []T
	err := conn(ctx, s.sql(statement), args, []any{&value}, func() error {
		values = append(values, value)
		return nil
	})
	return values, err
}

// Transact runs fn in a transaction of its own.
func (s *Store) Transact(ctx context.Context, fn func(Conn) error) error {
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error { return fn(PGX(tx)) })
}

// Atomically runs fn under a savepoint of the transaction that conn is in, and
// takes back what it wrote if it fails.
func Atomically(ctx context.Context, conn Conn, fn func() error) error {
	if err := conn(ctx, "SAVEPOINT oxbow", nil, nil, nil); err != nil {
		return err
	}
	err := fn()
	if err != nil {
		if undoErr := conn(ctx, "ROLLBACK TO SAVEPOINT oxbow", nil, nil, nil); undoErr != nil {
			return fmt.Errorf("%w; and it could not be taken back, so roll the transaction back: %w", err, undoErr)
		}
	}
	if releaseErr := conn(ctx, "RELEASE SAVEPOINT oxbow", nil, nil, nil); err == nil {
		return releaseErr
	}
	return err
}
