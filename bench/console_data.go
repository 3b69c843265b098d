package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// oldSagas describes the sagas numbered $1 to $2 of $3, spread over 29 days. One in ten was
// rolled back, one in 5,003 abandoned, and only the oldest hundredth have a refund's first version.
// An ID follows from the number, so that each table can be filled apart.
const oldSagas = `(
	SELECT n, micros, to_timestamp(micros / 1e6::float8) AS at, status,
		encode(int8send((micros / 1000) << 16 | 28672 | (micros % 1000 * 4096 / 1000)) || int8send(1::bigint << 63 | n), 'hex')::uuid AS id,
		('{booking,booking,booking,booking,payout,payout,refund}'::text[])[n % 7 + 1] AS name,
		CASE WHEN n % 7 = 6 AND n > $3 / 100 + 7 THEN 2 ELSE 1 END AS version,
		CASE WHEN status = 'completed' THEN '' ELSE ('{reserve,authorize,capture}'::text[])[n % 3 + 1] END AS step,
		CASE status WHEN 'compensated' THEN 'refused' WHEN 'abandoned' THEN 'abandoned' END AS code
	FROM (
		SELECT n, $4::bigint - (29 * 864e8::float8 * ($3::bigint - n) / $3)::bigint AS micros,
			CASE WHEN n % 5003 = 1 THEN 'abandoned' WHEN n % 10 = 9 THEN 'compensated' ELSE 'completed' END AS status
		FROM (SELECT generate_series($1::bigint, $2::bigint) AS n) numbers OFFSET 0
	) timed) old`

// Each old saga has only its last history row, which keeps the tables within a laptop's disk.
var fillStatements = []string{
	`INSERT INTO oxbow.sagas (id, created_at, start_at, first_job, version, checked, name, ref, input)
	SELECT id, at, at, 0, version, true, name, 'old-' || n, convert_to('{"number":' || n || '}', 'UTF8') FROM ` + oldSagas,
	`INSERT INTO oxbow.history (saga_id, revision, change)
	SELECT id, 1, '{"at":' || micros || ',"head":{"ending":"' || status || '","ended_at":' || micros || '}}' FROM ` + oldSagas,
	`INSERT INTO oxbow.ended (id, revision, ended_at, version, name, status, step, code)
	SELECT id, 1, at, version, name, status, step, code FROM ` + oldSagas,
	// Durations fall in 23 of the charts' bins. Only the last hour is drawn by the minute.
	`INSERT INTO oxbow.tally_log (ended_at, seconds, version, delta, name, status, step)
	SELECT max(at), 0.02 * 2 ^ (n % 23 / 4.0), version, count(*), name, status, step FROM ` + oldSagas + `
	GROUP BY micros / CASE WHEN micros > $4 - 36e8::bigint THEN 6e7::bigint ELSE 18e8::bigint END, n % 23, version, name, status, step`,
}

// fillHistory adds n finished sagas as bulk SQL, with the tables' indexes set aside meanwhile.
func fillHistory(ctx context.Context, pool *pgxpool.Pool, n int) error {
	// It leans on one of the indexes, and no saga here has a trace.
	if _, err := pool.Exec(ctx, "ALTER TABLE IF EXISTS oxbow.trace_contexts DROP CONSTRAINT IF EXISTS trace_contexts_saga_id_fkey"); err != nil {
		return err
	}
	type index struct{ Drop, Create, Attach string }
	rows, _ := pool.Query(ctx, `
		SELECT CASE WHEN c.oid IS NULL THEN format('DROP INDEX %s', indexrelid::regclass) ELSE format('ALTER TABLE %s DROP CONSTRAINT %I', indrelid::regclass, conname) END,
			pg_get_indexdef(indexrelid),
			CASE WHEN c.oid IS NULL THEN '' ELSE format('ALTER TABLE %s ADD %s USING INDEX %I', indrelid::regclass, CASE contype WHEN 'p' THEN 'PRIMARY KEY' ELSE 'UNIQUE' END, conname) END
		FROM pg_index LEFT JOIN pg_constraint c ON conindid = indexrelid WHERE indrelid = ANY ('{oxbow.sagas,oxbow.history,oxbow.ended}'::regclass[])`)
	indexes, err := pgx.CollectRows(rows, pgx.RowToStructByPos[index])
	var drop, create, attach []string
	for _, i := range indexes {
		drop, create, attach = append(drop, i.Drop), append(create, i.Create), append(attach, i.Attach)
	}
	together := func(statements []string, args ...any) {
		var group errgroup.Group
		group.SetLimit(runtime.NumCPU())
		for _, statement := range statements {
			if err == nil && statement != "" {
				group.Go(func() error {
					return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
						_, setErr := tx.Exec(ctx, "SET LOCAL work_mem = '512MB'; SET LOCAL maintenance_work_mem = '1GB'; SET LOCAL enable_sort = off; SET LOCAL jit = off")
						_, err := tx.Exec(ctx, statement, args...)
						return errors.Join(setErr, err)
					})
				})
			}
		}
		err = errors.Join(err, group.Wait())
	}
	together(drop)
	together(fillStatements, 0, n-1, n, time.Now().UnixMicro())
	together(create)
	together(attach)
	if err == nil {
		_, err = pool.Exec(ctx, "VACUUM ANALYZE")
	}
	return err
}

