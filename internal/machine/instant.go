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
