package machine

import (
	"slices"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// halt rolls the saga back if it is not too late. A claimed job counts as dispatched.
func (m *move) halt(cause saga.Cause) jobtype.CancelResult {
	switch {
	case m.head.rollingBack() && m.head.Ending != saga.Abandoned:
		return jobtype.CancelAccepted
	case m.head.Ending != "" || m.head.PastPivot:
		return jobtype.CancelTooLate
	}
	for _, r := range m.active {
		if sent := r.Doubt > Assumed || m.inFlight(r) && !m.unsure(); !sent {
			continue
		}
		switch m.node(r).Role {
		case plan.Onward:
			return jobtype.CancelTooLate
		case plan.Pivot:
			if m.head.Cancel == nil {
				m.editScope(nil).Cancel = &cause
			}
			return jobtype.CancelPending
		default:
		}
	}
	if m.unsure() {
		m.withhold(cause)
		return jobtype.CancelPending
	}
	m.rollBack(nil, cause)
	return jobtype.CancelAccepted
}

func (e Cancelled) apply(m *move) error {
	if e.Seen != nil {
		if err := m.staleAsWhole(*e.Seen); err != nil {
			return err
		}
	}
	first := len(m.row.Entries)
	m.reply.Cancel = m.halt(saga.Cause{Code: saga.CodeCancelled, Message: e.Reason})
	if m.changed {
		entry := Entry{Kind: EntryCancel, Code: string(m.reply.Cancel), Message: e.Reason, Actor: e.By.Actor}
		m.row.Entries = slices.Insert(m.row.Entries, first, entry)
		m.audit(e.By, "cancel", "", e.Reason)
	}
	return nil
}
