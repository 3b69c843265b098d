package machine

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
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
	r := m.records[address.Step(choice.Step)]
	switch {
	case choice.NeedsForce && !e.Force:
		return fmt.Errorf("%w: %s", ErrForce, choice.Effect)
	case choice.NeedsOutput && len(e.Output) == 0:
		return fmt.Errorf("%w: marking %s done needs its output, as JSON", ErrInvalid, choice.Step)
	case e.Action == jobtype.Retry && r.Stuck == nil && !m.unclaimed(r):
		return fmt.Errorf("%w: %s is being tried right now; read the saga again", ErrStale, r.ID)
	case e.Action == jobtype.Retry && m.damage != "":
		return fmt.Errorf("%w: the saga's history is still damaged (%s); restore it or abandon the saga", ErrInvalid, m.damage)
	}
	if choice.NeedsOutput {
		if err := m.node(r).Output.Check(e.Output); err != nil {
			return fmt.Errorf("%w: the output does not fit step %s: %w", ErrInvalid, r.ID, err)
		}
	}

	action := string(e.Action)
	if e.Force && e.Action == jobtype.Retry {
		action = "force_retry"
	}
	m.audit(e.By, action, choice.Step, e.Reason)
	m.log(Entry{Kind: EntryResolved, Step: address.Step(choice.Step), Code: action, Message: e.Reason, Actor: e.By.Actor})
	switch {
	case e.Action == jobtype.Abandon:
		m.abandon(e)
	case r.held() && e.Action == jobtype.MarkNotDone:
		m.trust()
	case r.held():
		m.endHold()
		m.resume()
	case r.ID == plan.ParkedStep:
		m.unpark()
	case e.Action == jobtype.MarkDone:
		m.release(r)
		r.Sent = cmp.Or(r.Sent, r.Began, m.Now)
		m.complete(r, e.Output)
	case e.Action == jobtype.MarkNotDone:
		m.release(r)
		r.Stuck, r.Error, r.Since = nil, e.Reason, m.Now
		m.awaitVerdict(r)
	default:
		m.withdraw(r)
		m.renew(r, e.Force)
	}
	return nil
}

// renew gives r a fresh budget and a job due now.
func (m *move) renew(r *Record, force bool) {
	r.Stuck, r.Since = nil, m.Now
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
	if !r.inDoubt() {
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
