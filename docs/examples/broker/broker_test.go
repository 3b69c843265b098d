package broker_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/docs/examples/broker"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

// shop is both services, each on its own database, and JetStream on loopback.
type shop struct {
	t                 *testing.T
	options           server.Options
	nats              *server.Server
	ordersDB, moneyDB *pgxpool.Pool
	box               *outbox.Outbox
	client            *jobs.Client
	checkout          *saga.Definition[broker.Order]
}

func (s *shop) startBroker() {
	var err error
	s.nats, err = server.NewServer(s.options.Clone())
	require.NoError(s.t, err)
	s.nats.Start()
	require.True(s.t, s.nats.ReadyForConnections(time.Minute))
	s.options.Port = s.nats.Addr().(*net.TCPAddr).Port
}

func (s *shop) stopBroker() {
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
}

// openShop has its consumers handle every message twice, as after a lost acknowledgement.
// Its broker acknowledges and drops the first event of each lossy topic, and any copy with the same ID.
func openShop(t *testing.T, lossy ...string) *shop {
	t.Parallel()
	ctx := t.Context()
	s := &shop{t: t, ordersDB: pgtest.Pool(t), moneyDB: pgtest.Pool(t), options: server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, Authorization: rand.Text(), JetStream: true, StoreDir: t.TempDir(), NoSigs: true,
	}}
	require.NoError(t, s.options.ProcessConfigFile("nats.conf"))
	s.startBroker()
	require.True(t, s.nats.JetStreamConfig().SyncAlways)
	t.Cleanup(s.stopBroker)
	conn, err := nats.Connect(s.nats.ClientURL(), nats.Token(s.options.Authorization), nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	bus, err := broker.NewBus(ctx, conn, 1)
	require.NoError(t, err)
	publisher, recheck := outbox.Publisher(bus), 10*time.Minute
	if len(lossy) > 0 {
		var lost sync.Map
		recheck = 200 * time.Millisecond
		publisher = outbox.PublisherFunc(func(ctx context.Context, event outbox.Event) error {
			if first, _ := lost.LoadOrStore(event.Topic, event.ID); first == event.ID && slices.Contains(lossy, event.Topic) {
				return nil
			}
			return bus.Publish(ctx, event)
		})
	}

	payments := broker.Payments{Pool: s.moneyDB, Guard: participant.NewGuard(s.moneyDB, participant.Config{})}
	payments.Outbox, err = outbox.New(s.moneyDB, outbox.Config{})
	require.NoError(t, err)
	require.NoError(t, errors.Join(payments.Guard.Migrate(ctx), payments.Outbox.Migrate(ctx)))
	_, err = s.moneyDB.Exec(ctx, `CREATE TABLE wallets (customer text PRIMARY KEY, cents bigint); INSERT INTO wallets VALUES ('c-1', 1000)`)
	require.NoError(t, err)

	require.NoError(t, migrations.Up(ctx, s.ordersDB, migrations.Config{}))
	_, err = s.ordersDB.Exec(ctx, `CREATE TABLE parcels (order_number text)`)
	require.NoError(t, err)
	guard := participant.NewGuard(s.ordersDB, participant.Config{})
	s.box, err = outbox.New(s.ordersDB, outbox.Config{})
	require.NoError(t, err)
	s.checkout = broker.Checkout(s.ordersDB, guard, s.box, recheck)
	shipping := broker.Shipping(guard)
	s.client, err = jobs.NewClient(s.ordersDB, jobs.Config{Sagas: []saga.Runnable{s.checkout, shipping}})
	require.NoError(t, err)
	require.NoError(t, s.client.Start(ctx))
	t.Cleanup(func() { require.NoError(t, s.client.Stop(context.Background())) })
	orders := broker.Orders{Client: s.client, Shipping: shipping}

	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	check := func(err error) {
		if err != nil && ctx.Err() == nil {
			t.Error(err)
		}
	}
	running.Go(func() { check(s.box.Relay(ctx, publisher)) })
	running.Go(func() { check(payments.Outbox.Relay(ctx, publisher)) })
	for topic, handle := range map[string]func(context.Context, outbox.Event) error{
		broker.TopicCharge: payments.OnCharge, broker.TopicCharged: orders.OnCharged, broker.TopicPaid: orders.OnPaid,
	} {
		running.Go(func() {
			check(bus.Consume(ctx, strings.ReplaceAll(topic, ".", "-"), topic, func(ctx context.Context, event outbox.Event) error {
				// A second reply would hide the loss of the first.
				if err := handle(ctx, event); err != nil || len(lossy) > 0 {
					return err
				}
				err := handle(ctx, event)
				check(err)
				return err
			}))
		})
	}
	pgtest.Eventually(t, "the consumers exist", func() bool {
		info, err := s.nats.Jsz(nil)
		require.NoError(t, err)
		return info.Consumers == 3
	})
	return s
}

