package outbox_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

var operator = outbox.By{Actor: "on-call", Reason: "the broker is mended"}

type fixture struct {
	*outbox.Outbox
	t    *testing.T
	pool *pgxpool.Pool
}

func setUp(t *testing.T, cfg outbox.Config) *fixture {
	t.Parallel()
	return on(t, pgtest.Pool(t), cfg)
}

func on(t *testing.T, pool *pgxpool.Pool, cfg outbox.Config) *fixture {
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.NewTextHandler(t.Output(), nil)))
	box, err := outbox.New(pool, cfg)
	require.NoError(t, err)
	require.NoError(t, box.Migrate(t.Context()))
	return &fixture{box, t, pool}
}

// hasty retries at once, and says nothing of it.
func hasty() outbox.Config {
	return outbox.Config{MaxBackoff: time.Millisecond, PollInterval: 5 * time.Millisecond, ParkAfter: 3, Logger: slog.New(slog.DiscardHandler)}
}

// event is the nth of its key.
func event(key string, n int) outbox.Event {
	return outbox.Event{Topic: "orders", Key: key, Payload: json.RawMessage(strconv.Itoa(n))}
}

// grid is events 1 to each, for each of so many keys.
func grid(keys, each int) []outbox.Event {
	var events []outbox.Event
	for n := 1; n <= each; n++ {
		for key := range keys {
			events = append(events, event(fmt.Sprint("key-", key), n))
		}
	}
	return events
}

func (f *fixture) write(events ...outbox.Event) {
	f.t.Helper()
	require.NoError(f.t, pgx.BeginFunc(f.t.Context(), f.pool, func(tx pgx.Tx) error { return f.Write(f.t.Context(), tx, events...) }))
}

// begin writes events in a transaction that it leaves open.
func (f *fixture) begin(events ...outbox.Event) pgx.Tx {
	f.t.Helper()
	tx, err := f.pool.Begin(f.t.Context())
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = tx.Rollback(context.Background()) })
	require.NoError(f.t, f.Write(f.t.Context(), tx, events...))
	return tx
}

func (f *fixture) relay(publisher outbox.Publisher) (stop func()) {
	ctx, cancel := context.WithCancel(f.t.Context())
	ended := make(chan error, 1)
	go func() { ended <- f.Relay(ctx, publisher) }()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(f.t, <-ended)
	})
	f.t.Cleanup(stop)
	return stop
}

func (f *fixture) lag() outbox.Lag {
	f.t.Helper()
	lag, err := f.Lag(f.t.Context())
	require.NoError(f.t, err)
	return lag
}

func (f *fixture) drained() {
	f.t.Helper()
	f.until("the outbox is empty", func() bool { lag := f.lag(); return lag.Waiting+lag.Retrying+lag.Parked == 0 })
}

func (f *fixture) held() []outbox.HeldEvent {
	f.t.Helper()
	held, err := f.Held(f.t.Context(), outbox.Page{Limit: 500})
	require.NoError(f.t, err)
	return held
}

func (f *fixture) count(sql string) (n int) {
	f.t.Helper()
	require.NoError(f.t, f.pool.QueryRow(f.t.Context(), sql).Scan(&n))
	return n
}

func (f *fixture) until(what string, condition func() bool) {
	f.t.Helper()
	pgtest.Eventually(f.t, what, condition)
}

// broker keeps what it is sent, unless refuse objects.
type broker struct {
	refuse func(context.Context, outbox.Event) error

	mu  sync.Mutex
	got []outbox.Event
}

func (b *broker) Publish(ctx context.Context, e outbox.Event) error {
	if b.refuse != nil {
		if err := b.refuse(ctx, e); err != nil {
			return err
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.got = append(b.got, e)
	return nil
}

func (b *broker) events() []outbox.Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.got)
}

// payloads lists what arrived under key.
func (b *broker) payloads(key string) (payloads []string) {
	for _, e := range b.events() {
		if e.Key == key {
			payloads = append(payloads, string(e.Payload))
		}
	}
	return payloads
}

// batches takes each batch back to front, as a broker may.
type batches struct{ *broker }

func (b batches) PublishBatch(ctx context.Context, events []outbox.Event) []error {
	results := make([]error, len(events))
	for i, e := range slices.Backward(events) {
		results[i] = b.Publish(ctx, e)
	}
	return results
}

// eitherWay runs test with a plain publisher and with a batch publisher.
func eitherWay(t *testing.T, test func(t *testing.T, as func(*broker) outbox.Publisher)) {
	t.Parallel()
	t.Run("singly", func(t *testing.T) { test(t, func(b *broker) outbox.Publisher { return b }) })
	t.Run("in batches", func(t *testing.T) { test(t, func(b *broker) outbox.Publisher { return batches{b} }) })
}

// requireInOrder checks that, repeats of an ID aside, got holds total events and
// each key's count up from 1. It returns the number of repeats.
func requireInOrder(t *testing.T, got []outbox.Event, total int) (repeats int) {
	t.Helper()
	first, reached := map[string]outbox.Event{}, map[string]int{}
	for _, e := range got {
		if original, repeat := first[e.ID]; repeat {
			require.Equal(t, original, e)
			continue
		}
		first[e.ID] = e
		reached[e.Key]++
		require.Equal(t, strconv.Itoa(reached[e.Key]), string(e.Payload), "the next event of %s", e.Key)
	}
	require.Equal(t, total, len(first), "distinct events")
	return len(got) - total
}
