package machine_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/internal/testkit/transcript"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// TestTranscripts plays the files in testdata, whose README gives the commands.
func TestTranscripts(t *testing.T) {
	transcript.Run(t, func(t *testing.T, opening transcript.Command) transcript.Player {
		p := &player{rig: newRig(t, parsePlan(opening), epoch.Add(opening.Duration("start"))), calls: map[string]*call{}, status: string(saga.Running)}
		return func(cmd transcript.Command) []string {
			p.t, p.said = cmd.T, nil
			p.perform(cmd)
			return p.said
		}
	})
}

func parsePlan(cmd transcript.Command) *saga.Plan {
	plan := &saga.Plan{Name: "story", Version: 1, Deadline: cmd.Duration("deadline"), LockTTL: cmd.Duration("locks")}
	if cmd.Has("finally") {
		plan.Finally = new(step(saga.KindRetriable, saga.FinallyStep))
		plan.Finally.Retry.MaxAttempts = 2
	}
	plan.Nodes = parseNodes(cmd.Block)
	return plan
}

func parseNodes(block []transcript.Command) (nodes []saga.PlanNode) {
	for _, c := range block {
		if c.Word(0) == "else" {
			continue
		}
		n := step(saga.Kind(c.Word(0)), c.Word(1))
		n.NotBefore, n.ReadOnly, n.Default, n.After = c.Has("not_before"), c.Has("read_only"), c.Has("default"), c.Duration("after")
		n.OrFail, n.AfterPivot, n.Limit = c.Has("or_fail"), c.Has("after_pivot"), c.Number("limit", 0)
		for range c.Number("again", 0) {
			n.Again = append(n.Again, 24*time.Hour)
		}
		if i := slices.IndexFunc(c.Block, func(c transcript.Command) bool { return c.Word(0) == "else" }); i >= 0 {
			n.Else = parseNodes(c.Block[i].Block)
		}
		n.Probe, n.UndoByKey, n.When = c.Has("probe"), c.Has("undo_by_key"), c.Has("when")
		n.Deadline, n.Delay, n.Within = c.Duration("deadline"), c.Duration("delay"), c.Duration("within")
		n.Retry.MaxAttempts, n.UndoRetry.MaxAttempts = c.Number("attempts", 20), c.Number("undo_attempts", 20)
		n.Retry.RideOut = c.Duration("ride_out")
		n.Concurrency, n.Nodes = c.Number("concurrency", 16), parseNodes(c.Block)
		nodes = append(nodes, n)
	}
	return nodes
}

// player acts out one saga's commands.
type player struct {
	*rig
	// calls holds each worker's latest call.
	calls  map[string]*call
	status string
	said   []string
}

func (p *player) say(format string, args ...any) {
	p.said = append(p.said, fmt.Sprintf(format, args...))
}

func (p *player) perform(cmd transcript.Command) {
	subject := cmd.Word(1)
	worker := cmp.Or(cmd.Options["as"], subject)
	switch verb := cmd.Word(0); verb {
	case "run":
		if c := p.claim(subject, worker); c != nil {
			p.submit(p.answer(c, cmd), false)
		}
	case "claim":
		p.claim(subject, worker)
	case "answer":
		p.submit(p.answer(p.calls[subject], cmd), true)
	case "decline":
		p.submit(machine.Declined{Job: p.calls[subject].job.ID, Wait: cmd.Duration("wait"), Hold: cmd.Options["hold"]}, true)
	case "crash":
		j := p.calls[subject].job
		p.submit(machine.Lost{Job: j.ID, Crashed: true, Claimed: j.claimed}, true)
	case "lose":
		p.submit(machine.Lost{Job: p.jobOf(subject).ID}, true)
	case "wake":
		if task := p.state.Woken(address.Step(subject), p.now); task != nil {
			p.submit(p.answer(&call{Task: task, job: &job{claimed: p.now}, started: p.now}, cmd), true)
		} else {
			p.say("not waiting")
		}
	case "signallable":
		p.say("%v", cmp.Or(p.state.Signallable(address.Step(subject)), errYes))
	case "settle":
		id, undo := strings.CutSuffix(subject, ":undo")
		p.submit(machine.Settled{Step: address.Step(id), Undo: undo, Answer: answerOf(cmd, id)}, true)
	case "wait":
		cmd.Options["for"] = subject
		p.now = p.now.Add(cmd.Duration("for"))
	case "tick":
		p.submit(machine.Ticked{OverdueAfter: time.Hour}, true)
	case "cancel":
		event := machine.Cancelled{Reason: "not wanted"}
		if cmd.Options["revision"] != "" {
			event.Seen = new(int64(cmd.Number("revision", 0)))
		}
		p.submit(event, true)
	case "break_lock":
		p.submit(machine.LockBroken{Key: subject, Reason: "needed"}, true)
	case "park":
		p.submit(machine.Parked{Message: "a fault"}, true)
	case "restore", "nothing_lost":
		if p.state.Restore = (machine.Restore{}); verb == "restore" {
			p.state.Restore.ID = int64(cmd.Number("id", 1))
		}
	case "damage":
		p.state.Damage("a row is missing")
	case "retry", "mark_done", "mark_not_done", "abandon", "resolve_cancel":
		p.submit(machine.Resolved{
			Action: jobtype.Action(strings.TrimPrefix(verb, "resolve_")), Step: subject, Output: []byte(cmd.Options["output"]),
			Revision: int64(cmd.Number("revision", int(p.state.Revision))), Reason: "checked",
			Force: cmd.Options["force"] == "yes", Unserved: cmd.Options["unserved"] == "yes",
			By: machine.Author{Actor: strings.TrimPrefix(cmp.Or(cmd.Options["actor"], "operator"), "none")},
		}, true)
	case "acknowledge":
		p.submit(machine.Acknowledged{Count: cmd.Number("count", 1)}, true)
	case "choices":
		p.choices()
	case "whole_choices":
		for _, c := range p.state.Choices(p.now) {
			if c.Step == "" {
				p.say("%s: %s", c.Action, c.Effect)
			}
		}
	case "show":
		p.show()
	default:
		require.FailNow(p.t, "unknown command", verb)
	}
}

