package storedtest

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// scenario is one saga of a dump.
type scenario struct {
	ref, saga string
	// Before the dump: how it is enqueued, what its calls answer, and what is done
	// to it once it is ready.
	enqueue func(*world, saga.Request)
	script  script
	ready   condition
	before  action
	// stored is how the dump finds it.
	stored condition
	// After the upgrade: what is done to it, how it ends and which calls that takes.
	after action
	want  saga.Status
	calls string
}

type (
	condition func(*jobs.Story) bool
	action    func(*world, *saga.Run)
)

var (
	errLost    = errors.New("no reply")
	errRefused = saga.Fail(errors.New("refused"))
	errDown    = saga.NoEffect(errors.New("connection refused"))
	errBackoff = saga.RetryAfter(errLost, soon)
	errWebhook = saga.Pending(lifetime)
)

var scenarios = []scenario{
	// Endings.
	{ref: "completed", saga: "order", stored: is(saga.Completed), want: saga.Completed},
	{ref: "compensated", saga: "order", script: script{"capture": errRefused}, stored: is(saga.Compensated), want: saga.Compensated},
	{ref: "abandoned", saga: "once", script: script{"ship": errDown}, ready: is(saga.Stuck), before: resolve(jobs.Abandon),
		stored: is(saga.Abandoned), want: saga.Abandoned},
	{ref: "contradicted", saga: "order", ready: is(saga.Completed), before: settle("capture", errRefused, jobs.ErrConflict),
		stored: saw("contradicted"), want: saga.Completed},

	// Waits.
	{ref: "queued", saga: "unserved", stored: untouched, want: saga.Completed, calls: "capture"},
	{ref: "later start", saga: "order", enqueue: startLater, stored: untouched,
		want: saga.Completed, calls: "reserve authorize capture ship finally"},
	{ref: "backoff in doubt", saga: "order", script: script{"authorize": errBackoff}, stored: tried("authorize"),
		want: saga.Completed, calls: "authorize? capture ship finally"},
	{ref: "pending until rechecked", saga: "order", script: script{"capture": saga.Pending(soon)}, stored: tried("capture"),
		want: saga.Completed, calls: "capture? ship finally"},
	{ref: "pending until settled", saga: "order", script: script{"capture": errWebhook}, stored: tried("capture"),
		after: settle("capture", nil, nil), want: saga.Completed, calls: "ship finally"},
	{ref: "delay", saga: "delayed", stored: waits("capture"), want: saga.Completed, calls: "capture"},
	{ref: "await", saga: "approved", stored: waits("approve"), after: signal(true), want: saga.Completed, calls: "capture"},
	{ref: "await that expires", saga: "expiring", stored: waits("approve"), want: saga.Compensated, calls: "reserve:undo"},
	{ref: "early signal", saga: "approved", script: script{"authorize": errBackoff}, ready: tried("authorize"), before: signal(true),
		stored: tried("authorize"), want: saga.Completed, calls: "authorize? capture"},
	{ref: "lock holder", saga: "locked", ready: waits("approve"), stored: waits("approve"), after: signal(true), want: saga.Completed},
	{ref: "lock waiter", saga: "locked", stored: waits(saga.LocksStep), after: signal(true), want: saga.Completed, calls: "reserve"},
	{ref: "held for a paused service", saga: "shipped", stored: saw("held"), after: resumeCarrier, want: saga.Completed, calls: "ship"},
	{ref: "mid fan-out", saga: "fanned", script: script{"ticket.1": errBackoff}, stored: tried("ticket.1"),
		want: saga.Completed, calls: "ticket.1? ticket.2 capture"},
	{ref: "parallel branches", saga: "branched", script: script{"hotel": errWebhook, "car": errWebhook},
		stored: all(tried("flight"), tried("hotel"), tried("car")),
		after:  both(settle("hotel", nil, nil), settle("car", errRefused, nil)), want: saga.Compensated, calls: "hotel:undo flight:undo"},
	{ref: "under a dead worker", saga: "order", script: script{"capture": errHang}, stored: tried("authorize"),
		want: saga.Completed, calls: "capture? ship finally"},
	{ref: "compensating", saga: "order", script: script{"capture": errRefused, "authorize:undo": errBackoff},
		stored: all(is(saga.Compensating), tried("authorize:undo")), want: saga.Compensated, calls: "authorize:undo? reserve:undo finally"},
	{ref: "pending cancel", saga: "order", script: script{"capture": errWebhook}, ready: tried("capture"), before: cancel(jobs.CancelPending),
		stored: func(s *jobs.Story) bool { return s.Run.CancelPending },
		after:  settle("capture", errDeclinedLater, nil), want: saga.Compensated, calls: "authorize:undo reserve:undo finally"},
	{ref: "marked not done", saga: "once", script: script{"capture": errLost}, ready: is(saga.Stuck), before: resolve(jobs.MarkNotDone),
		stored: all(is(saga.Running), saw("resolved")), want: saga.Compensated, calls: "reserve:undo"},
	{ref: "finally owed", saga: "order", script: script{"finally": saga.RetryAfter(errDown, soon)}, stored: tried("finally"),
		want: saga.Completed, calls: "finally"},
	{ref: "deadline to come", saga: "timed", script: script{"reserve": saga.Postpone(errDown, lifetime)}, stored: all(is(saga.Running), tried("reserve")),
		want: saga.Compensated},

	// Stuck, in each way.
	{ref: "in doubt", saga: "once", script: script{"capture": errLost}, stored: stuck(saga.CodeInDoubt),
		after: markDone(strconv.Quote(result("in doubt", "capture"))), want: saga.Completed, calls: "ship"},
	{ref: "out of attempts", saga: "once", script: script{"ship": errDown}, stored: stuck(saga.CodeOutOfAttempts),
		after: resolve(jobs.Retry), want: saga.Completed, calls: "ship"},
	{ref: "out of time", saga: "hasty", script: script{"ship": errDown}, stored: stuck(saga.CodeOutOfTime),
		after: markDone(strconv.Quote(result("out of time", "ship"))), want: saga.Completed},
	{ref: "key expired", saga: "forgetful", script: script{"capture": saga.RetryAfter(errLost, 10*time.Millisecond)}, stored: stuck(saga.CodeKeyExpired),
		after: forceRetry, want: saga.Completed, calls: "capture?"},
	{ref: "undo refused", saga: "order", script: script{"capture": errRefused, "authorize:undo": errRefused}, stored: stuck(saga.CodeUndoRefused),
		after: resolve(jobs.Retry), want: saga.Compensated, calls: "authorize:undo reserve:undo finally"},
	{ref: "wait expired", saga: "unreviewed", stored: stuck(saga.CodeExpired), after: markDone("true"), want: saga.Completed, calls: "ship"},
	{ref: "signal rejected", saga: "reviewed", ready: waits("approve"), before: signal(false), stored: stuck(saga.CodeRejected),
		after: markDone("true"), want: saga.Completed, calls: "ship"},
	{ref: "broken input", saga: "once", enqueue: misshapen, stored: stuck(saga.CodeBroken), after: cancel(jobs.CancelAccepted), want: saga.Compensated},

	// A bulk action abandons these two, and the dump catches it between them.
	{ref: "bulk done", saga: "once", script: script{"ship": errDown}, ready: is(saga.Stuck), stored: is(saga.Abandoned), want: saga.Abandoned},
	{ref: "bulk to come", saga: "once", script: script{"ship": errDown}, ready: is(saga.Stuck), stored: is(saga.Stuck), want: saga.Abandoned},
}

