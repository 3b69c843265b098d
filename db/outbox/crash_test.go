package outbox_test

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

const relayURL = "OUTBOX_TEST_RELAY_URL"

func TestMain(m *testing.M) {
	if url := os.Getenv(relayURL); url != "" {
		log.Fatal(relayToStdout(url))
	}
	m.Run()
}

// relayToStdout never returns from publishing event 3 of the key "late", so
// that it can be killed with that published but not recorded.
func relayToStdout(url string) error {
	pool, err := pgxpool.New(context.Background(), url)
	if err != nil {
		return err
	}
	box, err := outbox.New(pool, outbox.Config{Timeout: time.Hour})
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		log.Fatal("the test has gone")
	}()
	var mu sync.Mutex
	return box.Relay(context.Background(), outbox.PublisherFunc(func(ctx context.Context, e outbox.Event) error {
		mu.Lock()
		defer mu.Unlock()
		err := json.NewEncoder(os.Stdout).Encode(e)
		if e.Key == "late" && string(e.Payload) == "3" {
			<-ctx.Done()
		}
		return err
	}))
}

func TestRowsCommitOutOfOrderAndTheRelayIsKilledAfterPublishing(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	f, b := on(t, pgtest.Connect(t, url), outbox.Config{}), &broker{}
	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env, child.Stderr = append(os.Environ(), relayURL+"="+url), t.Output()
	_, err := child.StdinPipe()
	require.NoError(t, err)
	stdout, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		for published := json.NewDecoder(stdout); ; {
			var e outbox.Event
			if published.Decode(&e) != nil {
				_ = child.Wait()
				return
			}
			_ = b.Publish(t.Context(), e)
		}
	}()
	t.Cleanup(func() { <-gone })

	late := f.begin(event("late", 1), event("late", 2), event("late", 3), event("late", 4))
	f.write(grid(20, 5)...)
	f.drained()
	require.NoError(t, late.Commit(t.Context()))
	f.until("the late rows are published", func() bool { return len(b.payloads("late")) == 3 })
	require.NoError(t, child.Process.Kill())
	<-gone

	f.write(event("late", 5), event("key-0", 6))
	f.relay(b)
	f.drained()
	got := b.events()
	for i := range got {
		got[i].CreatedAt = got[i].CreatedAt.UTC()
	}
	require.Positive(t, requireInOrder(t, got, 106))
	require.Equal(t, "5", b.payloads("late")[len(b.payloads("late"))-1])
}
