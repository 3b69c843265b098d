package machine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// Origin is what a saga is given when it is enqueued.
type Origin struct {
	ID, Ref, Trace string
	// TraceState and Baggage go with Trace to handlers, and are never shown.
	TraceState, Baggage string
	Input               json.RawMessage
	CreatedAt, StartAt  Instant
	FirstJob            int64
}

// State is one saga. It is not safe for concurrent use.
type State struct {
	Origin
	Plan *plan.Plan
	// Revision counts committed rows.
	Revision int64
	// Restore is the open restore that the saga lived through, as of the last read.
	Restore Restore

	head      Head
	updatedAt Instant
	records   map[string]*Record
	order     []string  // record IDs, oldest first
	active    []*Record // the records that still act
	outputs   map[string]json.RawMessage
	lists     map[string][]json.RawMessage // fan-out lists, split on first use
	secrets   secretIndex
	// damage says why the stored rows cannot be trusted.
	damage string
	// turned is the revision at which the saga's direction last changed, and shifted
	// that of the last change that bears on the saga as a whole.
	turned, shifted int64

	draft draft
}

// draft is what has been applied since the last commit.
type draft struct {
	head    Head               // as it was
	before  map[string]*Record // as they were; nil for a new one
	touched []string
	known   int // len(order) as it was
	rows    []Row

	withdrawn []int64
	options   map[string]Job // how a step's new job differs from the ordinary
	alerts    []Alert
	audit     []Audit
	reopened  []string
	unlock    bool
}

// New returns a saga at revision 0. Enqueueing stores none of this: it follows
// from the parts of the plan that one version may not change.
func New(p *plan.Plan, origin Origin) *State {
	s := &State{
		Origin: origin, Plan: p, updatedAt: origin.CreatedAt,
		records: map[string]*Record{}, outputs: map[string]json.RawMessage{},
	}
	first := &Record{ID: plan.StartStep, Phase: Active, Op: opStart, Job: origin.FirstJob, Due: origin.StartAt}
	first.Since = origin.StartAt
	if n := p.OpensWithCall(); n != nil {
		first.ID, first.Op = n.ID, saga.OpDo
	}
	if p.Deadline > 0 {
		s.head.Deadline = origin.StartAt.Add(p.Deadline)
	}
	s.put(first)
	s.Commit()
	return s
}

// Fold adds the next stored row.
func (s *State) Fold(row Row) {
	if row.Revision != s.Revision+1 {
		s.Damage(fmt.Sprintf("history goes from revision %d to %d", s.Revision, row.Revision))
	}
	if row.Head != nil {
		s.head = *row.Head
	}
	for _, r := range row.Records {
		if r == nil || s.Plan.Named(address.Name(r.ID)) == nil {
			s.Damage(fmt.Sprintf("revision %d names a step that the plan does not have", row.Revision))
			continue
		}
		replaced := s.edit(r.ID)
		*replaced = *r
		s.track(replaced)
	}
	s.draft.rows = []Row{row}
	s.Commit()
}

// Damage marks the state as untrustworthy, so that the next event parks it.
func (s *State) Damage(why string) { s.damage = cmp.Or(s.damage, why) }

// Commit keeps what was applied.
func (s *State) Commit() {
	for _, row := range s.draft.rows {
		s.Revision, s.updatedAt = row.Revision, max(s.updatedAt, row.At)
		if row.OutputOf != "" {
			s.outputs[row.OutputOf] = row.Output
			s.secrets.note(row.OutputOf)
		}
	}
	s.date()
	s.resetDraft()
}

// Revert takes back what was applied.
func (s *State) Revert() {
	s.head = s.draft.head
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
	s.draft = draft{head: s.head, before: s.draft.before, known: len(s.order)}
}

// put makes r the record for its ID.
func (s *State) put(r *Record) {
	if old := s.records[r.ID]; old != nil {
		s.deactivate(old)
	} else {
		s.order = append(s.order, r.ID)
	}
	s.records[r.ID] = r
	s.track(r)
}

// track keeps the active list true to r.
func (s *State) track(r *Record) {
	s.deactivate(r)
	if r.active() {
		s.active = append(s.active, r)
	}
}

func (s *State) deactivate(r *Record) {
	if i := slices.Index(s.active, r); i >= 0 {
		s.active = slices.Delete(s.active, i, i+1)
	}
}

// edit returns the record for id, new if need be, ready to be changed.
func (s *State) edit(id string) *Record {
	r := s.records[id]
	if _, seen := s.draft.before[id]; seen {
		return r
	}
	if s.draft.before == nil {
		s.draft.before = map[string]*Record{}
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

func (s *State) node(r *Record) *plan.Node { return s.Plan.Named(address.Name(r.ID)) }

// acting returns the active records in an order that does not depend on how
// the state was reached.
func (s *State) acting() []*Record {
	return slices.SortedFunc(slices.Values(s.active), byAge)
}

func byAge(a, b *Record) int {
	return cmp.Or(cmp.Compare(a.Since, b.Since), len(a.ID)-len(b.ID), strings.Compare(a.ID, b.ID))
}

func (s *State) byJob(job int64) *Record {
	for _, r := range s.active {
		if r.Job == job {
			return r
		}
	}
	return nil
}

// output returns a step's result, committed or not.
func (s *State) output(id string) json.RawMessage {
	for _, row := range s.draft.rows {
		if row.OutputOf == id {
			return row.Output
		}
	}
	return s.outputs[id]
}

// Outputs returns the committed results by step ID. Only Commit and Fold write
// to the map.
func (s *State) Outputs() map[string]json.RawMessage { return s.outputs }

// Jobs returns the jobs that the saga waits for.
func (s *State) Jobs() []int64 {
	var jobs []int64
	for _, r := range s.active {
		if r.Job > 0 && !s.parked() {
			jobs = append(jobs, r.Job)
		}
	}
	return jobs
}

// Records returns a copy of the records by ID, for inspection.
func (s *State) Records() map[string]*Record { return maps.Clone(s.records) }

func (s *State) parked() bool {
	r := s.records[plan.ParkedStep]
	return r != nil && r.Stuck != nil && !r.held()
}

func (s *State) rollingBack() bool { return s.head.Cause != nil }
func (s *State) ended() bool       { return s.head.EndedAt != 0 }

// forward reports whether new steps may start.
func (s *State) forward() bool { return !s.rollingBack() && s.head.Ending == "" }
