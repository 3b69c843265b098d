package machine_test

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// situations must each occur in a run of the default length.
var situations = []string{
	"ended completed", "ended compensated", "ended abandoned",
	"rollback refused", "rollback cancelled", "rollback deadline", "rollback lock_lost", "rollback expired",
	"rollback out_of_attempts", "rollback out_of_time", "rollback marked_not_done",
	"stuck in_doubt", "stuck key_expired", "stuck undo_refused", "stuck out_of_attempts", "stuck broken", "stuck expired",
	"resolved retry", "resolved force_retry", "resolved mark_done", "resolved mark_not_done", "resolved abandon",
	"cancel accepted", "cancel pending", "cancel too_late", "overdue ", "overdue deadline", "held service", "lost ",
	"late_answer ", "late_answer refused", "settled ", "settled refused", "contradicted ", "contradicted refused",
	"call probe", "call undo", "call undo_by_key", "call when", "call items", "call accept", "call locks",
	"woken for accept", "woken for locks", "a step announced after two crashes", "a failed commit", "restored noticed", "restored nothing_lost", "stuck restored", "a snapshot", "a refused event",
	"several events in one commit", "a withdrawn job", "two steps stuck at once", "a resend during rollback",
	"an item of a nested fan-out", "an action refused after its undo", "a false refusal", "a call landing while marked not done",
}

// oracle is what the checks remember. It reads the saga only as users do.
type oracle struct {
	run *saga.Run
	// started holds the jobs that a worker has begun.
	started map[*job]bool
	// pointClaimed is set once a pivot's or retriable step's job may have run.
	pointClaimed, parked, abandoned bool
	// results lists steps in the order in which their results were stored.
	results []string
	told    saga.Status
	// disputes counts the contradictions, of which people have acknowledged some.
	disputes, acknowledged int
	// restored is set once the saga has lived through a restore.
	restored bool
	// held means that the saga is stuck as a whole: parked, or kept from rolling back.
	held bool
}

// ledger is the oracle's own account of one key.
type ledger struct {
	// least and most bound the attempts spent, and began is the first one's start.
	least, most int
	began       machine.Instant
	// reached is when the step first showed, and first when it was first claimed.
	reached, first machine.Instant
	// force is the revision at which an operator allowed one resend.
	force                int64
	probed, contradicted bool
	// unsure is set when an attempt may have had an effect, until an operator steps in.
	unsure bool
	// resent means that the latest attempt was sent in doubt.
	resent bool
	op     saga.Op
}

func (s *sim) check(ok bool, problem string, args ...any) {
	if !ok {
		require.FailNowf(s.t, "a rule is broken", problem, args...)
	}
}

func (s *sim) stepRun(id string) saga.StepRun {
	if i := slices.IndexFunc(s.run.Steps, func(step saga.StepRun) bool { return step.ID == id }); i >= 0 {
		return s.run.Steps[i]
	}
	return saga.StepRun{}
}

func (in *instance) irreversible() bool {
	return in.Kind == saga.KindPivot || in.Kind == saga.KindRetriable && in.id != saga.FinallyStep
}

func (s *sim) claiming(j *job) {
	if in := s.byID[string(j.Step)]; in != nil {
		s.pointClaimed = s.pointClaimed || in.irreversible()
		in.do.first = cmp.Or(in.do.first, s.now)
	}
}

// count keeps the budget as the worker sees it.
func (s *sim) count(c *call, e machine.Answered) {
	in := s.byID[string(c.StepID)]
	if in == nil {
		return
	}
	k := in.key(plumbing.IsUndo(c.Op))
	free := e.Free || e.Interrupted || e.Outcome == saga.OutcomePending || e.Outcome == saga.OutcomePostponed
	if !free && e.Outcome != saga.OutcomeDone && e.Outcome != saga.OutcomeNothing {
		k.most++
	}
	if s.flush(); s.jobs[c.job.ID] != c.job || s.parked || !c.sends() || e.Outcome == saga.OutcomePostponed {
		return
	}
	k.unsure = e.Outcome == saga.OutcomeUnknown || e.Outcome == saga.OutcomePending
	if k.probed = false; k.began == 0 {
		k.began = c.started
	}
	if !free && (e.Outcome == saga.OutcomeUnknown || e.Outcome == saga.OutcomeNoEffect) {
		k.least++
	}
}

