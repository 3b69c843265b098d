package engine

import (
	"encoding/json"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
)

// A read leaves out the results that are large, or older than the saga's snapshot.
// They are loaded when something is about to use them.

func (wr *writer) fill(h *handle, refs []machine.OutputRef) error {
	if len(refs) == 0 {
		return nil
	}
	values, err := wr.db.Outputs(wr.ctx, h.id, refs)
	h.outputs.Lock()
	defer h.outputs.Unlock()
	for i, value := range values {
		h.state.Fill(refs[i], value)
	}
	return err
}

// fillFor loads what the requests will use.
func (wr *writer) fillFor(h *handle, reqs []*request) error {
	for _, req := range reqs {
		refs := append(h.state.Needs(req.event), h.state.Unloaded(req.outputs...)...)
		// Where builds differ, a worker must check every result for fields that it lacks.
		if req.allOutputs || !req.outside && h.def.wider {
			refs = h.state.AllUnloaded()
		}
		if err := wr.fill(h, refs); err != nil {
			return err
		}
	}
	return nil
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
