package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/saga"
)

// payout takes Parts coins from one account, and gives one to each of as many others.
type payout struct {
	Parts   int    `json:"parts"`
	Account string `json:"account"`
	Review  bool   `json:"review"`
	Decline bool   `json:"decline"`
}

func define(guard *participant.Guard, events *outbox.Outbox) *saga.Definition[payout] {
	book := func(ctx context.Context, tx pgx.Tx, sagaID, key string, amount int) error {
		_, err := tx.Exec(ctx, `INSERT INTO entries VALUES ($1, $2, $3, $4)`, sagaID, key, amount, name)
		return err
	}
	debit := participant.Compensatable(guard, "debit",
		func(ctx context.Context, tx pgx.Tx, c saga.Call[payout]) (int, error) {
			if err := guard.Fence(ctx, tx, c.Locks...); err != nil {
				return 0, err
			}
			return c.Input.Parts, book(ctx, tx, c.SagaID, c.Key, -c.Input.Parts)
		},
		func(ctx context.Context, tx pgx.Tx, u saga.Undo[payout, int]) error {
			return book(ctx, tx, u.SagaID, u.Key, u.Output)
		})
	credit := participant.Compensatable(guard, "credit",
		func(ctx context.Context, tx pgx.Tx, c saga.Call[int]) (int, error) {
			return 1, book(ctx, tx, c.SagaID, c.Key, 1)
		},
		func(ctx context.Context, tx pgx.Tx, u saga.Undo[int, int]) error {
			return book(ctx, tx, u.SagaID, u.Key, -u.Output)
		})
	review := saga.Await("review", time.Hour, func(saga.Call[payout], bool) error { return nil }).
		When(func(c saga.Call[payout]) bool { return c.Input.Review })
	settle := participant.Pivot(guard, "settle", func(ctx context.Context, tx pgx.Tx, c saga.Call[payout]) (int, error) {
		if c.Input.Decline {
			return 0, saga.Fail(errors.New("declined"))
		}
		// What another build stored must add up here.
		sum := -debit.Output(c)
		for _, coin := range credit.Outputs(c) {
			sum += coin
		}
		return sum, book(ctx, tx, c.SagaID, c.Key, sum)
	})
	announce := participant.Retriable(guard, "announce", func(ctx context.Context, tx pgx.Tx, c saga.Call[payout]) (int, error) {
		return 0, events.Write(ctx, tx, outbox.Event{Topic: "paid", Key: c.SagaID, Payload: fmt.Appendf(nil, "%q", c.SagaID)})
	})
	parts := saga.ForEach("parts", func(c saga.Call[payout]) []int { return make([]int, c.Input.Parts) }, credit)
	return saga.Define(*sagaName, 1, debit, parts, review, settle, announce).
		Locks(time.Hour, func(p payout) []string { return []string{p.Account} }).Deadline(*deadline)
}