// checkCall holds a call to the rules at the moment it starts.
func (s *sim) checkCall(c *call) {
	s.reach("call " + string(c.Op))
	s.check(!s.run.Status.Finished() && !s.parked, "%s is called for a saga that has stopped", c.Key())
	s.check(s.now >= s.state.StartAt || c.StepID == saga.FinallyStep, "%s is called before the saga's start", c.Key())
	in := s.byID[string(c.StepID)]
	if c.Op == plumbing.OpLocks {
		return
	}
	s.check(in != nil, "%s is not in the plan", c.StepID)
	s.check(string(c.Input) == in.input, "%s is given the input %s", in.id, c.Input)
	s.check(s.stepRun(in.id).State != saga.StepStuck, "%s is called while stuck", in.id)
	s.check(!c.Suspect || c.Announced, "%s is called unannounced", in.id)
	s.reachIf(len(c.Index) > 1 && c.Node.FanOut != nil && c.Node.FanOut.FanOut != nil, "an item of a nested fan-out")
	s.checkTurn(in)
	s.checkWaitCall(c, in)
	s.checkLook(c.Task, in)
	if in.id != saga.FinallyStep {
		s.check(!s.abandoned, "%s is called after the saga was abandoned", in.id)
		s.check(s.plan.LockTTL == 0 || len(c.Locks) == 1 && c.Locks[0].Token == 7, "%s runs without the locks", in.id)
	}
	if !c.sends() {
		return
	}

	undo := plumbing.IsUndo(c.Op)
	k, key, policy := in.key(undo), "s:"+in.id, in.Retry
	if undo {
		key, policy = key+":undo", in.UndoRetry
	}
	c.force, k.resent = k.force, c.InDoubt
	s.check(c.Key() == key, "%s is sent under the key %s", key, c.Key())
	s.check(k.op == "" || k.op == c.Op, "%s was %s and is now %s", key, k.op, c.Op)
	s.check(k.child == nil, "%s is sent again after its child has started", key)
	s.check(c.InDoubt || in.ReadOnly || k.effectAt == 0 && !k.pending, "%s had an effect and is not in doubt", key)
	s.check(policy.MaxAttempts > 1 || !k.unsure || !c.InDoubt, "%s allows one attempt and is sent again in doubt", key)
	k.unsure = false
	s.check(k.least < policy.MaxAttempts || policy.RideOut > 0, "%s is sent with its attempts spent", key)
	s.check(in.do.effectAt == 0 || in.ReadOnly || !c.FirstSent.IsZero() && machine.At(c.FirstSent) <= in.do.effectAt, "%s had an effect before FirstSent", key)
	if k.op = c.Op; undo {
		s.checkUndo(c, in)
	} else {
		s.checkAction(c, in)
	}
}

func (s *sim) checkAction(c *call, in *instance) {
	s.check(!in.skipped, "%s runs although its condition is false", in.id)
	s.check(in.do.reached.Add(in.Delay) <= s.now, "%s did not wait for its delay", in.id)
	s.check(!c.InDoubt || !in.Probe || in.do.probed || c.force != 0, "%s is resent with no probe", in.id)
	s.check(in.Deadline == 0 || in.do.began == 0 || s.now.Add(c.Timeout) <= in.do.began.Add(in.Deadline) && c.Timeout > 0,
		"%s runs past its deadline", in.id)
	switch {
	case in.id == saga.FinallyStep:
		s.told = c.Status
		s.checkEnding(c.Status)
	case s.run.RollingBack || in.givenUpRound() != nil:
		s.reach("a resend during rollback")
		s.check(c.InDoubt && !in.irreversible(), "%s starts during rollback", in.id)
	case in.Kind == saga.KindPivot && !c.InDoubt && !s.run.PastPivot:
		s.check(!s.run.CancelPending, "the pivot is sent after a cancel")
		s.check(s.restored || s.plan.Deadline == 0 || s.now < s.state.StartAt.Add(s.plan.Deadline), "the pivot is sent after the deadline")
		s.check(s.restored || len(c.Locks) == 0 || s.now < machine.At(c.Locks[0].ExpiresAt), "the pivot is sent after the locks were lost")
	}
}

func (s *sim) checkUndo(c *call, in *instance) {
	scope := in.givenUpRound()
	s.check((s.run.RollingBack || scope != nil) && in.Kind == saga.KindCompensatable, "%s is undone out of turn", in.id)
	s.check(scope == nil || !scope.left, "%s is undone after the saga went on from its part", in.id)
	s.reachIf(scope != nil, "a part's undo")
	s.reachIf(scope != in.round(), "an undo in a part that had succeeded")
	in.undoneByPart = scope != nil
	if c.Op == saga.OpUndo {
		s.check(in.do.effectAt != 0 && bytes.Equal(c.Payload, in.output()), "%s is undone with the result %s", in.id, c.Payload)
	} else {
		s.check(in.UndoByKey, "%s has no UndoByKey", in.id)
	}
	for _, other := range s.steps {
		if !other.within(scope) {
			continue
		}
		state := s.stepRun(other.id).State
		s.check(other == in || other.isGroup() || state != saga.StepRunning && state != saga.StepUndoing && state != saga.StepStuck,
			"%s is undone while %s is %s", in.id, other.id, state)
		// The result of a step undone by key may have come after its place was fixed.
		// Beside other branches, a part is undone as one.
		newer := in.round() == other.round() && !in.UndoByKey && !other.UndoByKey && slices.Index(s.results, other.id) > slices.Index(s.results, in.id)
		if other.Kind == saga.KindCompensatable && (newer || other.follows(in)) {
			s.check(!other.standing(), "%s is undone before %s", in.id, other.id)
		}
	}
}

