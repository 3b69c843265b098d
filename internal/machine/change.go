package machine

import (
	"slices"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// Change is everything that must be written together, and only if the saga is
// still at revision From.
type Change struct {
	SagaID string
	Plan   *plan.Plan
	From   int64
	// WasEnded means that the saga had finished before this change.
	WasEnded bool
	Rows     []Row
	Summary  Summary
	// Snapshot, if set, is the state after Rows. It replaces any earlier one.
	Snapshot *Snapshot

	Jobs []Job
	// Dropped jobs are deleted whatever their state. Withdrawn ones are among
	// them, and the change is void if one has been claimed.
	Dropped, Withdrawn []int64

	Raised, Cleared []Alert
	Audit           []Audit
	// Reopened names waits that take a signal again after expiring.
	Reopened []address.Step
	// Launches are the children to insert. Heard names those whose ending need no longer wake the saga.
	Launches []Launch
	Heard    []string
	// Recalls are the children that one of Jobs will cancel. That need not wait for the job.
	Recalls []Recall
	// Unlock frees the saga's locks, or its place in line.
	Unlock bool
}

// Job is a wake-up for one step.
type Job struct {
	ID   int64
	Step address.Step
	Due  Instant
	// Unique marks a job that two parties may race to insert.
	Unique bool
	// Hold names a service that must let the job go.
	Hold string
	// HoldUntil, if set, is the step's deadline, which ends the hold.
	HoldUntil Instant
	// Lack, if set, means that the job is held for another build, and not for a service.
	Lack *Lack
	// Polls marks a held call whose handler asked to be called again.
	Polls bool
	// Once marks a held call that cannot be sent twice, and so makes a costly trial.
	Once bool
}

// Alert is something that a person should know.
type Alert struct {
	Kind                jobtype.AlertKind
	Step, Code, Message string
}

// Audit is an act from outside the saga.
type Audit struct {
	Author
	Action, Subject, Reason string
}

// Pending reports whether anything applied is waiting to be sealed.
func (s *State) Pending() bool { return len(s.draft.rows) > 0 }

// Seal returns what was applied since the last commit, which must be something.
// The next Seal reuses the rows' records, so encode them first.
func (s *State) Seal(newID func() int64) *Change {
	d := &s.draft
	last := &d.rows[len(d.rows)-1]
	c := &Change{
		SagaID: s.ID, Plan: s.Plan, From: s.Revision, WasEnded: d.head.EndedAt != 0, Rows: d.rows,
		Withdrawn: d.withdrawn, Raised: d.alerts, Audit: d.audit, Reopened: d.reopened, Unlock: d.unlock, Launches: d.launches,
	}
	if s.Revision == 0 {
		// From here on nothing is derived from the plan.
		for _, id := range s.order[:d.known] {
			s.edit(id)
		}
	}
	last.Records = slices.Grow(s.sealed[:0], len(d.touched))
	for _, id := range d.touched {
		r, old := s.records[id], d.before[id]
		if old == nil {
			old = &Record{}
		}
		if r.Job == unassigned {
			job := d.options[id]
			r.Job = newID()
			job.ID, job.Step, job.Due = r.Job, id, r.Due
			c.Jobs = append(c.Jobs, job)
			if reason := s.cancelsChild(r, last.At); reason != "" && r.Error == "" {
				c.Recalls = append(c.Recalls, Recall{s.childID(r, false), reason})
			}
		}
		if old.Job != 0 && old.Job != r.Job {
			c.Dropped = append(c.Dropped, old.Job)
		}
		if old.Stuck != nil && old.Stuck != r.Stuck {
			c.Cleared = append(c.Cleared, Alert{Kind: jobtype.AlertStuck, Step: old.Stuck.Step})
		}
		if r.Stuck != nil && old.Stuck != r.Stuck {
			c.Raised = append(c.Raised, Alert{Kind: jobtype.AlertStuck, Step: r.Stuck.Step, Code: r.Stuck.Code, Message: r.Stuck.Message + s.waitingParent()})
		}
		if old.awaitsChild() && (!r.awaitsChild() || r.Undo != old.Undo) {
			c.Heard = append(c.Heard, s.childID(r, old.Undo == Undoing))
		}
		last.Records = append(last.Records, r.stored())
	}
	s.sealed = last.Records
	if s.meter(); s.head != d.head || s.Revision == 0 {
		last.Head = new(s.head)
	}
	s.date()
	c.Summary, c.Snapshot = s.summary(last.At), s.snapshotIfDue()
	if was, is := d.head.overdue(), s.head.overdue(); was && !is {
		c.Cleared = append(c.Cleared, Alert{Kind: jobtype.AlertOverdue})
	} else if is && !was {
		c.Raised = append(c.Raised, s.overdueAlert(c.Summary))
	}
	return c
}

func (s *State) overdueAlert(at Summary) Alert {
	alert := Alert{Kind: jobtype.AlertOverdue, Step: at.Step, Code: string(at.Status)}
	if s.head.Late {
		alert.Code, alert.Message = saga.CodeDeadline, "the deadline passed after the point of no return"
	} else {
		alert.Message = "no progress since " + s.head.Stalled.Time().Format("2006-01-02 15:04:05 MST")
	}
	alert.Message += s.waitingParent()
	return alert
}

// waitingParent ends a child's alerts. Its parent raises none while it waits.
func (s *State) waitingParent() string {
	if s.Parent == "" {
		return ""
	}
	parent, step, _ := address.SplitKey(s.Parent)
	return " (it is the child of saga " + parent + ", step " + string(step) + ")"
}
