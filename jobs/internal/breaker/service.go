package breaker

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/saga"
)

const (
	// MaxFailures in a row open the breaker, even if they are all one saga's.
	MaxFailures     = 100
	defaultFailures = 10
	// witnesses is how many sagas must share in a shorter run of failures.
	witnesses = 3

	// quiet is how long a service may give no answer before calls stop waiting for its bulkhead.
	quiet = 250 * time.Millisecond
	// review is how often waiting calls are looked at.
	review = 50 * time.Millisecond
)

// Settings are one process's configuration of a service.
type Settings struct {
	Limits
	// Tenant bounds the calls of each tenant.
	Tenant   Limits
	Failures int
}

// class says where a call comes from.
type class int

const (
	trial class = iota
	released
	fresh
)

// patience is how long a call of each class waits in its worker before it is held.
var patience = [...]time.Duration{trial: 3 * time.Second, released: 3 * time.Second, fresh: time.Second}

type waiter struct {
	ctx    context.Context
	ask    engine.Ask
	class  class
	tenant *tenant
	since  time.Time
	answer chan engine.Pass
}

// service is one worker's side of a service. Its times are the process's.
type service struct {
	name     string
	settings Settings
	queues   []string
	timeout  time.Duration
	// order, sweptAt and skipping belong to the worker's turns.
	order   admission.Order
	sweptAt time.Time
	// skipping means that the last survey met tenants at their limits, so the next must look further.
	skipping bool
	// The bulkhead lets floor calls in unasked, and never more than ceiling.
	floor, ceiling int
	// wake asks for a turn.
	wake chan struct{}

	mu      sync.Mutex
	closing bool
	// shared is nil until the first turn.
	shared   *Shared
	turnedAt time.Time
	allowance
	// tenants are those with calls here, by key, while tenants have limits.
	tenants map[string]*tenant
	// holding means that the store has, or is about to have, jobs held for it.
	holding bool
	// heldAt is when a call last went behind the service's backlog.
	heldAt time.Time

	trials, waiting admission.Waiting[*waiter]
	// newcomers counts the waiting calls that have not been held.
	newcomers int
	// blocked counts those that waited for their tenants' limits at the last turn.
	blocked    int
	reviewedAt time.Time
	timer      *time.Timer
	// heldStage is the most urgent that the held jobs are thought to have.
	heldStage admission.Stage

	window   int
	windowAt time.Time

	run run
	// resends are the trials whose probe has just found nothing.
	resends []resend
	// news is what the next turn must tell.
	news Report
}

func newService(name string, settings Settings, workers int) *service {
	settings.Failures = cmp.Or(settings.Failures, defaultFailures)
	floor := (workers + 3) / 4
	s := &service{name: name, settings: settings, floor: floor, window: floor, heldStage: admission.New, wake: make(chan struct{}, 1)}
	s.tenants = map[string]*tenant{}
	s.order.Stages = admission.Stages()
	s.timer = time.AfterFunc(time.Hour, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.dispatch(time.Now())
	})
	s.timer.Stop()
	return s
}

func (s *service) ring() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *service) admit(ctx context.Context, ask engine.Ask) engine.Pass {
	s.mu.Lock()
	now, c := time.Now(), fresh
	if ask.Trial || s.takeResend(ask, now) {
		c = trial
	} else if ask.Released {
		c = released
	}
	if s.barred(c) {
		defer s.mu.Unlock()
		return s.hold(ask)
	}
	if c == fresh && s.crowded(ask) {
		defer s.mu.Unlock()
		s.heldAt = now
		s.ring()
		return s.hold(ask)
	}
	t := s.tenantOf(ask)
	if t.behindBacklog(c, ask) || c == fresh && s.tenantCrowded(t) {
		defer s.mu.Unlock()
		return s.hold(ask)
	}
	if s.waiters() == 0 && s.hasRoom(c, now) && s.tenantAllows(t, now) {
		defer s.mu.Unlock()
		return s.start(c, ask, t, now)
	}
	w := &waiter{ctx: ctx, ask: ask, class: c, tenant: t, since: now, answer: make(chan engine.Pass, 1)}
	w.count(1)
	line := &s.waiting
	if c == trial {
		line = &s.trials
	}
	if c == fresh {
		s.newcomers++
	}
	line.Add(ask.Queue, ask.Owner, ask.Stage, c == fresh, w)
	if s.dispatch(now); s.limited() {
		s.ring()
	}
	s.mu.Unlock()
	return <-w.answer
}

