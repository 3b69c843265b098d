package engine

import (
	"fmt"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/saga"
)

// stock is what stands between a claim and its call.
type stock struct {
	// missing are values that must be loaded first. Until then the task is incomplete.
	missing []machine.OutputRef
	// unfit says why no build could make the call.
	unfit   string
	secrets secrets
}

// takeStock looks at the values that c's task goes by. It runs in the saga's turn.
func (c *claim) takeStock(h *handle) {
	state, limit := h.state, h.def.limits.Total
	c.stock = stock{secrets: secrets{h, state}}
	if c.task == nil && !h.unchecked {
		return
	}
	if c.task != nil && state.Overfull(c.task, limit) {
		c.unfit = fmt.Sprintf("%v: the saga holds %d bytes and Limits.Total is %d, so this step was not called; raise the limit and retry, or cancel the saga",
			ErrLimit, state.Bytes(), limit)
		return
	}
	if c.missing = state.Missing(c.task); len(c.missing) > 0 {
		return
	}
	if unfit := h.checkInput(); c.task == nil || c.task.Step != saga.FinallyStep {
		c.unfit = unfit
	}
	if c.task != nil && c.lacks == "" {
		c.lacks, c.missing = h.lacks()
	}
}

// checkInput says why input that came in through SQL fits no build of the saga.
// It runs in the saga's turn, and reads input that fits only once.
func (h *handle) checkInput() string {
	if !h.unchecked {
		return ""
	}
	err := h.state.Plan.Input.Check(h.state.Input)
	if h.unchecked = err != nil; err == nil {
		return ""
	}
	return payload.Clean("the input does not fit the saga: " + err.Error() + "; cancel the saga and enqueue it again under a new ref")
}

// equip gets c the memory and the values that it needs. It reports false if there
// is no room, or the worker has died. The task may have changed or gone.
func (w *worker) equip(l *lane, h *handle, c *claim) bool {
	for c.task != nil || len(c.missing) > 0 && c.job != 0 {
		if !w.makeRoom(l, h, 0) {
			return false
		}
		if len(c.missing) == 0 {
			break
		}
		if !w.loadMissing(h, c) {
			return false
		}
	}
	return true
}

// loadMissing looks c's task up again with the values that it lacked.
func (w *worker) loadMissing(h *handle, c *claim) bool {
	req, woken := &request{values: c.missing}, c.task
	if c.job != 0 {
		return w.refresh(h, c, req)
	}
	req.then = func(h *handle) {
		c.state, c.task = h.state, h.state.Woken(woken.StepID, max(w.Engine.clock.now(), c.at))
		c.takeStock(h)
	}
	return w.submit(h, req)
}

// performWoken is perform for a nudge, which has no job of the saga's to give back.
func (w *worker) performWoken(l *lane, h *handle, c *claim) machine.Event {
	switch woken := c.task; {
	case !w.equip(l, h, c):
		return woken.Answer(w.noRoom(), c.at, c.at)
	case c.task == nil || c.lacks != "":
		return machine.Ticked{} // this parks a saga that turned out to be damaged
	}
	return w.perform(l, h, c)
}

// noRoom is the answer of a look that must be taken again when there is memory for it.
func (w *worker) noRoom() saga.Answer {
	return saga.Answer{Outcome: saga.OutcomePostponed, Wait: w.roomWait()}
}
