package machine

import (
	"fmt"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// A saga that was unfinished when the database was restored may have gone on in
// the part of its history that was lost. Until an operator says otherwise, each
// of its calls is in doubt from the start, and it neither turns back nor chooses.
// Nor does it build on steps that the lost history may have undone.

// Restore is one that an operator has yet to declare harmless.
type Restore struct {
	// ID rises with each restore, and is 0 for none.
	ID int64
	// Intact is a time up to which nothing was lost, if one is known.
	Intact Instant
	// Earliest is set for a saga that the lost history may have started too, under the
	// same ID: a tick's or a child. It cannot have done so before then.
	Earliest Instant
}

// unsure reports whether the saga may have done more than its records say.
func (s *State) unsure() bool { return s.head.Unsure != 0 }

// restored is unsure, as it will be once the records have followed s.Restore.
func (s *State) restored() bool {
	return !s.ended() && s.Restore.ID != 0 && (s.Restore.ID > s.head.Restore || s.unsure())
}

// behind reports whether the records have yet to follow a change in s.Restore.
func (s *State) behind() bool {
	return (s.Restore.ID > s.head.Restore || s.Restore.ID == 0 && s.unsure()) && !s.ended() && !s.parked() && s.damage == ""
}

// Behind reports whether the saga has no task for anyone until an event has told it of a restore.
func (s *State) Behind() bool { return s.behind() }

// reconciled goes before the first event that finds the saga behind.
type reconciled struct{}

func (reconciled) apply(m *move) error {
	if m.Restore.ID == 0 {
		m.log(Entry{Kind: EntryRestored, Code: "nothing_lost", Message: "an operator confirmed that the restore lost nothing"})
		m.trust()
		return nil
	}
	known := m.updatedAt
	if known == m.CreatedAt {
		known = earliest(known, m.Restore.Earliest)
	}
	m.head.Restore, m.head.Unsure = m.Restore.ID, earliest(m.head.Unsure, max(known, m.Restore.Intact))
	m.log(Entry{Kind: EntryRestored, Code: "noticed", Message: "the database was restored, so this saga may have done more than is shown"})
	for _, r := range m.acting() {
		if r.Stage == Overruled {
			m.release(r)
			r.Stage = Sending
			m.stick(r, saga.CodeInDoubt, "it was marked not done, but its answer may have been lost in the restore; check again")
		}
		m.assume(r)
	}
	return nil
}

// unassumed reports whether r is a call that may have been sent in the lost
// history, and is not yet in doubt for that.
func (s *State) unassumed(r *Record, now Instant) bool {
	return s.unsure() && r.Restore != s.head.Restore && r.calls() && r.Since <= now && !s.node(r).ReadOnly
}

func (m *move) assume(r *Record) {
	if !m.unassumed(r, m.Now) {
		return
	}
	m.edit(r.ID)
	r.assume(m.head.Restore, m.head.Unsure, m.Now)
	m.countOnlyAttempt(r, m.head.Unsure)
}

// trust takes back the assumed doubt, and does what was withheld.
func (m *move) trust() {
	cause := m.head.Withheld
	m.head.Unsure, m.changed = 0, true
	for _, r := range m.acting() {
		if r.Doubt == Assumed {
			m.edit(r.ID)
			r.beSure()
			r.LastSent, r.LastLook = 0, false
			if r.Attempts == 0 {
				r.Began = 0
			}
		}
	}
	m.endHold()
	if cause != nil {
		m.halt(*cause)
	}
	for _, r := range m.acting() {
		if r.stuckFor(saga.CodeRestored) {
			m.edit(r.ID).Stuck = nil
		}
	}
	m.resume()
}

// withhold stops the saga in place of turning it back. The first cause stands.
func (m *move) withhold(cause saga.Cause) {
	if m.head.Withheld == nil {
		m.head.Withheld = &cause
		m.hold()
	}
}

func (m *move) hold() {
	cause := m.head.Withheld
	m.stickWhole(saga.CodeRestored, fmt.Sprintf("it would roll back (%s: %s), %s", cause.Code, cause.Message, mayHaveGoneOn))
}

const mayHaveGoneOn = "but the database was restored and the saga may have gone further than is shown"

const mayHaveTurned = "but the database was restored, and the lost history may have undone the steps before it or taken another path; check with their services"

// mayHaveTurned reports whether r's action would rest on steps that were undone in
// the lost history, or stand beside an alternative that was taken there. A service
// that replays its old success would not tell.
func (s *State) mayHaveTurned(r *Record) bool {
	if !s.unsure() || r.Vouched == s.head.Restore || r.Phase != Active {
		return false
	}
	switch n, part := s.node(r), s.partOf(r); {
	case n.ReadOnly && n.Role != plan.Onward || n.Reminds() || !s.goesForward(part):
		return false
	case part != nil:
		return s.mayHaveFailed(part)
	default:
		return (n.Role == plan.Pivot || n.Role == plan.Onward && s.Depth > 0) && s.mayBeUndone()
	}
}

// mayHaveFailed reports whether the lost history may have given up a part.
func (s *State) mayHaveFailed(part *Record) bool {
	return s.unsure() && part.Vouched != s.head.Restore && !part.Scope.PastPivot
}

// retryVouches reports whether an operator who retries r is asked what the lost history undid.
func (s *State) retryVouches(r *Record) bool {
	return r.stuckFor(saga.CodeRestored) && r.calls() && r.Undo != Undoing && !s.scope(s.partOf(r)).PastPivot
}

// vouch takes a retry of r for the parts around it, so that their other steps do not ask again.
func (m *move) vouch(r *Record) {
	for part := m.partOf(r); part != nil && m.retryVouches(r); part = m.partOf(part) {
		m.edit(part.ID).Vouched = m.head.Restore
	}
}

// mayBeUndone reports whether the lost history may have undone a step that the saga counts on.
// A child counts on its parent's, and may have been cancelled with it.
func (s *State) mayBeUndone() bool {
	return s.unsure() && s.head.Vouched != s.head.Restore && !s.head.PastPivot && (s.head.Top != "" || s.Depth > 0)
}

func (s *State) whyNotChoose(r *Record) string {
	switch {
	case r.ID == plan.EndStep:
		return "the saga would complete, " + mayHaveTurned
	case r.Stage == Pausing:
		return "the database was restored, so the saga may have gone another way already; check with the services before it " + s.afterPause(r)
	}
	return "the step would decide its condition or list, but the database was restored and the saga may have decided otherwise already; check the services for the steps that depend on it"
}

// held reports whether r is the record that stands for a withheld rollback.
func (r *Record) held() bool {
	return r.ID == plan.ParkedStep && r.stuckFor(saga.CodeRestored)
}

func (m *move) endHold() {
	m.head.Withheld, m.changed = nil, true
	if r := m.records[plan.ParkedStep]; r != nil && r.held() {
		m.close(m.edit(r.ID), Done)
	}
}

// resume gives a job to each step that was left without one, and has each wait look again.
func (m *move) resume() {
	for _, r := range m.acting() {
		if r.active() && r.Stuck == nil && (r.Job == 0 || r.waits()) {
			due := max(r.Due, r.Since, m.Now)
			if r.waits() {
				due = max(r.Since, m.Now)
			}
			m.release(r)
			m.schedule(r, due)
		}
	}
}

// dropStaleHold forgets a withheld rollback that an answer or an operator has overtaken.
func (m *move) dropStaleHold() {
	if m.head.Withheld != nil && (m.head.PastPivot || !m.goesForward(nil)) {
		m.endHold()
		m.resume()
	}
}

// balk makes r stuck, and reports true, if giving it up would turn an unsure saga back.
func (m *move) balk(r *Record, code, message string) bool {
	if !m.unsure() || m.turnedBack(m.partOf(r)) || m.isReminder(r) {
		return false
	}
	m.stick(r, saga.CodeRestored, fmt.Sprintf("the step would fail (%s: %s), %s", code, message, mayHaveGoneOn))
	return true
}

// failUnlessUnsure is fail, but after a restore no refusal proves that the step was
// refused before: its service may have been restored too, as the guard is.
func (m *move) failUnlessUnsure(r *Record, code, message string) {
	if !m.balk(r, code, message) {
		m.fail(r, code, message)
	}
}
