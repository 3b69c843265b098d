package engine

import (
	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
)

// kinClaim is a job of another saga that a write inserts already claimed: a child's
// first, or the nudge for a parent.
type kinClaim struct {
	pendingClaim
	saga, nudged string
}

// addKin gives a write the children that it starts and, if it ends a child, the
// nudge for its parent. It claims those that this worker can run at once.
func (wr *writer) addKin(h *handle, write *store.Write, now machine.Instant) (claims []kinClaim, err error) {
	w := wr.worker
	claim := func(queue, sagaID, nudged string) (job int64, claimed bool) {
		if err == nil {
			job, err = wr.newJobID()
		}
		if l := w.openLane(queue); l != nil && err == nil {
			if c := w.claimInSlot(l, job); c != nil {
				c.at = now
				claims = append(claims, kinClaim{pendingClaim{c, l}, sagaID, nudged})
				return job, true
			}
		}
		return job, false
	}
	for _, launch := range write.Launches {
		child := store.Child{Launch: launch, Lineage: h.state.Heirs()}
		if job, claimed := claim(child.Queue(), child.ID, ""); claimed {
			child.Job = job
		}
		write.Children = append(write.Children, child)
	}
	if h.state.Parent != "" && write.Summary.Status.Finished() && !write.WasEnded {
		parent, step, _ := address.SplitKey(h.state.Parent)
		e := &store.Ending{NudgeArgs: store.NudgeArgs{Saga: parent, Step: string(step)}, Queue: h.state.ParentQueue}
		e.Job, e.Claimed = claim(e.Queue, e.Saga, e.Step)
		write.Ending = e
	}
	return claims, err
}

// releaseKin runs the claims of a write that stood, and gives back those of one that did not.
func (w *worker) releaseKin(claims []kinClaim, stood bool) {
	for _, c := range claims {
		if !stood {
			w.giveBack(c.lane, c.claim)
			continue
		}
		job := store.Claimed{ID: c.job, At: c.at.Time(), StepArgs: store.StepArgs{Saga: c.saga}, Nudged: c.nudged}
		go func() {
			defer w.busy.Done()
			defer w.vacate(c.lane)
			w.runClaimed(c.lane, job)
		}()
	}
}

// recall cancels children at once, from whichever process turned their parent back: the
// job that would do so may be paused, or lack a worker. If this fails, that job still does.
func (wr *writer) recall(children []machine.Recall) {
	if len(children) == 0 {
		return
	}
	_ = inParallel(wr.ctx, children, func(child machine.Recall) error {
		wr.send(child.ID, &request{fresh: true, event: machine.Cancelled{Reason: child.Reason}})
		return nil
	})
}
