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
}

type place struct {
	queue string
	Owner
	stage Stage
}

func (p place) band() Band { return Band{p.stage, p.Priority} }

type entry[T any] struct {
	place
	newcomer int
	round    int64
	value    T
}

// Len is the number of entries.
func (w *Waiting[T]) Len() int { return len(w.entries) }

// Add puts value in its place.
func (w *Waiting[T]) Add(queue string, owner Owner, stage Stage, newcomer bool, value T) {
	if w.rounds == nil {
		w.rounds, w.round = map[place]int64{}, map[Band]int64{}
	}
	e := entry[T]{place: place{queue, owner, stage}, value: value}
	if newcomer {
		e.newcomer = 1
	}
	e.round = max(w.rounds[e.place], w.round[e.band()]) + 1
	w.rounds[e.place] = e.round
	at := sort.Search(len(w.entries), func(i int) bool {
		other := w.entries[i]
		return cmp.Or(other.band().Compare(e.band()), other.newcomer-e.newcomer, cmp.Compare(other.round, e.round)) > 0
	})
	w.entries = slices.Insert(w.entries, at, e)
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