func (s *service) hold(ask engine.Ask) engine.Pass {
	if s.heldStage = min(s.heldStage, ask.Stage); !s.holding {
		s.holding = true
		s.ring()
	}
	return nil
}

func (s *service) waiters() int { return s.trials.Len() + s.waiting.Len() }

func (s *service) limited() bool { return s.shared != nil && s.shared.limited() }

// barred reports whether the breaker or a pause stops a class of call.
func (s *service) barred(c class) bool {
	switch {
	case s.closing:
		return true
	case s.shared == nil:
		return false
	case s.shared.Pause != nil:
		return true
	case s.shared.Mode == Open || s.news.Tripped:
		return c != trial
	}
	return s.shared.Mode == Recovering && c == fresh
}

// crowded reports whether a newcomer belongs behind the jobs that a limit holds.
func (s *service) crowded(ask engine.Ask) bool {
	return s.shared != nil && s.shared.Limits != Limits{} && ask.Stage >= s.heldStage && (s.grant.Backlog || s.waiters()-s.blocked >= s.floor)
}

func (s *service) hasRoom(c class, now time.Time) bool {
	return s.shared != nil && (c == trial || s.running < s.window) && s.allows(s.shared.Limits, now)
}

// hanging reports whether the bulkhead is full of calls that are not coming back.
func (s *service) hanging(now time.Time) bool {
	return s.running >= s.window && now.Sub(s.heardAt) > quiet
}

// dispatch answers the waiting calls that can go, or should wait no longer.
func (s *service) dispatch(now time.Time) {
	// Those at the back may have waited longest, so all are looked at now and then.
	all := now.Sub(s.reviewedAt) >= review/2 || s.hanging(now) || s.closing
	if all {
		s.reviewedAt = now
	}
	next := review
	judge := func(w *waiter) admission.Verdict {
		if w.tenant == nil { // tenants may have gained limits since it came
			w.tenant = s.tenantOf(w.ask)
			w.count(1)
		}
		c, t := w.class, w.tenant
		room, blocked := s.hasRoom(c, now), !s.tenantAllows(t, now)
		switch {
		case s.barred(c) || w.ctx.Err() != nil:
			w.answer <- s.hold(w.ask)
		case room && !blocked:
			w.answer <- s.start(c, w.ask, t, now)
		case now.Sub(w.since) > patience[c] || c == fresh && s.hanging(now), blocked && (t.behindBacklog(c, w.ask) || s.refused(w, now)):
			w.answer <- s.hold(w.ask)
		case blocked && (room || all):
			next = t.untilToken(now, next)
			return admission.Stay
		case all:
			return admission.Stay
		default:
			return admission.Stop
		}
		if w.count(-1); c == fresh {
			s.newcomers--
		}
		return admission.Leave
	}
	s.trials.Review(judge)
	if s.waiting.Review(judge); s.waiters() > 0 {
		s.timer.Reset(s.untilToken(now, next))
	}
}

func (s *service) start(c class, ask engine.Ask, t *tenant, now time.Time) engine.Pass {
	if s.use(now); t != nil {
		t.use(now)
	}
	if c == trial && ask.Irrevocable() && !ask.NoUndo {
		s.news.Risked++
		s.ring()
	}
	// Until the backlog is through, a failure may be the same outage still.
	epoch, free := s.shared.Epoch, c == trial || s.shared.Mode == Recovering
	return func(answer saga.Answer) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		ended := time.Now()
		if failure(answer) {
			s.news.Error = answer.Message
		} else if !silent(answer) {
			if s.answered(ended.Sub(now), ended); t != nil {
				t.heard(ended.Sub(now), ended)
			}
		}
		if current := epoch == s.shared.Epoch; current && c == trial {
			s.judgeTrial(ask, answer, ended)
		} else if current {
			s.judge(ask, answer)
		}
		if s.running--; t != nil {
			t.running--
		}
		s.dispatch(ended)
		if s.limited() && s.wanted() && s.waiters() == 0 || t != nil && t.wanted() && t.waiting == 0 {
			s.ring()
		}
		return free
	}
}

// answered sizes the bulkhead at twice what the service has lately been seen to
// carry, so that a busy service is not held back and a hung one gets no more.
func (s *service) answered(took time.Duration, now time.Time) {
	s.news.Answered = true
	s.heard(took, now)
	if window := max(s.floor, min(2*s.running, s.ceiling)); window >= s.window || s.windowStale(now) {
		s.window, s.windowAt = window, now
	}
}

func (s *service) windowStale(now time.Time) bool {
	return now.Sub(s.windowAt) > time.Second+2*s.latency
}
