package machine

import "github.com/oxbow/oxbow/internal/address"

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
func (m *move) arm(r *Record, stage Stage, due Instant) {
	r.Stage, r.Job, r.Due = stage, unassigned, due
}

// option marks r's new job, if it has one.
func (m *move) option(r *Record, job Job) {
	if r.Job != unassigned {
		return
	}
	if m.draft.options == nil {
		m.draft.options = map[address.Step]Job{}
	}
	m.draft.options[r.ID] = job
}
