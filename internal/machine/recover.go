package machine

import (
	"cmp"

	"github.com/oxbow/oxbow/saga"
)

func (e Declined) apply(m *move) error {
	r := m.byJob(e.Job)
	if r == nil {
		return nil
	}
	m.release(r)
	if e.Broken != "" && !m.unwanted(r) {
		m.stick(r, saga.CodeBroken, e.Broken)
		return nil
	}
	if r.Stage == Starting && r.Due <= m.Now && !m.alarm().reached(m.Now) {
		m.begin(r)
		return nil
	}
	m.schedule(r, max(r.Due, m.Now.Add(e.Wait)))
	if e.Hold != "" && r.Job != 0 {
		job := Job{Hold: e.Hold, Once: e.Once, Polls: r.Asked != 0}
		if deadline := m.stepDeadline(r); deadline > m.Now {
			job.HoldUntil = deadline
		}
		m.option(r, job)
		m.log(Entry{Kind: EntryHeld, Step: r.ID, Op: r.op(), Code: e.Hold})
	}
	return nil
}

func (e Announced) apply(m *move) error {
	if r := m.byJob(e.Job); r != nil && !r.Announced {
		m.edit(r.ID).Announced = true
	}
	return nil
}

func (e Lost) apply(m *move) error {
	if r := m.byJob(e.Job); r != nil {
		m.lose(r, e)
	}
	return nil
}

func (m *move) lose(r *Record, e Lost) {
	// No worker calls before the due time, or calls a suspect unannounced. But the
	// clock may have stepped back since, so a claim or an earlier reading outweighs it.
	wasDue := e.Claimed != 0 || r.Due <= max(m.Now, m.updatedAt)
	mayHaveRun := wasDue && (r.Announced || !r.suspect()) && r.Stage != Starting && r.Stage != Overruled && r.Stage != Pausing
	entry := Entry{Kind: EntryLost, Step: r.ID, Op: r.op(), Started: e.Claimed, Message: "its job went missing"}
	if e.Crashed {
		entry.Message = "its worker stopped responding"
	}
	m.release(r)
	if mayHaveRun && e.Crashed {
		m.crashed(r)
		r.Error = entry.Message
	}
	if mayHaveRun && r.sends() {
		started := cmp.Or(e.Claimed, r.Due)
		r.Attempts++
		r.Began = cmp.Or(r.Began, e.Claimed)
		m.doubt(r, started, m.Now)
		entry.Outcome, entry.Attempt = saga.OutcomeUnknown, r.Attempts
	}
	m.log(entry)
	due := max(r.Due, m.Now)
	if mayHaveRun {
		due = m.Now.Add(r.headStart())
	}
	m.schedule(r, due)
	m.option(r, Job{Unique: true})
}
