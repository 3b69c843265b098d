// Package breaker decides which calls to a service may go: it is the circuit
// breaker, the limits, the pause and the bulkhead.
//
// What the cluster agrees on is a [Shared], which workers change one turn at a
// time. Each worker admits calls from memory, on the terms of its last turn. A
// healthy service with no limits needs no turns.
package breaker

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/admission"
)

// Mode is how the breaker stands.
type Mode string

// The modes.
const (
	Closed     Mode = ""
	Open       Mode = "open"
	Recovering Mode = "recovering"
)

const (
	trialsPerRound = 3
	firstTrialGap  = time.Second
	lastTrialGap   = 15 * time.Second
	// A trial that cannot be repeated and ends in doubt leaves its saga to a person.
	// The next such waits as long as the breaker has been open, up to lastOnceGap.
	lastOnceGap = 5 * time.Minute

	// A recovering service gets firstRamp calls a second. That doubles after each
	// second in which it answers, and past lastRamp it is no limit.
	firstRamp = 10
	lastRamp  = 50_000
	// backlogMemory is how long a sighting of held jobs keeps newcomers behind them.
	backlogMemory = 400 * time.Millisecond
)

// Shared is a service's state across the cluster. Its JSON is a stored format,
// and its times are the database's.
type Shared struct {
	Mode  Mode      `json:"mode,omitempty"`
	Since time.Time `json:"since,omitzero"`
	// Epoch rises with each opening, so that older calls' failures do not count again.
	Epoch       int64     `json:"epoch,omitempty"`
	LastError   string    `json:"last_error,omitempty"`
	LastErrorAt time.Time `json:"last_error_at,omitzero"`
	Pause       *Pause    `json:"pause,omitempty"`

	// WritesDown means that writes opened the breaker, so only a write closes it.
	WritesDown bool `json:"writes_down,omitempty"`

	TrialAt  time.Time     `json:"trial_at,omitzero"`
	TrialGap time.Duration `json:"trial_gap,omitempty"`
	// OnceTried is when a call that cannot be repeated was last risked as a trial.
	OnceTried time.Time `json:"once_tried,omitzero"`

	Ramp   int       `json:"ramp,omitempty"`
	RampAt time.Time `json:"ramp_at,omitzero"`
	// RampSpent is the time up to which the ramp's calls have been let go.
	RampSpent time.Time `json:"ramp_spent,omitzero"`
	// BacklogAt is when a worker last had to leave jobs held.
	BacklogAt time.Time `json:"backlog_at,omitzero"`

	// The quota's limits and TenantLimits are the strictest of any worker's.
	Quota
	TenantLimits Limits `json:"tenant_limits,omitzero"`
	// Tenants are those that a turn deals with, by key. They are stored apart.
	Tenants map[string]*Tenant `json:"-"`
}

// Pause is an operator's hold on a service.
type Pause struct {
	At     time.Time `json:"at"`
	Actor  string    `json:"actor"`
	Reason string    `json:"reason"`
}

// Decode reads a stored state.
func Decode(stored []byte) (*Shared, error) {
	s := &Shared{}
	if err := json.Unmarshal(stored, s); err != nil {
		return nil, fmt.Errorf("reading a service's state: %w", err)
	}
	return s, nil
}

// Report is what a worker brings to its turn.
type Report struct {
	Worker string
	Share
	// Tenants holds, by key, its shares that have changed or are due to be renewed.
	Tenants map[string]TenantShare
	// Leaving means that it makes no more calls.
	Leaving bool

	// Epoch is the one in which it saw the following.
	Epoch                          int64
	Tripped, Answered, TrialPassed bool
	Error                          string
	// WritesDown means that writes were among the failures that tripped it.
	WritesDown bool
	// Unused counts the trials that ended with no write sent, and so proved nothing.
	Unused int
	// Risked counts the trials begun that cannot be repeated, and Spared those that had no effect.
	Risked, Spared int

	// Room is how many more jobs its bulkhead could take, and Usual how long calls last.
	Room  int
	Usual time.Duration
	// Held counts the held jobs that it could let go, and Underway those let go already.
	Held, Underway int
	// Gone names the workers with a share whose lease has been taken, and Lease is a lease's term.
	Gone  []string
	Lease time.Duration
}

// Terms are what a worker takes from its turn.
type Terms struct {
	Grant
	// Tenants holds the grants of the tenants reported, and Rooms bounds the release by tenant.
	Tenants map[string]Grant
	Rooms   admission.Rooms
	// Release is how many held jobs to let go, and Trial whether they are trials.
	Release int
	Trial   bool
	Once    store.OnceTrial
}

