package engine

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
)

// claim is a job that is running under this worker.
type claim struct {
	job int64
	at  machine.Instant
	// ownSlot means that it was claimed at insert with a slot of its own.
	ownSlot bool
	// heldBy names the service that held it, and trial says that it is to try an open breaker.
	heldBy string
	trial  bool
	// nudge is the job that brought a child's ending, until a commit has deleted it.
	nudge int64
	// childSecrets is set once a child has been looked at.
	childSecrets *payload.Scrubber

	// fetches counts the loads of results that have not returned within the call's time.
	fetches atomic.Int32

	// Set in the saga's turn.
	wanted bool
	task   *machine.Task
	state  *machine.State
	stage  admission.Stage
	era    int64
	lacking
	stock
}

// prepare looks up what c should do. It runs in the saga's turn.
func (c *claim) prepare(h *handle, now machine.Instant) {
	c.state, c.era = h.state, h.era
	c.wanted, c.task = h.state.Wants(c.job), h.state.Task(c.job, c.at, max(now, c.at))
	if c.task != nil && c.task.Node.Service != "" {
		c.stage = h.state.Standing(c.task.StepID)
	}
	c.findLack(h, max(now, c.at))
}

// lane is one definition's share of the worker.
type lane struct {
	*definition
	build   *build
	slots   chan struct{}
	paused  atomic.Bool
	fetcher fetcher
	memory  share
}

// tryTake takes a slot for a job claimed at insert. Half are left to
// fetches, so that older jobs in the queue are not passed over for long.
func (l *lane) tryTake() bool {
	return len(l.slots) < (cap(l.slots)+1)/2 && l.take(1) == 1
}

// take takes as many slots as are free, up to most. A job is claimed only once it has one.
func (l *lane) take(most int) (taken int) {
	for ; taken < most; taken++ {
		select {
		case l.slots <- struct{}{}:
		default:
			return taken
		}
	}
	return taken
}

// holdings are the jobs that this process is acting on. Whoever adds an ID has
// the sole right to say what became of that claim.
type holdings struct {
	mu   sync.Mutex
	jobs map[int64]struct{}
}

func (h *holdings) add(job int64) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, taken := h.jobs[job]
	h.jobs[job] = struct{}{}
	return !taken
}

func (h *holdings) remove(job int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.jobs, job)
}

func (h *holdings) count() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.jobs)
}

// openLane returns the lane that may claim a queue's jobs at insert, or nil.
func (w *worker) openLane(queue string) *lane {
	if w == nil || w.stopping.Load() || !w.lease.sound() {
		return nil
	}
	if l := w.lanes[queue]; l != nil && !l.paused.Load() {
		return l
	}
	return nil
}

// claimInSlot claims a job that is about to be inserted, if a slot is free.
func (w *worker) claimInSlot(l *lane, job int64) *claim {
	if w.memoryRoom(l) == 0 || !l.tryTake() {
		return nil
	}
	if !w.enter() {
		w.vacate(l)
		return nil
	}
	w.held.add(job)
	return &claim{job: job, ownSlot: true}
}

// giveBack undoes claimInSlot.
func (w *worker) giveBack(l *lane, c *claim) {
	w.held.remove(c.job)
	w.vacate(l)
	w.busy.Done()
}

type pendingClaim struct {
	*claim
	lane *lane
}

// claimAtInsert marks the write's due jobs as running under this worker, as far
// as it has room: first in the slots of the jobs that just finished. That saves
// each a notification, a fetch and a read.
func (w *worker) claimAtInsert(h *handle, write *store.Write, reqs []*request, now machine.Instant) (claims []pendingClaim) {
	l := w.openLane(h.def.queue)
	for i, job := range write.Jobs {
		if l == nil || job.Due > now || job.Hold != "" {
			continue
		}
		for len(reqs) > 0 && (reqs[0].from == nil || reqs[0].yields) {
			reqs = reqs[1:]
		}
		var c *claim
		if len(reqs) > 0 {
			c = &claim{job: job.ID}
			w.held.add(job.ID)
			reqs[0].next, reqs = c, reqs[1:]
		} else if c = w.claimInSlot(l, job.ID); c == nil {
			break
		}
		c.at, write.Claimed[i] = now, true
		claims = append(claims, pendingClaim{c, l})
	}
	return claims
}

// unclaim forgets the claims of a write that did not stand.
func (w *worker) unclaim(claims []pendingClaim, reqs []*request) {
	for _, c := range claims {
		if c.ownSlot {
			w.giveBack(c.lane, c.claim)
		} else {
			w.held.remove(c.job)
		}
	}
	for _, req := range reqs {
		req.next = nil
	}
}

// dispatch starts the claims of a committed write. It runs in the saga's turn.
func (w *worker) dispatch(h *handle, write *store.Write, claims []pendingClaim, now machine.Instant) {
	if w == nil {
		return
	}
	for _, c := range claims {
		c.prepare(h, w.Engine.clock.now())
		if c.ownSlot {
			go w.runInSlot(c.lane, w.writer.acquire(h.id), c.claim)
		}
	}
	for _, job := range write.Jobs {
		if wait := job.Due.Sub(now); wait > 0 && wait < w.cfg.Timing.Poll {
			time.AfterFunc(wait+time.Millisecond, w.pollNow.ring)
		}
	}
	if write.Summary.WakeAt != 0 && write.Summary.WakeAt <= now {
		w.alarmsNow.ring()
	}
}
