package breaker

import (
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/jobs/internal/engine"
)

// retell is how often a worker reports a tenant whose calls merely go on.
const retell = termsLast / 4

// tenant is one worker's side of a tenant's limits. It lasts while the tenant has calls here.
type tenant struct {
	allowance
	// waiting counts its calls that wait in this worker, and newcomers those that go behind its held jobs.
	waiting, newcomers int
	// told is the last share that the cluster is known to have, as of toldAt.
	told   Share
	toldAt time.Time
}

// queuesBehind reports whether a call goes behind its tenant's held jobs.
func queuesBehind(c class, ask engine.Ask) bool { return c == fresh && ask.Stage >= admission.Arriving }

// tenantLimits are those in force or, before the first turn, this process's.
func (s *service) tenantLimits() Limits {
	if s.shared == nil {
		return s.settings.Tenant
	}
	return s.shared.TenantLimits
}

// tenantOf returns nil if tenants have no limits.
func (s *service) tenantOf(ask engine.Ask) *tenant {
	if s.tenantLimits() == (Limits{}) {
		return nil
	}
	key := admission.Key(ask.Tenant)
	if s.tenants[key] == nil {
		s.tenants[key] = &tenant{}
	}
	return s.tenants[key]
}

// count adds a call to its tenant's waiting ones, or with -1 takes it away.
func (w *waiter) count(n int) {
	if t := w.tenant; t != nil {
		if t.waiting += n; queuesBehind(w.class, w.ask) {
			t.newcomers += n
		}
	}
}

func (s *service) tenantAllows(t *tenant, now time.Time) bool {
	return t == nil || t.allows(s.tenantLimits(), now)
}

// behindBacklog reports whether a call would jump the line of its tenant's held jobs.
func (t *tenant) behindBacklog(c class, ask engine.Ask) bool {
	return t != nil && t.grant.Backlog && queuesBehind(c, ask)
}

// tenantCrowded reports whether a tenant has as many calls waiting here as it could soon start.
func (s *service) tenantCrowded(t *tenant) bool {
	if t == nil {
		return false
	}
	limits := s.tenantLimits()
	return t.waiting >= s.floor ||
		limits.Concurrency > 0 && t.waiting >= limits.Concurrency+turnover(limits.Concurrency, t.latency) ||
		limits.Rate > 0 && t.waiting > int((tokenHorizon+lead)/limits.gap())
}

// refused reports whether a call that its tenant's limits stop should give up its worker early.
func (s *service) refused(w *waiter, now time.Time) bool {
	t, many := w.tenant, s.waiters() > s.floor
	if w.class != fresh {
		return many && t.running > 0 && len(t.tokens) == 0 && now.Sub(t.heardAt) > max(quiet, 2*t.latency)
	}
	return t.toldAt.After(w.since) && (many || len(t.tokens) == 0 && now.Sub(w.since) > quiet)
}

// blocked counts the waiting calls that the tenant's limits will still stop at the next turn.
func (t *tenant) blocked(limits Limits, now time.Time) int {
	free := t.waiting
	if t.toldAt.IsZero() {
		return 0 // asking for both at once saves most calls a turn
	}
	if limits.Concurrency > 0 {
		free = min(free, max(0, t.grant.Slots-t.running))
	}
	if limits.Rate > 0 {
		due := 0
		for due < len(t.tokens) && t.tokens[due].from.Sub(now) < turnEvery {
			due++
		}
		free = min(free, due)
	}
	return t.waiting - free
}

// reportTenants returns the shares that the cluster should hear of, and counts the blocked calls.
func (s *service) reportTenants(leaving bool, now time.Time) (shares map[string]TenantShare, blocked int) {
	shares = map[string]TenantShare{}
	for key, t := range s.tenants {
		if leaving {
			t.peak = 0
		}
		share := t.share(t.waiting, now)
		blocked += t.blocked(s.tenantLimits(), now)
		same := share
		if same.Latency = t.told.Latency; t.waiting > 0 || same != t.told || now.Sub(t.toldAt) > retell {
			// If the reply is lost, nobody knows what the cluster has.
			shares[key], t.told = TenantShare{share, t.newcomers, t.latency}, Share{Slots: -1}
		}
	}
	return shares, blocked
}

func (s *service) acceptTenants(told Report, grants map[string]Grant, limits Limits, reading store.ServiceReading) {
	for key, share := range told.Tenants {
		t := s.tenants[key]
		t.take(grants[key], limits, reading)
		t.told, t.toldAt = share.Share, reading.Asked
		if share.Slots+share.Want+t.running+t.waiting+len(t.tokens) == 0 && !t.lapsed {
			delete(s.tenants, key)
		}
	}
}
