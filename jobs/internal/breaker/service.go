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
	since  time.Time
	answer chan engine.Pass
}

// token is a start allowed by the rate limit.
type token struct{ from, until time.Time }

// service is one worker's side of a service. Its times are the process's.
type service struct {
	name     string
	settings Settings
	queues   []string
	timeout  time.Duration
	// order belongs to the worker's turns.
	order admission.Order
	// The bulkhead lets floor calls in unasked, and never more than ceiling.
	floor, ceiling int
	// wake asks for a turn.
	wake chan struct{}

	mu      sync.Mutex
	closing bool
	// shared is nil until the first turn.
	shared     *Shared
	terms      Terms
	turnedAt   time.Time
	slotsUntil time.Time
	tokens     []token
	// holding means that the store has, or is about to have, jobs held for it.
	holding bool

	running, peak   int
	trials, waiting admission.Waiting[*waiter]
	// newcomers counts the waiting calls that have not been held.
	newcomers  int
	reviewedAt time.Time
	timer      *time.Timer
	// heldStage is the most urgent that the held jobs are thought to have.
	heldStage admission.Stage

	window            int
	windowAt, heardAt time.Time
	latency           time.Duration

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
	s.order.Stages = []admission.Stage{admission.Undo, admission.Timed, admission.Begun, admission.Arriving, admission.New}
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
	if s.barred(c) || c == fresh && s.crowded(ask) {
		defer s.mu.Unlock()
		return s.hold(ask)
	}
	if s.waiters() == 0 && s.hasRoom(c, now) {
		defer s.mu.Unlock()
		return s.start(c, ask, now)
	}
	w := &waiter{ctx: ctx, ask: ask, class: c, since: now, answer: make(chan engine.Pass, 1)}
	line := &s.waiting
	if c == trial {
		line = &s.trials
	} else if c == fresh {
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

func (s *service) limited() bool { return s.shared != nil && s.shared.Limits != Limits{} }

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
	return s.limited() && ask.Stage >= s.heldStage && (s.terms.Backlog || s.waiters() >= s.floor)
}

func (s *service) hasRoom(c class, now time.Time) bool {
	if s.shared == nil || c != trial && s.running >= s.window {
		return false
	}
	if s.shared.Limits.Concurrency > 0 && (s.running >= s.terms.Slots || now.After(s.slotsUntil)) {
		return false
	}
	s.dropLateTokens(now)
	return s.shared.Limits.Rate == 0 || len(s.tokens) > 0 && !now.Before(s.tokens[0].from)
}

func (s *service) dropLateTokens(now time.Time) {
	for len(s.tokens) > 0 && now.After(s.tokens[0].until) {
		s.tokens = s.tokens[1:]
	}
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
	judge := func(w *waiter) admission.Verdict {
		switch c := w.class; {
		case s.barred(c) || w.ctx.Err() != nil:
			w.answer <- s.hold(w.ask)
		case s.hasRoom(c, now):
			w.answer <- s.start(c, w.ask, now)
		case now.Sub(w.since) > patience[c] || c == fresh && s.hanging(now):
			w.answer <- s.hold(w.ask)
		case all:
			return admission.Stay
		default:
			return admission.Stop
		}
		if w.class == fresh {
			s.newcomers--
		}
		return admission.Leave
	}
	s.trials.Review(judge)
	if s.waiting.Review(judge); s.waiters() > 0 {
		next := review
		if len(s.tokens) > 0 && s.tokens[0].from.After(now) {
			next = min(next, s.tokens[0].from.Sub(now))
		}
		s.timer.Reset(next)
	}
}

func (s *service) start(c class, ask engine.Ask, now time.Time) engine.Pass {
	if s.running == 0 {
		s.heardAt = now
	}
	s.running++
	s.peak = max(s.peak, s.running)
	if len(s.tokens) > 0 {
		s.tokens = s.tokens[1:]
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
			s.answered(ended.Sub(now), ended)
		}
		if current := epoch == s.shared.Epoch; current && c == trial {
			s.judgeTrial(ask, answer, ended)
		} else if current {
			s.judge(ask, answer)
		}
		s.running--
		s.dispatch(ended)
		if s.limited() && (s.terms.Backlog || s.terms.Contended) && s.waiters() == 0 {
			s.ring()
		}
		return free
	}
}

// answered sizes the bulkhead at twice what the service has lately been seen to
// carry, so that a busy service is not held back and a hung one gets no more.
func (s *service) answered(took time.Duration, now time.Time) {
	s.news.Answered, s.heardAt = true, now
	s.latency = max(1, (3*cmp.Or(s.latency, took)+took)/4)
	if window := max(s.floor, min(2*s.running, s.ceiling)); window >= s.window || s.windowStale(now) {
		s.window, s.windowAt = window, now
	}
}

func (s *service) windowStale(now time.Time) bool {
	return now.Sub(s.windowAt) > time.Second+2*s.latency
}
