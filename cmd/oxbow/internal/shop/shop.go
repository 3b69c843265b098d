// Package shop is the demo: a little shop and travel desk on real tables.
//
// Start with checkout.go, trip.go and basket.go, which are the sagas, and this file,
// which wires them up. provider.go is the other side of an HTTP step. mischief.go
// makes things go wrong, and is the one file not to copy.
package shop

import (
	"context"
	_ "embed"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/remote"
)

//go:embed schema.sql
var tables string

// Shop takes orders and runs their sagas.
type Shop struct {
	Client *jobs.Client

	pool      *pgxpool.Pool
	guard     *participant.Guard
	payments  *remote.Client
	provider  *provider
	mischief  *mischief
	checkouts *saga.Definition[Order]
	trips     *saga.Definition[Trip]
	baskets   *saga.Definition[Basket]
	outages   atomic.Int64
}

// Open sets a shop up in an empty database and starts its workers. seed draws
// the orders and what goes wrong with them.
func Open(ctx context.Context, pool *pgxpool.Pool, seed uint64, logger *slog.Logger) (*Shop, error) {
	if err := migrations.Up(ctx, pool, migrations.Config{}); err != nil {
		return nil, err
	}
	if _, err := pool.Exec(ctx, tables); err != nil {
		return nil, err
	}
	s := &Shop{
		pool: pool, guard: participant.NewGuard(pool, participant.Config{Logger: logger}),
		payments: remote.NewClient(remote.Config{}), mischief: &mischief{seed: seed},
	}
	var err error
	if s.provider, err = startProvider(s.guard, s.mischief, logger); err != nil {
		return nil, err
	}
	s.checkouts, s.trips, s.baskets = s.checkout(), s.trip(), s.basket()
	s.Client, err = jobs.NewClient(pool, jobs.Config{
		Sagas:    []saga.Runnable{s.mischief.haunt(s.checkouts), s.mischief.haunt(s.trips), s.mischief.haunt(s.baskets)},
		Services: map[string]jobs.ServiceConfig{"payments": {Concurrency: 64}},
		Logger:   logger,
	})
	if err == nil {
		err = s.Client.Start(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.provider.Close())
	}
	return s, nil
}

// Close lets calls finish until ctx ends, and stops.
func (s *Shop) Close(ctx context.Context) error {
	return errors.Join(s.Client.Stop(ctx), s.provider.Close())
}

// sale is an order as the shop's own table has it, with its saga.
type sale struct {
	saga.Request
	units, cents int
}

// place stores orders and their sagas in one transaction: both or neither.
func (s *Shop) place(ctx context.Context, sales ...sale) (runs []*saga.Run, err error) {
	rows, requests := make([][]any, len(sales)), make([]saga.Request, len(sales))
	for i, sale := range sales {
		rows[i], requests[i] = []any{sale.Ref, sale.Name, sale.units, sale.cents}, sale.Request
	}
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.CopyFrom(ctx, pgx.Identifier{"shop", "orders"}, []string{"ref", "kind", "units", "cents"}, pgx.CopyFromRows(rows)); err != nil {
			return err
		}
		runs, err = s.Client.EnqueueManyTx(ctx, tx, requests)
		return err
	})
	return runs, err
}

// recordEnding writes a saga's ending on its order. Doing so twice is harmless,
// so it needs no guard.
func recordEnding[In any](s *Shop) func(context.Context, saga.Ended[In]) error {
	return func(ctx context.Context, e saga.Ended[In]) error {
		status := "confirmed"
		if e.Cause != nil {
			status = e.Cause.Code
		}
		_, err := s.pool.Exec(ctx, `UPDATE shop.orders SET status = $2 WHERE ref = $1`, e.Ref, status)
		return err
	}
}

// insert runs a statement that returns a new row's ID. No row is a definite
// refusal with the given code.
func insert(ctx context.Context, tx pgx.Tx, refusal, statement string, args ...any) (made Result, err error) {
	err = tx.QueryRow(ctx, statement, args...).Scan(&made.ID)
	if errors.Is(err, pgx.ErrNoRows) {
		err = saga.FailCode(refusal, errors.New(strings.ReplaceAll(refusal, "_", " ")))
	}
	return made, err
}

// remove is the undo of a step that inserts a row into table.
func remove[In any](table string) func(context.Context, pgx.Tx, saga.Undo[In, Result]) error {
	return func(ctx context.Context, tx pgx.Tx, u saga.Undo[In, Result]) error {
		_, err := tx.Exec(ctx, `DELETE FROM `+table+` WHERE id = $1`, u.Output.ID)
		return err
	}
}
