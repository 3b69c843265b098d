package participant

import (
	"bytes"
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/saga"
)

// Do runs action once for the request's key, and gives every repeat the same
// answer. The reply is stored as JSON. What action returns decides:
//
//   - nil: its change commits, with the reply.
//   - [saga.Fail]: its change is rolled back, and the refusal and reply are stored.
//   - [saga.Pending]: its change commits, and repeats are pending until [Finish].
//   - any other error: it is rolled back, nothing is stored, and the error comes
//     back marked [saga.NoEffect].
//
// action may run again after a rollback, so it must have no effect outside tx.
// Once the key has been undone, Do returns [ErrUndone].
func Do[Out any](ctx context.Context, g *Guard, req Request, action func(context.Context, pgx.Tx) (Out, error)) (out Out, _ error) {
	if err := req.check(); err != nil {
		return out, err
	}
	return act(ctx, g, req, action)
}

func act[Out any](ctx context.Context, g *Guard, req Request, action func(context.Context, pgx.Tx) (Out, error)) (Out, error) {
	return answerWithKey(ctx, g, req, func(c *claim) (Out, error) { return actOnce(ctx, c, action) })
}

// answerWithKey is withKey for work with a reply, which is withheld if it could not be confirmed.
func answerWithKey[Out any](ctx context.Context, g *Guard, req Request, work func(*claim) (Out, error)) (out Out, _ error) {
	err := g.withKey(ctx, req, func(c *claim) (err error) {
		out, err = work(c)
		return err
	})
	if errors.Is(err, errUnconfirmed) {
		var none Out
		return none, err
	}
	return out, err
}

func actOnce[Out any](ctx context.Context, c *claim, action func(context.Context, pgx.Tx) (Out, error)) (Out, error) {
	if c.seen() {
		return repeat[Out](c)
	}
	var out, none Out
	result := c.run(ctx, func(tx pgx.Tx) (err error) {
		out, err = action(ctx, tx)
		return err
	})
	answer := saga.AnswerOf(result)
	switch answer.Outcome {
	case saga.OutcomeDone, saga.OutcomePending:
	case saga.OutcomeFailed:
		if c.req.MustSucceed {
			return out, result
		}
		// A second transaction costs refusals less than a savepoint would cost
		// every call. A twin that gets in between the two has the last word.
		if err := c.begin(ctx); err != nil {
			return none, err
		}
		if c.seen() {
			return repeat[Out](c)
		}
	default:
		return none, rolledBack(result)
	}
	if err := store(ctx, c, out, answer); err != nil {
		return none, err
	}
	return out, result
}

// seen reports whether the key has, or may have had, a row.
func (c *claim) seen() bool { return c.stored.state != absent || c.purged }

func repeat[Out any](c *claim) (none Out, _ error) {
	switch {
	case c.stored.state == absent:
		return none, ErrPurged
	case c.stored.state != blocked && !bytes.Equal(c.stored.fingerprint, c.req.fingerprint()):
		return none, ErrMismatch
	}
	return replay[Out](c.stored)
}

func store[Out any](ctx context.Context, c *claim, out Out, answer saga.Answer) error {
	r, err := recordOf(c.req.Body, out, answer)
	if err != nil {
		return err
	}
	return c.commit(ctx, r)
}

// Undo runs undo once, with the action's stored reply, if the action took effect
// or is pending. If the action has not arrived, Undo runs nothing and leaves a
// tombstone that refuses it. An error from undo rolls back and is never stored,
// so the undo can be tried again.
func Undo[Out any](ctx context.Context, g *Guard, req Request, undo func(ctx context.Context, tx pgx.Tx, reply Out) error) error {
	if err := req.check(); err != nil {
		return err
	}
	return reverse(ctx, g, req, nil, undo)
}

// reverse hands undo the stored reply or, for an action that the guard still
// holds as pending, the one that settled it, if known.
func reverse[Out any](ctx context.Context, g *Guard, req Request, settled *Out, undo func(context.Context, pgx.Tx, Out) error) error {
	return g.withKey(ctx, req, func(c *claim) error {
		switch c.stored.state {
		case absent:
			if c.purged {
				return ErrPurged
			}
			return c.commit(ctx, record{state: blocked})
		case refused, undone, blocked:
			return nil
		}
		reply, err := decode[Out](c.stored.reply)
		if err != nil {
			return err
		}
		if settled != nil && c.stored.state == pending {
			reply = *settled
		}
		if err := c.run(ctx, func(tx pgx.Tx) error { return undo(ctx, tx, reply) }); err != nil {
			return rolledBack(err)
		}
		return c.commit(ctx, record{state: undone})
	})
}

// Finish gives a pending action its final answer, once. finish gets the reply
// that went with [saga.Pending], and returns the final one or [saga.Fail]. Its
// change commits in both cases, since a refusal has to take back what accepting
// the call did.
//
// If the key is no longer pending, Finish runs nothing and returns its answer,
// which is [ErrUndone] if the undo came first.
func Finish[Out any](ctx context.Context, g *Guard, key string, finish func(ctx context.Context, tx pgx.Tx, accepted Out) (Out, error)) (none Out, _ error) {
	if err := checkKey(key); err != nil {
		return none, err
	}
	return answerWithKey(ctx, g, Request{Key: key}, func(c *claim) (none Out, _ error) {
		if c.stored.state == absent {
			return none, invalid("the guard has no record of the key: only a call that Do left pending can be finished")
		}
		if c.stored.state != pending {
			return replay[Out](c.stored)
		}
		out, err := decode[Out](c.stored.reply)
		if err != nil {
			return none, err
		}
		result := c.run(ctx, func(tx pgx.Tx) (err error) {
			out, err = finish(ctx, tx, out)
			return err
		})
		answer := saga.AnswerOf(result)
		if answer.Outcome != saga.OutcomeDone && answer.Outcome != saga.OutcomeFailed {
			return none, rolledBack(result)
		}
		if err := store(ctx, c, out, answer); err != nil {
			return none, err
		}
		return out, result
	})
}

// Lookup returns the stored answer for the request's key, whatever its Body,
// and changes nothing. The reply is nil if there is none; with a nil error that
// means the action has not committed yet. It fits [saga.Step.Probe].
func Lookup[Out any](ctx context.Context, g *Guard, req Request) (*Out, error) {
	if err := req.check(); err != nil {
		return nil, err
	}
	conn, err := g.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer g.release(conn)
	var c claim
	if err := c.scan(conn.QueryRow(ctx, g.sql.read, req.Key, req.FirstSent)); err != nil {
		return nil, g.trouble("reading the key", err)
	}
	if c.stored.state == absent {
		if c.purged {
			return nil, ErrPurged
		}
		return nil, nil
	}
	if err := g.confirm(ctx, conn); err != nil {
		return nil, err
	}
	out, err := replay[Out](c.stored)
	if c.stored.reply == nil {
		return nil, err
	}
	return &out, err
}
