package engine

import (
	"encoding/json"
	"slices"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
)

// A read leaves out the values that are large, or older than the saga's snapshot.
// They are loaded when something is about to use them.

func (wr *writer) fill(h *handle, refs []machine.OutputRef) error {
	refs = slices.DeleteFunc(refs, func(ref machine.OutputRef) bool { return !h.state.Lacks(ref) })
	if len(refs) == 0 {
		return nil
	}
	return eachValue(wr.ctx, wr.db, wr.bulkyConn, h.id, refs, func(ref machine.OutputRef, value []byte) bool {
		h.outputs.Lock()
		defer h.outputs.Unlock()
		h.state.Fill(ref, value)
		return true
	})
}

// fillFor loads what the requests will use.
func (wr *writer) fillFor(h *handle, reqs []*request) error {
	for _, req := range reqs {
		if err := wr.fill(h, slices.Concat(req.values, h.state.Needs(req.event), h.state.Unloaded(req.outputs...))); err != nil {
			return err
		}
	}
	return nil
}

// spare lets go of the results that a large saga has just stored. It needs the lock on h's outputs.
func (h *handle) spare(rows []machine.Row) {
	if h.def.wider {
		return // each has yet to be checked for fields that this build lacks
	}
	for i := range rows {
		h.state.Spare(rows[i].OutputOf, h.keep)
	}
}

// fetchOutputs loads results for a handler, which waits out any trouble with the database.
func (w *worker) fetchOutputs(sagaID string, ids []string) []json.RawMessage {
	values, req := make([]json.RawMessage, len(ids)), &request{}
	for _, id := range ids {
		req.outputs = append(req.outputs, address.Step(id))
	}
	req.then = func(h *handle) {
		for i, id := range ids {
			values[i] = h.state.Outputs()[id]
		}
	}
	w.visit(sagaID, req)
	return values
}

// visit is submit for a handler, which may have outlived its claim's handle.
func (w *worker) visit(sagaID string, req *request) bool {
	h := w.writer.acquire(sagaID)
	defer w.writer.release(h)
	return w.submit(h, req)
}