var errYes = errors.New("yes")

func (p *player) jobOf(step string) *job {
	jobs := p.sortedJobs()
	i := slices.IndexFunc(jobs, func(j *job) bool { return string(j.Step) == step })
	require.GreaterOrEqual(p.t, i, 0, "%s has no job", step)
	return jobs[i]
}

// claim waits for a step's job and starts its call, if it has one to make.
func (p *player) claim(step, worker string) *call {
	j := p.jobOf(step)
	require.Zero(p.t, j.claimed, "the job is already claimed")
	p.now = max(p.now, j.Due)
	j.claimed = p.now
	task := p.state.Task(j.ID, p.now, p.now)
	if task == nil {
		p.say("nothing to call")
		p.submit(machine.Declined{Job: j.ID}, true)
		return nil
	}
	p.say("%s", describeTask(task))
	if task.Suspect {
		p.submit(machine.Announced{Job: j.ID}, true)
	}
	p.calls[worker] = &call{Task: task, job: j, started: p.now}
	return p.calls[worker]
}

func answerOf(cmd transcript.Command, id string) saga.Answer {
	answer := saga.Answer{Outcome: saga.Outcome(cmd.Word(2)), Wait: cmd.Duration("wait")}
	switch answer.Outcome {
	case saga.OutcomeDone:
		answer.Output = []byte(cmp.Or(cmd.Options["output"], strconv.Quote(id)))
		if plumbing.Of(&answer).Hearsay = cmd.Has("hollow"); cmd.Has("hollow") {
			answer.Output = []byte(`""`)
		}
	case saga.OutcomeFailed:
		answer.Code, answer.Message = cmp.Or(cmd.Options["code"], saga.CodeRefused), "no"
	case saga.OutcomeNothing:
	case "abandoned":
		answer, _ = machine.Unfinished(&saga.Run{Name: "kid", ID: "k", Status: saga.Abandoned, Cause: &saga.Cause{Message: "given up"}})
	default:
		answer.Message = "it answered " + cmd.Word(2)
	}
	return answer
}

func (p *player) answer(c *call, cmd transcript.Command) machine.Answered {
	require.NotEmpty(p.t, cmd.Word(2), "%s needs an outcome", c.StepID)
	event := c.Answer(answerOf(cmd, string(c.StepID)), c.job.claimed, c.started)
	event.Interrupted, event.Free, plumbing.Of(&event).Accepted = cmd.Has("interrupted"), cmd.Has("free"), cmd.Has("accepted")
	if plumbing.Of(&event).Unconfirmed = cmd.Has("unconfirmed"); plumbing.Of(&event).Unconfirmed {
		event.Code = saga.CodeRefused
	}
	if cmd.Has("child") {
		event.Launch = &machine.Launch{Name: "kid", Version: 1}
	}
	if after := cmd.Duration("at"); after > 0 {
		plumbing.Of(&event).At = epoch.Add(after).Time()
	}
	event.Recalled = c.Look != nil && c.Look.Cancel != ""
	if c.Op == plumbing.OpLocks {
		event.Locks = []saga.Lock{{Key: "seat", Token: 7, ExpiresAt: p.now.Add(p.state.Plan.LockTTL).Time()}}
	}
	return event
}

func (p *player) submit(event machine.Event, withCalls bool) {
	reply, err := p.apply(event)
	switch {
	case err != nil:
		p.say("refused: %v", err)
		return
	case reply.Cancel != "":
		p.say("reply %s", reply.Cancel)
	case reply.Contradicted:
		p.say("reply contradicted")
	case reply.Lack != "":
		p.say("reply output not taken: %s", reply.Lack)
	}
	if !p.state.Pending() {
		p.say("no change")
		return
	}
	change, jobs := p.seal()
	p.commit(change, jobs)
	p.said = append(p.said, describe(change, jobs, withCalls)...)
	if status := describeStatus(p.state.Run()); status != p.status {
		p.status = status
		p.say("= %s", status)
	}
}

func (p *player) choices() {
	for _, c := range p.state.Choices(p.now) {
		if c.Step != "" {
			p.say("%s: %s", words(string(c.Action), c.Step, when(c.NeedsOutput, "(with output)"), when(c.NeedsForce, "(by force)")), c.Effect)
		}
	}
}

func (p *player) show() {
	for _, at := range p.state.Run().Steps {
		p.say("%s", words(at.ID, string(at.State), when(at.Attempts > 0, fmt.Sprintf("attempts=%d", at.Attempts)), when(at.InDoubt, "in doubt")))
	}
	if wake := p.summary.WakeAt; wake != 0 {
		p.say("wants a tick at %s", clock(wake))
	}
}
