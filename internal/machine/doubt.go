package machine

import (
	"time"

	"github.com/oxbow/oxbow/saga"
)

// Doubt says whether a call may have had an effect that nobody has reported.
type Doubt uint8

// The states of doubt. Each has one method of Knowledge that enters it.
const (
	NoDoubt    Doubt = iota
	Assumed          // only because a restore may have lost an attempt
	Unanswered       // an attempt was sent
	Accepted         // the service has the call, which must not be sent again
	Refused          // a later attempt was refused, and the probe has yet to agree
)

// Permit is what lets a call in doubt be sent without asking again.
type Permit uint8

// The permits.
const (
	NoPermit Permit = iota
	Probed          // a probe found nothing, since the last send
	Forced          // by an operator
)

// Knowledge is what is known of a key's effect.
type Knowledge struct {
	Doubt Doubt
	// Sent and LastSent bound the attempts that may have had an effect.
	Sent, LastSent Instant
	// Recheck goes with Accepted, and Refusal with Refused.
	Recheck time.Duration
	Refusal *saga.Cause
	// Restore is the last one for which the call was put in doubt.
	Restore int64

	Permit Permit
	// ProbedAt goes with Probed.
	ProbedAt Instant
}

func (k *Knowledge) inDoubt() bool { return k.Doubt != NoDoubt }

func (k *Knowledge) enter(doubt Doubt) { k.Doubt, k.Recheck, k.Refusal = doubt, 0, nil }

// beSure ends the doubt, because nothing sent so far had an effect.
func (k *Knowledge) beSure() {
	k.enter(NoDoubt)
	k.Sent = 0
}

// assume allows for an attempt that a restore may have lost.
func (k *Knowledge) assume(restore int64, first, last Instant) {
	if k.Restore = restore; k.Doubt == NoDoubt {
		k.enter(Assumed)
	}
	k.widen(first, last)
}

// leaveUnanswered records an attempt that may have had an effect.
func (k *Knowledge) leaveUnanswered(first, last Instant) {
	if k.Doubt != Accepted {
		k.enter(Unanswered)
	}
	k.widen(first, last)
}

func (k *Knowledge) widen(first, last Instant) {
	k.Sent, k.LastSent = earliest(k.Sent, first), max(k.LastSent, first, last)
	k.revoke()
}

func (k *Knowledge) accept(recheck time.Duration) {
	k.enter(Accepted)
	k.Recheck = recheck
}

func (k *Knowledge) holdRefusal(code, message string) {
	k.enter(Refused)
	k.Refusal = &saga.Cause{Code: code, Message: message}
	k.revoke()
}

// stopAwaiting gives up on what the state waits for, and leaves the doubt.
func (k *Knowledge) stopAwaiting(state Doubt) {
	if k.Doubt == state {
		k.enter(Unanswered)
	}
}

func (k *Knowledge) permitByProbe(at Instant) { k.Permit, k.ProbedAt = Probed, at }
func (k *Knowledge) force()                   { k.Permit, k.ProbedAt = Forced, 0 }
func (k *Knowledge) revoke()                  { k.Permit, k.ProbedAt = NoPermit, 0 }

// expire takes back one kind of permit.
func (k *Knowledge) expire(permit Permit) {
	if k.Permit == permit {
		k.revoke()
	}
}
