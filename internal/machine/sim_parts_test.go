package machine_test

import (
	"encoding/json"
	"slices"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/saga"
)

var partSituations = []string{
	"round ", "else refused", "else marked_not_done", "dropped refused", "part_rollback expired", "part_rollback out_of_attempts",
	"part_rollback out_of_rounds", "rollback out_of_rounds", "stuck out_of_rounds", "stuck contradicted",
	"a part given up inside a try", "a part given up inside a for_each", "a part given up inside a parallel", "a part given up inside a repeat",
	"a part given up inside an Else", "a part given up after the pivot", "a failure passed outward",
	"the saga's pivot inside a sequence", "the saga's pivot inside a if", "the saga's pivot inside a try", "the saga's pivot inside an Else",
	"a part's own pivot", "a round within a round", "a part's undo", "an undo in a part that had succeeded", "two parts undoing at once",
	"a rollback that waits for a part's undo", "a rollback between rounds", "a part made good by hand", "a signal for a round to come",
}

// partLedger is the oracle's own account of a part, or of one of its rounds.
type partLedger struct {
	// begun is the part's latest round, and madeGood means that an operator has done its work.
	begun    int
	madeGood bool
	// givenUpAt is when the round was said to have failed, and left means that the saga has gone on from it.
	givenUpAt machine.Instant
	left      bool
	// promised is what an operator was told would follow the round.
	promised string
	// undoneByPart is set for a step whose undo began for a part.
	undoneByPart bool
}

// round returns the innermost round of a part around in, or nil.
func (in *instance) round() *instance {
	for at := range in.outward() {
		if at != in && at.parent.Kind == saga.KindTry && at != at.parent.otherwise {
			return at
		}
	}
	return nil
}

// givenUpRound returns the innermost round around in that has been given up, or nil.
func (in *instance) givenUpRound() *instance {
	round := in.round()
	if round == nil || round.givenUpAt != 0 {
		return round
	}
	return round.givenUpRound()
}

// places names the groups around in.
func (in *instance) places() (places []string) {
	for at := range in.outward() {
		switch {
		case at == at.parent.otherwise:
			places = append(places, "an Else")
		case at.parent.parent != nil && (at.parent.Kind != saga.KindSequence || at.parent.parent.Name == ""):
			places = append(places, "a "+string(at.parent.Kind))
		}
	}
	return places
}

// checkTurn holds in, which is about to be called, to coming after all that must be over first.
func (s *sim) checkTurn(in *instance) {
	rounds := 0
	for at := range in.outward() {
		if at.parent.hasRounds() && at != at.parent.otherwise && len(at.earlier()) > 0 {
			rounds++
		}
		for _, before := range at.earlier() {
			if at.parent.Kind == saga.KindTry {
				s.check(before.left && before.clean(), "%s is an alternative to a round of %s that is not undone", in.id, at.parent.id)
			} else {
				s.check(before.finished(), "%s starts before %s", in.id, before.id)
			}
		}
	}
	if rounds > 1 {
		s.reach("a round within a round")
	}
	if in.Kind == saga.KindPivot && s.run.PastPivot {
		s.reach("a part's own pivot")
	} else if in.Kind == saga.KindPivot {
		for _, place := range in.places() {
			s.reach("the saga's pivot inside " + place)
		}
	}
}

// checkPartEntry follows what the history says of parts. was is the saga before the commit.
func (s *sim) checkPartEntry(e machine.Entry, was *saga.Run) {
	in := s.byID[string(e.Step)]
	switch {
	case in == nil:
	case e.Kind == machine.EntryRollback:
		s.checkUncaught(in, nil)
	case in.Kind != saga.KindTry:
	case e.Kind == machine.EntryPartRollback:
		s.giveUpRound(in, e)
	case e.Kind == machine.EntryRound:
		s.check(in.begun < len(in.Again) && e.Attempt == in.begun+2, "%s begins round %d out of turn", in.id, e.Attempt)
		s.check(s.now >= in.members[in.begun].givenUpAt.Add(in.Again[in.begun]), "%s begins a round early", in.id)
		s.leaveRound(in, "again", was)
		in.begun++
	case e.Kind == machine.EntryElse:
		s.leaveRound(in, "tries "+in.otherwise.firstName(), was)
	case e.Kind == machine.EntryDropped:
		s.check(!in.OrFail && in.Else == nil, "the saga goes on without %s", in.id)
		s.leaveRound(in, "goes on without it", was)
	case e.Kind == machine.EntryStuck && e.Code != saga.CodeContradicted && e.Code != saga.CodeRestored:
		s.check(in.OrFail, "the part %s is stuck", in.id)
		s.leaveRound(in, "is stuck", was)
	}
}

func (in *instance) firstName() string {
	if in.Name != "" {
		return in.Name
	}
	return in.members[0].firstName()
}

func (s *sim) giveUpRound(part *instance, e machine.Entry) {
	round := part.members[part.begun]
	s.check(round.givenUpAt == 0, "%s is given up twice", part.id)
	s.check(!slices.Contains([]string{saga.CodeCancelled, saga.CodeDeadline, saga.CodeLockLost}, e.Code), "%s catches %s", part.id, e.Code)
	s.check(!s.run.CancelPending || s.restored, "%s catches a failure with a cancel pending", part.id)
	i := slices.IndexFunc(s.run.Dropped, func(d saga.DroppedPart) bool { return d.ID == part.id })
	s.check(i >= 0, "%s is given up and not listed", part.id)
	failed := s.byID[s.run.Dropped[i].Cause.Step]
	s.check(failed != nil && failed.within(round) && !failed.reminds(), "%s is given up for %+v", part.id, s.run.Dropped[i].Cause)
	s.checkUncaught(failed, round)
	round.givenUpAt = s.now
	for _, place := range part.places() {
		s.reach("a part given up inside " + place)
	}
	if part.AfterPivot {
		s.reach("a part given up after the pivot")
	}
}