// Where a live order comes to rest, by its ref.
const (
	stuckRef, retryingRef, waitingRef = "stuck-", "retrying-", "waiting-"
	stuckSagas                        = 50
)

// estate returns the definitions of the old and the live sagas.
func estate() (booking *saga.Definition[order], all []saga.Runnable) {
	undo := func(context.Context, saga.Undo[order, receipt]) error { return nil }
	do := func(_ context.Context, c saga.Call[order]) (receipt, error) {
		switch o := c.Input; {
		case c.Ref == stuckRef+o.ref() && c.Step == steps[pivot+1+o.Number%2]:
			return receipt{}, saga.Fail(errors.New("the carrier knows no such address"))
		case c.Ref == retryingRef+o.ref() && c.Step == steps[o.Number%pivot]:
			return receipt{}, saga.RetryAfter(errors.New("the warehouse is busy"), time.Hour)
		}
		return receipt{ID: c.Ref}, nil
	}
	approval := saga.Await("approve", 48*time.Hour, func(saga.Call[order], int) error { return nil })
	nodes := []saga.Node[order]{approval.When(func(c saga.Call[order]) bool { return c.Ref == waitingRef+c.Input.ref() })}
	for i, name := range steps {
		step := plainStep(i, name, do, undo)
		if i == pivot {
			step = step.Service("payments")
		} else if i > pivot {
			step = step.Retry(once)
		}
		nodes = append(nodes, step)
	}
	booking = saga.Define("booking", 1, nodes...)
	payout := saga.Define("payout", 1, nodes...).Locks(time.Hour, func(o order) []string { return []string{"account:" + o.ref()} })
	return booking, []saga.Runnable{booking, payout, saga.Define("refund", 1, nodes...), saga.Define("refund", 2, nodes...)}
}

// addLive runs real sagas until 50 are stuck, n wait for a signal and n/3 for a retry.
// A tenth of those that wait hold a lock.
func addLive(ctx context.Context, client *jobs.Client, pool *pgxpool.Pool, booking *saga.Definition[order], n int) error {
	var requests []saga.Request
	for prefix, count := range map[string]int{stuckRef: stuckSagas, waitingRef: n, retryingRef: n / 3} {
		for number := range count {
			req := booking.Request(prefix+order{number}.ref(), order{number})
			if prefix == waitingRef && number%10 == 0 {
				req.Name = "payout"
			}
			requests = append(requests, req)
		}
	}
	if _, err := client.EnqueueMany(ctx, requests); err != nil {
		return err
	}
	return awaitSQL(ctx, pool, `
		SELECT count(*) FILTER (WHERE status = 'stuck') = $1 AND count(*) FILTER (WHERE step = 'approve' AND waiting) = $2
			AND count(*) FILTER (WHERE retrying) = $2 / 3 FROM oxbow.live`, stuckSagas, n)
}

// awaitSQL returns once a query says true.
func awaitSQL(ctx context.Context, pool *pgxpool.Pool, query string, args ...any) error {
	for began := time.Now(); time.Since(began) < 3*stallLimit; time.Sleep(20 * time.Millisecond) {
		var met bool
		if err := pool.QueryRow(ctx, query, args...).Scan(&met); err != nil || met {
			return err
		}
	}
	return fmt.Errorf("still false after %v: %s", 3*stallLimit, query)
}
