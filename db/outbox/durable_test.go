package outbox_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/internal/postgres"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

func refusing(err error) *broker {
	return &broker{refuse: func(context.Context, outbox.Event) error { return err }}
}

// park leaves one event parked, and returns its number.
func (f *fixture) park() int64 {
	f.write(event("parked", 1))
	defer f.relay(refusing(outbox.ErrPoison))()
	f.until("it is parked", func() bool { return f.lag().Parked == 1 })
	return f.held()[0].Number
}

func TestEventsAndDecisionsSurviveACrashWithSynchronousCommitOff(t *testing.T) {
	t.Parallel()
	server := pgtest.Server(t, postgres.Options{Settings: pgtest.LazyWAL()})
	f := on(t, pgtest.Connect(t, server.URL), hasty())
	number := f.park()
	_, err := f.pool.Exec(t.Context(), `CHECKPOINT`)
	require.NoError(t, err)
	crash := func() {
		require.NoError(t, server.Restart(t.Context()))
		f.pool.Reset()
	}
	f.write(event("a", 1))
	crash()
	require.Equal(t, 1, f.lag().Waiting)

	require.NoError(t, f.Discard(t.Context(), number, operator))
	crash()
	require.Zero(t, f.lag().Parked)
}

func TestAnEventIsNotPublishedWhileTheSynchronousStandbyLacksIt(t *testing.T) {
	t.Parallel()
	url := pgtest.Server(t, postgres.Options{}).URL
	cfg, b := hasty(), &broker{}
	cfg.Lease = time.Hour // so that the relay's only commits are for events
	f := on(t, pgtest.Connect(t, url), cfg)
	f.relay(b)
	f.until("the relay leads", func() bool { return f.lag().Relaying })

	standby := pgtest.LoseStandby(t, url)
	require.NoError(t, standby.Interrupt(func() error {
		return pgx.BeginFunc(t.Context(), f.pool, func(tx pgx.Tx) error { return f.Write(t.Context(), tx, event("a", 1)) })
	}))
	cancelled := 0
	f.until("the relay has waited in vain", func() bool { cancelled += standby.CancelWaits(); return cancelled >= 3 || len(b.events()) > 0 })
	require.Empty(t, b.events())
	standby.Excuse()
	f.drained()
	require.Len(t, b.events(), 1)
}

func TestARelayReplacesConnectionsThatRefuseWrites(t *testing.T) {
	t.Parallel()
	var stale atomic.Bool
	url := pgtest.URL(t)
	poolCfg, err := pgxpool.ParseConfig(url)
	require.NoError(t, err)
	pgtest.StaleDNS(&stale)(poolCfg)
	pool, err := pgxpool.NewWithConfig(t.Context(), poolCfg)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	writer, relay, b := on(t, pgtest.Connect(t, url), hasty()), on(t, pool, hasty()), &broker{}
	relay.relay(b)
	writer.until("the relay leads", func() bool { return writer.lag().Relaying })

	stale.Store(true)
	pool.Reset()
	writer.write(event("a", 1))
	before := pool.Stat().AcquireCount()
	writer.until("the relay has tried", func() bool { return pool.Stat().AcquireCount() > before+10 })
	stale.Store(false)
	writer.drained()
	require.Equal(t, 0, writer.count(`SELECT count(*) FROM oxbow.outbox_held`))
	require.NotEmpty(t, b.events())
}

type panickyError struct{}

func (e panickyError) Error() string { panic(e) }

type exitingError struct{}

func (exitingError) Error() string { runtime.Goexit(); return "" }

type circularError struct{}

func (circularError) Error() string   { return "round and round" }
func (e circularError) Unwrap() error { return e }

func TestAPublisherWhoseErrorCannotBeReadOnlyHoldsItsEvent(t *testing.T) {
	eitherWay(t, func(t *testing.T, as func(*broker) outbox.Publisher) {
		f := setUp(t, hasty())
		var none *fs.PathError
		for want, fail := range map[string]func() error{
			"nil *fs.PathError":   func() error { return none },
			"is a nil *fs.Path":   func() error { return fmt.Errorf("sending: %w", none) },
			"panickyError":        func() error { return panickyError{} },
			"publisher panicked":  func() error { panic(panickyError{}) },
			"ended its goroutine": func() error { return exitingError{} },
			"without end":         func() error { return circularError{} },
		} {
			var mended atomic.Bool
			f.write(event("a", 1))
			stop := f.relay(as(&broker{refuse: func(context.Context, outbox.Event) error {
				if mended.Load() {
					return nil
				}
				return fail()
			}}))
			f.until("it is held", func() bool { return len(f.held()) == 1 })
			require.Contains(t, f.held()[0].LastError, want)
			mended.Store(true)
			f.drained()
			stop()
		}
	})
}

func TestARelayPrunesNoDecisionThatAnotherProcessKeepsLonger(t *testing.T) {
	brief := setUp(t, hasty())
	cfg := hasty()
	cfg.KeepDecisions = 365 * 24 * time.Hour
	long := on(t, brief.pool, cfg)
	require.NoError(t, errors.Join(long.Discard(t.Context(), brief.park(), operator), brief.Discard(t.Context(), brief.park(), operator)))
	_, err := brief.pool.Exec(t.Context(), `UPDATE oxbow.outbox_decisions SET decided_at = now() - interval '40 days'`)
	require.NoError(t, err)
	brief.relay(&broker{})
	brief.until("the second decision is pruned", func() bool { return brief.count(`SELECT count(*) FROM oxbow.outbox_decisions WHERE number = 2`) == 0 })
	require.Equal(t, 1, brief.count(`SELECT count(*) FROM oxbow.outbox_decisions`))

	_, err = brief.pool.Exec(t.Context(), `UPDATE oxbow.outbox_decisions SET decided_at = now(), kept_for = '0'`)
	require.NoError(t, err)
	long.relay(&broker{})
	brief.until("a relay that stands by has its say", func() bool {
		return brief.count(`SELECT count(*) FROM oxbow.outbox_decisions WHERE kept_for > '364 days'`) == 1
	})
}
