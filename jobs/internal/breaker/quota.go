package breaker

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	// termsLast is how long a worker may start calls on the slots of one turn.
	termsLast = 2 * time.Second
	// limitsLast is how long a silent worker's limits bind the others.
	limitsLast = 15 * time.Second
	// startLag bounds the time from a call's admission to its start.
	startLag = 1500 * time.Millisecond
	// goneLeases is how many leases' time the calls of a worker that has lost its
	// lease are waited for. With the defaults it covers a step's timeout.
	goneLeases = 6

	// tokenSlack is how late a token may be used.
	tokenSlack = 100 * time.Millisecond
	// tokenHorizon is how far ahead workers take tokens.
	tokenHorizon = 250 * time.Millisecond
	// lead is how much work is let go ahead of need, to cover its way to a worker.
	lead = 400 * time.Millisecond
	// rotation is how often slots that cannot be shared evenly move on.
	rotation = time.Second
)

// Limits bound the calls of the whole cluster. Zero is no limit.
type Limits struct {
	Concurrency int           `json:"concurrency,omitempty"`
	Rate        int           `json:"rate,omitempty"`
	Per         time.Duration `json:"per,omitempty"`
}

// gap is the time between tokens. It allows for their slack, so that no period
// of Per sees more than Rate starts.
func (l Limits) gap() time.Duration {
	if l.Rate == 0 {
		return 0
	}
	return (l.Per+tokenSlack)/time.Duration(l.Rate) + 1
}

// tighten makes l no looser than other.
func (l *Limits) tighten(other Limits) {
	if l.Concurrency = strictest(l.Concurrency, other.Concurrency); other.gap() > l.gap() {
		l.Rate, l.Per = other.Rate, other.Per
	}
}

// Quota is limits, a service's or one tenant's, and how workers share them.
type Quota struct {
	Limits Limits `json:"limits,omitzero"`
	// NextToken is the earliest start under the rate limit that no worker has.
	NextToken time.Time         `json:"next_token,omitzero"`
	Shares    map[string]*Share `json:"shares,omitempty"`
}

// Grant is what a worker gets of a quota.
type Grant struct {
	// Slots is how many calls it may have in flight, under a concurrency limit.
	Slots int
	// Tokens is how many it may start under a rate limit, a gap apart from FirstToken on.
	Tokens     int
	FirstToken time.Time
	// Backlog means that held jobs are waiting, and Contended that another worker is.
	Backlog, Contended bool
}

// Share is one worker's part in the limits.
type Share struct {
	Seen time.Time `json:"seen"`
	// Limits and TenantLimits are the worker's own settings.
	Limits       Limits `json:"limits,omitzero"`
	TenantLimits Limits `json:"tenant_limits,omitzero"`
	// Timeout is the longest that one of its calls can last.
	Timeout time.Duration `json:"timeout,omitempty"`
	// Slots is the most calls that it may have in flight.
	Slots int `json:"slots,omitempty"`
	// Calls counts those in flight or waiting, and Want is the slots that it asks for.
	Calls int `json:"calls,omitempty"`
	Want  int `json:"want,omitempty"`
	// Short counts its waiting calls that have no token.
	Short int `json:"short,omitempty"`
	// Latency is how long its calls in flight are taking.
	Latency time.Duration `json:"latency,omitempty"`
	// Lapsed is the NextToken that followed its last token, if that went unused.
	Lapsed time.Time `json:"-"`
}

func (h *Share) silent(now time.Time) bool { return now.Sub(h.Seen) > termsLast }

