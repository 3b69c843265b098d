package shop

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// mischief makes calls go wrong. Which ones follows from the seed alone.
type mischief struct {
	seed uint64
	// curses makes one step of one order fail until the curse is lifted.
	curses                sync.Map
	down                  atomic.Bool
	timeouts, lostReplies atomic.Int64
}

// dice returns the same draws for the same seed and subject.
func (m *mischief) dice(subject ...any) *rand.Rand {
	hash := fnv.New64a()
	fmt.Fprintln(hash, subject...)
	return rand.New(rand.NewPCG(m.seed, hash.Sum64()))
}

// outages answers for the provider while it is down.
func (m *mischief) outages(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if m.down.Load() {
			http.Error(w, "down for maintenance", http.StatusServiceUnavailable)
			return
		}
		next.ServeHTTP(w, r)
	})
}

type curse struct {
	step string
	undo bool
	// lands means that the call has its effect before the answer is spoiled.
	lands  bool
	answer saga.Answer
}

type haunted struct {
	saga.Runnable
	*mischief
}

func (m *mischief) haunt(def saga.Runnable) saga.Runnable { return haunted{def, m} }

func (h haunted) Invoke(ctx context.Context, call saga.Invocation) <-chan saga.Answer {
	spoil := func(lands bool, answer saga.Answer, after <-chan struct{}) <-chan saga.Answer {
		spoiled := make(chan saga.Answer, 1)
		go func() {
			if lands {
				<-h.Runnable.Invoke(ctx, call)
			} else if after != nil {
				<-after
			}
			spoiled <- answer
		}()
		return spoiled
	}
	if found, ok := h.curses.Load(call.Ref); ok {
		if c := found.(curse); c.step == call.Step && c.undo == plumbing.IsUndo(call.Op) {
			return spoil(c.lands, c.answer, nil)
		}
	} else if call.Op == saga.OpDo || plumbing.IsUndo(call.Op) {
		switch roll := h.dice(call.Ref, call.Step, call.Index, plumbing.IsUndo(call.Op), call.Attempt).IntN(100); {
		case roll < 2:
			h.lostReplies.Add(1)
			return spoil(true, saga.Answer{Outcome: saga.OutcomeUnknown, Message: "connection reset before the reply"}, nil)
		case roll == 2 && call.Attempt == 1 && (call.Step == "authorize" || call.Step == "capture"):
			h.timeouts.Add(1)
			return spoil(false, saga.Answer{Outcome: saga.OutcomeUnknown, Message: "the provider did not answer in time"}, ctx.Done())
		}
	}
	return h.Runnable.Invoke(ctx, call)
}
