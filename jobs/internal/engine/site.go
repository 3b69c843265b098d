package engine

import (
	"context"
	"errors"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/internal/perform"
	"github.com/oxbow/oxbow/saga"
)

// site is a worker, as package perform needs it for one claim.
type site struct {
	w *worker
	l *lane
	h *handle
	c *claim
}

// perform carries out c's task.
func (w *worker) perform(l *lane, h *handle, c *claim) machine.Answered {
	c.task.Loan().Results = func(read func(*plumbing.Results)) {
		h.outputs.RLock()
		defer h.outputs.RUnlock()
		read(c.state.Results())
	}
	return perform.Task(site{w, l, h, c}, c.task, c.at)
}

func (s site) Call() machine.Answered {
	if task := s.c.task; task.Op == plumbing.OpAccept {
		if s.c.lacks = s.w.signalLacks(s.l, task.Node.Name, task.Payload); s.c.lacks != "" {
			return machine.Answered{}
		}
	}
	return s.w.call(s.l, s.h, s.c)
}

func (s site) Ask(call saga.Invocation) saga.Answer { return <-s.l.code.Invoke(s.w.alive, call) }

func (s site) Vet(answer saga.Answer) saga.Answer { return s.w.vet(s.l, s.c, answer) }

func (s site) Signal(wait address.Step) (*perform.Signal, error) {
	signal, err := briefly(s.w, s.h.id, func(ctx context.Context) (*store.Signal, error) {
		return s.w.Store.SmallSignal(ctx, s.h.id, string(wait), light)
	})
	// A reminder only asks whether there is one.
	if err == nil && signal != nil && signal.LeftOut > 0 && s.c.task.Op == plumbing.OpAccept {
		if !s.w.makeRoom(s.l, s.h, int64(signal.LeftOut)) {
			return nil, perform.Later(s.w.roomWait())
		}
		signal, err = briefly(s.w, s.h.id, func(ctx context.Context) (*store.Signal, error) {
			return s.w.Store.Signal(ctx, s.w.writer.bulkyConn, s.h.id, string(wait))
		})
	}
	return signalOf(signal), err
}

func signalOf(stored *store.Signal) *perform.Signal {
	if stored == nil {
		return nil
	}
	return &perform.Signal{Payload: stored.Payload, Sender: stored.Sender}
}

func (s site) CloseWait(wait address.Step, fallback []byte) (*perform.Signal, error) {
	signal, err := briefly(s.w, s.h.id, func(ctx context.Context) (*store.Signal, error) {
		return s.w.Store.CloseWait(ctx, s.h.id, string(wait), fallback)
	})
	return signalOf(signal), err
}

func (s site) TakeLocks(keys []string) ([]saga.Lock, error) {
	return briefly(s.w, s.h.id, func(ctx context.Context) ([]saga.Lock, error) {
		return s.w.Store.TakeLocks(ctx, s.h.id, keys, s.l.plan.LockTTL)
	})
}

func (s site) Child(id string, event machine.Event) (*saga.Run, saga.Answer) {
	var child childSeen
	look := &request{fresh: true, event: event, then: func(h *handle) { child = seeChild(h) }}
	if s.w.writer.send(id, look); child.run == nil {
		return nil, unseen(id, look)
	}
	if instead, ok := s.w.loadChild(s.l, s.h, s.c, child); !ok {
		return nil, instead
	}
	return child.run, saga.Answer{}
}

// briefly runs a statement that another transaction may block, until it goes
// through. It fails only if the worker stops first.
func briefly[T any](w *worker, sagaID string, fn func(context.Context) (T, error)) (result T, err error) {
	err = errors.New("the worker stopped")
	w.persist(sagaID, func() error {
		if result, err = fn(w.alive); w.stopping.Load() {
			return nil
		}
		return err
	})
	return result, err
}
