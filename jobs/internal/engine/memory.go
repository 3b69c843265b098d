package engine

import (
	"math/rand/v2"
	"sync/atomic"
	"time"
)

// Half of Config.Memory is for the sagas in hand. Before a job loads anything large,
// its saga is granted room for all that it has stored. One that finds none goes back
// to the queue unsent, so nothing ever waits for memory while it holds some.

// light is the weight up to which a saga needs no grant. Config.Workers bounds those.
const light = 32 << 10

// share is a lane's use of memory.
type share struct {
	granted atomic.Int64
	// typical is about what each of its jobs has needed lately, or 0 if they were light.
	typical atomic.Int64
}

// note moves the estimate towards what one job needs. A lost update does no harm.
func (s *share) note(need int64) {
	typical := s.typical.Load()
	if typical == 0 && need <= light {
		return
	}
	if typical += (need - typical) / 8; typical < light/8 {
		typical = 0
	}
	s.typical.Store(typical)
}

// grant is a saga's room. It is guarded by the writer, and lasts until the handle's last release.
type grant struct {
	bytes int64
	from  *share
}

func (c *Config) workingBytes() int64 { return int64(c.Memory) / 2 }

// keptBytes is how much of a saga's results stays loaded without being asked for.
func (c *Config) keptBytes() int64 { return c.workingBytes() / 8 }

// weigh records the memory that h's saga takes and may come to need. It runs in the saga's turn.
func (wr *writer) weigh(h *handle) {
	var now, whole int64
	if h.state != nil {
		now, whole = h.state.Footprint()
	}
	h.footprint.Store(now)
	// Few handlers read all of a huge saga, and it must leave room for others.
	h.weight.Store(max(now, min(whole, wr.engine.cfg.workingBytes()/2)))
}

// memoryRoom returns how many more jobs the lane may take on now.
func (w *worker) memoryRoom(l *lane) int {
	typical := l.memory.typical.Load()
	if typical == 0 {
		return cap(l.slots)
	}
	free := w.cfg.workingBytes() - (w.writer.granted.Load() - l.memory.granted.Load())
	return max(int(min(max(free/typical, 1), int64(cap(l.slots))))-len(l.slots), 0)
}

// likelyRoom reports whether it is worth claiming a new saga with an input of this size.
func (w *worker) likelyRoom(input int) bool {
	return input <= light || w.writer.granted.Load() < w.cfg.workingBytes()
}

// makeRoom reports whether h's saga may be worked on, with extra bytes beside its own.
func (w *worker) makeRoom(l *lane, h *handle, extra int64) bool {
	need := h.weight.Load() + extra
	if need <= light {
		l.memory.note(0)
		return true
	}
	wr := w.writer
	wr.mu.Lock()
	defer wr.mu.Unlock()
	l.memory.note(need / int64(h.refs)) // the items of a fan-out share one state
	more := need - h.grant.bytes
	if more <= 0 {
		return true
	}
	// Any room is enough, or a large saga would starve among smaller ones. And each
	// lane may always have one saga, so no definition shuts another out.
	if wr.granted.Load()-h.grant.bytes >= w.cfg.workingBytes() && l.memory.granted.Load() > h.grant.bytes {
		return false
	}
	h.grant = grant{need, &l.memory}
	l.memory.granted.Add(more)
	wr.granted.Add(more)
	return true
}

// endGrant needs the writer's lock.
func (wr *writer) endGrant(h *handle) {
	if g := h.grant; g.from != nil {
		g.from.granted.Add(-g.bytes)
		wr.granted.Add(-g.bytes)
		h.grant = grant{}
	}
}

// roomWait is how long a job that found no room stays away.
func (w *worker) roomWait() time.Duration { return w.cfg.Timing.Poll + rand.N(10*w.cfg.Timing.Poll) }
