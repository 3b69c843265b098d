package machine

import (
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// mostHeard bounds Record.Heard.
const mostHeard = 8

// late takes a worker's answer to a call that the saga has stopped waiting for.
func (m *move) late(r *Record, e Answered) {
	undo := plumbing.IsUndo(e.Op)
	switch {
	case !e.definite() || slices.Contains(r.Heard, e.digest(EntryLate)):
	case !r.awaits(undo):
		if m.matters(r, e) {
			m.afterwards(r, e, EntryLate)
		}
	case r.HasChild:
		m.note(r, e, EntryLate) // only the child's ending settles it
	case e.Outcome == saga.OutcomeDone:
		m.release(r)
		m.log(e.entry(EntryLate, 0))
		r.Sent = earliest(r.Sent, e.Claimed)
		m.complete(r, e.Output)
	case r.saidDone() && r.Attempts <= e.Attempt:
		m.contradict(r, e, refusedAfterDone)
	case !r.inDoubt() || r.Doubt == Refused || r.Stage == Overruled || r.Attempts > e.Attempt || m.inFlight(r):
		// A refusal speaks for the attempts before it, not for one made since.
		m.note(r, e, EntryLate)
	default:
		m.seize(r)
		m.note(r, e, EntryLate)
		r.Stuck, r.Error = nil, e.Message
		m.refused(r, e, e.Op != saga.OpProbe)
	}
}

// awaits reports whether r's undo, or its action, is the thing still unanswered.
func (r *Record) awaits(undo bool) bool {
	if undo {
		return r.Undo == Undoing
	}
	return r.Phase == Active
}

// matters reports whether a worker's late answer says anything about r's closed
// call. An action's Fail does not where a Fail was retried, or where an undo
// makes the service refuse.
func (m *move) matters(r *Record, e Answered) bool {
	n := m.node(r)
	retried, blocked := n.Role == plan.Onward && r.Phase == Done, n.UndoByKey && r.ActionSent != 0
	return e.Outcome == saga.OutcomeDone || plumbing.IsUndo(e.Op) || !retried && !blocked
}

// afterwards takes an answer about a call that is no longer under way.
func (m *move) afterwards(r *Record, e Answered, kind EntryKind) {
	n, done := m.node(r), e.Outcome == saga.OutcomeDone
	switch how := m.contradiction(r, e, kind); {
	case how != "":
		m.contradict(r, e, how)
	case plumbing.IsUndo(e.Op) && r.Undo == Undone:
	case plumbing.IsUndo(e.Op):
		// The saga was abandoned with this undo owed.
		if m.note(r, e, kind) && done {
			m.undone(r)
		}
	case r.Phase == Unknown && !done && kind == EntryLate && (r.Attempts > e.Attempt || n.Probe && e.Op != saga.OpProbe):
		// It would not have settled the step in time either.
		m.note(r, e, kind)
	case r.Phase == Unknown:
		m.edit(r.ID)
		m.log(e.entry(kind, 0))
		if r.Phase = Failed; !r.ByKey { // by then the doubt is the undo's
			r.enter(NoDoubt)
		}
		if done {
			r.Phase = Done
		}
		if done && r.ID != saga.FinallyStep {
			m.row.OutputOf, m.row.Output = r.ID, e.Output
		}
	}
}

// contradiction says how an answer disagrees with r's settled outcome, if it does.
func (m *move) contradiction(r *Record, e Answered, kind EntryKind) string {
	switch done := e.Outcome == saga.OutcomeDone; {
	case plumbing.IsUndo(e.Op):
		if r.Undo == Undone && !done {
			return "its undo was settled as done, and is now reported refused"
		}
	case r.Phase == Unknown:
	case m.node(r).ReadOnly && kind == EntryLate:
		// A read has no effect to be wrong about.
	case r.Phase != Done:
		if done {
			return "it was settled as having had no effect, and is now reported done"
		}
	case !done:
		return "it was settled as done, and is now reported refused"
	case r.ID == saga.FinallyStep || m.node(r).Role == plan.Kept && kind == EntryLate:
		// Finally has no result, and two reads may well differ.
	case !m.node(r).Output.Equal(m.output(r.ID), e.Output):
		return "it is reported done again with a different result, so it may have happened twice"
	}
	return ""
}

// note logs an answer, unless it is a repeat.
func (m *move) note(r *Record, e Answered, kind EntryKind) bool {
	if !m.remember(r, e.digest(kind)) {
		return false
	}
	m.log(e.entry(kind, 0))
	return true
}

func (e Answered) digest(kind EntryKind) uint32 {
	return crc32.ChecksumIEEE(fmt.Appendf(nil, "%s %s %v %d %s %s %s", kind, e.Step, plumbing.IsUndo(e.Op), e.Turn, e.Outcome, e.Code, payload.Canonical(e.Output)))
}

// remember reports whether r hears this for the first time.
func (m *move) remember(r *Record, digest uint32) bool {
	if slices.Contains(r.Heard, digest) {
		return false
	}
	m.edit(r.ID).Heard = append([]uint32{digest}, r.Heard[:min(len(r.Heard), mostHeard-1)]...)
	return true
}

// contradict records a contrary answer and raises its alert, unless r has heard it.
func (m *move) contradict(r *Record, e Answered, how string) {
	m.reply.Contradicted = true
	e.Turn = 0 // the same news from another messenger is a repeat
	if !m.remember(r, e.digest(EntryContradicted)) {
		return
	}
	entry := e.entry(EntryContradicted, 0)
	entry.Message = how
	if e.Message != "" {
		entry.Message += ": " + e.Message
	}
	if m.log(entry); m.Plan.Chooses {
		m.head.Contradictions++
	}
	m.row.Output = e.Output // kept as evidence; OutputOf stays empty
	m.draft.alerts = append(m.draft.alerts, Alert{Kind: jobtype.AlertContradicted, Step: string(e.Step), Code: string(e.Outcome), Message: entry.Message})
}
