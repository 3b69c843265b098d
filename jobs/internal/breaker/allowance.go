package breaker

import (
	"cmp"
	"time"

	"github.com/oxbow/oxbow/db/store"
)

// token is a start allowed by a rate limit.
type token struct{ from, until time.Time }

// allowance is one worker's side of a [Quota]. Its times are the process's.
type allowance struct {
	grant      Grant
	slotsUntil time.Time
	tokens     []token
	// lapsed means that the last token of all went unused, and spentTo is the quota's NextToken after that one.
	lapsed  bool
	spentTo time.Time

	running, peak int
	// heardAt is when a call last got an answer, or the first of those running began.
	heardAt time.Time
	// latency is how long calls last, or zero until one has been answered.
	latency time.Duration
}

func (a *allowance) allows(limits Limits, now time.Time) bool {
	if limits.Concurrency > 0 && (a.running >= a.grant.Slots || now.After(a.slotsUntil)) {
		return false
	}
	a.dropLateTokens(now)
	return limits.Rate == 0 || len(a.tokens) > 0 && !now.Before(a.tokens[0].from)
}

func (a *allowance) dropLateTokens(now time.Time) {
	for len(a.tokens) > 0 && now.After(a.tokens[0].until) {
		a.tokens, a.lapsed = a.tokens[1:], len(a.tokens) == 1
	}
}

// untilToken returns the wait for a token that is yet to fall due, up to most.
func (a *allowance) untilToken(now time.Time, most time.Duration) time.Duration {
	if len(a.tokens) > 0 && a.tokens[0].from.After(now) {
		return min(most, a.tokens[0].from.Sub(now))
	}
	return most
}

func (a *allowance) use(now time.Time) {
	if a.running == 0 {
		a.heardAt = now
	}
	a.running++
	a.peak = max(a.peak, a.running)
	if len(a.tokens) > 0 {
		a.tokens = a.tokens[1:]
	}
}

func (a *allowance) heard(took time.Duration, now time.Time) {
	a.heardAt, a.latency = now, max(1, (3*cmp.Or(a.latency, took)+took)/4)
}

// wanted reports whether a slot that comes free is waited for elsewhere.
func (a *allowance) wanted() bool { return a.grant.Backlog || a.grant.Contended }

// share gives up the slots that the worker has no use for before it says so.
func (a *allowance) share(waiting int, now time.Time) Share {
	a.dropLateTokens(now)
	h := Share{Calls: a.running + waiting, Short: max(0, waiting-len(a.tokens))}
	if h.Want = h.Calls; !a.wanted() {
		h.Want = max(h.Want, a.peak)
	}
	a.grant.Slots, a.peak = min(a.grant.Slots, h.Want), a.running
	if h.Slots = max(a.grant.Slots, a.running); a.running > 0 {
		// Jobs that are let go for slots which do not come free would only be held again.
		h.Latency = max(cmp.Or(a.latency, time.Hour), now.Sub(a.heardAt))
	}
	if a.lapsed {
		h.Lapsed, a.lapsed = a.spentTo, false
	}
	return h
}

func (a *allowance) take(grant Grant, limits Limits, reading store.ServiceReading) {
	a.grant, a.slotsUntil = grant, reading.Asked.Add(termsLast)
	for i := range grant.Tokens {
		// The clock was read between Asked and Heard: start by the later, and stop by the earlier.
		at := grant.FirstToken.Add(time.Duration(i) * limits.gap())
		due := at.Sub(reading.Now)
		a.tokens = append(a.tokens, token{from: reading.Heard.Add(due), until: reading.Asked.Add(due + tokenSlack)})
		a.lapsed, a.spentTo = false, at.Add(limits.gap())
	}
}
