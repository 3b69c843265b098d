package engine

import (
	"container/list"
	"time"
)

const (
	// A saga with more revisions than largeSaga stays cached for a while after its
	// last use, or each fetched job of a fan-out or a long wait would read all of its history.
	largeSaga = 64
	cachedFor = 5 * time.Minute
)

// cache holds the handles that nobody is using, oldest first, in the half of
// Config.Memory that is not for work. It is guarded by the writer.
type cache struct {
	handles list.List
	bytes   int64
}

// cached is a handle's place in the cache.
type cached struct {
	place  *list.Element
	bytes  int64
	expiry *time.Timer
}

// keep caches h, at the cost of those that have gone unused longest.
func (wr *writer) keep(h *handle) {
	c, room, bytes := &wr.cache, wr.engine.cfg.workingBytes(), h.footprint.Load()
	if bytes > room {
		delete(wr.handles, h.id)
		return
	}
	for c.bytes+bytes > room {
		wr.evict(c.handles.Front().Value.(*handle))
	}
	c.bytes += bytes
	h.cached = cached{c.handles.PushBack(h), bytes, time.AfterFunc(cachedFor, func() {
		wr.mu.Lock()
		defer wr.mu.Unlock()
		if h.cached.place != nil {
			wr.evict(h)
		}
	})}
}

func (wr *writer) evict(h *handle) {
	wr.cache.take(h)
	delete(wr.handles, h.id)
}

// take removes h, if it is there.
func (c *cache) take(h *handle) {
	if h.cached.place != nil {
		h.cached.expiry.Stop()
		c.handles.Remove(h.cached.place)
		c.bytes, h.cached = c.bytes-h.cached.bytes, cached{}
	}
}
