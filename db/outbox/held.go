package outbox

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/tracing"
)

// HeldEvent is an event whose last attempt failed. Later events of its key wait
// behind it.
type HeldEvent struct {
	Event
	// Number names the event to [Outbox.Retry] and [Outbox.Discard].
	Number    int64     `json:"number"`
	Attempts  int       `json:"attempts"`
	LastError string    `json:"last_error"`
	FailedAt  time.Time `json:"failed_at"`
	// Parked is set if only an operator can move the event. If not, it is tried
	// again at RetryAt.
	Parked  bool      `json:"parked"`
	RetryAt time.Time `json:"retry_at,omitzero"`

	strikes int
}

const heldColumns = eventColumns + `, payload, attempts, strikes, last_error, failed_at, retry_at IS NULL, retry_at`

func scanHeld(row pgx.CollectableRow) (h HeldEvent, _ error) {
	err := row.Scan(append(h.columns(), &h.Attempts, &h.strikes, &h.LastError, &h.FailedAt, &h.Parked, (*zeronull.Timestamptz)(&h.RetryAt))...)
	return h, err
}

// Page picks part of a list.
type Page struct {
	// After is the Number of the last entry on the page before, or 0.
	After int64
	// Limit defaults to 50, and is at most 500.
	Limit int
}

func (p Page) limit() int { return min(cmp.Or(max(p.Limit, 0), 50), 500) }

// Parked lists the events that wait for an operator, oldest first. Payloads are
// hidden, unless [Config.ShowPayloads] is set.
func (o *Outbox) Parked(ctx context.Context, page Page) ([]HeldEvent, error) {
	return o.held(ctx, page, `retry_at IS NULL`)
}

// Held is [Outbox.Parked] together with the events that are still being retried.
func (o *Outbox) Held(ctx context.Context, page Page) ([]HeldEvent, error) {
	return o.held(ctx, page, `true`)
}

func (o *Outbox) held(ctx context.Context, page Page, condition string) ([]HeldEvent, error) {
	return query(ctx, o, func(row pgx.CollectableRow) (HeldEvent, error) {
		event, err := scanHeld(row)
		if err != nil {
			return event, err
		}
		event.Payload = o.payloadShape().Mask(event.Payload)
		event.LastError = payload.Scrub(event.LastError, nil, len(event.LastError))
		for name := range event.Headers {
			if strings.EqualFold(name, tracing.BaggageHeader) {
				event.Headers[name] = payload.Hidden
			}
		}
		headers, _ := json.Marshal(event.Headers) // cannot fail on strings
		err = json.Unmarshal(payload.ByName.Mask(headers), &event.Headers)
		return event, err
	}, `SELECT `+heldColumns+` FROM {{schema}}.outbox_held WHERE seq > $1 AND `+condition+` ORDER BY seq LIMIT $2`, page.After, page.limit())
}

// MaxCount is where [Outbox.Lag] stops counting, so that it stays quick.
const MaxCount = 100_000

// Lag is how far behind the relay is. A count of [MaxCount] means that or more.
type Lag struct {
	// Waiting counts the events not tried yet, also behind a held one.
	Waiting  int `json:"waiting"`
	Retrying int `json:"retrying"`
	Parked   int `json:"parked"`
	// Oldest is the age of the oldest of all those, or zero.
	Oldest time.Duration `json:"oldest"`
	// Relaying is set while some relay holds the lease.
	Relaying bool `json:"relaying"`
}

const lagSQL = `
SELECT (SELECT count(*) FROM (SELECT FROM {{schema}}.outbox_events LIMIT $1) n),
    (SELECT count(*) FROM (SELECT FROM {{schema}}.outbox_held WHERE retry_at IS NOT NULL LIMIT $1) n),
    (SELECT count(*) FROM (SELECT FROM {{schema}}.outbox_held WHERE retry_at IS NULL LIMIT $1) n),
    greatest(interval '0', clock_timestamp() - least(
        (SELECT min(created_at) FROM {{schema}}.outbox_events), (SELECT min(created_at) FROM {{schema}}.outbox_held))),
    EXISTS (SELECT FROM {{schema}}.outbox_lease WHERE expires_at > now())`

// Lag reports on the committed events that the broker does not have yet. It is
// the same from every process.
func (o *Outbox) Lag(ctx context.Context) (Lag, error) {
	return queryOne(ctx, o, pgx.RowToStructByPos[Lag], lagSQL, MaxCount)
}
