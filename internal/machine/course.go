package machine

import (
	"cmp"
	"fmt"
	"time"

	"github.com/oxbow/oxbow/saga"
)

// probeHolds is how long a probe that found nothing allows a resend.
const probeHolds = 10 * time.Minute

// course is what becomes of a record that has no call in flight.
type course uint8

const (
	proceed    course = iota // to a stage
	dropped                  // the saga no longer wants it
	withheld                 // it waits for an operator, as a rollback does
	exhausted                // its attempts or time are gone
	rechoosing               // it would choose what the history that a restore lost may have chosen otherwise
	unvouched                // it would go on where the history that a restore lost may have turned back
	disputed                 // it would start a round or an Else while a contradiction stands
	forgotten                // its service may have forgotten the key
	awaited                  // its service has accepted the call
)

// course says what should become of r now. Both scheduling a job and running one
// ask it, so time spent in between cannot get past a deadline or a key's lifetime.
func (s *State) course(r *Record, now Instant) (course, Stage) {
	switch {
	case s.unwanted(r) || s.isReminder(r) && s.remindsOf(r).Expires.reached(now):
		return dropped, Idle
	case r.Stage == Overruled:
		return proceed, Overruled
	case s.head.Withheld != nil:
		return withheld, Idle
	case r.calls():
		course, stage := s.callCourse(r, now)
		if course == proceed && stage == Sending && r.Since <= now && s.mayHaveTurned(r) {
			return unvouched, Idle
		}
		return course, stage
	case r.Since > now && r.Stage != Parenting:
	case (r.Stage == Deciding || r.Stage == Listing || r.Stage == Pausing) && s.unsure() && r.Restore != s.head.Restore && !s.isReminder(r):
		return rechoosing, Idle
	case r.Stage == Pausing && s.contradicted() && s.chooses(r):
		return disputed, Idle
	case r.Spent >= s.policy(r).MaxAttempts:
		return exhausted, Idle
	}
	return proceed, r.Stage
}

func (s *State) callCourse(r *Record, now Instant) (course, Stage) {
	n := s.node(r)
	canProbe := r.inDoubt() && n.Probe && r.Undo != Undoing
	permitted := r.Permit == Forced ||
		r.Permit == Probed && canProbe && r.Doubt != Accepted && now < r.ProbedAt.Add(n.Timeout+probeHolds)
	switch {
	case canProbe && !permitted && (!s.budgetGone(r, now) || !r.LastLook):
		return proceed, Probing
	case s.outOfAttempts(r) || s.stepDeadline(r).reached(now):
		return exhausted, Idle
	case s.keyExpired(r, now) && !permitted:
		return forgotten, Idle
	case r.Doubt == Accepted:
		return awaited, Sending
	}
	return proceed, Sending
}

// schedule decides what follows for r, which has no job, and sets it for due.
func (m *move) schedule(r *Record, due Instant) {
	m.assume(r)
	switch course, stage := m.course(r, m.Now); {
	case course == withheld:
		r.Due = due
	case course == dropped:
		m.drop(r)
	case course == exhausted:
		m.giveUp(r)
	case course == rechoosing:
		r.Restore = m.head.Restore // so that a retry goes through
		m.stick(r, saga.CodeRestored, m.whyNotChoose(r))
	case course == unvouched:
		r.Stage = Sending
		m.stick(r, saga.CodeRestored, "the call would go out, "+mayHaveTurned)
	case course == disputed:
		m.stick(r, saga.CodeContradicted, "an answer contradicts what the saga has settled, so it starts no round or Else until that alert is acknowledged")
	case stage == Pausing && due <= m.Now && !m.alarm().reached(m.Now):
		m.advance(r)
	case course == forgotten:
		m.stick(r, saga.CodeKeyExpired, fmt.Sprintf(
			"the call is in doubt and was first sent over %v ago, so the service may have forgotten its key", m.node(r).KeyTTL))
	case stage == Overruled:
		m.awaitVerdict(r)
	default:
		if course == awaited {
			// It looks again, ever less often, in case a deploy has brought a probe.
			due = min(m.keyExpires(r), m.Now.Add(max(r.Recheck, m.Now.Sub(r.LastSent))))
		}
		if r.Doubt == Accepted {
			r.Asked = due
		}
		if deadline := m.stepDeadline(r); deadline > m.Now {
			due = min(due, deadline)
		}
		m.arm(r, stage, due)
	}
}

// giveUp handles a step that has run out of attempts or time.
func (m *move) giveUp(r *Record) {
	code, message := saga.CodeOutOfTime, "its deadline passed"
	if m.outOfAttempts(r) {
		code, message = saga.CodeOutOfAttempts, fmt.Sprintf("gave up after attempt %d", cmp.Or(r.Attempts, r.Spent))
	}
	message += ": " + cmp.Or(r.Error, "no answer")
	switch {
	case r.HasChild:
		m.stick(r, saga.CodeBroken, "its child's ending could not be taken: "+r.Error)
	case !m.mayFail(r) && !r.inDoubt():
		m.stick(r, code, message)
	case !m.mayFail(r) || m.needsAnswer(r):
		m.stick(r, saga.CodeInDoubt, message)
	case m.balk(r, code, message):
	case r.inDoubt():
		m.giveUpAction(r)
		m.rollBackFor(r, code, message)
	default:
		m.fail(r, code, message)
	}
}
