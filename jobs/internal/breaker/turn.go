package breaker

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/jobs/internal/engine"
)

// surveyed bounds the lines of each band that one turn looks at.
const surveyed = 256

// turn reports to the cluster and takes new terms. It returns the mode before and after.
func (s *service) turn(ctx context.Context, host *engine.Host) (was, is Mode, err error) {
	report := s.report(host.ID, time.Now())
	report.Lease = host.Engine.Config().Timing.Lease
	var reading store.ServiceReading
	var shared *Shared
	var terms Terms
	survey := s.order.Survey(min(max(report.Room, 1), surveyed))
	served, err := host.Store.ChangeService(ctx, s.name, survey, func(r store.ServiceReading) (change store.ServiceChange, err error) {
		if shared, err = Decode(r.State); err != nil {
			return change, err
		}
		reading, was, report.Held, report.Underway = r, shared.Mode, r.Held, r.Underway
		for id := range shared.Shares {
			if !slices.Contains(r.Workers, id) {
				report.Gone = append(report.Gone, id)
			}
		}
		terms = shared.Turn(report, r.Now)
		change.Release, change.Trial, change.Once = min(terms.Release, store.MaxRelease), terms.Trial, terms.Once
		if change.Release > 0 && !change.Trial {
			change.Takes = s.order.Plan(survey, r.Lines, change.Release)
		}
		change.State, err = json.Marshal(shared)
		return change, err
	})
	if err != nil {
		return was, was, err
	}
	s.accept(report, shared, terms, reading)
	s.served(served, reading.Held)
	return was, shared.Mode, nil
}

// report gives up the slots that the worker has no use for before it says so.
func (s *service) report(worker string, now time.Time) Report {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropLateTokens(now)
	if s.windowStale(now) {
		s.window = s.floor
	}
	r := s.news
	r.Worker, r.Leaving, r.Latency = worker, s.closing && s.running == 0, s.latency
	if s.running > 0 && s.latency > 0 {
		// Jobs that are let go for slots which do not come free would only be held again.
		r.Latency = max(s.latency, now.Sub(s.heardAt))
	}
	r.Limits, r.Timeout = s.settings.Limits, s.timeout
	if s.shared != nil {
		r.Epoch = s.shared.Epoch
	}
	r.Calls = s.running + s.waiters()
	if r.Want = r.Calls; !s.terms.Contended && !s.terms.Backlog {
		r.Want = max(r.Want, s.peak)
	}
	s.terms.Slots, s.peak = min(s.terms.Slots, r.Want), s.running
	r.Slots, r.Short = max(s.terms.Slots, s.running), max(0, s.waiters()-len(s.tokens))
	if !s.closing && !s.hanging(now) {
		// Waiting newcomers do not count: released jobs go before them.
		r.Room = s.window + min(turnover(s.running, r.Latency), s.window) - r.Calls + s.newcomers
	}
	return r
}

func (s *service) accept(told Report, shared *Shared, terms Terms, reading store.ServiceReading) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.news.Error == told.Error {
		s.news.Error = ""
	}
	s.news.Answered, s.news.TrialPassed = false, s.news.TrialPassed && !told.TrialPassed
	s.news.Unused, s.news.Risked, s.news.Spared = s.news.Unused-told.Unused, s.news.Risked-told.Risked, s.news.Spared-told.Spared
	s.terms, s.turnedAt, s.slotsUntil = terms, reading.Asked, reading.Asked.Add(termsLast)
	s.holding = reading.Held > 0
	for i := range terms.Tokens {
		// The clock was read between Asked and Heard: start by the later, and stop by the earlier.
		due := terms.FirstToken.Sub(reading.Now) + time.Duration(i)*shared.Limits.gap()
		s.tokens = append(s.tokens, token{from: reading.Heard.Add(due), until: reading.Asked.Add(due + tokenSlack)})
	}
	s.adopt(shared)
}

// served takes note of the jobs that a turn let go, out of those that were held.
func (s *service) served(lines []admission.Line, held int) {
	s.order.Served(lines)
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(lines) >= held {
		s.heldStage = admission.New
	} else if len(lines) > 0 {
		s.heldStage = lines[len(lines)-1].Stage
	}
}

func (s *service) adopt(shared *Shared) {
	if s.shared != nil && s.shared.Epoch != shared.Epoch {
		s.run, s.resends, s.news.Tripped, s.news.TrialPassed = run{}, nil, false, false
	}
	s.shared = shared
	s.dispatch(time.Now())
}

// observe takes a state that was read without a turn, after the time asked.
func (s *service) observe(shared *Shared, holding bool, asked time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A turn knows better than a reading that may have come before it.
	if s.shared != nil && asked.Sub(s.turnedAt) > 2*turnEvery {
		s.adopt(shared)
	}
	if s.holding = s.holding || holding; s.holding && (shared.Pause == nil && shared.Mode != Open) {
		s.ring()
	}
}

// needsTurn reports whether the worker has anything to tell or ask.
func (s *service) needsTurn(now time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shared == nil || s.news.Tripped || s.news.TrialPassed || s.news.Unused+s.news.Risked+s.news.Spared > 0 {
		return true
	}
	since := now.Sub(s.turnedAt)
	switch {
	case s.limited() && (s.running+s.waiters()+s.terms.Slots > 0 || s.terms.Backlog):
		return true
	case s.shared.Pause == nil && (s.shared.Mode == Recovering || s.shared.Mode == Closed && s.holding):
		return true
	case s.news.Error != "" || s.holding && s.shared.Pause == nil:
		return since > firstTrialGap/2
	}
	return (s.limited() || s.settings.Limits != Limits{}) && since > limitsLast/5
}

// close turns away waiting and further calls.
func (s *service) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closing = true
	s.dispatch(time.Now())
}

func (s *service) idle() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.running == 0
}
