package store

import (
	"context"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/internal/machine"
)

// zeroTime is Go's zero time, which stands for NULL in a result.
const zeroTime = `timestamptz '0001-01-01 00:00:00+00'`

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

// arguments are those of a statement that is put together from fixed parts.
type arguments []any

// add returns the placeholder of a new argument.
func (a *arguments) add(value any) string {
	*a = append(*a, value)
	return "$" + strconv.Itoa(len(*a))
}

// equal is the condition that a column holds text, or none if text is empty.
func (a *arguments) equal(column, text string) string {
	if text == "" {
		return ""
	}
	return " AND " + column + " = " + a.add(storable(text))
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

// args are $1 to $3 of a statement that audits the act.
func (a Act) args(more ...any) []any { return append([]any{a.Actor, a.Via, a.Reason}, more...) }

// auditAct goes on with the action, the subject and the saga's ID.
const auditAct = `INSERT INTO {{schema}}.audit (actor, via, reason, action, subject, saga_id) SELECT $1::text, $2::text, $3::text, `
