package machine

import (
	"fmt"
	"slices"

	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

func (e Ticked) apply(m *move) error {
	m.watchClock()
	m.recall()
	if since := m.lastProgress(); e.OverdueAfter > 0 && m.head.Stalled == 0 && since != 0 && since.Add(e.OverdueAfter) <= m.Now {
		m.head.Stalled = since
		m.log(Entry{Kind: EntryOverdue, Message: fmt.Sprintf("no progress for %v", e.OverdueAfter)})
	}
	return nil
}

// alarm is the next time at which the clock alone changes the saga.
func (s *State) alarm() Instant {
	if s.ended() {
		return 0
	}
	if locks := s.heldLocks(); locks != nil {
		return earliest(s.head.Deadline, locks.Expires)
	}
	return s.head.Deadline
}

// watchClock acts on the saga's deadline and its locks' expiry.
func (m *move) watchClock() {
	if !m.alarm().reached(m.Now) {
		return
	}
	if locks := m.heldLocks(); locks != nil && locks.Expires.reached(m.Now) {
		m.loseLocks("the saga's locks expired", "")
	}
	if m.head.Deadline.reached(m.Now) {
		m.head.Deadline, m.changed = 0, true
		cause := saga.Cause{Code: saga.CodeDeadline, Message: "the saga's deadline passed"}
		if m.halt(cause) == jobtype.CancelTooLate && m.head.Ending != saga.Abandoned {
			m.markLate()
		}
	}
}

func (m *move) markLate() {
	m.head.Late = true
	m.log(Entry{Kind: EntryOverdue, Code: saga.CodeDeadline, Message: "the deadline passed after the point of no return"})
}

func (h *Head) overdue() bool { return h.Late || h.Stalled != 0 }

// lastProgress is when the step that has been due longest became due. Waiting for a
// signal, a child or a person does not count, nor does a wait that a handler asked for.
func (s *State) lastProgress() Instant {
	var since Instant
	for _, r := range s.active {
		if s.attention(r) == working {
			since = earliest(since, max(r.Since, r.Asked))
		}
	}
	return since
}

func (m *move) noticeProgress() {
	if m.head.Stalled != 0 && m.head.Stalled != m.lastProgress() {
		m.head.Stalled = 0
	}
}

// wakeAt is when the saga next needs a tick. One that wants a job back needs it now.
func (s *State) wakeAt(now Instant) Instant {
	if s.parked() {
		return 0
	}
	if !s.goesForward(nil) || s.head.Cancel != nil || len(s.parts) > 0 {
		if slices.ContainsFunc(s.active, s.unwanted) {
			return now
		}
	}
	return s.alarm()
}
