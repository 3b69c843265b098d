package machine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/oxbow/oxbow/internal/plan"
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
	if r.Op == opStart && r.Due <= m.Now && !m.alarm().reached(m.Now) {
		m.begin(r)
		return nil
	}
	m.rest(r, max(r.Due, m.Now.Add(e.Wait)))
	if e.Hold != "" && r.Job != 0 {
		job := Job{Hold: e.Hold, Once: e.Once}
		if deadline := m.stepDeadline(r); deadline > m.Now {
			job.HoldUntil = deadline
		}
		m.option(r, job)
		m.log(Entry{Kind: EntryHeld, Step: r.ID, Op: r.Op, Code: e.Hold})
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
	mayHaveRun := wasDue && (r.Announced || !r.suspect()) && r.Op != opStart && r.Op != opNotDone
	entry := Entry{Kind: EntryLost, Step: r.ID, Op: r.Op, Started: e.Claimed, Message: "its job went missing"}
	if e.Crashed {
		entry.Message = "its worker stopped responding"
	}
	m.release(r)
	if mayHaveRun && e.Crashed {
		r.LastLook = r.Op == saga.OpProbe && m.budgetGone(r, m.Now)
		r.Crashes++
		r.Spent++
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
		due = m.Now
	}
	m.rest(r, due)
	m.option(r, Job{Unique: true})
}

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
	why := "the saga's stored history is damaged: " + m.damage
	if m.parked() {
		why = m.records[plan.ParkedStep].Stuck.Message
	}
	switch e := event.(type) {
	case Resolved:
		if m.parked() || e.Action == Abandon {
			return e.apply(m)
		}
	case Settled, Cancelled, LockBroken:
		return fmt.Errorf("%w: saga %s is parked (%s); retry or abandon it first", ErrInvalid, m.ID, why)
	}
	if !m.parked() {
		m.park(why)
	}
	if e, ok := event.(Answered); ok && e.definite() {
		m.keep(e)
	}
	return nil
}

// keep stores a worker's answer with a parked saga, and settles nothing by it.
func (m *move) keep(e Answered) {
	r, how := m.records[e.Step], ""
	aboutCall := e.Op == saga.OpDo || e.Op == saga.OpProbe || e.Op.IsUndo()
	if r != nil && aboutCall && !r.awaits(e.Op.IsUndo()) && !slices.Contains(r.Heard, e.digest(EntryLate)) && m.matters(r, e) {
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
			m.rest(r, max(r.Since, m.Now))
		case r.Op == opNotDone:
			m.release(r)
			r.Op = saga.OpDo
			m.stick(r, saga.CodeInDoubt, "it was marked not done, but may have answered while the saga was parked; check again")
		case r.Job > 0:
			m.lose(r, Lost{Job: r.Job})
		}
	}
	if m.head.Withheld != nil {
		m.hold()
	}
}
