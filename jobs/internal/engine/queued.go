package engine

import (
	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
)

// runStep runs a step's job that was claimed from its queue, is held and has a
// slot.
func (w *worker) runStep(l *lane, job store.Claimed) {
	var first machine.Event
	c := &claim{job: job.ID, at: machine.At(job.At), heldBy: job.Held, trial: job.Trial}
	if job.Attempt > 1 {
		// Someone revived the row, and the claim before this one never reported.
		first = machine.Lost{Job: job.ID}
	}
	w.runQueued(l, job.Saga, c, first)
}

// runQueued is run for a job that has waited, so the saga is read first. The event may be nil.
func (w *worker) runQueued(l *lane, sagaID string, c *claim, first machine.Event) {
	h := w.writer.acquire(sagaID)
	defer w.writer.release(h)
	if w.submit(h, &request{fresh: true, event: first, then: func(h *handle) { c.prepare(h, w.Engine.clock.now()) }}) {
		w.run(l, h, c)
	}
}

// runNudge makes a step that waits for a signal, locks or a child look again.
func (w *worker) runNudge(l *lane, job store.Claimed) {
	defer w.held.remove(job.ID)
	h := w.writer.acquire(job.Saga)
	defer w.writer.release(h)

	c := &claim{at: machine.At(job.At)}
	var damaged, behind bool
	look := func(h *handle) {
		damaged, behind = h.state.Damaged(), h.state.Behind()
		c.state, c.task = h.state, h.state.Woken(address.Step(job.Nudged), max(w.Engine.clock.now(), c.at))
		c.takeStock(h)
	}
	if !w.submit(h, &request{fresh: true, then: look}) {
		return
	}
	// Nothing is called until the saga has heard of a restore, and the nudge does not come again.
	if behind && !w.submit(h, &request{event: machine.Ticked{}, then: look}) {
		return
	}
	answer := &request{from: c}
	if c.task != nil {
		if c.lacks == "" {
			answer.event = w.performWoken(l, h, c)
		}
		if c.lacks != "" { // perhaps found in the signal
			answer.event = w.leave(l, c, job.Nudged)
		}
	} else if damaged {
		answer.event = machine.Ticked{} // any event parks it
	}
	// A child's ending needs no commit of its own for its job.
	bringsEnding := c.task != nil && c.task.Look != nil
	if bringsEnding {
		c.nudge = job.ID
	}
	if answer.event != nil && !w.submit(h, answer) {
		return
	}
	if bringsEnding && c.nudge == 0 {
		w.run(l, h, answer.next)
		return
	}
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		w.persist(h.id, func() error {
			return w.Store.FinishNudge(w.alive, job.ID, store.NudgeArgs{Saga: job.Saga, Step: job.Nudged})
		})
	}()
	w.run(l, h, answer.next)
	<-finished
}
