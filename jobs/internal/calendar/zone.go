package calendar

import (
	"fmt"
	"regexp"
	"sync"
	"time"
	_ "time/tzdata" // for a host that has none

	"github.com/oxbow/oxbow/db/store"
)

var (
	// zoneName leaves out the names that differ between hosts, such as localtime.
	zoneName = regexp.MustCompile(`^[A-Z][\w+-]{0,30}(/[A-Z][\w+-]{0,30}){0,2}$`)
	zones    sync.Map
)

func loadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	if name != "Local" && zoneName.MatchString(name) {
		if zone, err := time.LoadLocation(name); err == nil {
			zones.Store(name, zone)
			return zone, nil
		}
	}
	return nil, fmt.Errorf("the time zone %.100q is not known; use an IANA name, such as Europe/Berlin or UTC", name)
}

// localTime returns what clocks in zone show at an instant, written as if in UTC.
func localTime(at time.Time, zone *time.Location) time.Time {
	_, offset := at.In(zone).Zone()
	return at.UTC().Add(time.Duration(offset) * time.Second)
}

// instant returns when clocks in zone first show a local time or, if they skip it, the end of the gap.
func instant(local time.Time, zone *time.Location) time.Time {
	byOffsetAt := func(shift time.Duration) time.Time {
		_, offset := local.Add(shift).In(zone).Zone()
		return local.Add(-time.Duration(offset) * time.Second)
	}
	before, after := byOffsetAt(-24*time.Hour), byOffsetAt(24*time.Hour)
	for _, at := range []time.Time{before, after} {
		if localTime(at, zone).Equal(local) {
			return at
		}
	}
	changed, _ := before.In(zone).ZoneBounds()
	return changed.UTC()
}

// inZone makes a rule of a series of local times. A tick's own local time counts, and
// not what its instant reads as now, so that new rules for the zone cannot repeat it.
func inZone(zone *time.Location, next func(after time.Time) time.Time) rule {
	return func(after store.Tick) store.Tick {
		local := after.Local
		if local.IsZero() {
			local = localTime(after.At, zone)
		}
		for local = next(local); !local.IsZero(); local = next(local) {
			if at := instant(local, zone); at.After(after.At) {
				return store.Tick{At: at, Local: local}
			}
		}
		return store.Tick{}
	}
}
