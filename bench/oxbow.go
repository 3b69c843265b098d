package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

// ownConnections is what a started client opens beside its pool. They come out
// of the same allowance as the peer's.
const ownConnections = 7

// oxbowContender has nothing to tune: it runs on default settings.
var oxbowContender = contender{name: "Oxbow", tunings: func(workload) []tuning {
	return []tuning{{label: "defaults", open: openOxbow}}
}}

var errorLog = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))

type oxbowRunner struct {
	*jobs.Client
	pool     *pgxpool.Pool
	checkout *saga.Definition[order]
	setAside []*pgxpool.Conn
}

func openOxbow(ctx context.Context, pool *pgxpool.Pool, s *shop) (runner, error) {
	if err := migrations.Up(ctx, pool, migrations.Config{}); err != nil {
		return nil, err
	}
	r := &oxbowRunner{pool: pool, checkout: saga.Define("checkout", 1, checkoutSteps(pool, s)...)}
	var err error
	if r.Client, err = jobs.NewClient(pool, jobs.Config{Sagas: []saga.Runnable{r.checkout}, Logger: errorLog}); err != nil {
		return nil, err
	}
	return r, nil
}

func checkoutSteps(pool *pgxpool.Pool, s *shop) (nodes []saga.Node[order]) {
	guard := participant.NewGuard(pool, participant.Config{})
	for i, name := range steps {
		doTx := func(ctx context.Context, tx pgx.Tx, c saga.Call[order]) (receipt, error) {
			out, err := s.do(ctx, execOn(tx), c.Input, i)
			if errors.Is(err, errRefused) {
				err = saga.Fail(err)
			}
			return out, err
		}
		undoTx := func(ctx context.Context, tx pgx.Tx, u saga.Undo[order, receipt]) error {
			return s.undo(ctx, execOn(tx), u.Input, i)
		}
		do := func(ctx context.Context, c saga.Call[order]) (receipt, error) { return doTx(ctx, nil, c) }
		undo := func(ctx context.Context, u saga.Undo[order, receipt]) error { return undoTx(ctx, nil, u) }

		switch {
		case !s.guarded:
			nodes = append(nodes, plainStep(i, name, do, undo))
		case i < pivot:
			nodes = append(nodes, participant.Compensatable(guard, name, doTx, undoTx))
		case i == pivot:
			nodes = append(nodes, participant.Pivot(guard, name, doTx))
		default:
			nodes = append(nodes, participant.Retriable(guard, name, doTx))
		}
	}
	return nodes
}

// plainStep is the ith of the shop's steps.
func plainStep[In, Out any](i int, name string, do func(context.Context, saga.Call[In]) (Out, error), undo func(context.Context, saga.Undo[In, Out]) error) *saga.Step[In, Out] {
	switch {
	case i < pivot:
		return saga.Compensatable(name, do, undo)
	case i == pivot:
		return saga.Pivot(name, do)
	}
	return saga.Retriable(name, do)
}

func execOn(tx pgx.Tx) execFunc {
	if tx == nil {
		return nil
	}
	return func(ctx context.Context, sql string, args ...any) error {
		_, err := tx.Exec(ctx, sql, args...)
		return err
	}
}

func (r *oxbowRunner) Start(ctx context.Context) error {
	for range ownConnections {
		conn, err := r.pool.Acquire(ctx)
		if err != nil {
			return err
		}
		r.setAside = append(r.setAside, conn)
	}
	return r.Client.Start(ctx)
}

func (r *oxbowRunner) Enqueue(ctx context.Context, orders []order) error {
	requests := make([]saga.Request, len(orders))
	for i, o := range orders {
		requests[i] = r.checkout.Request(o.ref(), o)
	}
	_, err := r.EnqueueMany(ctx, requests)
	return err
}

func (r *oxbowRunner) EnqueueTx(ctx context.Context, tx pgx.Tx, o order) error {
	_, err := r.Client.EnqueueTx(ctx, tx, r.checkout.Request(o.ref(), o))
	return err
}

func (r *oxbowRunner) Run(ctx context.Context, o order) (ending, error) {
	run, err := r.Client.Enqueue(ctx, r.checkout.Request(o.ref(), o))
	if err == nil {
		run, err = r.Wait(ctx, run.ID)
	}
	if err != nil {
		return "", err
	}
	return ending(run.Status), nil
}

func (r *oxbowRunner) Busy(ctx context.Context) (busy bool, err error) {
	err = r.pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM oxbow.live)").Scan(&busy)
	return busy, err
}

func (r *oxbowRunner) Endings(ctx context.Context) (map[int]ending, error) {
	endings := map[int]ending{}
	var ref, status string
	rows, _ := r.pool.Query(ctx, `
		SELECT ref, coalesce(status, 'unfinished') FROM oxbow.sagas s LEFT JOIN oxbow.ended USING (id) WHERE ref LIKE 'order-%'`)
	_, err := pgx.ForEachRow(rows, []any{&ref, &status}, func() error {
		number, err := strconv.Atoi(strings.TrimPrefix(ref, "order-"))
		endings[number] = ending(status)
		return err
	})
	return endings, err
}

func (r *oxbowRunner) Stop(ctx context.Context) error {
	for _, conn := range r.setAside {
		conn.Release()
	}
	return r.Client.Stop(ctx)
}
