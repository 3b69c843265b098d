package machine

// SnapshotEvery is the fewest revisions between two snapshots.
const SnapshotEvery = 64

// Snapshot is the fold of a history up to Revision, without its results. It only
// saves time: the history stays, and stands in for a snapshot that cannot be read.
// Its JSON names are a stored format.
type Snapshot struct {
	Revision int64            `json:"-"`
	At       Instant          `json:"at"`
	Head     Head             `json:"head"`
	Turned   int64            `json:"turned"`
	Shifted  int64            `json:"shifted"`
	Bytes    int64            `json:"bytes,omitempty"`
	Records  []snapshotRecord `json:"records"`
}

type snapshotRecord struct {
	StoredRecord
	Revision int64 `json:"revision"`
	OutputAt int64 `json:"output_at,omitempty"`
}

// snapshotIfDue spaces snapshots by their own size, so that they cost each
// revision the same however large the saga grows.
func (s *State) snapshotIfDue() *Snapshot {
	last := s.draft.rows[len(s.draft.rows)-1]
	if last.Revision-s.snapshotAt < int64(max(SnapshotEvery, len(s.order)/2)) || s.damage != "" {
		return nil
	}
	s.draft.snapshotAt = last.Revision
	snap := &Snapshot{Revision: last.Revision, At: s.updatedAt, Head: s.head, Turned: s.turned, Shifted: s.shifted, Bytes: s.size.stored}
	for _, row := range s.draft.rows {
		snap.At, snap.Bytes = max(snap.At, row.At), snap.Bytes+int64(len(row.Output))
	}
	snap.Records = make([]snapshotRecord, len(s.order))
	for i, id := range s.order {
		r := s.records[id]
		snap.Records[i] = snapshotRecord{r.stored(), r.revision, r.outputAt}
	}
	return snap
}

// Resume brings a new state to a snapshot. Fold goes on from there.
func (s *State) Resume(snap *Snapshot) {
	for i := range snap.Records {
		from := &snap.Records[i]
		if r := s.adopt(&from.StoredRecord, snap.Revision); r != nil {
			s.publish(r)
			if r.revision, r.outputAt = from.Revision, from.OutputAt; r.outputAt != 0 {
				s.keepOutput(r.ID, nil)
			}
		}
	}
	s.Revision, s.snapshotAt, s.updatedAt = snap.Revision, snap.Revision, snap.At
	s.head, s.turned, s.shifted, s.size.stored = snap.Head, snap.Turned, snap.Shifted, snap.Bytes
	s.resetDraft()
}
