package breaker

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/admission"
)

// Tenant is how a tenant stands in the cluster. Only its quota is stored.
type Tenant struct {
	Quota
	// Held means that the turn saw held jobs of its, and Underway counts those let go already.
	Held     bool
	Underway int
}

// TenantShare is a worker's part in a tenant's limits.
type TenantShare struct {
	Share
	// Newcomers counts the waiting calls that would go behind the tenant's held jobs.
	Newcomers int
	// Usual is how long the tenant's calls last. One tenant's may hang while the service answers others.
	Usual time.Duration
}

// readTenants fills in the tenants that a turn deals with: those reported, and those seen to have held jobs.
func (s *Shared) readTenants(r Report, reading store.ServiceReading) error {
	if s.TenantLimits == (Limits{}) && r.TenantLimits == (Limits{}) && len(r.Tenants) == 0 {
		return nil
	}
	s.Tenants = map[string]*Tenant{}
	for key := range r.Tenants {
		s.Tenants[key] = &Tenant{}
	}
	for _, line := range reading.Lines {
		s.Tenants[line.Key()] = &Tenant{Held: true}
	}
	if reading.OwnLines {
		s.Tenants[admission.Line{}.Key()] = &Tenant{Held: true}
	}
	if len(s.Tenants) == 0 {
		return nil
	}
	stored, err := reading.Tenants(slices.Collect(maps.Keys(s.Tenants)))
	if err != nil {
		return err
	}
	for key, t := range s.Tenants {
		if t.Underway = stored[key].Underway; stored[key].State != nil {
			if err := json.Unmarshal(stored[key].State, &t.Quota); err != nil {
				return fmt.Errorf("reading a tenant's use of a service: %w", err)
			}
		}
	}
	return nil
}

// turnTenants is each tenant's part of a turn. It returns the grants of those
// reported, and the rooms of those with held jobs.
func (s *Shared) turnTenants(r Report, now time.Time) (grants map[string]Grant, rooms admission.Rooms) {
	if s.Tenants == nil {
		return nil, nil
	}
	grants, rooms = map[string]Grant{}, admission.Rooms{}
	for key, t := range s.Tenants {
		t.age(r, now)
		t.limit(s.TenantLimits)
		mine, reported := r.Tenants[key]
		if reported {
			delete(t.Shares, r.Worker)
		}
		if mine.Slots+mine.Want > 0 {
			mine.Timeout = r.Timeout
			t.seat(r.Worker, &mine.Share, now)
		}
		t.refund(mine.Lapsed)
		backlog := (t.Held || t.Underway > 0) && t.room(mine.Usual, now) <= t.Underway
		if backlog {
			// They are about to be held, and must not take what the held jobs are waiting for.
			n := mine.Newcomers
			mine.Calls, mine.Want, mine.Short = mine.Calls-n, mine.Want-n, max(0, mine.Short-n)
		}
		if reported {
			grant := t.allot(r.Worker, now)
			grant.Backlog = backlog
			grants[key] = grant
		}
		if t.Held {
			rooms[key] = max(0, min(t.room(mine.Usual, now)-t.Underway, store.MaxRelease))
		}
	}
	if s.TenantLimits == (Limits{}) {
		rooms = nil
	}
	return grants, rooms
}

// tenantChanges returns what a turn stores. A tenant that only waits costs no write.
func (s *Shared) tenantChanges(r Report, now time.Time) (changes []store.TenantChange, err error) {
	for key := range r.Tenants {
		quota := s.Tenants[key].Quota
		change := store.TenantChange{Key: key, Expires: quota.expires()}
		if change.Expires.After(now) {
			if change.State, err = json.Marshal(quota); err != nil {
				return nil, err
			}
		}
		changes = append(changes, change)
	}
	return changes, nil
}
