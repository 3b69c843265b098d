// Package calendar works out a schedule's ticks. It reads no clock.
package calendar

import (
	"fmt"
	"time"

	"github.com/oxbow/oxbow/db/store"
)

// Calendar is a schedule's timings, oldest first. Each has the ticks after its
// Since, up to and including the next one's.
type Calendar struct {
	timings []store.Timing
	rules   []rule
}

// A rule returns the first tick that is later than after, both as an instant
// and in local time, or the zero tick if there is none.
type rule func(after store.Tick) store.Tick

// New checks timings, of which there is at least one.
func New(timings ...store.Timing) (Calendar, error) {
	c := Calendar{timings: timings}
	for _, timing := range timings {
		r, err := parse(timing)
		if err != nil {
			return c, err
		}
		c.rules = append(c.rules, r)
	}
	return c, nil
}

// After returns the first tick after an instant.
func (c Calendar) After(at time.Time) (store.Tick, error) { return c.Next(store.Tick{At: at}) }

// Next returns the tick that follows tick.
func (c Calendar) Next(tick store.Tick) (store.Tick, error) {
	last := len(c.rules) - 1
	for i, r := range c.rules {
		from := tick
		if since := c.timings[i].Since; !tick.At.After(since) {
			from = store.Tick{At: since}
		}
		if next := r(from); !next.At.IsZero() && (i == last || !next.At.After(c.timings[i+1].Since)) {
			return next, nil
		}
	}
	return store.Tick{}, fmt.Errorf("the cron expression %q names no day that is still to come; check its days against its months", c.timings[last].Cron)
}

// Latest returns the last tick that is due at now, given one that is. It looks back
// from now, further each time, so that a long outage costs little more than a short one.
func (c Calendar) Latest(due store.Tick, now time.Time) store.Tick {
	for span := time.Second; span > 0 && now.Add(-span).After(due.At); span *= 2 {
		if tick, err := c.After(now.Add(-span)); err == nil && !tick.At.After(now) {
			due = tick
			break
		}
	}
	for {
		tick, err := c.Next(due)
		if err != nil || tick.At.After(now) {
			return due
		}
		due = tick
	}
}

// From returns the timings that tick and those after it still need.
func (c Calendar) From(tick store.Tick) []store.Timing {
	timings := c.timings
	for len(timings) > 1 && tick.At.After(timings[1].Since) {
		timings = timings[1:]
	}
	return timings
}
