package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/db/participant"
	"github.com/oxbow/oxbow/jobs/sagatest"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/remote"
)

// parcel is the wide study's input, output and signal.
type parcel struct {
	Account string `json:"account"`
	// Refuse makes the last step fail, and Flaky is how many attempts of the first are lost.
	Refuse bool   `json:"refuse,omitempty"`
	Flaky  int    `json:"flaky,omitempty"`
	Items  int    `json:"items,omitempty"`
	Lines  []line `json:"lines"`
}

type line struct {
	SKU   string  `json:"sku"`
	Count int     `json:"count"`
	Price float64 `json:"price"`
	Note  string  `json:"note"`
}

// lineBytes is the most that a line takes as JSON.
const lineBytes = 105

// newParcel makes about size bytes of JSON, different every time, with text that needs escaping.
func newParcel(size int) parcel {
	notes := []string{`the "blue" one`, "größe 42, 東京", "fragile\nhandle well", `C:\orders\new`}
	p := parcel{Account: fmt.Sprintf("%x", rand.Uint64()), Lines: make([]line, max(size/lineBytes, 1))}
	for i := range p.Lines {
		p.Lines[i] = line{fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64()), 1 + rand.N(99), float64(rand.N(99999)) / 100, notes[rand.N(len(notes))]}
	}
	return p
}

// wideSagas are the wide study's definitions. Each that completes has a step called last,
// whose output is the saga's input or what was sent to it.
type wideSagas struct {
	short, long, awaiting, pending, sticking, locking, fanOut, overHTTP *saga.Definition[parcel]

	undos   atomic.Int64
	mended  atomic.Bool
	holders sync.Map
}

const longSteps = 200

var once = saga.Policy{MaxAttempts: 1}

// newWideSagas mounts the HTTP steps' service on mux, which is served at url.
func newWideSagas(pool *pgxpool.Pool, mux *http.ServeMux, url string) *wideSagas {
	w := &wideSagas{}
	echo := func(_ context.Context, c saga.Call[parcel]) (parcel, error) { return c.Input, nil }
	last := saga.Pivot("last", func(ctx context.Context, c saga.Call[parcel]) (parcel, error) {
		if c.Input.Refuse {
			return parcel{}, saga.Fail(errRefused)
		}
		return echo(ctx, c)
	})
	step := func(i int) saga.Node[parcel] {
		return saga.Compensatable(fmt.Sprint("step", i), func(_ context.Context, c saga.Call[parcel]) (string, error) {
			if i == 0 && c.Attempt <= c.Input.Flaky {
				return "", errors.New("connection reset")
			}
			return c.Input.Account, nil
		}, func(context.Context, saga.Undo[parcel, string]) error {
			w.undos.Add(1)
			return nil
		}).Retry(saga.Policy{MaxAttempts: 10, Initial: time.Millisecond, Max: time.Millisecond})
	}
	var many []saga.Node[parcel]
	for i := range longSteps - 1 {
		many = append(many, step(i))
	}
	w.short = saga.Define("short", 1, step(0), step(1), last)
	w.long = saga.Define("long", 1, append(many, last)...)
	w.awaiting = saga.Define("awaiting", 1, step(0), saga.Await("last", time.Hour, func(saga.Call[parcel], parcel) error { return nil }))
	w.pending = saga.Define("pending", 1, saga.Pivot("last", func(context.Context, saga.Call[parcel]) (parcel, error) { return parcel{}, saga.Pending(time.Hour) }))
	w.sticking = saga.Define("sticking", 1, saga.Pivot("first", echo), saga.Retriable("last", func(ctx context.Context, c saga.Call[parcel]) (parcel, error) {
		if !w.mended.Load() {
			return parcel{}, saga.Fail(errRefused)
		}
		return echo(ctx, c)
	}).Retry(once))
	w.locking = saga.Define("locking", 1, saga.NoUndo("enter", func(_ context.Context, c saga.Call[parcel]) (bool, error) {
		if _, taken := w.holders.LoadOrStore(c.Input.Account, true); taken {
			return false, saga.Fail(errors.New("another saga is inside the lock"))
		}
		return true, nil
	}), step(1), saga.Pivot("last", func(ctx context.Context, c saga.Call[parcel]) (parcel, error) {
		w.holders.Delete(c.Input.Account)
		return echo(ctx, c)
	})).Locks(time.Hour, func(p parcel) []string { return []string{p.Account} })
	item := saga.NoUndo("item", func(_ context.Context, c saga.Call[int]) (line, error) { return newParcel(0).Lines[0], nil })
	w.fanOut = saga.Define("fan", 1, saga.ForEach("each", func(c saga.Call[parcel]) []int { return rand.Perm(c.Input.Items) }, item), last)

	service := remote.NewServer(participant.NewGuard(pool, participant.Config{}), remote.ServerConfig{SharedScope: true})
	nothing := func(http.ResponseWriter, *http.Request) {}
	service.Mount(mux, "/take", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `"taken"`) }, nothing)
	service.Mount(mux, "/echo", func(w http.ResponseWriter, r *http.Request) { remote.Error(r, only(io.Copy(w, r.Body))) }, nothing)
	to := func(path string) func(context.Context, saga.Call[parcel]) (*http.Request, error) {
		return func(ctx context.Context, c saga.Call[parcel]) (*http.Request, error) {
			return remote.JSON(ctx, http.MethodPost, url+path, c.Input)
		}
	}
	client := remote.NewClient(remote.Config{})
	w.overHTTP = saga.Define("http", 1,
		remote.Compensatable[string](client, "step0", to("/take")), remote.Compensatable[string](client, "step1", to("/take")), remote.Pivot[parcel](client, "last", to("/echo")))
	return w
}

func (w *wideSagas) all() []saga.Runnable {
	return []saga.Runnable{w.short, w.long, w.awaiting, w.pending, w.sticking, w.locking, w.fanOut, w.overHTTP}
}

const matrixVariable = "BENCH_MATRIX"

// becomeMatrixIfAsked runs sagatest on a five-step saga, as a test binary would, and exits.
func becomeMatrixIfAsked() {
	if os.Getenv(matrixVariable) == "" {
		return
	}
	matrix := func(t *testing.T) {
		sagatest.Run(t, func(t *testing.T) sagatest.Case[order] {
			var effects sync.Map // whether each step's effect stands; an undo's mark is final
			var nodes []saga.Node[order]
			for i, name := range steps {
				nodes = append(nodes, plainStep(i, name, func(_ context.Context, c saga.Call[order]) (receipt, error) {
					effects.LoadOrStore(name, true)
					return receipt{ID: c.Ref}, nil
				}, func(context.Context, saga.Undo[order, receipt]) error {
					effects.Store(name, false)
					return nil
				}))
			}
			return sagatest.Case[order]{Saga: saga.Define("checkout", 1, nodes...), Check: func(run *saga.Run) {
				for _, name := range steps {
					if stands, _ := effects.Load(name); (stands == true) != (run.Status == saga.Completed) {
						t.Errorf("the saga is %s, and the effect of %s is %v", run.Status, name, stands)
					}
				}
			}}
		})
	}
	testing.Main(func(string, string) (bool, error) { return true, nil }, []testing.InternalTest{{Name: "TestMatrix", F: matrix}}, nil, nil)
}
