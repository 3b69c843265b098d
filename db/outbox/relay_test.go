package outbox_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

var errDown = errors.New("no route to the broker")

func TestOrderHoldsWithRacingWritersReplicasAndAFlakyBroker(t *testing.T) {
	eitherWay(t, func(t *testing.T, as func(*broker) outbox.Publisher) {
		cfg := hasty()
		cfg.ParkAfter, cfg.BatchSize, cfg.Lease = 1000, 3, 300*time.Millisecond
		f := setUp(t, cfg)
		var mu sync.Mutex
		random := rand.New(rand.NewPCG(1, 2))
		draw := func(n int) int { mu.Lock(); defer mu.Unlock(); return random.IntN(n) }
		b := &broker{}
		b.refuse = func(_ context.Context, e outbox.Event) error {
			switch draw(12) {
			case 0: // the broker has it, but its answer is lost
				b.mu.Lock()
				defer b.mu.Unlock()
				b.got = append(b.got, e)
				return errDown
			case 1:
				return errDown
			}
			return nil
		}
		stops := []func(){f.relay(as(b)), f.relay(as(b)), f.relay(as(b))}

		_, err := f.pool.Exec(t.Context(), `CREATE TABLE accounts (key text PRIMARY KEY, n int)`)
		require.NoError(t, err)
		const writers, each = 3, 100
		results := make(chan error, writers*each)
		for range writers {
			go func() {
				for range each {
					results <- pgx.BeginFunc(t.Context(), f.pool, func(tx pgx.Tx) error {
						key, n := fmt.Sprint("key-", draw(8)), 0
						err := tx.QueryRow(t.Context(), `INSERT INTO accounts VALUES ($1, 1) ON CONFLICT (key) DO UPDATE SET n = accounts.n + 1 RETURNING n`, key).Scan(&n)
						return errors.Join(err, f.Write(t.Context(), tx, event(key, n)))
					})
				}
			}()
		}
		for i := range writers * each {
			require.NoError(t, <-results)
			if i%50 == 0 {
				stops[0]()
				stops = append(stops[1:], f.relay(as(b)))
			}
		}
		f.drained()
		require.Positive(t, requireInOrder(t, b.events(), writers*each))
	})
}

func TestHealthyReplicasRepeatNothing(t *testing.T) {
	eitherWay(t, func(t *testing.T, as func(*broker) outbox.Publisher) {
		f, b := setUp(t, outbox.Config{Lease: time.Minute}), &broker{}
		f.write(grid(1500, 6)...)
		for range 3 {
			f.relay(as(b))
		}
		f.drained()
		require.Zero(t, requireInOrder(t, b.events(), 9000))
	})
}

func TestARelayThatLostItsLeaseMidRoundCannotBreakOrder(t *testing.T) {
	f, b := setUp(t, outbox.Config{Lease: time.Hour, Timeout: time.Hour}), &broker{}
	f.write(grid(1, 5)...)
	frozen, wake := make(chan struct{}), make(chan struct{})
	freeze := sync.OnceFunc(func() { close(frozen); <-wake })
	stop := f.relay(outbox.PublisherFunc(func(ctx context.Context, e outbox.Event) error {
		freeze()
		return b.Publish(ctx, e)
	}))
	<-frozen
	_, err := f.pool.Exec(t.Context(), `UPDATE oxbow.outbox_lease SET expires_at = now() - interval '1s'`)
	require.NoError(t, err)
	f.relay(b)
	f.drained()
	close(wake)
	f.until("the woken relay publishes", func() bool { return len(b.events()) > 5 })
	stop()
	f.write(event("key-0", 6))
	f.drained()
	requireInOrder(t, b.events(), 6)
	require.True(t, f.lag().Relaying, "the old relay must leave the new one's lease alone")
}

func TestNoConnectionIsHeldAcrossAPublish(t *testing.T) {
	t.Parallel()
	cfg, err := pgxpool.ParseConfig(pgtest.URL(t))
	require.NoError(t, err)
	cfg.MaxConns = 1
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	f := on(t, pool, outbox.Config{})
	b := &broker{refuse: func(ctx context.Context, _ outbox.Event) error { return pool.Ping(ctx) }}
	f.write(grid(5, 2)...)
	f.relay(b)
	f.drained()
	requireInOrder(t, b.events(), 10)
}

func TestAnOutageParksNothing(t *testing.T) {
	eitherWay(t, func(t *testing.T, as func(*broker) outbox.Publisher) {
		cfg := hasty()
		cfg.ParkAfter = 2
		f := setUp(t, cfg)
		var down atomic.Bool
		b := &broker{refuse: func(_ context.Context, e outbox.Event) error {
			if down.Load() && e.Topic == "orders" {
				return errDown
			}
			return nil
		}}
		f.relay(as(b))
		f.write(event("before", 1))
		f.drained()
		down.Store(true)
		f.write(grid(50, 3)...)
		others := 0
		f.until("every key has failed often, while another topic works", func() bool {
			others++
			f.write(outbox.Event{Topic: "other", Payload: []byte("1")})
			require.Zero(t, f.lag().Parked)
			return f.count(`SELECT count(*) FROM oxbow.outbox_held WHERE attempts > 6`) == 50
		})
		require.Equal(t, 50, f.lag().Retrying)
		down.Store(false)
		f.drained()
		requireInOrder(t, b.events(), 151+others)
	})
}