// Turn applies a worker's report.
func (s *Shared) Turn(r Report, now time.Time) Terms {
	s.hear(r, now)
	s.join(r, now)
	var terms Terms
	if terms.Tenants, terms.Rooms = s.turnTenants(r, now); r.Leaving {
		return Terms{}
	}
	terms.Grant = s.allot(r.Worker, now)
	if terms.Rooms != nil {
		// Jobs that only their tenants' limits hold are no backlog of the service's.
		free := 0
		for _, room := range terms.Rooms {
			free += room
		}
		r.Held = min(r.Held, free)
	}
	switch {
	case s.Pause != nil || r.Held == 0:
	case s.Mode != Open:
		room := max(0, min(r.Room, s.room(r.Usual, now))-r.Underway)
		if terms.Release = s.ramped(min(r.Held, room), now); terms.Release < r.Held {
			s.BacklogAt = now
		}
	case !now.Before(s.TrialAt):
		terms.Release, terms.Trial, terms.Once = trialsPerRound, true, s.onceTrial(now)
		s.TrialGap = min(2*s.TrialGap, lastTrialGap)
		s.TrialAt = now.Add(s.TrialGap)
	case r.Epoch == s.Epoch && r.Unused > 0:
		terms.Release, terms.Trial, terms.Once = min(r.Unused, trialsPerRound), true, min(s.onceTrial(now), store.OnceIfAlone)
	}
	terms.Backlog = now.Sub(s.BacklogAt) < backlogMemory
	if s.Mode == Recovering && s.Pause == nil && (!terms.Backlog || s.Ramp > lastRamp) {
		s.Mode, s.Since, s.TrialGap = Closed, now, 0
	}
	return terms
}

// join stores a worker's share, and settles the limits in force.
func (s *Shared) join(r Report, now time.Time) {
	delete(s.Shares, r.Worker)
	s.age(r, now)
	if s.refund(r.Lapsed); r.Leaving {
		return
	}
	s.seat(r.Worker, &r.Share, now)
	var limits Limits
	s.TenantLimits = Limits{}
	for _, h := range s.Shares {
		if now.Sub(h.Seen) <= limitsLast {
			limits.tighten(h.Limits)
			s.TenantLimits.tighten(h.TenantLimits)
		}
	}
	if s.limit(limits); !s.limited() {
		s.Shares = nil
	}
}

func (s *Shared) limited() bool { return s.Limits != Limits{} || s.TenantLimits != Limits{} }

// onceTrial keeps calls that cannot be repeated for when there is no other way to
// find out, or the other calls have failed so long that the fault may be theirs.
func (s *Shared) onceTrial(now time.Time) store.OnceTrial {
	last := later(s.OnceTried, s.Since)
	switch rested := now.Sub(last); {
	case rested >= lastOnceGap:
		return store.OnceAnyway
	case rested >= last.Sub(s.Since):
		return store.OnceIfAlone
	}
	return store.OnceNever
}

func (s *Shared) hear(r Report, now time.Time) {
	if s.Since.IsZero() {
		s.Since = now
	}
	if r.Error != "" {
		s.LastError, s.LastErrorAt = r.Error, now
	}
	if now.Sub(later(s.LastErrorAt, s.Since)) > 2*lastOnceGap {
		s.WritesDown = false // any held write would have been tried, so only reads are waiting
	}
	if r.Risked > 0 {
		s.OnceTried = now
	}
	if r.Spared > 0 {
		s.OnceTried = time.Time{}
	}
	switch {
	case r.Epoch != s.Epoch:
	case s.Mode != Open && r.Tripped:
		s.Mode, s.Since, s.Epoch = Open, now, s.Epoch+1
		s.WritesDown = r.WritesDown
		s.TrialGap = max(s.TrialGap, firstTrialGap)
		s.TrialAt = now.Add(s.TrialGap)
	case s.Mode == Open && r.TrialPassed:
		s.startRamp(now)
	case s.Mode == Recovering && r.Answered && now.Sub(s.RampAt) >= time.Second:
		s.Ramp, s.RampAt = min(2*s.Ramp, 2*lastRamp), now
	}
}

func (s *Shared) startRamp(now time.Time) {
	s.Mode, s.Since, s.Ramp, s.RampAt, s.RampSpent, s.BacklogAt = Recovering, now, firstRamp, now, time.Time{}, now
}

// ramped returns how many of n jobs a recovering service may get now.
func (s *Shared) ramped(n int, now time.Time) int {
	if s.Mode != Recovering {
		return n
	}
	gap := time.Second / time.Duration(s.Ramp)
	from := later(s.RampSpent, now.Add(-300*time.Millisecond))
	n = max(0, min(n, int(now.Sub(from)/gap)))
	s.RampSpent = from.Add(time.Duration(n) * gap)
	return n
}

// Resume ends a pause. The backlog is let through gradually, and an open breaker is tried at once.
func (s *Shared) Resume(now time.Time) {
	if s.Pause == nil {
		return
	}
	s.Pause, s.TrialAt, s.OnceTried = nil, now, time.Time{}
	if s.Mode != Open {
		s.startRamp(now)
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// strictest is min where zero means no limit.
func strictest[T int | time.Duration](a, b T) T {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

const unlimited = math.MaxInt32