// checkUncaught holds a failure that turns outer back to having been passed on by each part between.
func (s *sim) checkUncaught(failed, outer *instance) {
	for round := failed.round(); round != outer; round = round.round() {
		part := round.parent
		s.check(part.OrFail && part.begun == len(part.Again) && round.givenUpAt != 0 && round.clean(), "%s did not catch the failure of %s", part.id, failed.id)
		s.keepPromise(round, "outward")
		s.reach("a failure passed outward")
	}
}

// leaveRound checks what follows a part's latest round.
func (s *sim) leaveRound(part *instance, fate string, was *saga.Run) {
	round := part.members[part.begun]
	s.check(round.givenUpAt != 0 && !round.left, "%s %s, out of turn", part.id, fate)
	s.check(fate == "again" || part.begun == len(part.Again), "%s %s, with rounds to spare", part.id, fate)
	s.check(part.givenUpRound() == nil && !was.RollingBack, "%s %s inside a rollback", part.id, fate)
	if round.left = true; fate != "goes on without it" && fate != "is stuck" {
		s.checkFreeToChoose(part, was)
	}
	s.keepPromise(round, fate)
}

// checkFreeToChoose holds a new round or an Else to what must stop it.
func (s *sim) checkFreeToChoose(in *instance, was *saga.Run) {
	s.check(s.disputes <= s.acknowledged, "%s chooses while a contradiction stands", in.id)
	if !s.run.PastPivot && !s.restored {
		s.check(!was.CancelPending, "%s chooses with a cancel pending", in.id)
		s.check(s.plan.Deadline == 0 || s.now < s.state.StartAt.Add(s.plan.Deadline), "%s chooses after the deadline", in.id)
	}
}

// checkParts compares what the saga says of its parts and rounds with the ledgers.
func (s *sim) checkParts(was *saga.Run) {
	undoing := 0
	for _, at := range s.run.Steps {
		in := s.byID[at.ID]
		if in != nil && in.Kind == saga.KindRepeat && at.Rounds > in.begun+1 {
			s.checkFreeToChoose(in, was)
			in.begun = at.Rounds - 1
		}
		if in == nil || in.Kind != saga.KindTry {
			continue
		}
		s.pointClaimed = s.pointClaimed || in.AfterPivot
		for _, round := range in.members {
			s.check(!round.left || round.clean(), "the saga went on from %s, and one of its steps stands", in.id)
		}
		listed := slices.ContainsFunc(s.run.Dropped, func(d saga.DroppedPart) bool { return d.ID == in.id })
		s.check(!listed || in.members[0].givenUpAt != 0 && at.State != saga.StepDone, "%s is listed as dropped", in.id)
		s.check(listed || in.members[in.begun].givenUpAt == 0, "%s is not listed as dropped", in.id)
		if round := in.members[in.begun]; round.givenUpAt != 0 && !round.left {
			turns := s.run.RollingBack && !was.RollingBack
			s.reachIf(turns && at.State == saga.StepUndoing, "a rollback that waits for a part's undo")
			s.reachIf(turns && at.State == saga.StepDropped && in.begun < len(in.Again), "a rollback between rounds")
			if at.State == saga.StepUndoing {
				undoing++
			}
		}
	}
	s.reachIf(undoing > 1, "two parts undoing at once")
}

// checkAccessors holds a finished saga's results to what stands.
func (s *sim) checkAccessors() {
	for n := range s.plan.Steps() {
		if n.Kind != saga.KindCompensatable {
			continue
		}
		shown := defineStep(n).Outputs(s.run)
		for _, in := range s.steps {
			if at := s.stepRun(in.id); in.Name == n.Name {
				byPart := at.State == saga.StepUndone && in.undoneByPart
				_, stored := s.state.Results().Values[in.id]
				s.check(slices.Contains(shown, in.id) == (stored && !byPart), "a Run gives %v for %s, which is %s", shown, in.id, at.State)
				s.check(s.state.Results().Undone[in.id] == byPart, "handlers are misled about %s", in.id)
			}
		}
	}
}

// acknowledge has people look at every contradiction so far.
func (s *sim) acknowledge() {
	if s.flush(); s.state.Unacknowledged() > 0 {
		s.acknowledged = s.disputes
		s.submit(machine.Acknowledged{Count: s.disputes}, nil)
		s.flush()
	}
}

// verdict answers a When, an If or a Repeat.
func (s *sim) verdict(t *machine.Task, in *instance) bool {
	if in.Kind != saga.KindRepeat {
		return !in.skipped || in.fickle && s.now < in.do.reached.Add(in.Delay)
	}
	round := t.Index[len(t.Index)-1]
	return in.endless || round+1 < len(in.members)
}

func (in *instance) list() json.RawMessage {
	items := make([]json.RawMessage, len(in.members))
	for i := range items {
		items[i] = json.RawMessage(in.item(i))
	}
	list, _ := json.Marshal(items)
	return list
}
