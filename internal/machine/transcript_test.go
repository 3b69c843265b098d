package machine_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/saga"
)

var update = flag.Bool("update", false, "rewrite the transcripts' expected output")

const outputIndent = "    "

// TestTranscripts plays the files in testdata, whose README gives the commands.
func TestTranscripts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			want, err := os.ReadFile(file)
			require.NoError(t, err)
			got := play(t, string(want))
			if *update {
				require.NoError(t, os.WriteFile(file, []byte(got), 0o600))
				return
			}
			require.Equal(t, string(want), got, "if the change is right, run with -update")
		})
	}
}

func play(t *testing.T, transcript string) string {
	lines := strings.Split(strings.TrimSuffix(transcript, "\n"), "\n")
	var out strings.Builder
	var p *player
	for i, line := range lines {
		if strings.HasPrefix(line, outputIndent) {
			continue
		}
		out.WriteString(line + "\n")
		if line == "" || line[0] == '#' || line[0] == '|' {
			continue
		}
		cmd := parseCommand(located{t, i + 1}, line)
		if cmd.word(0) == "saga" {
			p = &player{rig: newRig(t, parsePlan(cmd, lines[i+1:]), epoch.Add(cmd.duration("start"))), calls: map[string]*call{}}
			p.status = string(saga.Running)
			continue
		}
		p.t, p.said = cmd.t, nil
		p.perform(cmd)
		for _, said := range p.said {
			out.WriteString(outputIndent + said + "\n")
		}
	}
	return out.String()
}

// located adds the transcript's line to a failure.
type located struct {
	*testing.T
	line int
}

func (l located) Errorf(format string, args ...any) {
	l.T.Errorf("line %d: %s", l.line, fmt.Sprintf(format, args...))
}

// command is a line's words, and its name=value options.
type command struct {
	t       require.TestingT
	words   []string
	options map[string]string
}

func parseCommand(t require.TestingT, line string) command {
	cmd := command{t: t, options: map[string]string{}}
	for word := range strings.FieldsSeq(line) {
		if name, value, ok := strings.Cut(word, "="); ok {
			cmd.options[name] = value
		} else {
			cmd.words = append(cmd.words, word)
		}
	}
	return cmd
}

func (c command) has(word string) bool { return slices.Contains(c.words, word) }

func (c command) word(i int) string {
	if i < len(c.words) {
		return c.words[i]
	}
	return ""
}

func (c command) duration(name string) time.Duration {
	d, err := time.ParseDuration(cmp.Or(c.options[name], "0"))
	require.NoError(c.t, err)
	return d
}

func (c command) number(name string, otherwise int) int {
	n, err := strconv.Atoi(cmp.Or(c.options[name], strconv.Itoa(otherwise)))
	require.NoError(c.t, err)
	return n
}

