package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
)

// spellKey returns the key that a Call.UUID stands for. Anything else is a key already.
func (e *Engine) spellKey(ctx context.Context, key string) (string, error) {
	parsed, err := uuid.Parse(key)
	if err != nil || parsed.Version() != 4 {
		return key, nil
	}
	if err := e.ready(ctx); err != nil {
		return "", err
	}
	spelled := parsed.String()
	first, last := address.SagaRange(spelled)
	wr, done := e.borrow()
	ids, err := wr.db.SagasBetween(ctx, first, last)
	done()
	if err != nil {
		return "", err
	}
	for _, id := range ids {
		found, err := serve(ctx, e, id, &request{}, func(h *handle, _ machine.Reply) string { return h.state.KeyOf(spelled) })
		if found != "" || err != nil && !errors.Is(err, machine.ErrNotFound) {
			return found, err
		}
	}
	return "", fmt.Errorf("%w: no call has been sent under the UUID %s; check it, or its saga may have been pruned", machine.ErrNotFound, spelled)
}
