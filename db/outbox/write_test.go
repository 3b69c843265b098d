package outbox_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/migrations"
)

func TestAnEventArrivesAsItWasWritten(t *testing.T) {
	f, b := setUp(t, outbox.Config{Schema: "shop"}), &broker{}
	full := outbox.Event{
		ID: `NULL`, Topic: `a,"b"\{c}`, Version: 7, Key: "é'; --", SagaID: "saga", StepKey: "saga:pay",
		Headers: map[string]string{"traceparent": `00-"<x>"`},
		Payload: json.RawMessage("{ \"z\": 1.10, \"a\": [9007199254740993, 1e999, \"\\u0000\\ud800<é>\\\\x41\"] }\r\n"),
	}
	f.write(full)
	f.relay(b)
	f.drained()
	got := b.events()
	require.Len(t, got, 1)
	require.WithinDuration(t, time.Now(), got[0].CreatedAt, time.Hour)
	full.CreatedAt = got[0].CreatedAt
	require.Equal(t, full, got[0])

	f.write(outbox.Event{Topic: "t", SagaID: "saga", Payload: []byte("1")})
	f.drained()
	f.write(outbox.Event{Topic: "t", Payload: []byte("null")})
	f.drained()
	got = b.events()
	require.Equal(t, "saga", got[1].Key)
	require.Equal(t, 1, got[1].Version)
	require.Len(t, got[2].ID, 36)
	require.Equal(t, got[2].ID, got[2].Key)
}

func TestABadEventIsRefusedAndLeavesTheTransactionUsable(t *testing.T) {
	f := setUp(t, outbox.Config{})
	tx := f.begin()
	for want, spoil := range map[string]func(*outbox.Event){
		"no Topic":             func(e *outbox.Event) { e.Topic = "" },
		"Topic cannot be used": func(e *outbox.Event) { e.Topic = "a\r\nb" },
		"Key cannot be used":   func(e *outbox.Event) { e.Key = strings.Repeat("k", 256) },
		"ID cannot be used":    func(e *outbox.Event) { e.ID = "a\x00" },
		"SagaID cannot be":     func(e *outbox.Event) { e.SagaID = "\xff" },
		"Version is -1":        func(e *outbox.Event) { e.Version = -1 },
		`header "a b"`:         func(e *outbox.Event) { e.Headers = map[string]string{"a b": "c"} },
		`header "a"`:           func(e *outbox.Event) { e.Headers = map[string]string{"a": "b\r\nc: d"} },
		"limit of 8192":        func(e *outbox.Event) { e.Headers = map[string]string{"a": strings.Repeat("b", 8192)} },
		"limit of 1048576":     func(e *outbox.Event) { e.Payload = []byte(strings.Repeat("1", 1<<20+1)) },
		"not JSON":             func(e *outbox.Event) { e.Payload = nil },
		"JSON in UTF-8":        func(e *outbox.Event) { e.Payload = []byte("\"\xff\"") },
	} {
		bad := event("k", 2)
		spoil(&bad)
		err := f.Write(t.Context(), tx, event("k", 1), bad)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, "event 2 of 2")
	}
	require.NoError(t, tx.Commit(t.Context()))
	require.Equal(t, outbox.Lag{}, f.lag())
}

func TestMissingTablesAreNamedWithTheRemedy(t *testing.T) {
	t.Parallel()
	pool := pgtest.Pool(t)
	box, err := outbox.New(pool, outbox.Config{})
	require.NoError(t, err)
	require.ErrorContains(t, box.Relay(t.Context(), &broker{}), "Outbox.Migrate")
	_, err = box.Lag(t.Context())
	require.ErrorIs(t, err, migrations.ErrMissing)
	require.NoError(t, pgx.BeginFunc(t.Context(), pool, func(tx pgx.Tx) error {
		require.ErrorIs(t, box.Write(t.Context(), tx, event("k", 1)), migrations.ErrMissing)
		return nil
	}))

	require.NoError(t, migrations.Up(t.Context(), pool, migrations.Config{}))
	f := &fixture{box, t, pool}
	f.write(event("k", 1))
	require.Equal(t, 1, f.lag().Waiting)

	for _, cfg := range []outbox.Config{{Schema: "No Good"}, {Timeout: -1}, {BatchSize: -1}, {Lease: 5}} {
		_, err := outbox.New(pool, cfg)
		require.Error(t, err)
	}
}

func TestAnOpenTransactionHoldsUpOnlyItsOwnKey(t *testing.T) {
	for _, level := range []pgx.TxIsoLevel{pgx.ReadCommitted, pgx.Serializable} {
		t.Run(string(level), func(t *testing.T) {
			f, b := setUp(t, outbox.Config{}), &broker{}
			f.write(event("slow", 1))
			open, doomed := f.begin(event("slow", 2)), f.begin(event("never", 1))
			require.NoError(t, doomed.Rollback(t.Context()))
			next := make(chan error, 1)
			go func() {
				next <- pgx.BeginTxFunc(t.Context(), f.pool, pgx.TxOptions{IsoLevel: level}, func(tx pgx.Tx) error {
					return f.Write(t.Context(), tx, event("slow", 3))
				})
			}()
			f.until("the key's next writer waits", func() bool {
				return f.count(`SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'`) == 1
			})
			f.relay(b)
			f.write(grid(100, 3)...)
			f.drained()
			requireInOrder(t, b.events(), 301)

			require.NoError(t, open.Commit(t.Context()))
			require.NoError(t, <-next)
			f.drained()
			requireInOrder(t, b.events(), 303)
		})
	}
}

func TestOneTransactionMayWriteMoreKeysThanPostgresHasLocks(t *testing.T) {
	f, b := setUp(t, outbox.Config{}), &broker{}
	f.write(grid(30_000, 1)...)
	f.relay(batches{b})
	f.drained()
	require.Zero(t, requireInOrder(t, b.events(), 30_000))
	require.Zero(t, f.count(`SELECT count(*) FROM oxbow.outbox_turns`))
}

func TestTheOutboxLinksNoRiver(t *testing.T) {
	t.Parallel()
	deps, err := exec.Command("go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	require.Contains(t, string(deps), "jackc/pgx")
	require.NotContains(t, string(deps), "riverqueue")
}
