package outbox

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/internal/payload"
)

// ErrNotHeld means that the event was published or discarded meanwhile, or has
// never failed.
var ErrNotHeld = errors.New("outbox: no such event is held")

// By says who takes a decision and why. Both are required.
type By struct {
	Actor  string `json:"actor"`
	Reason string `json:"reason"`
}

// Action is what an operator did.
type Action string

// The actions.
const (
	Retried   Action = "retried"
	Discarded Action = "discarded"
)

// Decision is the record of an operator's action.
type Decision struct {
	Number int64     `json:"number"`
	At     time.Time `json:"at"`
	Action Action    `json:"action"`
	By
	// Events is how many events it moved. EventID is set if that was one.
	Events  int    `json:"events"`
	EventID string `json:"event_id,omitempty"`
}

const retrySQL = `UPDATE {{schema}}.outbox_held h SET retry_at = now(), strikes = 0`

// Retry has the relay try a held event now, with a fresh budget.
func (o *Outbox) Retry(ctx context.Context, number int64, by By) error {
	return o.decideOne(ctx, Retried, by, retrySQL, number)
}

// RetryParked is [Outbox.Retry] for every parked event. It returns their number.
func (o *Outbox) RetryParked(ctx context.Context, by By) (int, error) {
	return o.decide(ctx, Retried, by, retrySQL+` WHERE retry_at IS NULL`)
}

// Discard gives a held event up, and lets the rest of its key go on. An earlier
// attempt may still have reached the broker. The event stays in the table
// outbox_decisions for [Config.KeepDecisions].
func (o *Outbox) Discard(ctx context.Context, number int64, by By) error {
	return o.decideOne(ctx, Discarded, by, `DELETE FROM {{schema}}.outbox_held h`, number)
}

func (o *Outbox) decideOne(ctx context.Context, action Action, by By, change string, number int64) error {
	moved, err := o.decide(ctx, action, by, change+` WHERE seq = $5`, number)
	if err == nil && moved == 0 {
		return fmt.Errorf("%w under number %d; list the held events again", ErrNotHeld, number)
	}
	return err
}

const decideSQL = `
WITH moved AS (%s RETURNING h.id, CASE WHEN $1::text = 'discarded' THEN to_json(h)::text END AS whole),
noted AS (
    INSERT INTO {{schema}}.outbox_decisions (action, actor, reason, events, event_id, discarded, kept_for)
    SELECT $1, $2, $3, count(*), CASE count(*) WHEN 1 THEN min(id) ELSE '' END, min(whole)::json, make_interval(secs => $4)
    FROM moved HAVING count(*) > 0
)
SELECT count(*) FROM moved`

func (o *Outbox) decide(ctx context.Context, action Action, by By, change string, args ...any) (int, error) {
	actor, reason := strings.TrimSpace(storable(by.Actor)), strings.TrimSpace(storable(payload.Scrub(by.Reason, nil, maxErrorText)))
	if actor == "" || reason == "" {
		return 0, errors.New("outbox: a decision needs an Actor and a Reason; set both")
	}
	args = append([]any{string(action), actor, reason, o.cfg.KeepDecisions.Seconds()}, args...)
	moved, err := queryOne(ctx, o, pgx.RowTo[int], fmt.Sprintf(decideSQL, change), args...)
	if err != nil {
		return 0, err
	}
	if err := o.flush(ctx); err != nil {
		return 0, fmt.Errorf("outbox: the decision may not last, so list the held events again: %w", err)
	}
	return moved, nil
}

// Decisions lists what operators did, newest first.
func (o *Outbox) Decisions(ctx context.Context, page Page) ([]Decision, error) {
	return query(ctx, o, pgx.RowToStructByPos[Decision], `
SELECT number, decided_at, action, actor, reason, events, event_id FROM {{schema}}.outbox_decisions
WHERE $1::bigint = 0 OR number < $1 ORDER BY number DESC LIMIT $2`, page.After, page.limit())
}

const (
	pruneEvery = time.Minute
	pruneBatch = 5000
	pruneSQL   = `
DELETE FROM {{schema}}.outbox_decisions WHERE number = ANY (ARRAY(
    SELECT number FROM {{schema}}.outbox_decisions WHERE decided_at < now() - greatest(kept_for, make_interval(secs => $1)) LIMIT $2))`
	keepSQL = `
UPDATE {{schema}}.outbox_decisions SET kept_for = make_interval(secs => $1) WHERE number = ANY (ARRAY(
    SELECT number FROM {{schema}}.outbox_decisions WHERE kept_for < make_interval(secs => $1) FOR UPDATE SKIP LOCKED))`
)

// keep stops a relay with a shorter Config.KeepDecisions from pruning what this one keeps.
func (o *Outbox) keep(ctx context.Context) {
	for pause := time.Duration(0); sleep(ctx, pause); {
		if pause = troublePause; o.migrated.Load() {
			pause = pruneEvery
			o.warn(ctx, "keeping decisions", o.exec(ctx, keepSQL, o.cfg.KeepDecisions.Seconds()))
		}
	}
}

// prune has only decisions to see to: an event's row goes when it is published.
func (o *Outbox) prune(ctx context.Context) {
	for more := true; more; more = sleep(ctx, pruneEvery) {
		o.warn(ctx, "pruning old decisions", o.exec(ctx, pruneSQL, o.cfg.KeepDecisions.Seconds(), pruneBatch))
	}
}
