package machine

import (
	"cmp"
	"fmt"
	"hash/crc32"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

func (e Settled) apply(m *move) error {
	r := m.records[e.Step]
	answer := Answered{Step: e.Step, Op: saga.OpDo, Answer: e.Answer, Actor: e.By.Actor}
	if e.Undo {
		answer.Op = saga.OpUndo
	}
	switch {
	case !answer.definite():
		return fmt.Errorf("%w: only done or a definite failure settles a step; pass nil or saga.Fail", ErrInvalid)
	case !m.everSent(r, e.Undo):
		return fmt.Errorf("%w: no call has been sent under that key; check the key", ErrNotFound)
	}
	if r.awaits(e.Undo) && r.HasChild {
		return fmt.Errorf("%w: that call started the child saga %s, whose ending answers it; settle or resolve the child", ErrInvalid, m.childID(r, e.Undo))
	}
	m.watchClock()
	logged, refusal := len(m.row.Entries), answer.digest(EntrySettled)^crc32.ChecksumIEEE([]byte("said "+e.Message))
	switch done, lack := e.Outcome == saga.OutcomeDone, m.lack(r, answer); {
	case lack != "":
		m.hollow(r, answer, lack)
	case !r.awaits(e.Undo):
		m.afterwards(r, answer, EntrySettled)
	case done:
		m.seize(r)
		m.log(answer.entry(EntrySettled, 0))
		r.Sent = cmp.Or(r.Sent, r.Began, m.Now)
		m.complete(r, e.Output)
	case r.saidDone():
		m.contradict(r, answer, refusedAfterDone)
	case r.Stage == Overruled || !m.mayFail(r) && m.inFlight(r):
		// Where a Fail is not final, the attempt in flight may still take effect.
		m.remember(r, refusal)
		m.note(r, answer, EntrySettled)
	case !r.inDoubt() && !m.mayFail(r):
		// Nothing is in doubt, so this repeats a refusal already taken.
		m.remember(r, refusal)
	case !m.mayFail(r) && !m.remember(r, refusal):
		// It may be the refusal of an earlier attempt again, and this attempt may yet take effect.
	default:
		m.seize(r)
		m.log(answer.entry(EntrySettled, 0))
		r.Stuck, r.Error = nil, e.Message
		m.refused(r, answer, false)
	}
	if len(m.row.Entries) > logged {
		m.audit(e.By, "settle", string(e.Step), string(e.Outcome))
	}
	return nil
}

// everSent reports whether a service can have heard of r's key.
func (m *move) everSent(r *Record, undo bool) bool {
	switch {
	case r == nil || m.node(r).Form != plan.Call:
		return false
	case undo && r.ActionSent == 0:
		return false
	case r.awaits(undo):
		return r.Attempts > 0 || r.inDoubt() || m.inFlight(r)
	}
	return r.Phase != Skipped
}
