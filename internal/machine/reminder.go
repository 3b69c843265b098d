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
	if !m.Plan.HasReminders || m.node(wait).Form != plan.Wait {
		return
	}
	for _, reminder := range m.node(wait).Children {
		r := m.records[reminder.On(wait.ID.Path())]
		if r == nil || !r.active() {
			continue
		}
		if r.Due > m.Now {
			m.release(r)
		} else {
			m.seize(r)
		}
		m.giveUpAction(r)
	}
}

// isReminder spares a saga that has none the look-up.
func (s *State) isReminder(r *Record) bool { return s.Plan.HasReminders && s.node(r).Reminds() }

// remindsOf returns the wait that r is a reminder for.
func (s *State) remindsOf(r *Record) *Record { return s.records[s.node(r).Parent.On(r.ID.Path())] }
