package machine

import (
	"hash/fnv"
	"math/rand/v2"
	"time"

	"github.com/oxbow/oxbow/saga"
)

// longestWait bounds a wait that a handler or a service asks for.
const longestWait = 365 * 24 * time.Hour

// longestAccepted ends the wait for an accepted call whose key is never forgotten.
const longestAccepted = 30 * 24 * time.Hour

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
	return r.Spent >= s.policy(r).MaxAttempts || s.onceOnly(r) && r.inDoubt() && r.Began != 0 && r.Doubt != Accepted
}

// budgetGone reports whether r has nothing left but a last probe.
func (s *State) budgetGone(r *Record, now Instant) bool {
	return s.outOfAttempts(r) || s.stepDeadline(r).reached(now) || r.Doubt == Accepted && s.keyExpired(r, now)
}

func (s *State) stepDeadline(r *Record) Instant {
	var deadline Instant
	if limit := s.node(r).Deadline; limit > 0 && r.Began != 0 && r.Undo != Undoing {
		deadline = r.Began.Add(limit)
	}
	if r.Doubt == Accepted {
		return earliest(deadline, r.LastSent.Add(longestAccepted))
	}
	return deadline
}

// backoff is capped and exponential, with full jitter. The draw comes from the
// saga, step and turn, so that the machine stays a function.
func (m *move) backoff(r *Record) time.Duration {
	policy := m.policy(r)
	ceiling := policy.Initial
	for n := max(r.Spent, 1); n > 1 && ceiling < policy.Max; n-- {
		ceiling *= 2
	}
	if r.RidingSince != 0 {
		ceiling = policy.Max
	}
	seed := fnv.New64a()
	_, _ = seed.Write([]byte(m.ID + string(r.ID)))
	draw := rand.New(rand.NewPCG(seed.Sum64(), uint64(r.Turn))) //nolint:gosec // jitter
	return time.Duration(draw.Int64N(int64(min(ceiling, policy.Max)) + 1))
}
