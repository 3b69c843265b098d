package machine

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/oxbow/oxbow/internal/address"
)

// Image is a copy of everything that decides what a state does next.
type Image struct {
	Revision        int64
	Head            Head
	UpdatedAt       Instant
	Records         []Record
	Active, Parts   []address.Step
	Counts          map[string]int
	Undone          map[string]bool
	Dropped         int
	Outputs         map[string]json.RawMessage
	Known, Drafts   int
	Turned, Shifted int64
}

func (s *State) Image() Image {
	d := &s.draft
	snap := Image{
		Revision: s.Revision, Head: s.head, UpdatedAt: s.updatedAt, Outputs: maps.Clone(s.results.Values), Known: len(s.records),
		Turned: s.turned, Shifted: s.shifted,
		Drafts: len(d.rows) + len(d.touched) + len(d.withdrawn) + len(d.alerts) + len(d.audit) + len(d.reopened) + len(d.launches),
		Counts: maps.Clone(s.results.Counts), Undone: maps.Clone(s.results.Undone), Dropped: len(s.results.Dropped),
	}
	for _, id := range s.order {
		r := *s.records[id]
		r.Keys, r.Heard = slices.Clone(r.Keys), slices.Clone(r.Heard)
		snap.Records = append(snap.Records, r)
	}
	for _, r := range s.acting() {
		snap.Active = append(snap.Active, r.ID)
	}
	for _, r := range s.openParts() {
		snap.Parts = append(snap.Parts, r.ID)
	}
	return snap
}

// SnapshotNext makes the next change carry a snapshot.
func (s *State) SnapshotNext() { s.snapshotAt = -1 << 40 }
