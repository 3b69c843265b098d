package machine

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"time"

	"github.com/oxbow/oxbow/saga"
)

// probeHolds is how long a probe that found nothing allows a resend.
const probeHolds = 10 * time.Minute

// longestWait bounds a wait that a handler or a service asks for.
const longestWait = 365 * 24 * time.Hour

// longestAccepted ends the wait for an accepted call whose key is never forgotten.
const longestAccepted = 30 * 24 * time.Hour

// Courses that a step can take other than a call.
const (
	courseDrop       saga.Op = "drop"
	courseGiveUp     saga.Op = "give_up"
	courseKeyExpired saga.Op = "key_expired"
	courseHold       saga.Op = "hold" // while a rollback is withheld
	courseWait       saga.Op = "wait" // for the answer to an accepted call
)

// course says what should become of r now, given that no call is in flight.
// Both scheduling a job and running one ask it, so time spent in between cannot
// get past a deadline or a key's lifetime.
func (s *State) course(r *Record, now Instant) saga.Op {
	if s.unwanted(r) {
		return courseDrop
	}
	if s.head.Withheld != nil && r.Op != opNotDone {
		return courseHold
	}
	if !r.calls() {
		if r.Spent >= s.policy(r).MaxAttempts && r.Op != opNotDone {
			return courseGiveUp
		}
		return r.Op
	}
	n := s.node(r)
	send, spent := r.send(), s.outOfAttempts(r) || s.stepDeadline(r).reached(now)
	canProbe := r.Doubt && n.Probe && send == saga.OpDo
	probed := canProbe && !r.accepted() && r.Probed != 0 && now < r.Probed.Add(n.Timeout+probeHolds)
	switch {
	case canProbe && !probed && !r.Forced && (!s.budgetGone(r, now) || !r.LastLook):
		return saga.OpProbe
	case spent:
		return courseGiveUp
	case s.keyExpired(r, now) && !probed && !r.Forced:
		return courseKeyExpired
	case r.accepted():
		return courseWait
	}
	return send
}

// send is the call that r makes: its action or one of its undos.
func (r *Record) send() saga.Op {
	switch {
	case r.Undo != Undoing:
		return saga.OpDo
	case r.ByKey:
		return saga.OpUndoByKey
	}
	return saga.OpUndo
}

func (s *State) policy(r *Record) saga.Policy {
	if r.Undo == Undoing {
		return s.node(r).UndoRetry
	}
	return s.node(r).Retry
}

// onceOnly reports whether r's service cannot be trusted with a repeat.
func (s *State) onceOnly(r *Record) bool { return s.policy(r).MaxAttempts == 1 }

// outOfAttempts counts an only attempt that may have had an effect, even if it
// was cut short or was otherwise free.
func (s *State) outOfAttempts(r *Record) bool {
	return r.Spent >= s.policy(r).MaxAttempts || s.onceOnly(r) && r.Doubt && r.Began != 0 && !r.accepted()
}

// budgetGone reports whether r has nothing left but a last probe.
func (s *State) budgetGone(r *Record, now Instant) bool {
	return s.outOfAttempts(r) || s.stepDeadline(r).reached(now) || r.accepted() && s.keyExpired(r, now)
}

func (s *State) stepDeadline(r *Record) Instant {
	var deadline Instant
	if limit := s.node(r).Deadline; limit > 0 && r.Began != 0 && r.Undo != Undoing {
		deadline = r.Began.Add(limit)
	}
	if r.accepted() {
		return earliest(deadline, r.LastSent.Add(longestAccepted))
	}
	return deadline
}

// keyExpired reports whether r's next call counts on a key that the service may
// have forgotten. An undo by key would then find nothing, and report success.
func (s *State) keyExpired(r *Record, now Instant) bool {
	return s.keyExpires(r) <= now
}

func (s *State) keyExpires(r *Record) Instant {
	if sent := r.keySent(); sent != never {
		return sent.Add(s.node(r).KeyTTL)
	}
	return never
}

// keySent is when the oldest key that r's next call counts on was first sent.
func (r *Record) keySent() Instant {
	sent := never
	if r.Doubt {
		sent = r.Sent
	}
	if r.Undo == Undoing && r.ByKey && r.Phase != Failed {
		sent = min(sent, r.ActionSent)
	}
	return sent
}

// keyAge is zero for a call that an operator or the step's probe has let through.
func (s *State) keyAge(r *Record, now Instant) time.Duration {
	if !r.sends() || r.Forced || r.Op == saga.OpDo && s.node(r).Probe {
		return 0
	}
	return now.Sub(min(r.keySent(), now))
}

// rest decides what follows for r, which has no job, and schedules it for due.
func (m *move) rest(r *Record, due Instant) {
	m.assume(r)
	switch course := m.course(r, m.Now); course {
	case courseHold:
		r.Due = due
	case courseDrop:
		m.drop(r)
	case courseGiveUp:
		m.giveUp(r)
	case courseKeyExpired:
		m.stick(r, saga.CodeKeyExpired, fmt.Sprintf(
			"the call is in doubt and was first sent over %v ago, so the service may have forgotten its key", m.node(r).KeyTTL))
	case opNotDone:
		m.awaitVerdict(r)
	default:
		if course == courseWait {
			course, due = r.send(), m.keyExpires(r)
		}
		if deadline := m.stepDeadline(r); deadline > m.Now {
			due = min(due, deadline)
		}
		m.arm(r, course, due)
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
	case !m.mayFail(r) && !r.Doubt:
		m.stick(r, code, message)
	case !m.mayFail(r) || !m.mayForgo(r):
		m.stick(r, saga.CodeInDoubt, message)
	case m.balk(r, code, message):
	case r.Doubt:
		m.forgo(r)
		m.rollBack(saga.Cause{Step: r.ID, Code: code, Message: message})
	default:
		m.fail(r, code, message)
	}
}

// backoff is capped and exponential, with full jitter. The draw comes from the
// saga, step and turn, so that the machine stays a function.
func (m *move) backoff(r *Record) time.Duration {
	policy := m.policy(r)
	ceiling := policy.Initial
	for n := max(r.Spent, 1); n > 1 && ceiling < policy.Max; n-- {
		ceiling *= 2
	}
	seed := fnv.New64a()
	_, _ = seed.Write([]byte(m.ID + r.ID))
	draw := rand.New(rand.NewPCG(seed.Sum64(), uint64(r.Turn))) //nolint:gosec // jitter
	return time.Duration(draw.Int64N(int64(min(ceiling, policy.Max)) + 1))
}
