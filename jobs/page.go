package jobs

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/jobs/internal/engine"
)

// Paging picks one page of a list. The zero value is the first page.
type Paging struct {
	// Cursor is the Next of the page before.
	Cursor string
	// Limit defaults to 50, and may be up to 500.
	Limit int
}

// Page is part of a list. Following Next never repeats an item, nor skips one
// that matched all along, whatever is added meanwhile.
type Page[T any] struct {
	Items []T `json:"items"`
	// Next is the cursor of the page after, or empty on the last.
	Next string `json:"next,omitempty"`
	// SearchedTo is set if the page is short, even empty, because the search
	// stopped at that time to stay quick. Next takes it further.
	SearchedTo time.Time `json:"searched_to,omitzero"`
}

const (
	defaultPageSize, maxPageSize = 50, 500
	// searchTime is how long a list keeps starting on more rows for a rare filter.
	searchTime = 80 * time.Millisecond
)

// place is a position in a list's order.
type place struct {
	number int64
	text   string
}

// cursor names the list too, so that one from another list is refused.
func (p place) cursor(list string) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%s %d %s", list, p.number, p.text))
}

var errCursor = fmt.Errorf("%w: the cursor is not from this list; pass the whole of the last page's next, or none for the first page", ErrInvalid)

// open returns where the page starts, which is zero for the first, and its size.
func (p Paging) open(list string) (place, int, error) {
	limit := cmp.Or(p.Limit, defaultPageSize)
	if limit < 1 || limit > maxPageSize {
		return place{}, 0, fmt.Errorf("%w: a page holds 1 to %d items, not %d; follow next for more", ErrLimit, maxPageSize, limit)
	}
	if p.Cursor == "" {
		return place{}, limit, nil
	}
	decoded, decodeErr := base64.RawURLEncoding.DecodeString(p.Cursor)
	rest, ours := strings.CutPrefix(string(decoded), list+" ")
	digits, text, whole := strings.Cut(rest, " ")
	number, numberErr := strconv.ParseUint(digits, 10, 60)
	if decodeErr != nil || numberErr != nil || !ours || !whole {
		return place{}, 0, errCursor
	}
	return place{int64(number), text}, limit, nil
}

// openAtSaga is open for a list in order of saga ID.
func (p Paging) openAtSaga(list string) (string, int, error) {
	after, limit, err := p.open(list)
	if err == nil && p.Cursor != "" && !store.ID(after.text).Valid {
		err = errCursor
	}
	return after.text, limit, err
}

// pageOf cuts items, of which one more than limit were asked for, to a page.
func pageOf[T any](list string, items []T, limit int, at func(T) place) *Page[T] {
	if len(items) <= limit {
		return &Page[T]{Items: append([]T{}, items...)}
	}
	return &Page[T]{Items: items[:limit], Next: at(items[limit-1]).cursor(list)}
}

// searchPage fills a page by calling more, which looks at a bounded number of
// rows and returns the last of them if it gave up there.
func searchPage[T any](list string, limit int, at func(T) place, when func(T) time.Time, more func(want int) ([]T, *T, error)) (*Page[T], error) {
	var items []T
	for began := time.Now(); ; {
		found, reached, err := more(limit + 1 - len(items))
		if err != nil {
			return nil, err
		}
		items = append(items, found...)
		if page := pageOf(list, items, limit, at); reached == nil {
			return page, nil
		} else if time.Since(began) > searchTime {
			page.Next, page.SearchedTo = at(*reached).cursor(list), when(*reached)
			return page, nil
		}
	}
}

// actOf returns who acts in ctx and why, for a change that needs a reason.
func actOf(ctx context.Context, reason string) (store.Act, error) {
	act := store.Act{Author: engine.Named(ctx), Reason: payload.Redact(strings.TrimSpace(reason))}
	if act.Reason == "" {
		return act, fmt.Errorf("%w: give a reason, for the audit log", ErrInvalid)
	}
	return act, nil
}

// acting is actOf with the store.
func (c *Client) acting(ctx context.Context, reason string) (*store.Store, store.Act, error) {
	act, err := actOf(ctx, reason)
	if err != nil {
		return nil, act, err
	}
	db, err := c.engine.Store(ctx)
	if err == nil {
		// The act may turn out to be a repeat, and write nothing.
		err = db.Flush(ctx, db.Direct())
	}
	return db, act, err
}
