package engine

import (
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/saga"
)

// childSeen is a child as of one turn of its own.
type childSeen struct {
	sketch
	secrets secrets
	bytes   int64
}

func seeChild(h *handle) childSeen {
	return childSeen{sketchOf(h, machine.Reply{}), secrets{h, h.state}, h.state.Bytes()}
}

// loadChild learns a child's secrets and, once it has completed, loads the values that
// its parent's handler is given. If it cannot yet, it returns the answer that says so.
func (w *worker) loadChild(l *lane, h *handle, c *claim, child childSeen) (_ saga.Answer, ok bool) {
	var err error
	if child.run.Status == saga.Completed {
		if child.bytes > light && !w.makeRoom(l, h, child.bytes) {
			return w.noRoom(), false
		}
		_, err = w.Engine.fillIn(w.alive, child.sketch)
	}
	if err == nil {
		c.childSecrets, err = child.secrets.scrubber(w.alive, w.Store, w.writer.bulkyConn, child.plan)
	}
	if err != nil {
		return unseen(child.run.ID, &request{err: err}), false
	}
	return saga.Answer{}, true
}
