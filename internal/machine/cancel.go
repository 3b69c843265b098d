package machine

import (
	"slices"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// haltCourse is what would come of a cancel, a deadline or a lost lock.
type haltCourse int

const (
	haltRollsBack haltCourse = iota
	haltNeedless
	haltTooLate
	haltAwaitsPivot
	haltWithheld
)

// haltCourse is the one judge of whether a saga can be turned back. A job that is
// in flight counts as dispatched.
func (s *State) haltCourse(inFlight func(*Record) bool) haltCourse {
	switch {
	case s.head.rollingBack() && s.head.Ending != saga.Abandoned:
		return haltNeedless
	case s.head.Ending != "" || s.head.PastPivot:
		return haltTooLate
	}
	for _, r := range s.active {
		if sent := r.Doubt > Assumed || inFlight(r) && !s.unsure(); !sent {
			continue
		}
		switch s.node(r).Role {
		case plan.Onward:
			return haltTooLate
		case plan.Pivot:
			return haltAwaitsPivot
		default:
		}
	}
	if s.unsure() {
		return haltWithheld
	}
	return haltRollsBack
}

// halt rolls the saga back if it is not too late.
func (m *move) halt(cause saga.Cause) jobtype.CancelResult {
	switch m.haltCourse(m.inFlight) {
	case haltTooLate:
		return jobtype.CancelTooLate
	case haltAwaitsPivot:
		if m.head.Cancel == nil {
			m.editScope(nil).Cancel = &cause
			for _, r := range m.acting() {
				m.recallChild(r)
			}
		}
		return jobtype.CancelPending
	case haltWithheld:
		m.withhold(cause)
		return jobtype.CancelPending
	case haltRollsBack:
		m.rollBack(nil, cause)
	case haltNeedless:
	}
	return jobtype.CancelAccepted
}

func (e Cancelled) apply(m *move) error {
	if e.Seen != nil {
		if err := m.staleAsWhole(*e.Seen); err != nil {
			return err
		}
	}
	m.cancel(e.By, e.Reason)
	return nil
}

// cancel leaves no trace if it changes nothing.
func (m *move) cancel(by Author, reason string) {
	first := len(m.row.Entries)
	m.reply.Cancel = m.halt(saga.Cause{Code: saga.CodeCancelled, Message: reason})
	if m.changed {
		entry := Entry{Kind: EntryCancel, Code: string(m.reply.Cancel), Message: reason, Actor: by.Actor}
		m.row.Entries = slices.Insert(m.row.Entries, first, entry)
		m.audit(by, string(jobtype.Cancel), "", reason)
	}
}