var errDeclinedLater = saga.FailCode("declined", errors.New("declined by webhook"))

func named(ref string) scenario {
	return scenarios[slices.IndexFunc(scenarios, func(s scenario) bool { return s.ref == ref })]
}

func is(status saga.Status) condition {
	return func(s *jobs.Story) bool { return s.Run.Status == status }
}

func stuck(code string) condition {
	return func(s *jobs.Story) bool { return s.Run.Status == saga.Stuck && s.Run.Cause.Code == code }
}

func untouched(s *jobs.Story) bool { return s.Run.Status == saga.Running && s.Run.Revision == 0 }

func saw(kind string) condition {
	return func(s *jobs.Story) bool {
		return slices.ContainsFunc(s.History, func(e jobs.Event) bool { return e.Kind == kind })
	}
}

// tried holds for an unfinished saga that has heard the call's answer exactly once.
func tried(call string) condition {
	return func(s *jobs.Story) bool {
		heard := 0
		for _, e := range s.History {
			if e.Op == saga.OpDo && e.Step == call || plumbing.IsUndo(e.Op) && e.Step+":undo" == call {
				heard++
			}
		}
		return heard == 1 && !s.Run.Status.Finished()
	}
}

func waits(step string) condition {
	return func(s *jobs.Story) bool {
		return slices.ContainsFunc(s.Run.Steps, func(r saga.StepRun) bool { return r.ID == step && r.State == saga.StepWaiting })
	}
}

