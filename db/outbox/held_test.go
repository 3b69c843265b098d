package outbox_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/internal/testkit/clienttest"
)

func TestAnEventThatFailsWhileItsTopicWorksIsParkedUntilRetried(t *testing.T) {
	eitherWay(t, func(t *testing.T, as func(*broker) outbox.Publisher) {
		f := setUp(t, hasty())
		var mended atomic.Bool
		b := &broker{refuse: func(_ context.Context, e outbox.Event) error {
			if e.Key == "bad" && string(e.Payload) == "2" && !mended.Load() {
				return errDown
			}
			return nil
		}}
		f.write(event("bad", 1), event("bad", 2), event("bad", 3))
		f.relay(as(b))
		good := 0
		f.until("it is parked", func() bool {
			good++
			f.write(event("good", good))
			return f.lag().Parked == 1
		})
		f.until("the other key is through", func() bool { return f.lag().Waiting == 1 })
		require.Len(t, b.payloads("good"), good)
		require.Equal(t, []string{"1"}, b.payloads("bad"))
		parked := f.held()[0]
		require.True(t, parked.Parked)
		require.Zero(t, parked.RetryAt)
		require.Greater(t, parked.Attempts, 3)
		require.Equal(t, errDown.Error(), parked.LastError)

		mended.Store(true)
		require.NoError(t, f.Retry(t.Context(), parked.Number, operator))
		f.drained()
		require.Zero(t, requireInOrder(t, b.events(), 3+good))
		require.ErrorIs(t, f.Retry(t.Context(), parked.Number, operator), outbox.ErrNotHeld)
	})
}

func TestOperatorsListDiscardAndRetryPoison(t *testing.T) {
	f := setUp(t, outbox.Config{})
	var mended atomic.Bool
	b := &broker{refuse: func(context.Context, outbox.Event) error {
		if mended.Load() {
			return nil
		}
		return fmt.Errorf("%w: too big", outbox.ErrPoison)
	}}
	f.write(grid(5, 2)...)
	stop := f.relay(b)
	f.until("each key's first event is parked", func() bool { return f.lag().Parked == 5 })
	mended.Store(true)

	first, err := f.Parked(t.Context(), outbox.Page{Limit: 2})
	require.NoError(t, err)
	rest, err := f.Parked(t.Context(), outbox.Page{After: first[1].Number})
	require.NoError(t, err)
	require.Len(t, first, 2)
	require.Equal(t, f.held(), append(first, rest...))
	require.Equal(t, 1, first[0].Attempts)

	require.ErrorContains(t, f.Discard(t.Context(), first[0].Number, outbox.By{Actor: "on-call", Reason: " "}), "Reason")
	require.NoError(t, f.Discard(t.Context(), first[0].Number, operator))
	require.ErrorIs(t, f.Discard(t.Context(), first[0].Number, operator), outbox.ErrNotHeld)
	retried, err := f.RetryParked(t.Context(), operator)
	require.NoError(t, err)
	require.Equal(t, 4, retried)
	f.drained()
	require.Equal(t, []string{"2"}, b.payloads("key-0"))
	require.Equal(t, []string{"1", "2"}, b.payloads("key-4"))

	decisions, err := f.Decisions(t.Context(), outbox.Page{})
	require.NoError(t, err)
	require.Len(t, decisions, 2)
	require.Equal(t, []outbox.Decision{
		{Number: 2, At: decisions[0].At, Action: outbox.Retried, By: operator, Events: 4},
		{Number: 1, At: decisions[1].At, Action: outbox.Discarded, By: operator, Events: 1, EventID: first[0].ID},
	}, decisions)
	older, err := f.Decisions(t.Context(), outbox.Page{After: 2})
	require.NoError(t, err)
	require.Equal(t, decisions[1:], older)
	require.Equal(t, 1, f.count(`SELECT count(*) FROM oxbow.outbox_decisions WHERE discarded->>'key' = 'key-0' AND discarded->>'payload' = '1'`))

	stop()
	_, err = f.pool.Exec(t.Context(), `UPDATE oxbow.outbox_decisions SET decided_at = now() - interval '1 day' * (32 - number * 1.5)`)
	require.NoError(t, err)
	f.relay(b)
	f.until("the old decision is pruned", func() bool { return f.count(`SELECT min(number) FROM oxbow.outbox_decisions`) == 2 })
}