// observe checks one commit against what came before.
func (s *sim) observe(c *machine.Change, batch []submission) {
	was := s.run
	s.run = s.state.Run()
	s.held = s.alerts[machine.Alert{Kind: jobtype.AlertStuck}]
	s.parked = s.held && s.run.Cause != nil && s.run.Cause.Code == saga.CodeBroken && s.run.Cause.Step == ""
	for _, j := range s.jobs {
		if s.parked { // its jobs are not watched, so any may have run
			s.claiming(j)
		}
	}
	s.check(!was.RollingBack || s.run.RollingBack, "a rollback turned forward")
	s.check(!was.PastPivot || s.run.PastPivot, "the saga came back from past its pivot")
	s.check(!was.Status.Finished() || was.Status == s.run.Status && len(c.Jobs) == 0, "a finished saga went on")
	s.check(!was.CancelPending || s.run.CancelPending || s.run.RollingBack || s.run.PastPivot || s.abandoned || s.restored, "a pending cancel was forgotten")
	s.check(c.WasEnded == was.Status.Finished() && c.Summary.Status == s.run.Status, "the change misreports the status")
	s.check(s.plan.LockTTL == 0 || c.WasEnded || !s.run.Status.Finished() || c.Unlock, "the saga ended and kept its locks")
	for id, output := range was.Outputs {
		s.check(bytes.Equal(output, s.run.Outputs[id]), "the result of %s changed", id)
	}
	if len(c.Rows) > 1 {
		s.reach("several events in one commit")
	}
	if len(c.Withdrawn) > 0 {
		s.reach("a withdrawn job")
	}
	for _, id := range c.Reopened {
		if in := s.byID[string(id)]; in.signal.Code == saga.CodeExpired {
			in.signal = saga.Answer{}
		}
	}
	for _, row := range c.Rows {
		if row.OutputOf != "" {
			s.results = append(s.results, string(row.OutputOf))
		}
		for _, entry := range row.Entries {
			s.checkEntry(entry)
			s.checkPartEntry(entry, was)
			s.keepTime(entry, batch)
		}
	}
	s.followChildren(c, was)
	s.checkParts(was)
	for _, alert := range c.Raised {
		if alert.Kind == jobtype.AlertContradicted {
			in := s.byID[alert.Step]
			in.do.contradicted = true
			s.disputes++
			s.check(in.do.lied || in.undo.refused || in.do.refused && !in.do.closed, "a false alarm: %+v", alert)
		}
	}
	s.checkState()
}

// passedOutward reports whether an entry repeats a failure that a part has already dealt with.
func (s *sim) passedOutward(e machine.Entry) bool {
	return e.Kind == machine.EntryRollback && s.byID[string(e.Step)].round() != nil
}

func (s *sim) checkEntry(e machine.Entry) {
	s.reach(string(e.Kind) + " " + e.Code)
	if in := s.byID[string(e.Step)]; in != nil && e.Code == saga.CodeOutOfAttempts && in.Kind != saga.KindTry && !s.passedOutward(e) {
		k, policy := &in.do, in.Retry
		if s.stepRun(in.id).Undo && e.Kind == machine.EntryStuck {
			k, policy = &in.undo, in.UndoRetry
		}
		// An only attempt counts even if it was free.
		sentOnce := policy.MaxAttempts == 1 && (s.restored || s.stepRun(in.id).Attempts > 0 || s.stepRun(in.id).Undo)
		s.check(k.most >= policy.MaxAttempts || sentOnce, "%s gave up with attempts left", in.id)
	}
	s.check(e.Kind != machine.EntryStuck || e.Code != saga.CodeRestored || s.state.Restore.ID != 0, "%s is stuck for a restore that lost nothing", e.Step)
	if e.Code == saga.CodeDeadline {
		s.check(s.plan.Deadline > 0 && s.now >= s.state.StartAt.Add(s.plan.Deadline), "the deadline came early")
	}
}