func all(conditions ...condition) condition {
	return func(s *jobs.Story) bool {
		return !slices.ContainsFunc(conditions, func(holds condition) bool { return !holds(s) })
	}
}

func startLater(w *world, req saga.Request) {
	_, err := w.client.Enqueue(w.ctx(), req.At(time.Now().Add(soon)))
	require.NoError(w.t, err)
}

func misshapen(w *world, req saga.Request) {
	_, err := w.pool.Exec(w.ctx(), `SELECT oxbow.enqueue_or_raise($1, $2, '42')`, req.Name, req.Ref)
	require.NoError(w.t, err)
}

func both(first, second action) action {
	return func(w *world, run *saga.Run) {
		first(w, run)
		second(w, run)
	}
}

func (w *world) decide(run *saga.Run, r jobs.Resolution) error {
	r.Revision, r.Reason = run.Revision, "checked with the service"
	_, err := w.client.Resolve(w.ctx(), run.ID, r)
	return err
}

func resolve(decision jobs.Action) action {
	return func(w *world, run *saga.Run) {
		require.NoError(w.t, w.decide(run, jobs.Resolution{Action: decision}), run.Ref)
	}
}

func markDone(output string) action {
	return func(w *world, run *saga.Run) {
		require.NoError(w.t, w.decide(run, jobs.Resolution{Action: jobs.MarkDone, Output: json.RawMessage(output)}), run.Ref)
	}
}

func forceRetry(w *world, run *saga.Run) {
	require.ErrorIs(w.t, w.decide(run, jobs.Resolution{Action: jobs.Retry}), jobs.ErrNeedsForce)
	require.NoError(w.t, w.decide(run, jobs.Resolution{Action: jobs.Retry, Force: true}))
}

func settle(step string, outcome, want error) action {
	return func(w *world, run *saga.Run) {
		require.ErrorIs(w.t, w.client.Settle(w.ctx(), run.ID+":"+step, result(run.Ref, step), outcome), want, run.Ref)
	}
}

func signal(approved bool) action {
	return func(w *world, run *saga.Run) {
		require.NoError(w.t, w.client.Signal(w.ctx(), run.ID, "approve", approved), run.Ref)
	}
}

func cancel(want jobs.CancelResult) action {
	return func(w *world, run *saga.Run) {
		got, err := w.client.Cancel(w.ctx(), run.ID, "no longer wanted")
		require.NoError(w.t, err, run.Ref)
		require.Equal(w.t, want, got, run.Ref)
	}
}

func resumeCarrier(w *world, _ *saga.Run) {
	require.NoError(w.t, w.client.ResumeService(w.ctx(), "carrier", "it is back"))
}