func TestSecretsAndBadTextStayOutOfWhatOperatorsSee(t *testing.T) {
	f := setUp(t, outbox.Config{ShowPayloads: true})
	f.write(outbox.Event{Topic: "t", Headers: map[string]string{"Authorization": "Basic abc", "lang": "en"}, Payload: []byte(`{"password":"hunter2","n":1.0}`)})
	f.relay(outbox.PublisherFunc(func(_ context.Context, e outbox.Event) error {
		return fmt.Errorf("\x00\xff%s %v %s", e.Payload, e.Headers, strings.Repeat("é", 5000))
	}))
	f.until("it fails", func() bool { return f.lag().Retrying == 1 })
	held := f.held()[0]
	require.False(t, held.Parked)
	require.True(t, held.RetryAt.After(held.FailedAt))
	require.Equal(t, `{"password":"[hidden]","n":1.0}`, string(held.Payload))
	require.Equal(t, map[string]string{"Authorization": "[hidden]", "lang": "en"}, held.Headers)
	require.Contains(t, held.LastError, `{"password":"[hidden]","n":1.0} map[Authorization:[hidden] lang:en]`)
	require.Less(t, len(held.LastError), 2100)
	parked, err := f.Parked(t.Context(), outbox.Page{})
	require.NoError(t, err)
	require.Empty(t, parked)
}

func TestByDefaultOperatorsSeeNothingOfAPayload(t *testing.T) {
	f := setUp(t, outbox.Config{})
	f.write(outbox.Event{Topic: "t", Payload: []byte(`{"card":"4242424242424242","pin":1,"token":"e"}`)})
	f.relay(outbox.PublisherFunc(func(context.Context, outbox.Event) error {
		return errors.New("error 10: the broker refused 4242424242424242")
	}))
	f.until("it fails", func() bool { return f.lag().Retrying == 1 })
	held := f.held()[0]
	assert.Equal(t, `"[hidden]"`, string(held.Payload))
	assert.Equal(t, "error 10: the broker refused [hidden]", held.LastError)
}

func TestABadEventOnAQuietTopicIsLoggedAsAnErrorAndStillRetried(t *testing.T) {
	cfg, log := hasty(), clienttest.NewLog(t)
	cfg.Logger = log.Logger()
	f := setUp(t, cfg)
	var mended atomic.Bool
	f.write(event("bad", 1))
	f.relay(&broker{refuse: func(context.Context, outbox.Event) error {
		if mended.Load() {
			return nil
		}
		return errDown
	}})
	f.until("it has failed often", func() bool { return f.count(`SELECT count(*) FROM oxbow.outbox_held WHERE attempts > 5`) == 1 })
	require.Regexp(t, `ERROR.*keep failing.*`+f.held()[0].ID, log.String())
	mended.Store(true)
	f.drained()
}

func TestLagShowsTheBacklogAndWhetherARelayRuns(t *testing.T) {
	f := setUp(t, outbox.Config{Lease: time.Minute})
	f.write(grid(2, 2)...)
	_, err := f.pool.Exec(t.Context(), `UPDATE oxbow.outbox_events SET created_at = now() - interval '50 days' WHERE seq = 1`)
	require.NoError(t, err)
	lag := f.lag()
	require.Equal(t, outbox.Lag{Waiting: 4, Oldest: lag.Oldest}, lag)
	require.InDelta(t, 50*24, lag.Oldest.Hours(), 1.5)

	stop := f.relay(&broker{})
	f.drained()
	require.Equal(t, outbox.Lag{Relaying: true}, f.lag())
	stop()
	require.Equal(t, outbox.Lag{}, f.lag())
}
