package admission

import (
	"cmp"
	"slices"
	"sort"
)

// Waiting is a short line in memory, in the same order as those in Postgres. What has
// been let out of one of those goes before a newcomer of its band. It is not safe for
// concurrent use.
type Waiting[T any] struct {
	entries []entry[T]
	// rounds holds, for each line with an entry, the round of its last.
	rounds map[place]int64
	// round is that of the last entry to be served, by band.
	round map[Band]int64
	// passed counts, by band, the higher priorities that have gone before its first entry.
	passed map[Band]int
}

type place struct {
	queue string
	Owner
	stage Stage
}

func (p place) band() Band { return Band{p.stage, p.Priority} }

type entry[T any] struct {
	place
	round int64
	rank  rank
	value T
}

// rank orders entries. It is an entry's own band and round until the entry is promoted.
type rank struct {
	Band
	newcomer int
	round    int64
}

func (r rank) compare(other rank) int {
	return cmp.Or(r.Compare(other.Band), r.newcomer-other.newcomer, cmp.Compare(r.round, other.round))
}

// Len is the number of entries.
func (w *Waiting[T]) Len() int { return len(w.entries) }

// Add puts value in its place.
func (w *Waiting[T]) Add(queue string, owner Owner, stage Stage, newcomer bool, value T) {
	if w.rounds == nil {
		w.rounds, w.round, w.passed = map[place]int64{}, map[Band]int64{}, map[Band]int{}
	}
	e := entry[T]{place: place{queue, owner, stage}, value: value}
	e.round = max(w.rounds[e.place], w.round[e.band()]) + 1
	w.rounds[e.place] = e.round
	if e.rank = (rank{Band: e.band(), round: e.round}); newcomer {
		e.rank.newcomer = 1
	}
	at := sort.Search(len(w.entries), func(i int) bool { return w.entries[i].rank.compare(e.rank) > 0 })
	w.entries = slices.Insert(w.entries, at, e)
	w.promote(at)
}

// promote gives the rank of the entry at a place to those that higher priorities have passed
// too often. Postgres let them go as their band's share, which they would otherwise lose here.
func (w *Waiting[T]) promote(at int) {
	passer := w.entries[at].rank
	last := passer.Band
	for i := at + 1; i < len(w.entries) && w.entries[i].stage == passer.Stage; i++ {
		e := w.entries[i]
		if e.rank.Band == last {
			continue
		}
		if last = e.rank.Band; e.rank.newcomer > 0 {
			continue
		}
		// Twice as often as they are let go, so that they do not pile up.
		if w.passed[last]++; w.passed[last] >= share/2 {
			w.passed[last], e.rank = 0, passer
			copy(w.entries[at+1:], w.entries[at:i])
			w.entries[at] = e
		}
	}
}

// Verdict is what becomes of an entry that is looked at.
type Verdict uint8

// The verdicts.
const (
	Stay Verdict = iota
	Leave
	// Stop is Stay, for all of the rest too.
	Stop
)

// Review looks at the entries in order.
func (w *Waiting[T]) Review(judge func(T) Verdict) {
	kept, i := 0, 0
	for ; i < len(w.entries); i++ {
		e := w.entries[i]
		verdict := judge(e.value)
		if verdict == Stop {
			break
		}
		if verdict == Stay {
			w.entries[kept], kept = e, kept+1
			continue
		}
		if kept == 0 {
			w.round[e.band()] = max(w.round[e.band()], e.round)
		}
		if w.rounds[e.place] == e.round {
			delete(w.rounds, e.place)
		}
	}
	w.entries = slices.Delete(w.entries, kept, i)
}
