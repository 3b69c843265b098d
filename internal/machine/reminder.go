package machine

import "github.com/oxbow/oxbow/internal/plan"

// setReminders times a wait's reminders from its start.
func (m *move) setReminders(wait *Record) {
	for _, n := range m.node(wait).Children {
		r := m.activate(n.On(wait.ID.Path()))
		r.Since, r.Stage = wait.Since.Add(n.After), Sending
		if n.When {
			r.Stage, r.Waited = Deciding, true
		}
		m.schedule(r, r.Since)
	}
}

// endReminders gives up the reminders of a wait that is over, even one in flight.
func (m *move) endReminders(wait *Record) {
	if n := m.node(wait); n.Form == plan.Wait {
		for _, reminder := range n.Children {
			if r := m.records[reminder.On(wait.ID.Path())]; r != nil && r.active() {
				if r.Due > m.Now {
					m.release(r)
				} else {
					m.seize(r)
				}
				m.giveUpAction(r)
			}
		}
	}
}

// remindsOf returns the wait that r is a reminder for, or nil.
func (s *State) remindsOf(r *Record) *Record {
	if n := s.node(r); n.Reminds() {
		return s.records[n.Parent.On(r.ID.Path())]
	}
	return nil
}
