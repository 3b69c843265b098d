package machine

import "github.com/oxbow/oxbow/internal/address"

// draft is what has been applied since the last commit.
type draft struct {
	head    Head                     // as it was
	before  map[address.Step]*Record // as they were; nil for a new one
	touched []address.Step
	known   int // len(order) as it was
	rows    []Row
	// turned and shifted are as they were. snapshotAt is set if the change has a snapshot.
	turned, shifted, snapshotAt int64

	withdrawn []int64
	options   map[address.Step]Job // how a step's new job differs from the ordinary
	alerts    []Alert
	audit     []Audit
	reopened  []address.Step
	launches  []Launch
	unlock    bool
}

// Commit keeps what was applied.
func (s *State) Commit() {
	for _, row := range s.draft.rows {
		s.Revision, s.updatedAt = row.Revision, max(s.updatedAt, row.At)
		if s.size.stored += int64(max(len(row.Output), row.LeftOut)); row.OutputOf != "" {
			s.arrive(row.OutputOf, row.Output)
		}
	}
	for _, id := range s.draft.touched {
		s.publish(s.records[id])
	}
	s.snapshotAt = max(s.snapshotAt, s.draft.snapshotAt)
	s.resetDraft()
}

// Revert takes back what was applied.
func (s *State) Revert() {
	s.head, s.turned, s.shifted = s.draft.head, s.draft.turned, s.draft.shifted
	for _, id := range s.draft.touched {
		if old := s.draft.before[id]; old != nil {
			s.put(old)
		} else {
			s.deactivate(s.records[id])
			delete(s.records, id)
		}
	}
	s.order = s.order[:s.draft.known]
	s.resetDraft()
}

func (s *State) resetDraft() {
	clear(s.draft.before)
	s.draft = draft{head: s.head, turned: s.turned, shifted: s.shifted, before: s.draft.before, known: len(s.order)}
}

// edit returns the record for id, new if need be, ready to be changed.
func (s *State) edit(id address.Step) *Record {
	r := s.records[id]
	if _, seen := s.draft.before[id]; seen {
		return r
	}
	if s.draft.before == nil {
		s.draft.before = map[address.Step]*Record{}
	}
	s.draft.touched = append(s.draft.touched, id)
	if r == nil {
		s.draft.before[id] = nil
		r = &Record{ID: id}
		s.put(r)
		return r
	}
	s.draft.before[id] = new(*r)
	return r
}
