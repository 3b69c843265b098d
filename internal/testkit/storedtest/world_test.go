package storedtest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// Every stored time is one of these two away, so that a dump behaves the same
// whether it is a minute or a decade old. The engine cuts a wait that a handler
// asks for to a year, so a scenario must end such a wait before it can matter.
const (
	// soon outlasts the making of a dump.
	soon     = 10 * time.Second
	lifetime = 99 * 365 * 24 * time.Hour
)

// script gives the error of each call that does not succeed, by "step" or "step:undo".
type script map[string]error

// errHang in a script keeps the call running.
var errHang = errors.New("hang")

// world is the application around the sagas, on either side of an upgrade.
type world struct {
	t      *testing.T
	pool   *pgxpool.Pool
	client *jobs.Client
	guard  *participant.Guard
	events *outbox.Outbox
	// scripts are by ref. After the upgrade there are none, and every call succeeds.
	scripts map[string]script

	mu    sync.Mutex
	calls map[string][]string // by ref
}

func newWorld(t *testing.T, pool *pgxpool.Pool) *world {
	t.Helper()
	events, err := outbox.New(pool, outbox.Config{KeepDecisions: lifetime})
	require.NoError(t, err)
	return &world{
		t: t, pool: pool, events: events, guard: participant.NewGuard(pool, participant.Config{Retention: lifetime}),
		scripts: map[string]script{}, calls: map[string][]string{},
	}
}

func (w *world) ctx() context.Context { return jobs.WithActor(w.t.Context(), "operator", "test") }

// answer records a call by its key, with a question mark if it is in doubt.
func (w *world) answer(c saga.Call[string]) error {
	name := strings.TrimPrefix(c.Key, c.SagaID+":")
	err := w.scripts[c.Ref][name]
	if c.InDoubt {
		name += "?"
	}
	w.mu.Lock()
	w.calls[c.Ref] = append(w.calls[c.Ref], name)
	w.mu.Unlock()
	if errors.Is(err, errHang) {
		<-w.t.Context().Done()
	}
	return err
}

func (w *world) called(ref string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(w.calls[ref], " ")
}

func result(ref, step string) string { return fmt.Sprintf("%s of %s ✓", step, ref) }

func (w *world) do(_ context.Context, c saga.Call[string]) (string, error) {
	assert.Equal(w.t, c.Ref, c.Input)
	return result(c.Ref, c.Step), w.answer(c)
}

func (w *world) undo(_ context.Context, u saga.Undo[string, string]) error {
	assert.Equal(w.t, result(u.Ref, u.Step), u.Output)
	return w.answer(u.Call)
}

// sagas defines what the dumps' sagas run on. The input of each is its ref.
func (w *world) sagas() []saga.Runnable {
	reserve := participant.Compensatable(w.guard, "reserve",
		func(ctx context.Context, tx pgx.Tx, c saga.Call[string]) (string, error) {
			for _, lock := range c.Locks {
				if err := w.guard.Fence(ctx, tx, lock); err != nil {
					return "", err
				}
			}
			return w.do(ctx, c)
		},
		func(ctx context.Context, _ pgx.Tx, u saga.Undo[string, string]) error { return w.undo(ctx, u) })
	undoable := func(name string) *saga.Step[string, string] {
		return saga.Compensatable(name, w.do, w.undo).KeyTTL(saga.Forever)
	}
	capture := saga.Pivot("capture", w.do).KeyTTL(saga.Forever)
	ship := saga.Retriable("ship", w.do).KeyTTL(saga.Forever)
	approve := func(within time.Duration) *saga.Step[string, bool] {
		return saga.Await("approve", within, func(_ saga.Call[string], approved bool) error {
			if !approved {
				return errors.New("turned down")
			}
			return nil
		})
	}
	once := saga.Policy{MaxAttempts: 1}
	tickets := saga.ForEach("tickets", func(c saga.Call[string]) []string { return []string{c.Ref, c.Ref, c.Ref} }, undoable("ticket"))

	return []saga.Runnable{
		saga.Define("order", 1, reserve, undoable("authorize"), capture, ship).
			Finally(func(_ context.Context, e saga.Ended[string]) error { return w.answer(e.Call) }),
		saga.Define("once", 1, reserve, capture.Retry(once).Timeout(soon), ship.Retry(once)),
		saga.Define("hasty", 1, capture, ship.Deadline(time.Millisecond)),
		saga.Define("forgetful", 1, capture.KeyTTL(time.Millisecond)),
		saga.Define("delayed", 1, reserve, capture.Delay(soon)),
		saga.Define("timed", 1, reserve, capture, ship).Deadline(soon),
		saga.Define("approved", 1, undoable("authorize"), approve(lifetime), capture),
		saga.Define("expiring", 1, reserve, approve(soon), capture),
		saga.Define("reviewed", 1, capture, approve(lifetime), ship),
		saga.Define("unreviewed", 1, capture, approve(time.Millisecond), ship),
		saga.Define("locked", 1, reserve, approve(lifetime)).Locks(lifetime, func(string) []string { return []string{"account"} }),
		saga.Define("shipped", 1, capture, ship.Service("carrier")),
		saga.Define("fanned", 1, saga.Concurrency(1, tickets), capture),
		saga.Define("branched", 1, saga.Parallel(undoable("flight"), undoable("hotel"), undoable("car")), capture),
		// Last, so that the worker that makes a dump can go without it.
		saga.Define("unserved", 1, capture),
	}
}

func (w *world) story(s scenario) *jobs.Story {
	w.t.Helper()
	run, err := w.client.Find(w.ctx(), s.saga, s.ref)
	require.NoError(w.t, err, s.ref)
	story, err := w.client.Story(w.ctx(), run.ID)
	require.NoError(w.t, err, s.ref)
	return story
}
