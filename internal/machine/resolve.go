package machine

import (
	"fmt"
	"strings"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

func (e Resolved) apply(m *move) error {
	if err := m.Stale(e.Revision, e.Action, e.Step, m.Now); err != nil {
		return err
	}
	if strings.TrimSpace(e.By.Actor) == "" || strings.TrimSpace(e.Reason) == "" {
		return fmt.Errorf("%w: a resolution needs an actor and a reason", ErrInvalid)
	}
	choice, err := m.Choose(e.Action, e.Step, m.Now)
	if err != nil {
		return err
	}
	action, _ := ActionNamed(e.Action)
	r := m.records[address.Step(choice.Step)]
	if err := e.fits(m, action, choice, r); err != nil {
		return err
	}
	if !action.logsItself {
		m.audit(e.By, action.Title(e.Force), choice.Step, e.Reason)
		m.log(Entry{Kind: EntryResolved, Step: address.Step(choice.Step), Code: action.Title(e.Force), Message: e.Reason, Actor: e.By.Actor})
	}
	action.carryOut(m, r, e)
	return nil
}

// fits checks that e brings what its choice needs, and no more.
func (e Resolved) fits(m *move, action Action, choice jobtype.Choice, r *Record) error {
	switch err := action.Check(e.Force, e.Output); {
	case err != nil:
		return err
	case choice.NeedsForce && !e.Force:
		return fmt.Errorf("%w: %s", ErrForce, choice.Effect)
	case choice.NeedsOutput && len(e.Output) == 0:
		return fmt.Errorf("%w: marking %s done needs its output, as JSON", ErrInvalid, choice.Step)
	case choice.NeedsOutput:
		if err := m.node(r).Output.Check(e.Output); err != nil {
			return fmt.Errorf("%w: the output does not fit step %s: %w", ErrInvalid, r.ID, err)
		}
	}
	if action.refuse == nil {
		return nil
	}
	return action.refuse(m, r)
}

// renew gives r a fresh budget and a job due now.
func (m *move) renew(r *Record, force bool) {
	r.Stuck, r.Since, r.Asked = nil, m.Now, 0
	r.Budget = Budget{}
	r.stopAwaiting(Accepted)
	if r.revoke(); force {
		r.stopAwaiting(Refused)
		r.force()
	}
	if r.Stage == Listening {
		r.Expires = m.Now.Add(m.node(r).Within)
		m.draft.reopened = append(m.draft.reopened, r.ID)
	}
	m.schedule(r, m.Now)
	m.option(r, Job{Unique: true})
}

// verdictDue is when r's last attempt can no longer be running.
func (s *State) verdictDue(r *Record) Instant {
	if !r.inDoubt() || r.HasChild {
		return 0
	}
	return r.LastSent.Add(s.node(r).Timeout)
}

// awaitVerdict carries out MarkNotDone, once the last attempt has had its time.
func (m *move) awaitVerdict(r *Record) {
	if due := m.verdictDue(r); due > m.Now {
		m.arm(r, Overruled, due)
		return
	}
	if m.mayFail(r) {
		m.fail(r, saga.CodeMarkedNotDone, r.Error)
		return
	}
	r.Stage = Sending
	r.beSure()
	m.renew(r, false)
}
