package engine

import (
	"time"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/saga"
)

// runInSlot runs a job that was claimed at insert with a slot of its own.
func (w *worker) runInSlot(l *lane, h *handle, c *claim) {
	defer w.busy.Done()
	defer w.vacate(l)
	defer w.writer.release(h)
	w.run(l, h, c)
}

// run works on c, and then on each job that is claimed in its place.
func (w *worker) run(l *lane, h *handle, c *claim) {
	for c != nil {
		req := &request{from: c}
		if !w.step(l, h, c, req) {
			// The job stays held, so that nobody here takes it for unsent.
			return
		}
		w.held.remove(c.job)
		c = req.next
	}
}

// step does what one job is for and commits the result through req. It reports
// false if the worker died first.
func (w *worker) step(l *lane, h *handle, c *claim, req *request) bool {
	if c.task != nil && w.cfg.BeforeCall != nil {
		w.cfg.BeforeCall(c.task)
	}
	if !w.refresh(h, c, nil) {
		return false
	}
	if !c.wanted {
		return true
	}
	declined := machine.Declined{Job: c.job, Broken: c.checkInput()}
	finish := func(event machine.Event) bool {
		req.event = event
		return w.submit(h, req)
	}
	if c.lacks != "" && declined.Broken == "" {
		return finish(w.leave(l, c, ""))
	}
	if c.task == nil || declined.Broken != "" || w.stopping.Load() {
		return finish(declined)
	}

	waited := c.task.Suspect
	if share := c.task.Share; share > 0 {
		asked := uptime()
		if !w.suspects.enter(w.lease.calls(), share) {
			declined.Wait = turnedAwayFor()
			return finish(declined)
		}
		// Held until the answer is committed, so that the next suspect cannot lose it.
		defer w.suspects.leave(share)
		waited = waited || uptime()-asked > 50*time.Millisecond
	}
	pass := func(saga.Answer) bool { return false }
	if service := c.task.Node.Service; service != "" && w.cfg.Gate != nil && c.task.Sends() {
		asked := uptime()
		ask := c.ask(l, service)
		if pass = w.cfg.Gate.Admit(w.lease.calls(), ask); pass == nil {
			if !w.stopping.Load() {
				declined.Hold, declined.Once = service, ask.Irrevocable()
			}
			return finish(declined)
		}
		waited = waited || uptime()-asked > 50*time.Millisecond
	}
	if waited {
		// Time has passed, so the saga must be asked again.
		again, admitted := &request{fresh: true}, uptime()
		if c.task.Suspect {
			again.event = machine.Announced{Job: c.job}
		}
		alive := w.refresh(h, c, again)
		// A service's limits were not consulted about a call this late.
		stale := c.task != nil && !c.task.Suspect && uptime()-admitted > time.Second
		if !alive || c.task == nil || c.lacks != "" || stale || w.stopping.Load() {
			pass(saga.Answer{Outcome: saga.OutcomePostponed})
			return alive && finish(declined)
		}
	}

	answered := w.perform(l, h, c)
	if c.lacks != "" { // found in a signal
		pass(saga.Answer{Outcome: saga.OutcomePostponed})
		return finish(w.leave(l, c, ""))
	}
	if answered.Interrupted {
		pass(saga.Answer{Outcome: saga.OutcomePostponed})
	} else {
		answered.Free = pass(answered.Answer)
	}
	return finish(answered)
}

// refresh waits for a sound lease, and looks c's task up again if req asks for
// it or the process has been out of touch since the task was made.
func (w *worker) refresh(h *handle, c *claim, req *request) bool {
	for {
		if !w.lease.await(w.alive) {
			return false
		}
		if req == nil && (c.state == nil || c.era == w.era()) {
			return true
		}
		if req == nil {
			req = &request{fresh: true}
		}
		c.wanted, c.task, c.state = false, nil, nil
		req.then = func(h *handle) { c.prepare(h, w.Engine.clock.now()) }
		if !w.submit(h, req) {
			return false
		}
		req = nil
	}
}

// checkInput says why input that came in through SQL fits no build of the saga.
func (c *claim) checkInput() string {
	if !c.unchecked || c.task != nil && c.task.Step == saga.FinallyStep {
		return ""
	}
	err := c.state.Plan.Input.Check(c.state.Input)
	if err == nil {
		return ""
	}
	return payload.Clean("the input does not fit the saga: " + err.Error() + "; cancel the saga and enqueue it again under a new ref")
}
