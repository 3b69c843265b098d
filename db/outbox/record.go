package outbox

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/tracing"
)

const (
	firstBackoff = 500 * time.Millisecond
	maxErrorText = 2000
	// maxTopics bounds relay.delivered. Forgetting only puts off parking.
	maxTopics = 10_000
	// giveWayAfter is how many leases' time a relay may get nothing through before
	// it lets another try, whose own connection to the broker may be fine.
	giveWayAfter = 3

	recordSQL = `SELECT now() FROM {{schema}}.outbox_record($1, $2, $3)`
)

// failure is one failed attempt, as outbox_record reads it.
type failure struct {
	Key      string `json:"key"`
	Seq      int64  `json:"seq"`
	Attempts int    `json:"attempts"`
	Strikes  int    `json:"strikes"`
	// WaitSeconds is nil to park the event.
	WaitSeconds *float64 `json:"wait_seconds"`
	Error       string   `json:"error"`

	event *HeldEvent
}

// record stores the results of a round, trying until it has or ctx ends.
func (r *relay) record(ctx context.Context, queues []*queue) tally {
	var keys []string
	var seqs []int64
	failures := []failure{}
	for _, q := range queues {
		for i := range q.sent {
			keys, seqs = append(keys, q.events[i].Key), append(seqs, q.events[i].Number)
		}
		if q.err != nil {
			failures = append(failures, r.judge(&q.events[q.sent], q.err))
		}
	}
	round := tally{sent: len(seqs), failed: len(failures)}
	if round == (tally{}) {
		return round
	}
	failed, _ := json.Marshal(failures) // cannot fail on plain fields

	// A relay that is stopping gets a little longer, to save repeats.
	writing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		sleep(writing, r.cfg.Lease)
		cancel()
	})()
	for {
		now, err := fetch(writing, r, pgx.RowTo[time.Time], recordSQL, keys, seqs, string(failed))
		if err == nil {
			r.report(ctx, failures)
			r.learn(queues, round, now[0])
			return round
		}
		r.warn(writing, "recording published events", err)
		if !sleep(ctx, troublePause) {
			return round
		}
	}
}

// judge decides what follows a failed attempt. A failure counts against the
// event only if its topic has worked since its last one, which in an outage it
// has not.
func (r *relay) judge(event *HeldEvent, err error) failure {
	f := failure{
		Key: event.Key, Seq: event.Number, Attempts: event.Attempts + 1, Strikes: event.strikes,
		Error: r.errorText(err, &event.Event), event: event,
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if event.Attempts > 0 && r.delivered[event.Topic].After(event.FailedAt) {
		f.Strikes++
	}
	if f.Strikes < r.cfg.ParkAfter && !errors.Is(err, ErrPoison) {
		longest := min(firstBackoff<<min(event.Attempts, 30), r.cfg.MaxBackoff)
		f.WaitSeconds = new(longest.Seconds() * (1 + rand.Float64()) / 2)
	}
	return f
}

// learn notes which topics work, and gives way if nothing has for long.
func (r *relay) learn(queues []*queue, round tally, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.delivered) > maxTopics {
		clear(r.delivered)
	}
	for _, q := range queues {
		for i := range q.sent {
			r.delivered[q.events[i].Topic] = now
		}
	}
	switch {
	case round.sent > 0:
		r.failingSince = time.Time{}
	case r.failingSince.IsZero():
		r.failingSince = now
	case now.Sub(r.failingSince) > giveWayAfter*r.cfg.Lease:
		r.giveWay()
	}
}

// report logs at most three lines for a round, however many events failed.
func (r *relay) report(ctx context.Context, failures []failure) {
	var parked, stubborn, retried []failure
	for _, f := range failures {
		switch {
		case f.WaitSeconds == nil:
			parked = append(parked, f)
		case f.Attempts > r.cfg.ParkAfter:
			stubborn = append(stubborn, f)
		default:
			retried = append(retried, f)
		}
	}
	about := func(all []failure) []any {
		first := all[0]
		return []any{"events", len(all), "event_id", first.event.ID, "topic", first.event.Topic, "saga_id", first.event.SagaID, "error", first.Error}
	}
	if len(parked) > 0 {
		r.cfg.Logger.ErrorContext(ctx, "outbox: events are parked until an operator retries or discards them", about(parked)...)
	}
	if len(stubborn) > 0 {
		r.cfg.Logger.ErrorContext(ctx, "outbox: events keep failing and hold up their keys; mend the broker, or discard them", about(stubborn)...)
	}
	if len(retried) > 0 {
		r.cfg.Logger.WarnContext(ctx, "outbox: events were not published and will be retried", about(retried)...)
	}
}

// payloadShape says what is secret in a payload, whose Go type is not known here.
func (o *Outbox) payloadShape() *payload.Shape {
	if o.cfg.ShowPayloads {
		return payload.ByName
	}
	return payload.Everything
}

// errorText makes err fit to store and show.
func (o *Outbox) errorText(err error, event *Event) string {
	headers, _ := json.Marshal(event.Headers) // cannot fail on strings
	secrets := append(payload.ByName.Secrets(headers), o.payloadShape().Secrets(event.Payload)...)
	secrets = append(secrets, payload.BaggageSecrets(event.Headers[tracing.BaggageHeader])...)
	return storable(payload.Scrub(err.Error(), secrets, maxErrorText))
}

func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), maxErrorText)], "\x00", ""), "\uFFFD")
}
