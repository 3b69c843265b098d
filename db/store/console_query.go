package store

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/internal/machine"
)

// zeroTime is Go's zero time, which stands for NULL in a result.
const zeroTime = `timestamptz '0001-01-01 00:00:00+00'`

// named are a statement's arguments. One that is missing or left over is an error.
type named = pgx.StrictNamedArgs

// structs returns a statement's rows, whose columns are T's fields in order.
func structs[T any](ctx context.Context, s *Store, statement string, args ...any) (found []T, err error) {
	err = s.brief(ctx, func(batch *pgx.Batch) {
		// Statistics lag behind a backlog, and sorting one to group it is several times slower.
		batch.Queue(`SET LOCAL enable_sort = off`)
		batch.Queue(s.sql(statement), args...).Query(func(rows pgx.Rows) (err error) {
			found, err = pgx.CollectRows(rows, pgx.RowToStructByPos[T])
			return err
		})
	})
	return found, err
}

// storable replaces what Postgres would refuse in text, so that it matches nothing instead.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// Act is who does something, and why.
type Act struct {
	machine.Author
	Reason string
}

// with adds @actor, @via and @reason to the arguments of a statement that audits the act.
func (a Act) with(args named) named {
	args["actor"], args["via"], args["reason"] = a.Actor, a.Via, a.Reason
	return args
}

// auditAct goes on with the action, the subject and the saga's ID.
const auditAct = `INSERT INTO {{schema}}.audit (actor, via, reason, action, subject, saga_id) SELECT @actor::text, @via::text, @reason::text, `
