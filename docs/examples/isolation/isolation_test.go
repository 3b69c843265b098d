package isolation

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// stage runs sagas that stop at a "verdict" step, so that a test can interleave them.
type stage struct {
	*testing.T
	pool   *pgxpool.Pool
	guard  *participant.Guard
	client *jobs.Client
}

// withAndWithout plays one story twice: with the remedy, and without it.
func withAndWithout(t *testing.T, story func(s *stage, remedy bool)) {
	t.Parallel()
	for name, remedy := range map[string]bool{"with the remedy": true, "without it": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool := clienttest.Pool(t)
			s := &stage{T: t, pool: pool, guard: participant.NewGuard(pool, participant.Config{})}
			s.exec(Tables + `; INSERT INTO accounts VALUES ('a', 100); INSERT INTO seats (id) VALUES ('1A'); INSERT INTO orders VALUES ('o', 'pending')`)
			story(s, remedy)
		})
	}
}

func verdict[In any]() *saga.Step[In, bool] {
	return saga.Await("verdict", time.Hour, func(_ saga.Call[In], yes bool) error {
		if !yes {
			return errors.New("declined")
		}
		return nil
	})
}

func (s *stage) start(sagas ...saga.Runnable) {
	s.client = clienttest.Start(s, s.pool, clienttest.Sagas(sagas...))
}

// begin starts a saga and returns once it has reached step.
func (s *stage) begin(req saga.Request, step string) string {
	id := clienttest.Enqueue(s, s.client, req)
	clienttest.Until(s, s.client, id, "it reaches "+step, func(*saga.Run) bool {
		return clienttest.Count(s, s.pool, `SELECT count(*) FROM oxbow.live WHERE id = $1 AND step = $2`, id, step) == 1
	})
	return id
}

func (s *stage) finish(id string, yes bool, want saga.Status) {
	require.NoError(s, s.client.Signal(s.Context(), id, "verdict", yes))
	clienttest.Wait(s, s.client, id, want)
}

func (s *stage) exec(statement string) {
	_, err := s.pool.Exec(s.Context(), statement)
	require.NoError(s, err)
}

func (s *stage) expect(query, want string) {
	var got string
	require.NoError(s, s.pool.QueryRow(s.Context(), query).Scan(&got))
	require.Equal(s, want, got)
}

const balance = `SELECT balance::text FROM accounts`

func pick[T any](remedy bool, with, without T) T {
	if remedy {
		return with
	}
	return without
}

func TestASemanticLockPreventsAnOverdraft(t *testing.T) {
	withAndWithout(t, func(s *stage, remedy bool) {
		withdraw := Withdraw(s.guard, verdict[Payment]())
		withdraw = pick(remedy, OneAtATime(withdraw), withdraw)
		s.start(withdraw)
		first := s.begin(withdraw.Request("1", Payment{"a", 80}), "verdict")
		second := s.begin(withdraw.Request("2", Payment{"a", 80}), pick(remedy, saga.LocksStep, "verdict"))
		require.NoError(s, s.client.Signal(s.Context(), second, "verdict", true))
		s.finish(first, true, saga.Completed)
		clienttest.Wait(s, s.client, second, pick(remedy, saga.Compensated, saga.Completed))
		s.expect(balance, pick(remedy, "20", "-60"))
	})
}

func TestAVersionCheckPreventsSellingASeatTwice(t *testing.T) {
	withAndWithout(t, func(s *stage, remedy bool) {
		hold := Hold(s.guard)
		blind := participant.Pivot(s.guard, "confirm", func(ctx context.Context, tx pgx.Tx, c saga.Call[Booking]) (string, error) {
			_, err := tx.Exec(ctx, `UPDATE seats SET sold_to = $2 WHERE id = $1`, c.Input.Seat, c.Input.Guest)
			return c.Input.Seat, err
		})
		book := saga.Define("book", 1, hold, verdict[Booking](), pick(remedy, Confirm(s.guard, hold), blind))
		s.start(book)
		slow := s.begin(book.Request("slow", Booking{"1A", "slow"}), "verdict")
		clienttest.Run(s, s.client, book.Request("early", Booking{"1A", "early"}), saga.Compensated)
		s.exec(`UPDATE seats SET held_until = held_until - interval '11 minutes'`)
		s.finish(s.begin(book.Request("quick", Booking{"1A", "quick"}), "verdict"), true, saga.Completed)
		s.finish(slow, true, pick(remedy, saga.Compensated, saga.Completed))
		s.expect(`SELECT sold_to FROM seats`, pick(remedy, "quick", "slow"))
	})
}

func TestACommutativeUndoKeepsAnotherSagasUpdate(t *testing.T) {
	withAndWithout(t, func(s *stage, remedy bool) {
		restoring := participant.Compensatable(s.guard, "credit", credit, func(ctx context.Context, tx pgx.Tx, u saga.Undo[Payment, int]) error {
			_, err := tx.Exec(ctx, `UPDATE accounts SET balance = $2 WHERE id = $1`, u.Input.Account, u.Output-u.Input.Amount)
			return err
		})
		deposit := saga.Define("deposit", 1, pick(remedy, Credit(s.guard), restoring), verdict[Payment]())
		s.start(deposit)
		undone := s.begin(deposit.Request("1", Payment{"a", 10}), "verdict")
		s.finish(s.begin(deposit.Request("2", Payment{"a", 50}), "verdict"), true, saga.Completed)
		s.finish(undone, false, saga.Compensated)
		s.expect(balance, pick(remedy, "150", "100"))
	})
}

func TestCreditingLastKeepsUnpaidMoneyFromBeingSpent(t *testing.T) {
	withAndWithout(t, func(s *stage, remedy bool) {
		decline := make(chan struct{})
		charge := func(ctx context.Context, _ saga.Call[Payment]) (string, error) {
			select {
			case <-decline:
				return "", saga.Fail(errors.New("card declined"))
			case <-ctx.Done():
				return "", ctx.Err()
			}
		}
		topUp := pick(remedy, TopUp(s.guard, charge), saga.Define("top-up", 1, Credit(s.guard), saga.Pivot("charge", charge)))
		withdraw := Withdraw(s.guard, saga.NoUndo("approve", func(context.Context, saga.Call[Payment]) (bool, error) { return true, nil }))
		s.start(topUp, withdraw)
		id := s.begin(topUp.Request("1", Payment{"a", 50}), "charge")
		clienttest.Run(s, s.client, withdraw.Request("1", Payment{"a", 150}), pick(remedy, saga.Compensated, saga.Completed))
		close(decline)
		clienttest.Wait(s, s.client, id, saga.Compensated)
		s.expect(balance, pick(remedy, "100", "-50"))
	})
}

func TestRereadingKeepsACancelledOrderCancelled(t *testing.T) {
	withAndWithout(t, func(s *stage, remedy bool) {
		blind := participant.Pivot(s.guard, "approve", func(ctx context.Context, tx pgx.Tx, c saga.Call[string]) (string, error) {
			_, err := tx.Exec(ctx, `UPDATE orders SET status = 'approved' WHERE id = $1`, c.Input)
			return "approved", err
		})
		review := saga.Define("review", 1, verdict[string](), pick(remedy, Approve(s.guard), blind))
		s.start(review)
		id := s.begin(review.Request("1", "o"), "verdict")
		s.exec(`UPDATE orders SET status = 'cancelled'`)
		s.finish(id, true, pick(remedy, saga.Compensated, saga.Completed))
		s.expect(`SELECT status FROM orders`, pick(remedy, "cancelled", "approved"))
	})
}
