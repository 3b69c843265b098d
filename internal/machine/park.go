package machine

import (
	"fmt"
	"slices"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

func (e Parked) apply(m *move) error {
	if !m.ended() {
		m.park(e.Message)
	}
	return nil
}

func (m *move) park(why string) { m.stickWhole(saga.CodeBroken, why) }

// stickWhole makes the saga stuck at no step.
func (m *move) stickWhole(code, why string) {
	r := m.edit(plan.ParkedStep)
	r.Phase, r.Since = Active, m.Now
	m.track(r)
	m.stick(r, code, why)
	r.Stuck.Step = ""
}

// whileParked handles events for a saga whose records cannot be relied on. They
// are left as they are, so that a repaired saga can go on from them.
func (m *move) whileParked(event Event) error {
	switch e := event.(type) {
	case Resolved:
		if action, _ := ActionNamed(e.Action); m.parked() || action.Whole {
			return e.apply(m)
		}
	case Settled, Cancelled, LockBroken:
		return m.errParked()
	}
	if !m.parked() {
		m.park(m.whyParked())
	}
	if e, ok := event.(Answered); ok && e.definite() {
		m.keep(e)
	}
	return nil
}

func (s *State) whyParked() string {
	if s.parked() {
		return s.records[plan.ParkedStep].Stuck.Message
	}
	return "the saga's stored history is damaged: " + s.damage
}

func (s *State) errParked() error {
	return fmt.Errorf("%w: saga %s is parked (%s); retry or abandon it first", ErrInvalid, s.ID, s.whyParked())
}

// keep stores a worker's answer with a parked saga, and settles nothing by it.
func (m *move) keep(e Answered) {
	r, how := m.records[e.Step], ""
	aboutCall := e.Op == saga.OpDo || e.Op == saga.OpProbe || plumbing.IsUndo(e.Op)
	if r != nil && aboutCall && !r.awaits(plumbing.IsUndo(e.Op)) && !slices.Contains(r.Heard, e.digest(EntryLate)) && m.matters(r, e) {
		how = m.contradiction(r, e, EntryLate)
	}
	if how != "" {
		m.contradict(m.records[plan.ParkedStep], e, how)
	} else if m.note(m.records[plan.ParkedStep], e, EntryLate) {
		m.row.Output = e.Output
	}
}

// unpark goes on from the records. Whatever was under way is in doubt, and a
// wait may have missed its wake-up.
func (m *move) unpark() {
	m.close(m.edit(plan.ParkedStep), Done)
	for _, r := range m.acting() {
		switch {
		case r.Stuck == nil && r.waits():
			m.release(r)
			m.schedule(r, max(r.Since, m.Now))
		case r.Stage == Overruled:
			m.release(r)
			r.Stage = Sending
			m.stick(r, saga.CodeInDoubt, "it was marked not done, but may have answered while the saga was parked; check again")
		case r.Job > 0:
			m.lose(r, Lost{Job: r.Job})
		}
	}
	if m.head.Withheld != nil {
		m.hold()
	}
}
