package outbox

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// troublePause is the longest pause while broker or database keeps failing.
	troublePause = time.Second
	// queryTimeout frees the relay from a connection that has gone silent.
	queryTimeout = 30 * time.Second
	// eventsPerKey is how many events a full round takes of each key.
	eventsPerKey = 4
	// busyLap is the number of events from which a lap is followed by no pause.
	busyLap = 100
)

// relay is one term as the lease's holder. New events and retries have a loop
// each, so that a retry that hangs delays no new event.
type relay struct {
	*Outbox
	publisher Publisher
	giveWay   func()

	mu sync.Mutex
	// delivered holds, by topic, when an event was last recorded as sent, by the
	// database's clock.
	delivered    map[string]time.Time
	failingSince time.Time
}

// tally counts the results of attempts.
type tally struct{ sent, failed int }

func (t tally) allFailed() bool { return t.sent == 0 && t.failed > 0 }

func (r *relay) relayNew(ctx context.Context) {
	for pause := time.Duration(0); sleep(ctx, pause); {
		began := time.Now()
		lap, err := r.lap(ctx)
		r.warn(ctx, "reading events", err)
		switch {
		case err != nil || lap.allFailed():
			pause = r.longer(pause)
		case lap.sent == 0:
			pause = max(r.cfg.PollInterval, min(time.Since(began), troublePause))
		case lap.sent < busyLap:
			pause = r.cfg.PollInterval / 10
		default:
			pause = 0
		}
	}
}

func (r *relay) longer(pause time.Duration) time.Duration {
	return max(r.cfg.PollInterval, min(2*pause, troublePause))
}

const (
	eventColumns = `seq, created_at, version, key, id, topic, saga_id, step_key, headers`

	lastKeySQL = `SELECT coalesce(max(key), '') FROM {{schema}}.outbox_events`
	nextSQL    = `SELECT ` + eventColumns + `, payload FROM {{schema}}.outbox_next($1, $2, $3, $4, $5)`
	dueSQL     = `
SELECT ` + heldColumns + ` FROM (
    SELECT *, sum(octet_length(payload)) OVER (ORDER BY retry_at ROWS UNBOUNDED PRECEDING) - octet_length(payload) AS bytes_before
    FROM (SELECT * FROM {{schema}}.outbox_held WHERE retry_at <= now() ORDER BY retry_at LIMIT $1) due
) due WHERE bytes_before < $2`
)

// lap gives each key with events one turn. It keeps no position between laps, so
// an event that commits late is simply found by the next. Its end is fixed at
// the start, or keys that keep rising would starve the lower ones.
func (r *relay) lap(ctx context.Context) (total tally, _ error) {
	last, err := fetch(ctx, r, pgx.RowTo[string], lastKeySQL)
	if err != nil {
		return total, err
	}
	for after := ""; after != last[0] && ctx.Err() == nil; {
		events, err := r.take(ctx, scanEvent, nextSQL, after, last[0], r.cfg.BatchSize, eventsPerKey*r.cfg.BatchSize, maxBytes)
		if err != nil || len(events) == 0 {
			return total, err
		}
		queues := byKey(events)
		if publisher, ok := r.publisher.(BatchPublisher); ok {
			r.publishBatches(ctx, publisher, queues)
		} else {
			r.publishEach(ctx, queues)
		}
		round := r.record(ctx, queues)
		total.sent, total.failed = total.sent+round.sent, total.failed+round.failed
		for _, q := range queues {
			if q.started() {
				after = q.events[0].Key
			}
		}
		if round.allFailed() {
			sleep(ctx, r.cfg.PollInterval)
		}
	}
	return total, nil
}

func (r *relay) retryHeld(ctx context.Context) {
	for pause := time.Duration(0); sleep(ctx, pause); {
		events, err := r.take(ctx, scanHeld, dueSQL, r.cfg.BatchSize, maxBytes)
		r.warn(ctx, "reading events to retry", err)
		queues := byKey(events)
		r.publishEach(ctx, queues)
		switch round := r.record(ctx, queues); {
		case err != nil || round.allFailed():
			pause = r.longer(pause)
		case round.sent == 0:
			pause = 4 * r.cfg.PollInterval
		default:
			pause = 0
		}
	}
}

// take reads events to publish, and waits until they are durable. A commit shows
// before that if its wait for the standby was cancelled, or it did not wait.
func (r *relay) take(ctx context.Context, scan pgx.RowToFunc[HeldEvent], sql string, args ...any) ([]HeldEvent, error) {
	events, err := fetch(ctx, r, scan, sql, args...)
	if err != nil || len(events) == 0 {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	if err := r.flush(ctx); err != nil {
		return nil, err
	}
	return events, nil
}

func fetch[T any](ctx context.Context, r *relay, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	return query(ctx, r.Outbox, scan, sql, args...)
}

// columns lists where eventColumns and the payload go.
func (h *HeldEvent) columns() []any {
	return []any{&h.Number, &h.CreatedAt, &h.Version, &h.Key, &h.ID, &h.Topic, &h.SagaID, &h.StepKey, &h.Headers, (*[]byte)(&h.Payload)}
}

func scanEvent(row pgx.CollectableRow) (event HeldEvent, _ error) {
	err := row.Scan(event.columns()...)
	return event, err
}
