package machine

import "time"

// SuspectRoom is what the calls on one worker that have been in a crash share.
const SuspectRoom int64 = 1 << 20

// company is how many such calls fit in the room, by their crashes, from one on. Workers
// die for many reasons, so two crashes cost no speed. Each further one clears most of the rest.
var company = [...]int64{SuspectRoom, SuspectRoom, 256, 32, 4, 1}

// damningCrashes is where a step is taken for the cause. The last four were with the room
// to itself. One would not prove it: a call with no crash yet may have run beside it.
const damningCrashes = len(company) + 4

// suspect reports whether the step is announced before each attempt. Release 0.1.0 goes by the same count.
func (r *Record) suspect() bool { return r.Crashes >= 2 }

func (r *Record) share() int64 {
	if r.Crashes <= 0 {
		return 0
	}
	return SuspectRoom / company[min(r.Crashes, len(company))-1]
}

// crashed counts a worker's death during r's call. It costs no attempt until it
// costs them all, since any other call on that worker may have been the cause.
func (m *move) crashed(r *Record) {
	r.Crashes++
	damned := r.Crashes >= damningCrashes
	r.LastLook = damned && r.Stage == Probing && m.budgetGone(r, m.Now)
	if damned {
		r.Spent = max(r.Spent, m.policy(r).MaxAttempts)
	}
}

// headStart is how long r leaves the room to calls that are less suspect, after a crash.
func (r *Record) headStart() time.Duration {
	return time.Duration(max(min(r.Crashes, len(company))-2, 0)) * 100 * time.Millisecond
}