func (s *shop) order(n int) string {
	number := fmt.Sprint("order-", n)
	run, err := s.client.Enqueue(s.t.Context(), s.checkout.Request(number, broker.Order{Number: number, Customer: "c-1", Cents: 100}))
	require.NoError(s.t, err)
	return run.ID
}

func (s *shop) wait(id string) *saga.Run {
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*time.Minute)
	defer cancel()
	run, err := s.client.Wait(ctx, id)
	require.NoError(s.t, err)
	return run
}

func (s *shop) lag() outbox.Lag {
	lag, err := s.box.Lag(s.t.Context())
	require.NoError(s.t, err)
	return lag
}

func column[T any](t *testing.T, pool *pgxpool.Pool, sql string) []T {
	rows, _ := pool.Query(t.Context(), sql)
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	require.NoError(t, err)
	return values
}

// requireBooks waits until all is quiet, then checks that exactly the paid orders
// were charged and shipped.
func (s *shop) requireBooks(paid []string) {
	pgtest.Eventually(s.t, "every message is handled", func() bool {
		lag := s.lag()
		left := lag.Waiting + lag.Retrying + lag.Parked
		info, err := s.nats.Jsz(&server.JSzOptions{Accounts: true, Streams: true, Consumer: true})
		require.NoError(s.t, err)
		for _, consumer := range info.AccountDetails[0].Streams[0].Consumer {
			left += int(consumer.NumPending) + consumer.NumAckPending
		}
		return left == 0
	})
	shipments := column[string](s.t, s.ordersDB, `SELECT id::text FROM oxbow.sagas WHERE name = 'shipping'`)
	require.Len(s.t, shipments, len(paid))
	for _, id := range shipments {
		require.NoError(s.t, s.wait(id).Err())
	}
	require.ElementsMatch(s.t, paid, column[string](s.t, s.ordersDB, `SELECT order_number FROM parcels`))
	require.Equal(s.t, []int{1000 - 100*len(paid)}, column[int](s.t, s.moneyDB, `SELECT cents FROM wallets`))
}

func TestEachOrderIsChargedAndShippedOnceThoughEveryMessageRepeats(t *testing.T) {
	s := openShop(t)
	var ids, paid []string
	for n := range 13 {
		ids = append(ids, s.order(n))
	}
	for _, id := range ids {
		if run := s.wait(id); run.Status == saga.Completed {
			paid = append(paid, run.Ref)
		} else {
			require.Equal(t, saga.Compensated, run.Status)
			require.Equal(t, "declined", run.Cause.Code)
		}
	}
	require.Len(t, paid, 10)
	s.requireBooks(paid)
}

func TestACommandOrReplyThatTheBrokerLosesIsSentAgain(t *testing.T) {
	for _, topic := range []string{broker.TopicCharge, broker.TopicCharged} {
		t.Run(topic, func(t *testing.T) {
			s := openShop(t, topic)
			require.NoError(t, s.wait(s.order(1)).Err())
			s.requireBooks([]string{"order-1"})
		})
	}
}

func TestASagaWaitsOutABrokerOutage(t *testing.T) {
	s := openShop(t)
	require.NoError(t, s.wait(s.order(1)).Err())
	s.requireBooks([]string{"order-1"})
	s.stopBroker()
	id := s.order(2)
	pgtest.Eventually(t, "the command fails to go out", func() bool { return s.lag().Retrying == 1 })
	s.startBroker()
	run := s.wait(id)
	require.NoError(t, run.Err())
	require.JSONEq(t, `{"declined":false,"balance":800}`, string(run.Outputs["charge"]))
	s.requireBooks([]string{"order-1", "order-2"})
}

func TestAnEventTooBigForTheBrokerIsParked(t *testing.T) {
	s := openShop(t)
	huge := outbox.Event{Topic: "shop.notes", Payload: []byte(strings.Repeat("1", 1<<20))}
	require.NoError(t, pgx.BeginFunc(t.Context(), s.ordersDB, func(tx pgx.Tx) error { return s.box.Write(t.Context(), tx, huge) }))
	require.NoError(t, s.wait(s.order(1)).Err())
	pgtest.Eventually(t, "it is parked", func() bool { return s.lag().Parked == 1 })
}