func TestARelayCutOffFromTheBrokerGivesWay(t *testing.T) {
	cfg := hasty()
	cfg.Lease = 500 * time.Millisecond
	f, b := setUp(t, cfg), &broker{}
	f.write(grid(3, 2)...)
	f.relay(outbox.PublisherFunc(func(context.Context, outbox.Event) error { return errDown }))
	f.until("the first relay fails", func() bool { return f.lag().Retrying == 3 })
	f.relay(b)
	f.drained()
	requireInOrder(t, b.events(), 6)
}

// allOrNothing fails a whole batch for one bad event.
type allOrNothing struct {
	*broker
	fail func(n int) []error
}

func (b allOrNothing) PublishBatch(_ context.Context, events []outbox.Event) []error {
	return b.fail(len(events))
}

func TestABrokenBatchLosesNothing(t *testing.T) {
	for name, fail := range map[string]func(int) []error{
		"too few results": func(int) []error { return []error{} },
		"panic":           func(int) []error { panic("oh") },
		"Goexit":          func(int) []error { runtime.Goexit(); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			f, b := setUp(t, hasty()), &broker{}
			f.write(grid(4, 2)...)
			f.relay(allOrNothing{b, fail})
			f.drained()
			require.Zero(t, requireInOrder(t, b.events(), 8))
		})
	}
}

func TestAPublisherThatNeverReturnsHoldsUpOnlyItsKey(t *testing.T) {
	cfg := hasty()
	cfg.Timeout = 200 * time.Millisecond
	f := setUp(t, cfg)
	b := &broker{refuse: func(_ context.Context, e outbox.Event) error {
		if e.Key == "hangs" {
			<-t.Context().Done()
			return errDown
		}
		return nil
	}}
	f.write(append(grid(3, 2), event("hangs", 1))...)
	f.relay(b)
	f.until("only the one is left", func() bool { return f.lag().Waiting == 0 && len(f.held()) == 1 })
	require.Contains(t, f.held()[0].LastError, "no answer within 200ms")
	requireInOrder(t, b.events(), 6)
}

func TestStoppingRecordsWhatWasSentAndBlamesNothing(t *testing.T) {
	f := setUp(t, outbox.Config{Timeout: time.Hour, Lease: time.Minute})
	calling := make(chan struct{})
	b := &broker{refuse: func(ctx context.Context, e outbox.Event) error {
		if string(e.Payload) == "2" {
			close(calling)
			<-ctx.Done()
		}
		return ctx.Err()
	}}
	f.write(grid(1, 3)...)
	stop := f.relay(b)
	<-calling
	stop()
	lag := f.lag()
	require.Equal(t, outbox.Lag{Waiting: 2, Oldest: lag.Oldest}, lag)
}

func TestAFailedWriteIsRetriedWithoutPublishingAgain(t *testing.T) {
	f, b := setUp(t, outbox.Config{Lease: time.Minute}), &broker{}
	_, err := f.pool.Exec(t.Context(), `
CREATE SEQUENCE deletes;
CREATE FUNCTION fail_once() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF nextval('public.deletes') = 1 THEN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(10); END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER fail_once AFTER DELETE ON oxbow.outbox_events EXECUTE FUNCTION fail_once()`)
	require.NoError(t, err)
	f.write(grid(3, 2)...)
	f.relay(b)
	f.drained()
	require.Zero(t, requireInOrder(t, b.events(), 6))
	require.Greater(t, f.count(`SELECT last_value FROM deletes`), 1)
}

func TestNeitherABusyKeyNorRisingKeysStarveTheRest(t *testing.T) {
	f := setUp(t, outbox.Config{BatchSize: 1})
	var rising atomic.Int64
	b := &broker{refuse: func(ctx context.Context, e outbox.Event) error {
		if e.Key[0] != 'z' {
			return nil
		}
		return pgx.BeginFunc(ctx, f.pool, func(tx pgx.Tx) error {
			return f.Write(ctx, tx, event(fmt.Sprintf("z%09d", rising.Add(1)), 1))
		})
	}}
	f.write(append(grid(1, 100), event("quiet", 1), event("z", 1))...)
	f.relay(b)
	f.until("the busy key is through", func() bool { return len(b.payloads("key-0")) >= 100 })
	require.Equal(t, "quiet", b.events()[4].Key)
}

func TestARoundReadsLittleOfALongBacklog(t *testing.T) {
	f := setUp(t, outbox.Config{})
	_, err := f.pool.Exec(t.Context(), `ANALYZE oxbow.outbox_events`) // statistics that say it is empty
	require.NoError(t, err)
	f.write(grid(20, 2000)...)
	tx := f.begin()
	var read int
	_, err = tx.Exec(t.Context(), `
SELECT oxbow.outbox_record(array_agg(key), array_agg(seq), '[]') FROM oxbow.outbox_next('', 'z', 10, 40, 1000000)`)
	require.NoError(t, err)
	require.NoError(t, tx.QueryRow(t.Context(), `
SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relname LIKE 'outbox_events%'`).Scan(&read))
	require.NoError(t, tx.Commit(t.Context()))
	require.Equal(t, 40_000-40, f.lag().Waiting)
	require.Less(t, read, 200)
}

func TestARoundIsBoundedInBytes(t *testing.T) {
	f, b := setUp(t, outbox.Config{}), &broker{}
	big := grid(20, 1)
	for i := range big {
		big[i].Payload = []byte(`"` + strings.Repeat("x", 1<<20-2) + `"`)
	}
	f.write(big...)
	var sizes []int
	stop := f.relay(allOrNothing{b, func(n int) []error { sizes = append(sizes, n); return nil }})
	f.drained()
	stop()
	require.Equal(t, []int{16, 4}, sizes)
}
