package engine

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// What callers are shown is loaded outside the saga's turn, and is not kept. So a
// look at a huge saga neither holds up its steps nor stays in memory.

// eachValue reads values a statement at a time, until use returns false.
func eachValue(ctx context.Context, db *store.Store, conn store.Conn, sagaID string, refs []machine.OutputRef, use func(machine.OutputRef, []byte) bool) error {
	for len(refs) > 0 {
		values, err := db.Values(ctx, conn, sagaID, refs)
		if err != nil {
			return err
		}
		for i, value := range values {
			if !use(refs[i], value) {
				return nil
			}
		}
		refs = refs[len(values):]
	}
	return nil
}

// shownBytes is how much of a saga an abridged read loads before it starts leaving results out.
const shownBytes = 4 << 20

var leftOut = json.RawMessage(`"[left out: the saga is too large to show whole]"`)

// show gives put each of the values, or a remark in its place if ctx is abridged.
// One that may hold a secret is never left out, since other text is scrubbed by it.
func (e *Engine) show(ctx context.Context, conn store.Conn, sagaID string, p *plan.Plan, refs []machine.OutputRef, put func(machine.OutputRef, []byte)) error {
	var optional []machine.OutputRef
	if plumbing.Abridged(ctx) {
		optional = slices.DeleteFunc(slices.Clone(refs), func(ref machine.OutputRef) bool { return !harmless(p, ref) })
		refs = withSecrets(p, refs)
	}
	err := eachValue(ctx, e.idle.db, conn, sagaID, refs, func(ref machine.OutputRef, value []byte) bool {
		put(ref, value)
		return true
	})
	if err != nil {
		return err
	}
	shown := 0
	err = eachValue(ctx, e.idle.db, conn, sagaID, optional, func(ref machine.OutputRef, value []byte) bool {
		put(ref, value)
		shown, optional = shown+len(value), optional[1:]
		return shown < shownBytes
	})
	for _, ref := range optional {
		put(ref, leftOut)
	}
	return err
}

// sketch is a run that may lack some values.
type sketch struct {
	run     *saga.Run
	plan    *plan.Plan
	missing []machine.OutputRef
}

func sketchOf(h *handle, _ machine.Reply) sketch {
	return sketch{h.state.Run(), h.state.Plan, h.state.AllUnloaded()}
}

// fillIn loads what a sketch lacks.
func (e *Engine) fillIn(ctx context.Context, s sketch) (*saga.Run, error) {
	if len(s.missing) == 0 {
		return s.run, nil
	}
	err := e.show(ctx, e.bulkyConn, s.run.ID, s.plan, s.missing, func(ref machine.OutputRef, value []byte) {
		if ref == machine.InputRef {
			s.run.Input = value
		} else {
			s.run.Outputs[string(ref.Step)] = value
		}
	})
	if err != nil {
		return nil, err
	}
	return s.run, nil
}

// fillInStory loads the values that an outline left out, before it is folded.
func (e *Engine) fillInStory(ctx context.Context, conn store.Conn, p *plan.Plan, stored *store.Stored) error {
	var refs []machine.OutputRef
	if stored.InputLeftOut > 0 {
		refs = append(refs, machine.InputRef)
	}
	rows := map[int64]*machine.Row{}
	for i := range stored.Rows {
		if row := &stored.Rows[i]; row.LeftOut > 0 {
			refs, rows[row.Revision] = append(refs, machine.OutputRef{Step: row.OutputOf, Revision: row.Revision}), row
		}
	}
	return e.show(ctx, conn, stored.ID, p, refs, func(ref machine.OutputRef, value []byte) {
		if ref == machine.InputRef {
			stored.Input, stored.InputLeftOut = value, 0
		} else {
			rows[ref.Revision].Output = value
		}
	})
}
