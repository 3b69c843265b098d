package machine

import (
	"fmt"

	"github.com/oxbow/oxbow/internal/address"
)

// move is one event being applied.
type move struct {
	*State
	World
	row     Row
	changed bool
	reply   Reply
}

// BrokenError is a broken invariant. The caller must revert the state, and
// should park the saga.
type BrokenError struct{ Message string }

func (e *BrokenError) Error() string { return e.Message }

// Apply is the state machine. An event that is refused with an error, other
// than a [*BrokenError], changes nothing.
func (s *State) Apply(event Event, world World) (reply Reply, err error) {
	if _, nested := event.(reconciled); !nested && s.behind() {
		if _, err := s.Apply(reconciled{}, world); err != nil {
			return reply, err
		}
	}
	defer func() {
		if p := recover(); p != nil {
			err = &BrokenError{fmt.Sprintf("the saga's state does not allow %T: %v", event, p)}
		}
	}()
	m := &move{State: s, World: world, row: Row{Revision: s.nextRevision(), At: world.Now}}
	if s.parked() || s.damage != "" && !s.ended() {
		err = m.whileParked(event)
	} else {
		err = event.apply(m)
	}
	if err == nil && !s.parked() {
		m.watchClock()
		m.dropStaleHold()
		m.unwind()
		m.noticeProgress()
	}
	if err == nil && m.changed {
		s.draft.rows = append(s.draft.rows, m.row)
	}
	return m.reply, err
}

func (s *State) nextRevision() int64 { return s.Revision + int64(len(s.draft.rows)) + 1 }

func (m *move) edit(id address.Step) *Record {
	m.changed = true
	return m.State.edit(id)
}

func (m *move) log(entry Entry) {
	m.changed = true
	m.row.Entries = append(m.row.Entries, entry)
}

func (m *move) audit(by Author, action, subject, reason string) {
	m.draft.audit = append(m.draft.audit, Audit{Author: by, Action: action, Subject: subject, Reason: reason})
}
