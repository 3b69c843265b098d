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

const (
	// surveyed bounds the lines of each band that one turn looks at.
	surveyed = 256
	// sweepEvery is how often a worker that takes turns clears away tenants' expired states.
	sweepEvery = 15 * time.Second
)

// turn reports to the cluster and takes new terms. It returns the mode before and after.
func (s *service) turn(ctx context.Context, host *engine.Host) (was, is Mode, err error) {
	report := s.report(host.ID, time.Now())
	report.Lease = host.Engine.Config().Timing.Lease
	var reading store.ServiceReading
	var shared *Shared
	var terms Terms
	survey := s.order.Survey(min(max(report.Room, 1), surveyed))
	if s.skipping {
		survey.Most = surveyed
	}
	sweep := time.Since(s.sweptAt) > sweepEvery
	served, err := host.Store.ChangeService(ctx, s.name, survey, func(r store.ServiceReading) (change store.ServiceChange, err error) {
		if shared, err = Decode(r.State); err != nil {
			return change, err
		}
		reading, was = r, shared.Mode
		if terms, change, err = shared.apply(report, r); change.Release > 0 && !change.Trial {
			change.Takes = s.order.PlanWithin(terms.Rooms, survey, r.Lines, change.Release)
		}
		change.Sweep = sweep
		return change, err
	})
	if err != nil {
		return was, was, err
	}
	if s.accept(report, shared, terms, reading); sweep {
		s.sweptAt = time.Now()
	}
	// While the service has no room, the round waits at whoever is next.
	if s.skipping = slices.ContainsFunc(reading.Lines, terms.Rooms.Full); s.skipping && (terms.Release > 0 || !terms.Backlog || shared.Mode == Open) {
		s.order.PassOver(terms.Rooms, reading.Lines)
	}
	s.served(served, reading.Held)
	return was, shared.Mode, nil
}

// apply makes a turn of a report and a reading, and returns what to store.
func (s *Shared) apply(report Report, r store.ServiceReading) (terms Terms, change store.ServiceChange, err error) {
	if err := s.readTenants(report, r); err != nil {
		return terms, change, err
	}
	report.Held, report.Underway, report.Gone = r.Held, r.Underway, s.gone(nil, r.Workers)
	for _, t := range s.Tenants {
		report.Gone = t.gone(report.Gone, r.Workers)
	}
	terms = s.Turn(report, r.Now)
	change = store.ServiceChange{Release: min(terms.Release, store.MaxRelease), Rooms: terms.Rooms, Trial: terms.Trial, Once: terms.Once}
	if change.Tenants, err = s.tenantChanges(report, r.Now); err == nil {
		change.State, err = json.Marshal(s)
	}
	s.Tenants = nil // the worker keeps s
	return terms, change, err
}

func (s *service) report(worker string, now time.Time) Report {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.windowStale(now) {
		s.window = s.floor
	}
	r := s.news
	r.Worker, r.Leaving, r.Usual = worker, s.closing && s.running == 0, s.latency
	// Calls that wait for their tenants ask for none of the service's slots or tokens.
	r.Tenants, s.blocked = s.reportTenants(r.Leaving, now)
	r.Share = s.share(s.waiters()-s.blocked, now)
	r.Limits, r.TenantLimits, r.Timeout = s.settings.Limits, s.settings.Tenant, s.timeout
	if s.shared != nil {
		r.Epoch = s.shared.Epoch
	}
	if !s.closing && !s.hanging(now) {
		// Waiting newcomers do not count: released jobs go before them.
		r.Room = s.window + min(turnover(s.running, r.Latency), s.window) - s.running - s.waiters() + s.newcomers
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
	s.turnedAt, s.holding = reading.Asked, reading.Held > 0
	s.take(terms.Grant, shared.Limits, reading)
	s.acceptTenants(told, terms.Tenants, shared.TenantLimits, reading)
	s.reviewedAt = time.Time{} // any waiting call may have had its answer
	s.adopt(shared)
	if reading.Asked.Sub(s.heldAt) < turnEvery/2 {
		s.ring() // that call may be next in its line, and this turn too early to see it
	}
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
	case s.limited() && (s.running+s.waiters()+s.grant.Slots > 0 || s.grant.Backlog), len(s.tenants) > 0:
		return true
	case s.shared.Pause == nil && (s.shared.Mode == Recovering || s.shared.Mode == Closed && s.holding):
		return true
	case s.news.Error != "" || s.holding && s.shared.Pause == nil:
		return since > firstTrialGap/2
	}
	return (s.limited() || s.settings.Limits != Limits{} || s.settings.Tenant != Limits{}) && since > limitsLast/5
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