// gone adds to ids the workers with a share that are not among those with a lease.
func (q *Quota) gone(ids, leased []string) []string {
	for id := range q.Shares {
		if !slices.Contains(leased, id) && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// age takes back what silent workers had. Such a worker may be cut off and still
// calling, so its slots stay taken until any such call has timed out. Once its
// lease is gone and its steps have passed to others, that wait is capped.
func (q *Quota) age(r Report, now time.Time) {
	maps.DeleteFunc(q.Shares, func(id string, h *Share) bool {
		wait := h.Timeout
		if slices.Contains(r.Gone, id) {
			wait = min(wait, goneLeases*r.Lease)
		}
		if now.Sub(h.Seen)-termsLast-startLag > wait {
			h.Slots = 0
		}
		if h.silent(now) {
			h.Calls, h.Want, h.Short, h.Latency = h.Slots, 0, 0, 0
		}
		return h.Slots == 0 && now.Sub(h.Seen) > limitsLast
	})
}

func (q *Quota) seat(worker string, share *Share, now time.Time) {
	if q.Shares == nil {
		q.Shares = map[string]*Share{}
	}
	share.Seen, q.Shares[worker] = now, share
}

// limit sets the limits. A new rate counts from the last token taken.
func (q *Quota) limit(limits Limits) {
	q.NextToken, q.Limits = q.NextToken.Add(limits.gap()-q.Limits.gap()), limits
}

// refund takes back a token that lapsed, if none has been given since. A call may
// need two tokens at once, and the next of a slow rate could be hours away.
func (q *Quota) refund(lapsed time.Time) {
	if !lapsed.IsZero() && lapsed.Equal(q.NextToken) {
		q.NextToken = q.NextToken.Add(-q.Limits.gap())
	}
}

// expires is when the quota will be as good as new, if nobody uses it.
func (q *Quota) expires() time.Time {
	at := q.NextToken
	for _, h := range q.Shares {
		at = later(at, h.Seen.Add(termsLast+startLag).Add(h.Timeout))
	}
	return at
}

// allot gives a worker slots and tokens. Its share's Slots falls only by its own
// report, so that a reply lost on the way leaves the record on the safe side.
func (q *Quota) allot(worker string, now time.Time) (grant Grant) {
	mine := q.Shares[worker]
	if mine == nil {
		return grant
	}
	free, short := q.Limits.Concurrency, mine.Short
	for id, h := range q.Shares {
		if id != worker {
			free, short = free-h.Slots, short+h.Short
			grant.Contended = grant.Contended || h.Want > h.Slots
		}
	}
	if q.Limits.Concurrency > 0 {
		grant.Slots = max(0, min(free, q.fairSlots(worker, now)))
		mine.Slots = max(mine.Slots, grant.Slots)
	}
	if gap := q.Limits.gap(); gap > 0 && mine.Short > 0 && (q.Limits.Concurrency == 0 || grant.Slots > 0) {
		grant.FirstToken = later(q.NextToken, now)
		fair := (q.tokensBy(now, tokenHorizon)*mine.Short + short - 1) / short
		if grant.Tokens = min(mine.Short, fair); grant.Tokens > 0 {
			q.NextToken, mine.Short = grant.FirstToken.Add(time.Duration(grant.Tokens)*gap), mine.Short-grant.Tokens
		}
	}
	return grant
}

// tokensBy counts the untaken tokens that fall due within ahead.
func (q *Quota) tokensBy(now time.Time, ahead time.Duration) int {
	left := now.Add(ahead).Sub(later(q.NextToken, now))
	if left < 0 {
		return 0
	}
	return int(left/q.Limits.gap()) + 1
}

// fairSlots divides the limit evenly among those who want it, giving nobody more
// than they want. Who gets the remainder rotates.
func (q *Quota) fairSlots(worker string, now time.Time) int {
	left := q.Limits.Concurrency
	var hungry []string
	for id, h := range q.Shares {
		if h.silent(now) {
			left -= h.Slots
		} else if h.Want > 0 {
			hungry = append(hungry, id)
		}
	}
	slices.SortFunc(hungry, func(a, b string) int { return cmp.Compare(q.Shares[a].Want, q.Shares[b].Want) })
	for len(hungry) > 0 && q.Shares[hungry[0]].Want <= left/len(hungry) {
		if hungry[0] == worker {
			return q.Shares[worker].Want
		}
		left, hungry = left-q.Shares[hungry[0]].Want, hungry[1:]
	}
	slices.Sort(hungry)
	place, n := slices.Index(hungry, worker), len(hungry)
	if place < 0 {
		return 0
	}
	if int((int64(place)+now.UnixNano()/int64(rotation))%int64(n)) < left%n {
		return left/n + 1
	}
	return left / n
}

// room is how many more calls could start soon. Usual is how long calls last, for when none is in flight.
func (q *Quota) room(usual time.Duration, now time.Time) int {
	slots, tokens := unlimited, unlimited
	if limit := q.Limits.Concurrency; limit > 0 {
		slots = limit + turnover(limit, q.latency(usual))
	}
	if q.Limits.Rate > 0 {
		tokens = q.tokensBy(now, tokenHorizon+lead)
	}
	for _, h := range q.Shares {
		slots, tokens = slots-h.Calls, tokens-h.Short
	}
	return min(slots, tokens)
}

// latency is the least of any worker with calls in flight. Zero means that no slot is known to come free.
func (q *Quota) latency(usual time.Duration) (least time.Duration) {
	for _, h := range q.Shares {
		if h.Slots > 0 && h.Want == 0 {
			usual = 0 // a silent worker has them
		}
		least = strictest(least, h.Latency)
	}
	return cmp.Or(least, usual)
}

// turnover is how many calls of the given latency will leave slots within the lead.
func turnover(slots int, latency time.Duration) int {
	if latency == 0 {
		return 0
	}
	return int(min(float64(slots)*lead.Seconds()/latency.Seconds(), 1000))
}
