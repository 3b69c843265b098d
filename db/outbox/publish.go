package outbox

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oxbow/oxbow/internal/usercode"
)

// Publisher hands events to a broker.
type Publisher interface {
	// Publish returns nil only once the broker has the event for good. It is
	// called concurrently, for different keys.
	Publish(ctx context.Context, event Event) error
}

// BatchPublisher is a [Publisher] that can send many events in one round trip.
// Retries still go through Publish, so that a bad event cannot sink others twice.
type BatchPublisher interface {
	Publisher
	// PublishBatch returns nil if the broker has every event, or else one result
	// for each. No two events share a key, so any order will do.
	PublishBatch(ctx context.Context, events []Event) []error
}

// PublisherFunc makes a function a [Publisher].
type PublisherFunc func(ctx context.Context, event Event) error

// Publish calls f.
func (f PublisherFunc) Publish(ctx context.Context, event Event) error { return f(ctx, event) }

// ErrPoison, wrapped in a publisher's error, says that the broker will never
// take this event as things stand. The event is parked at once.
var ErrPoison = errors.New("the event cannot be published")

// roundTime is how long a round goes on starting calls. It keeps one busy key
// from holding up the rest, and bounds what a crash repeats.
const roundTime = 250 * time.Millisecond

// queue is the events of one key in one round, and how far they got.
type queue struct {
	events []HeldEvent
	sent   int
	err    error // why events[sent] failed
}

func (q *queue) open() bool    { return q.err == nil && q.sent < len(q.events) }
func (q *queue) started() bool { return q.err != nil || q.sent > 0 }

// note takes the result for the next event. Being interrupted is no failure.
func (q *queue) note(ctx context.Context, err error) {
	if err == nil {
		q.sent++
	} else if ctx.Err() == nil {
		q.err = err
	}
}

func byKey(events []HeldEvent) []*queue {
	var queues []*queue
	for start, end := 0, 0; start < len(events); start = end {
		for end < len(events) && events[end].Key == events[start].Key {
			end++
		}
		queues = append(queues, &queue{events: events[start:end]})
	}
	return queues
}

func (r *relay) publishEach(ctx context.Context, queues []*queue) {
	var workers sync.WaitGroup
	var taken atomic.Int64
	end := time.Now().Add(roundTime)
	for range min(r.cfg.Concurrency, len(queues)) {
		workers.Go(func() {
			for inTime := true; inTime; {
				i := int(taken.Add(1)) - 1
				if i >= len(queues) {
					return
				}
				for q := queues[i]; inTime && q.open(); inTime = ctx.Err() == nil && time.Now().Before(end) {
					event := q.events[q.sent].Event
					q.note(ctx, r.call(ctx, func(ctx context.Context) error { return r.publisher.Publish(ctx, event) }))
				}
			}
		})
	}
	workers.Wait()
}

// publishBatches sends the first event of every key, then the second, and so on.
// An event is never in flight before the broker has the one ahead of it.
func (r *relay) publishBatches(ctx context.Context, publisher BatchPublisher, queues []*queue) {
	end := time.Now().Add(roundTime)
	for inTime := true; inTime && len(queues) > 0; inTime = ctx.Err() == nil && time.Now().Before(end) {
		batch := make([]Event, len(queues))
		for i, q := range queues {
			batch[i] = q.events[q.sent].Event
		}
		var results []error
		err := r.call(ctx, func(ctx context.Context) error {
			given := publisher.PublishBatch(ctx, batch)
			if given != nil && len(given) != len(batch) {
				return fmt.Errorf("PublishBatch gave %d results for %d events; return one for each, or nil", len(given), len(batch))
			}
			for _, err := range given {
				results = append(results, usercode.Error(err))
			}
			return nil
		})
		var open []*queue
		for i, q := range queues {
			if err == nil && results != nil {
				q.note(ctx, results[i])
			} else {
				q.note(ctx, err)
			}
			if q.open() {
				open = append(open, q)
			}
		}
		queues = open
	}
}

// callGrace lets a publisher whose context has ended say what it got through.
const callGrace = time.Second

// call outlives a publisher that panics or ignores its context.
func (r *relay) call(ctx context.Context, publish func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, r.cfg.Timeout)
	defer cancel()
	result := make(chan error, 1)
	go func() {
		err := errors.New("the publisher ended its goroutine without returning")
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("the publisher panicked: %s", usercode.Text(p))
			}
			result <- err
		}()
		err = usercode.Error(publish(ctx))
	}()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-result:
		return err
	case <-time.After(callGrace):
		return fmt.Errorf("the publisher gave no answer within %v", r.cfg.Timeout)
	}
}
