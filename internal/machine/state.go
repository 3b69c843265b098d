package machine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
)

// Origin is what a saga is given when it is enqueued.
type Origin struct {
	ID, Ref, Trace string
	// TraceState and Baggage go with Trace to handlers, and are never shown.
	TraceState, Baggage string
	Input               json.RawMessage
	CreatedAt, StartAt  Instant
	FirstJob            int64
	// Tick is set if a schedule started the saga, which was then or later.
	Tick Instant
	// InputLeftOut is the size of an input that has not been loaded.
	InputLeftOut int
	Lineage
	admission.Owner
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
	records   map[address.Step]*Record
	order     []address.Step // record IDs, oldest first
	active    []*Record      // the records that still act
	parts     []*Record      // the parts that are open
	// results holds nil for a value that has not been loaded, and unloaded counts those.
	results  plumbing.Results
	unloaded int
	// away logs each result that was left out or spared, and arrivals the new ones, once asked to.
	away     []OutputRef
	arrivals []address.Step
	size     size
	// snapshotAt is the revision of the last snapshot that this state knows of.
	snapshotAt int64
	lists      map[address.Step][]json.RawMessage // fan-out lists, split on first use
	secrets    secretIndex
	// damage says why the stored rows cannot be trusted.
	damage string
	// turned is the revision at which the saga's direction last changed, and shifted
	// that of the last change that bears on the saga as a whole.
	turned, shifted int64

	draft  draft
	sealed []StoredRecord
}

// New returns a saga at revision 0. Enqueueing stores none of this: it follows
// from the parts of the plan that one version may not change.
func New(p *plan.Plan, origin Origin) *State {
	s := &State{
		Origin: origin, Plan: p, updatedAt: origin.CreatedAt,
		records: map[address.Step]*Record{}, results: plumbing.Results{Values: map[string]json.RawMessage{}},
	}
	first := &Record{ID: plan.StartStep, Phase: Active, Stage: Starting, Job: origin.FirstJob, Due: origin.StartAt}
	first.Since = origin.StartAt
	if n := p.OpensWithCall(); n != nil {
		path := address.PathOf(make([]int, len(n.Levels)))
		first.ID, first.Stage = n.On(path), Sending
		s.openAround(n, path)
	}
	if p.Deadline > 0 {
		s.head.Deadline = origin.StartAt.Add(p.Deadline)
	}
	s.put(first)
	s.Commit()
	return s
}

// openAround opens the parts and loops that a new saga's first call lies in.
func (s *State) openAround(n *plan.Node, path address.Path) {
	if n = n.Parent; n == nil {
		return
	}
	if s.openAround(n, path); n.Form != plan.Sequence {
		group := &Record{ID: n.On(path), Phase: Open, Group: Group{Started: 1}}
		s.put(group)
		s.publish(group)
	}
}

// Fold adds the next stored row.
func (s *State) Fold(row Row) {
	if row.Revision != s.Revision+1 {
		s.Damage(fmt.Sprintf("history goes from revision %d to %d", s.Revision, row.Revision))
	}
	if row.Head != nil {
		s.head = *row.Head
	}
	for i := range row.Records {
		s.adopt(&row.Records[i], row.Revision)
	}
	if row.OutputOf != "" && s.records[row.OutputOf] == nil && s.Plan.Node(string(row.OutputOf)) == nil {
		s.Damage(fmt.Sprintf("revision %d holds the result of a step that the plan does not have", row.Revision))
		row.OutputOf = ""
	}
	s.draft.rows = []Row{row}
	s.date()
	s.Commit()
}

// adopt makes a stored record the state's own. One that makes no sense is damage.
func (s *State) adopt(stored *StoredRecord, revision int64) *Record {
	read, known := stored.record()
	if !known || s.Plan.Named(address.Name(read.ID)) == nil {
		s.Damage(fmt.Sprintf("revision %d names a step that the plan does not have, or a state that this release does not", revision))
		return nil
	}
	r := s.edit(read.ID)
	read.outputAt = r.outputAt
	*r = read
	s.track(r)
	return r
}

// Damage marks the state as untrustworthy, so that the next event parks it.
func (s *State) Damage(why string) { s.damage = cmp.Or(s.damage, why) }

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

// track keeps the lists of active records and open parts true to r.
func (s *State) track(r *Record) {
	s.deactivate(r)
	if r.active() {
		s.active = append(s.active, r)
	} else if r.Phase == Open && s.node(r).Form == plan.Part {
		s.parts = append(s.parts, r)
	}
}

func (s *State) deactivate(r *Record) {
	if i := slices.Index(s.active, r); i >= 0 {
		s.active = slices.Delete(s.active, i, i+1)
	} else if i := slices.Index(s.parts, r); i >= 0 {
		s.parts = slices.Delete(s.parts, i, i+1)
	}
}

func (s *State) node(r *Record) *plan.Node { return s.Plan.Named(address.Name(r.ID)) }

// acting returns the active records in an order that does not depend on how
// the state was reached.
func (s *State) acting() []*Record {
	return slices.SortedFunc(slices.Values(s.active), byAge)
}

func byAge(a, b *Record) int {
	return cmp.Or(cmp.Compare(a.Since, b.Since), len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID))
}

func (s *State) byJob(job int64) *Record {
	for _, r := range s.active {
		if r.Job == job {
			return r
		}
	}
	return nil
}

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

func (s *State) parked() bool {
	r := s.records[plan.ParkedStep]
	return r != nil && r.Stuck != nil && !r.held()
}

func (s *State) ended() bool { return s.head.EndedAt != 0 }
