package machine

import (
	"fmt"

	"github.com/oxbow/oxbow/internal/plan"
)

// afterFailure says, for operators, what follows once r has failed.
func (s *State) afterFailure(r *Record) string {
	part := s.partOf(r)
	if part == nil || s.head.pendingRollback() != nil || s.head.rollingBack() {
		return "rolls the saga back"
	}
	return fmt.Sprintf("undoes the part %s, then %s", part.ID, s.afterRound(part))
}

// afterRound says what follows once a part has undone its steps.
func (s *State) afterRound(part *Record) string {
	switch n := s.node(part); {
	case s.turnedBack(s.partOf(part)) || s.head.Withheld != nil:
		return s.afterFailure(part)
	case n.HasRounds() && part.Started <= len(n.Again):
		if part.Stage == Pausing {
			return fmt.Sprintf("starts round %d of %s, under new keys", part.Started, part.ID)
		}
		return fmt.Sprintf("tries it again after %v, under new keys", n.Again[part.Started-1]) + s.beforeChoosing(part)
	case n.Otherwise() != nil:
		return "tries " + firstNamed(n.Otherwise()) + s.beforeChoosing(part)
	case !n.OrFail:
		return "goes on without it"
	case s.mayFail(part):
		return s.afterFailure(part)
	}
	return "is stuck, since nothing is left to catch that"
}

// beforeChoosing says what a part's next round or Else will wait for, unless it has come to that already.
func (s *State) beforeChoosing(part *Record) string {
	switch {
	case part.Stage == Pausing:
	case s.contradicted():
		return ", once the contradicted alert is acknowledged"
	case s.restored():
		return ", once a person has confirmed that, since the database was restored"
	}
	return ""
}

// afterPause says what a record that stands between rounds goes on to.
func (s *State) afterPause(r *Record) string {
	switch {
	case r.ID == plan.EndStep:
		return "completes the saga"
	case s.node(r).Form == plan.Loop:
		return fmt.Sprintf("starts round %d of %s", r.Started, r.ID)
	case heldAtEnd(r):
		return "counts the part " + string(r.ID) + " as done"
	}
	return s.afterRound(r)
}

// afterUndo says what follows the undos of which r's is one.
func (s *State) afterUndo(r *Record) string {
	if r.ByPart && !s.head.rollingBack() {
		for part := s.partOf(r); part != nil; part = s.partOf(part) {
			if part.Phase == Open {
				return fmt.Sprintf("goes on undoing the part %s, then %s", part.ID, s.afterRound(part))
			}
		}
	}
	return "goes on rolling back"
}

type offering = func(*State, *Record, Instant) offer

// cancellingChildren adds what a cancel does to the children under way.
func cancellingChildren(base offering) offering {
	recalled := func(s *State, r *Record) bool { return r.Phase == Active && !s.restored() }
	return aboutChildren(base, recalled, " Its child is cancelled too, and its ending awaited.", " Its %d children are cancelled too, and their endings awaited.")
}

// leavingChildren adds that an abandoned saga's children are not stopped.
func leavingChildren(base offering) offering {
	all := func(*State, *Record) bool { return true }
	return aboutChildren(base, all, " Its child goes on by itself, unless you stop that too.", " Its %d children go on by themselves, unless you stop them too.")
}

func aboutChildren(base offering, concerns func(*State, *Record) bool, one, many string) offering {
	return func(s *State, whole *Record, now Instant) offer {
		o, children := base(s, whole, now), 0
		for _, r := range s.active {
			if r.awaitsChild() && concerns(s, r) {
				children++
			}
		}
		switch {
		case o.effect == "" || o.idle:
		case children == 1:
			o.effect += one
		case children > 1:
			o.effect += fmt.Sprintf(many, children)
		}
		return o
	}
}

func firstNamed(n *plan.Node) string {
	for n.Name == "" {
		n = n.Children[0]
	}
	return n.Name
}
