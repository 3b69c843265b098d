package storedtest

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/saga"
)

func guardRequest(key, body string) participant.Request {
	return participant.Request{Key: key, FirstSent: time.Now(), Body: []byte(body)}
}

// guarded makes a call whose action, if it runs, gives this reply and outcome.
func (w *world) guarded(key, body, reply string, outcome error) (string, error) {
	return participant.Do(w.ctx(), w.guard, guardRequest(key, body), func(context.Context, pgx.Tx) (string, error) { return reply, outcome })
}

func (w *world) storeGuardRows() {
	for key, outcome := range map[string]error{"done": nil, "refused": errDeclinedLater, "pending": errWebhook} {
		_, err := w.guarded(key, "body", "first", outcome)
		require.Equal(w.t, saga.AnswerOf(outcome).Outcome, saga.AnswerOf(err).Outcome, key)
	}
	require.NoError(w.t, participant.Undo(w.ctx(), w.guard, guardRequest("tombstone", ""),
		func(context.Context, pgx.Tx, string) error { return errors.New("there was nothing to undo") }))
}

func (w *world) checkGuardRows() {
	reply, err := w.guarded("done", "body", "second", nil)
	require.NoError(w.t, err)
	require.Equal(w.t, "first", reply)
	_, err = w.guarded("done", "other body", "second", nil)
	require.ErrorIs(w.t, err, participant.ErrMismatch)
	_, err = w.guarded("refused", "body", "second", nil)
	require.Equal(w.t, "declined", saga.AnswerOf(err).Code)
	_, err = w.guarded("tombstone", "body", "second", nil)
	require.ErrorIs(w.t, err, participant.ErrUndone)
	reply, err = participant.Finish(w.ctx(), w.guard, "pending",
		func(_ context.Context, _ pgx.Tx, accepted string) (string, error) {
			return accepted + ", finished", nil
		})
	require.NoError(w.t, err)
	require.Equal(w.t, "first, finished", reply)
}

func (w *world) writeEvent(key, payload string) {
	require.NoError(w.t, pgx.BeginFunc(w.ctx(), w.pool, func(tx pgx.Tx) error {
		return w.events.Write(w.ctx(), tx, outbox.Event{Topic: "orders", Key: key, Payload: json.RawMessage(payload)})
	}))
}

func (w *world) lag() outbox.Lag {
	lag, err := w.events.Lag(w.ctx())
	require.NoError(w.t, err)
	return outbox.Lag{Waiting: lag.Waiting, Retrying: lag.Retrying, Parked: lag.Parked}
}

func (w *world) relayUntil(want outbox.Lag, publish outbox.PublisherFunc) {
	ctx, stop := context.WithCancel(w.ctx())
	defer stop()
	stopped := make(chan error, 1)
	go func() { stopped <- w.events.Relay(ctx, publish) }()
	pgtest.Eventually(w.t, "the relay", func() bool { return w.lag() == want })
	stop()
	require.NoError(w.t, <-stopped)
}

func (w *world) storeEvents() {
	w.writeEvent("parked", "1")
	w.writeEvent("parked", "2")
	w.writeEvent("retrying", "3")
	w.relayUntil(outbox.Lag{Waiting: 1, Retrying: 1, Parked: 1}, func(_ context.Context, e outbox.Event) error {
		if e.Key == "parked" {
			return outbox.ErrPoison
		}
		return errLost
	})
	w.writeEvent("waiting", "4")
}

func (w *world) checkEvents() {
	require.Equal(w.t, outbox.Lag{Waiting: 2, Retrying: 1, Parked: 1}, w.lag())
	w.writeEvent("parked", "5")
	_, err := w.events.RetryParked(w.ctx(), outbox.By{Actor: "operator", Reason: "the broker takes it now"})
	require.NoError(w.t, err)
	var mu sync.Mutex
	published := map[string]string{}
	w.relayUntil(outbox.Lag{}, func(_ context.Context, e outbox.Event) error {
		mu.Lock()
		defer mu.Unlock()
		published[e.Key] += string(e.Payload)
		return nil
	})
	require.Equal(w.t, map[string]string{"parked": "125", "retrying": "3", "waiting": "4"}, published)
}
