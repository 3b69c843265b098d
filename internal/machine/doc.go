// Package machine decides what happens next in a saga. It does no I/O and reads
// no clock.
//
// [State.Apply] takes an event and the time, and changes the state in place so
// that its cost does not grow with a fan-out. [State.Seal] turns what was
// applied into a [Change]: history rows, jobs and alerts that must be written
// together. The caller then either keeps it with [State.Commit] or takes it
// back with [State.Revert]. [State.Fold] rebuilds a state from stored rows.
package machine

import (
	"math"
	"time"
)

// Instant is a time on the database's clock, in microseconds since 1970. Zero
// means none.
type Instant int64

const never Instant = math.MaxInt64

// At converts t.
func At(t time.Time) Instant {
	if t.IsZero() {
		return 0
	}
	return Instant(t.UnixMicro())
}

// Time converts i.
func (i Instant) Time() time.Time {
	if i == 0 {
		return time.Time{}
	}
	return time.UnixMicro(int64(i)).UTC()
}

// Add returns i plus d. No duration can overflow it.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d.Microseconds()) }

// Sub returns the time from earlier to i.
func (i Instant) Sub(earlier Instant) time.Duration {
	return time.Duration(i-earlier) * time.Microsecond
}

// reached reports whether i is set and not after now.
func (i Instant) reached(now Instant) bool { return i != 0 && i <= now }

// earliest returns the earlier of two instants that may be unset.
func earliest(a, b Instant) Instant {
	if a == 0 || b != 0 && b < a {
		return b
	}
	return a
}
