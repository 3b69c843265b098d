package machine_test

import (
	"slices"
	"strings"

	"github.com/oxbow/oxbow/saga"
)

// checkOwed holds a stuck or abandoned saga's account to the ledgers: doing what
// it lists by hand would end the saga whole or undone, and would do no harm.
func (s *sim) checkOwed() {
	listed := slices.Concat(s.run.Owed, s.run.Undecided)
	owed := func(call string) bool {
		// What a first attempt in flight has done is not known yet.
		return slices.Contains(listed, call) || s.run.Status == saga.Stuck && s.inFlight(call)
	}
	s.check(len(slices.Compact(slices.Sorted(slices.Values(listed)))) == len(listed), "a call is owed twice: %v", listed)
	if s.run.PastPivot {
		s.check(s.root.finishedBut(owed), "the saga needs more than %v", listed)
	} else {
		s.check(s.root.cleanBut(owed) || s.root.finished(), "more stands than %v", listed)
	}
	if s.run.Status != saga.Stuck || s.abandoned {
		return // the list is as it was, and answers may have come since
	}
	for _, call := range s.run.Owed {
		id, undo := strings.CutSuffix(call, ":undo")
		in, at := s.byID[id], s.stepRun(id)
		s.check(in != nil, "%s is owed, and lies on a path that is not taken", call)
		turned := in.givenUpRound() != nil
		switch {
		case undo:
			s.check((turned || !s.run.PastPivot) && at.State != saga.StepUndone && in.Kind == saga.KindCompensatable, "%s is owed", call)
		case turned || !s.run.PastPivot:
			s.check(at.InDoubt || in.do.child != nil || id == saga.FinallyStep, "%s is owed, and neither wanted nor in doubt", call)
		default:
			s.check(!in.skipped && !in.reminds() && (at.State != saga.StepDone || id == saga.FinallyStep), "%s is owed and needs no doing", call)
			for at := range in.outward() {
				s.check(at.parent.Kind != saga.KindTry || !slices.ContainsFunc(at.earlier(), func(round *instance) bool { return round.givenUpAt == 0 }),
					"%s is owed, and is only an alternative", call)
			}
		}
	}
}

func (s *sim) inFlight(id string) bool {
	at := s.stepRun(id)
	return s.byID[id] != nil && (at.State == saga.StepRunning || at.State == saga.StepWaiting) && !at.InDoubt && s.byID[id].standing()
}
