package engine

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
)

// Refusals that the machine does not make itself.
var (
	ErrUnknownSaga   error = &refusal{"unknown saga", machine.ErrInvalid}
	ErrUnknownSignal error = &refusal{"unknown signal", machine.ErrInvalid}
	ErrShape         error = &refusal{"wrong shape", machine.ErrInvalid}
	ErrEmptyOutput   error = &refusal{"empty output", machine.ErrInvalid}
	ErrLimit         error = &refusal{"over a limit", machine.ErrInvalid}
)

// refusal is a named kind of another error.
type refusal struct {
	text string
	kind error
}

func (r *refusal) Error() string { return r.text }
func (r *refusal) Unwrap() error { return r.kind }

func notFound(id string) error {
	return fmt.Errorf("%w: no saga has the ID %.60q; check the ID, or it may have been pruned", machine.ErrNotFound, id)
}

func withinSize(what string, size, limit int, field string) error {
	if size <= limit {
		return nil
	}
	return fmt.Errorf("%w: the %s is %d bytes and Limits.%s is %d; pass a reference to large data, or raise the limit", ErrLimit, what, size, field, limit)
}

type authorKey struct{}

// WithAuthor says who is acting in ctx.
func WithAuthor(ctx context.Context, author machine.Author) context.Context {
	return context.WithValue(ctx, authorKey{}, machine.Author{Actor: payload.Clean(author.Actor), Via: payload.Clean(author.Via)})
}

// AuthorOf returns who is acting in ctx. The actor is empty if nobody was named.
func AuthorOf(ctx context.Context) machine.Author {
	author, _ := ctx.Value(authorKey{}).(machine.Author)
	if author.Via == "" {
		author.Via = "go"
	}
	return author
}

// rationed keeps a recurring trouble from flooding the log.
type rationed struct{ next atomic.Int64 }

func (r *rationed) allow() bool {
	next, now := r.next.Load(), int64(uptime())
	return now >= next && r.next.CompareAndSwap(next, now+int64(10*time.Second))
}
