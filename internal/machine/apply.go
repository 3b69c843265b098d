package machine

import (
	"cmp"
	"fmt"

	"github.com/oxbow/oxbow/saga"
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

func (m *move) edit(id string) *Record {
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

// unclaimed reports whether r's job, if it has one, cannot have started.
func (m *move) unclaimed(r *Record) bool { return r.Job <= 0 || m.Unclaimed[r.Job] }

// inFlight reports whether r's job may be sending its call.
func (m *move) inFlight(r *Record) bool { return r.sends() && !m.unclaimed(r) }

// release lets go of r's job, whose answer will from now on be late.
func (m *move) release(r *Record) {
	m.edit(r.ID)
	r.Job, r.Announced = 0, false
	r.Turn++
	delete(m.draft.options, r.ID)
}

// withdraw is release for a job that must not have been claimed.
func (m *move) withdraw(r *Record) {
	if r.Job > 0 {
		m.draft.withdrawn = append(m.draft.withdrawn, r.Job)
	}
	m.release(r)
}

// seize takes r's job away whether or not it has been claimed. A claim may have
// sent the call, which then is in doubt.
func (m *move) seize(r *Record) {
	switch {
	case !r.sends():
		m.release(r)
	case m.unclaimed(r):
		m.withdraw(r)
	default:
		m.release(r)
		r.Attempts++
		m.doubt(r, r.Due, m.Now)
	}
}

// arm gives r a new job.
func (m *move) arm(r *Record, op saga.Op, due Instant) { r.Op, r.Job, r.Due = op, unassigned, due }

// option marks r's new job, if it has one.
func (m *move) option(r *Record, job Job) {
	if r.Job != unassigned {
		return
	}
	if m.draft.options == nil {
		m.draft.options = map[string]Job{}
	}
	m.draft.options[r.ID] = job
}

// doubt records that a call may have had an effect.
func (m *move) doubt(r *Record, first, last Instant) {
	r.Assumed = false
	m.markDoubt(r, first, last)
	m.dispatched(r)
}

func (m *move) markDoubt(r *Record, first, last Instant) {
	r.Doubt, r.Probed, r.Forced = true, 0, false
	r.Sent, r.LastSent = earliest(r.Sent, first), max(r.LastSent, first, last)
	if m.onceOnly(r) {
		r.Began = cmp.Or(r.Began, first)
	}
}

// dispatched closes the way back in a saga whose retriable steps have no pivot.
func (m *move) dispatched(r *Record) {
	if m.node(r).Kind == saga.KindRetriable && m.forward() {
		m.head.PastPivot = true
	}
}

func (m *move) stick(r *Record, code, message string) {
	if r.Assumed && (code == saga.CodeInDoubt || code == saga.CodeKeyExpired) {
		code, message = saga.CodeRestored, "the call may have been sent in the history that the restore lost, and cannot safely be sent again"
	}
	r.Stuck, r.Due, r.Forced = &saga.Cause{Step: r.ID, Code: code, Message: message}, 0, false
	r.StuckAt = m.Now
	m.log(Entry{Kind: EntryStuck, Step: r.ID, Code: code, Message: message})
}

// close ends r's action.
func (m *move) close(r *Record, phase Phase) {
	r.Phase, r.Op, r.Due, r.Stuck, r.Refusal = phase, "", 0, nil, nil
	r.Doubt, r.Assumed, r.Since, r.Began = phase == Unknown, false, 0, 0
	m.track(r)
}