func parsePlan(cmd command, lines []string) *saga.Plan {
	plan := &saga.Plan{Name: "story", Version: 1, Deadline: cmd.duration("deadline"), LockTTL: cmd.duration("locks")}
	if cmd.has("finally") {
		plan.Finally = new(step(saga.KindRetriable, saga.FinallyStep))
		plan.Finally.Retry.MaxAttempts = 2
	}
	var parse func(prefix string) []saga.PlanNode
	parse = func(prefix string) (nodes []saga.PlanNode) {
		for len(lines) > 0 && strings.HasPrefix(lines[0], prefix) {
			c := parseCommand(cmd.t, lines[0][1:])
			lines = lines[1:]
			n := step(saga.Kind(c.word(0)), c.word(1))
			n.Probe, n.UndoByKey, n.When = c.has("probe"), c.has("undo_by_key"), c.has("when")
			n.Deadline, n.Delay, n.Within = c.duration("deadline"), c.duration("delay"), c.duration("within")
			n.Retry.MaxAttempts, n.UndoRetry.MaxAttempts = c.number("attempts", 20), c.number("undo_attempts", 20)
			n.Concurrency, n.Nodes = c.number("concurrency", 16), parse(prefix+"  ")
			nodes = append(nodes, n)
		}
		return nodes
	}
	plan.Nodes = parse("| ")
	return plan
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

func (p *player) perform(cmd command) {
	subject := cmd.word(1)
	worker := cmp.Or(cmd.options["as"], subject)
	switch verb := cmd.word(0); verb {
	case "run":
		if c := p.claim(subject, worker); c != nil {
			p.submit(p.answer(c, cmd), false)
		}
	case "claim":
		p.claim(subject, worker)
	case "answer":
		p.submit(p.answer(p.calls[subject], cmd), true)
	case "decline":
		p.submit(machine.Declined{Job: p.calls[subject].job.ID, Wait: cmd.duration("wait"), Hold: cmd.options["hold"]}, true)
	case "crash":
		j := p.calls[subject].job
		p.submit(machine.Lost{Job: j.ID, Crashed: true, Claimed: j.claimed}, true)
	case "lose":
		p.submit(machine.Lost{Job: p.jobOf(subject).ID}, true)
	case "wake":
		if task := p.state.Woken(subject, p.now); task != nil {
			p.submit(p.answer(&call{Task: task, job: &job{claimed: p.now}, started: p.now}, cmd), true)
		} else {
			p.say("not waiting")
		}
	case "signallable":
		p.say("%v", cmp.Or(p.state.Signallable(subject), errYes))
	case "settle":
		id, undo := strings.CutSuffix(subject, ":undo")
		p.submit(machine.Settled{Step: id, Undo: undo, Answer: answerOf(cmd, id)}, true)
	case "wait":
		cmd.options["for"] = subject
		p.now = p.now.Add(cmd.duration("for"))
	case "tick":
		p.submit(machine.Ticked{OverdueAfter: time.Hour}, true)
	case "cancel":
		event := machine.Cancelled{Reason: "not wanted"}
		if cmd.options["revision"] != "" {
			event.Seen = new(int64(cmd.number("revision", 0)))
		}
		p.submit(event, true)
	case "break_lock":
		p.submit(machine.LockBroken{Key: subject, Reason: "needed"}, true)
	case "park":
		p.submit(machine.Parked{Message: "a fault"}, true)
	case "restore", "nothing_lost":
		if p.state.Restore = (machine.Restore{}); verb == "restore" {
			p.state.Restore.ID = int64(cmd.number("id", 1))
		}
	case "damage":
		p.state.Damage("a row is missing")
	case "retry", "mark_done", "mark_not_done", "abandon":
		p.submit(machine.Resolved{
			Action: machine.Action(verb), Step: subject, Output: []byte(cmd.options["output"]),
			Revision: int64(cmd.number("revision", int(p.state.Revision))), Reason: "checked",
			Force: cmd.options["force"] == "yes", Unserved: cmd.options["unserved"] == "yes",
			By: machine.Author{Actor: strings.TrimPrefix(cmp.Or(cmd.options["actor"], "operator"), "none")},
		}, true)
	case "choices":
		p.choices()
	case "show":
		p.show()
	default:
		require.FailNow(p.t, "unknown command", verb)
	}
}

var errYes = errors.New("yes")

func (p *player) jobOf(step string) *job {
	jobs := p.sortedJobs()
	i := slices.IndexFunc(jobs, func(j *job) bool { return j.Step == step })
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
	if task.Solo {
		p.submit(machine.Announced{Job: j.ID}, true)
	}
	p.calls[worker] = &call{Task: task, job: j, started: p.now}
	return p.calls[worker]
}

func answerOf(cmd command, id string) saga.Answer {
	answer := saga.Answer{Outcome: saga.Outcome(cmd.word(2)), Wait: cmd.duration("wait")}
	switch answer.Outcome {
	case saga.OutcomeDone:
		answer.Output = []byte(cmp.Or(cmd.options["output"], strconv.Quote(id)))
	case saga.OutcomeFailed:
		answer.Code, answer.Message = cmp.Or(cmd.options["code"], saga.CodeRefused), "no"
	case saga.OutcomeNothing:
	default:
		answer.Message = "it answered " + cmd.word(2)
	}
	return answer
}

func (p *player) answer(c *call, cmd command) machine.Answered {
	require.NotEmpty(p.t, cmd.word(2), "%s needs an outcome", c.StepID)
	event := c.Answer(answerOf(cmd, c.StepID), c.job.claimed, c.started)
	event.Interrupted, event.Free, event.Accepted = cmd.has("interrupted"), cmd.has("free"), cmd.has("accepted")
	if c.Op == saga.OpLocks {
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
	}
	if !p.state.Pending() {
		p.say("no change")
		return
	}
	change, jobs := p.seal(true)
	p.commit(change, jobs)
	p.said = append(p.said, describe(change, jobs, withCalls)...)
	if status := describeStatus(p.state.Run()); status != p.status {
		p.status = status
		p.say("= %s", status)
	}
}

func (p *player) choices() {
	for _, c := range p.state.Choices(p.now) {
		if c.Action != machine.Abandon {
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