// checkState compares what the saga says with what really happened.
func (s *sim) checkState() {
	s.check(!s.run.RollingBack || !s.run.PastPivot, "the saga rolls back past its pivot")
	s.check(!s.run.PastPivot || s.pointClaimed, "the saga is past a pivot that was never sent")
	alerts, hasJob := map[machine.Alert]bool{}, map[string]bool{}
	if s.run.Overdue {
		alerts[machine.Alert{Kind: jobtype.AlertOverdue}] = true
	}
	for _, id := range s.state.Jobs() {
		lost := slices.ContainsFunc(s.losses, func(l machine.Lost) bool { return l.Job == id })
		s.check(lost || s.jobs[id] != nil, "the saga waits for job %d, which does not exist", id)
	}
	for id, j := range s.jobs {
		s.check(s.parked || s.state.Wants(id) && !hasJob[string(j.Step)], "job %d was left behind", id)
		hasJob[string(j.Step)] = true
	}
	if s.run.Status == saga.Stuck && !s.abandoned {
		s.checkOwed()
	}
	woken, stuck := false, 0
	for _, at := range s.run.Steps {
		if at.State == saga.StepStuck {
			alerts[machine.Alert{Kind: jobtype.AlertStuck, Step: at.ID}] = true
			stuck++
		}
		in := s.byID[at.ID]
		if in == nil {
			woken = woken || at.State == saga.StepWaiting
			continue
		}
		if in.do.reached == 0 {
			in.do.reached = s.now
		}
		busy := !in.isGroup() && (at.State == saga.StepRunning || at.State == saga.StepWaiting || at.State == saga.StepUndoing)
		kid := in.key(at.Undo).child
		awaitsChild := busy && kid != nil && !kid.heard
		woken = woken || awaitsChild
		s.checkChild(in, at, hasJob[at.ID])
		s.check(!busy || hasJob[at.ID] || awaitsChild || s.held || len(s.losses) > 0, "%s is %s with no job", at.ID, at.State)
		s.check(!busy && at.State != saga.StepStuck || !s.run.Status.Finished(), "the saga has ended and %s is %s", at.ID, at.State)
		s.checkStep(in, at)
	}
	if stuck > 1 {
		s.reach("two steps stuck at once")
	}
	if s.held {
		alerts[machine.Alert{Kind: jobtype.AlertStuck}] = true
	}
	s.check(maps.Equal(alerts, s.alerts), "the open alerts are %v, not %v", s.alerts, alerts)
	s.check((stuck > 0 || s.held) == (s.run.Status == saga.Stuck), "the saga is %s with %d steps stuck", s.run.Status, stuck)
	if !s.run.Status.Finished() {
		s.check(len(s.state.Jobs()) > 0 || woken || s.run.Status == saga.Stuck, "nothing will ever move the saga")
		return
	}
	s.check(len(s.alerts) == 0 && s.summary.WakeAt == 0, "a finished saga still asks for attention")
	s.checkEnding(s.run.Status)
	if last := s.byID[saga.FinallyStep]; last != nil && !slices.Contains(s.run.Owed, saga.FinallyStep) {
		s.check(last.do.effectAt != 0 && s.told == s.run.Status, "the saga ended before Finally ran")
	}
}

func (s *sim) checkStep(in *instance, at saga.StepRun) {
	s.check(!in.irreversible() || !in.standing() || !s.run.RollingBack && in.givenUpRound() == nil, "there is a rollback around %s, which took effect", in.id)
	if in.reminds() {
		s.checkReminder(in, at)
	}
	switch at.State {
	case saga.StepDone:
		s.check((in.finished() || in.Kind == saga.KindIf) && !in.skipped, "%s is guessed to be done", in.id)
		s.check(!in.calls() || bytes.Equal(s.run.Outputs[in.id], in.done(false).Output), "%s has the wrong result", in.id)
	case saga.StepUnsent, saga.StepFailed:
		s.check(!in.standing() || at.State == saga.StepFailed && in.UndoByKey, "%s is guessed to be %s", in.id, at.State)
	case saga.StepSkipped:
		s.check(in.skipped, "%s is skipped although its condition holds", in.id)
	case saga.StepUnknown:
		s.check(s.abandoned || in.UndoByKey || in.Kind == saga.KindNoUndo, "%s was given up in doubt", in.id)
	case saga.StepUndone:
		s.check(in.undo.effectAt != 0 || in.isGroup() && (in.clean() || s.abandoned), "%s is guessed to be undone", in.id)
	default:
	}
}

func (s *sim) checkEnding(ending saga.Status) {
	switch ending {
	case saga.Completed:
		s.check(s.root.finished(), "the saga completed and is not whole")
	case saga.Compensated:
		s.check(s.root.clean(), "the saga is compensated and a step stands")
	default:
		s.check(ending == saga.Abandoned && s.abandoned, "the ending is %s", ending)
		s.checkOwed()
	}
}
