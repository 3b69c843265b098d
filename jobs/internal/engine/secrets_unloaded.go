package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// A service may echo what any earlier step got from it, so a scrubber must know the
// secrets of values that are not loaded too. Those that may hold one pass through
// it once, outside the saga's turn, and are not kept.

// harmless reports whether a result's type rules out secrets. A signal may hold more than its type.
func harmless(p *plan.Plan, ref machine.OutputRef) bool {
	node := p.Node(string(ref.Step))
	return node != nil && node.Kind != saga.KindAwait && node.Output.Harmless()
}

func withSecrets(p *plan.Plan, refs []machine.OutputRef) []machine.OutputRef {
	return slices.DeleteFunc(slices.Clone(refs), func(ref machine.OutputRef) bool { return harmless(p, ref) })
}

func teach(ctx context.Context, db *store.Store, conn store.Conn, sagaID string, p *plan.Plan, refs []machine.OutputRef, scrubber *payload.Scrubber) error {
	return eachValue(ctx, db, conn, sagaID, withSecrets(p, refs), func(ref machine.OutputRef, value []byte) bool {
		if ref == machine.InputRef {
			scrubber.Add(p.Input.Secrets(value)...)
		} else {
			p.Teach(scrubber, string(ref.Step), value)
		}
		return true
	})
}

// taught is how far a handle's scrubber has got through the values that are not loaded.
type taught struct {
	mu       sync.Mutex
	scrubber *payload.Scrubber
	mark     int
}

// secrets is a saga's state, to be scrubbed by outside its turn.
type secrets struct {
	handle *handle
	state  *machine.State
}

func secretsOf(h *handle, _ machine.Reply) secrets { return secrets{h, h.state} }

// scrubber knows all of the saga's secrets, going by the marks in p.
func (s secrets) scrubber(ctx context.Context, db *store.Store, conn store.Conn, p *plan.Plan) (*payload.Scrubber, error) {
	h, t := s.handle, &s.handle.taught
	t.mu.Lock()
	defer t.mu.Unlock()
	h.outputs.RLock()
	scrubber := s.state.ScrubberBy(p)
	if t.scrubber != scrubber {
		t.scrubber, t.mark = scrubber, 0
	}
	refs, mark := s.state.UnloadedSince(t.mark)
	h.outputs.RUnlock()
	err := teach(ctx, db, conn, h.id, p, refs, scrubber)
	if err == nil {
		t.mark = mark
	}
	return scrubber, err
}

// scrubberOf is for text from a caller, and is nil if there is none.
func (e *Engine) scrubberOf(ctx context.Context, s secrets, text string) (*payload.Scrubber, error) {
	if text == "" {
		return nil, nil
	}
	return detached(ctx, func() (*payload.Scrubber, error) { return s.scrubber(ctx, e.idle.db, e.bulkyConn, s.state.Plan) })
}
