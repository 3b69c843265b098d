package sagatest

import "time"

// Hurry lowers the bounds on a play, for the tests that pass them.
func Hurry() { mostCues, overstay = 100, time.Millisecond }
