package machine

import (
	"fmt"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// beginRound opens a part or a loop, for the first time or again.
func (m *move) beginRound(r *Record) {
	n := m.node(r)
	r.Phase, r.Stage, r.Due, r.Effort, r.Scope = Open, Idle, 0, Effort{}, Scope{}
	r.Started++
	m.track(r)
	if r.Started > 1 && n.Form == plan.Part {
		m.log(Entry{Kind: EntryRound, Step: r.ID, Attempt: r.Started})
	}
	m.enter(n.Children[0], n.Inside(r.ID.Path(), r.Started-1))
}

// reactivate makes a group's record act for itself, between its rounds.
func (m *move) reactivate(r *Record, stage Stage, since Instant) {
	m.edit(r.ID)
	r.Phase, r.Stage, r.Effort = Active, stage, Effort{Since: since, FromTurn: r.Turn}
	m.track(r)
}

// pause goes on to r's next round or its Else at due, if nothing then stands in the way.
func (m *move) pause(r *Record, due Instant) {
	m.reactivate(r, Pausing, due)
	m.schedule(r, due)
}

// chooses reports whether r's pause ends in a round or an Else.
func (s *State) chooses(r *Record) bool {
	n := s.node(r)
	return n.Form == plan.Loop || r.Dropped != nil && (r.Started <= len(n.Again) || n.Otherwise() != nil)
}

// advance ends a pause.
func (m *move) advance(r *Record) {
	switch n := m.node(r); {
	case r.ID == plan.EndStep:
		m.close(r, Done)
		m.conclude(saga.Completed)
	case n.Form == plan.Part && heldAtEnd(r):
		m.close(r, Done)
		m.leave(n, r.ID.Path())
	case n.Form == plan.Loop || r.Started <= len(n.Again):
		m.beginRound(r)
	case n.Otherwise() != nil:
		m.close(r, Failed)
		m.log(Entry{Kind: EntryElse, Step: r.ID, Code: r.Dropped.Code, Message: r.Dropped.Message})
		m.enter(n.Otherwise(), r.ID.Path())
	default: // a restore held its failure, or a deploy has taken away the round that it waited for
		m.close(r, Failed)
		m.dropPart(r)
	}
}

// repeat takes a loop's verdict.
func (m *move) repeat(r *Record, again bool) {
	n := m.node(r)
	tooMany := fmt.Sprintf("it asked for more than its limit of %d rounds", n.Limit)
	switch {
	case !again:
		m.close(r, Done)
		m.leave(n, r.ID.Path())
	case r.Started < n.Limit:
		vouched := r.Restore // for the verdict, which is the choice
		m.reactivate(r, Pausing, m.Now)
		r.Restore = vouched
		m.schedule(r, m.Now)
	case m.mayFail(r):
		m.failUnlessUnsure(r, saga.CodeOutOfRounds, tooMany)
	default:
		m.stick(r, saga.CodeOutOfRounds, tooMany)
	}
}

// branch takes an If's verdict.
func (m *move) branch(r *Record, holds bool) {
	n, path, phase := m.node(r), r.ID.Path(), Done
	next := n.Children[0]
	if !holds {
		next, phase = n.Otherwise(), Skipped
	}
	switch m.close(r, phase); {
	case !m.goesForward(m.partOf(r)):
	case next == nil:
		m.leave(n, path)
	default:
		m.enter(next, path)
	}
}

// inEarlierRound reports whether r lies in a round that another has followed.
func (s *State) inEarlierRound(r *Record) bool {
	levels, path := s.node(r).Levels, r.ID.Path()
	for i, round := range path.Index() {
		if i < len(levels) && levels[i].HasRounds() {
			if group := s.records[levels[i].On(path)]; group != nil && round < group.Started-1 {
				return true
			}
		}
	}
	return false
}

// Acknowledged says that people have acknowledged so many of the saga's contradictions in all.
type Acknowledged struct{ Count int }

func (e Acknowledged) apply(m *move) error {
	if count := min(e.Count, m.head.Contradictions); count > m.head.Acknowledged && !m.ended() {
		m.head.Acknowledged, m.changed = count, true
		for _, r := range m.acting() {
			if r.Stage == Pausing && r.stuckFor(saga.CodeContradicted) && !m.contradicted() {
				m.renew(m.edit(r.ID), false)
			}
		}
	}
	return nil
}

// contradicted reports whether an answer disagrees with the record, and nobody has looked.
func (s *State) contradicted() bool { return s.head.Contradictions > s.head.Acknowledged }

// Unacknowledged returns the count with which [Acknowledged] would let the saga choose again, or 0 if it may.
func (s *State) Unacknowledged() int {
	if !s.contradicted() || s.ended() {
		return 0
	}
	return s.head.Contradictions
}
