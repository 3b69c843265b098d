package machine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

const defaultSagas = 1500

// mostFailures keeps the stories of one fault from burying the output.
const mostFailures = 10

var (
	firstSeed = flag.Uint64("seed", 1, "seed of the simulation's first saga; 0 draws one")
	sagas     = flag.Uint64("sagas", defaultSagas, "how many sagas to simulate")
)

func TestRandomSagasEndWholeOrUndoneWhateverGoesWrong(t *testing.T) {
	reached := eachSeed(t, (*sim).play)
	if *sagas >= defaultSagas {
		for _, situation := range slices.Concat(situations, partSituations, waitSituations, childSituations, outlookSituations) {
			assert.Positive(t, reached[situation], "never reached: %s", situation)
		}
	}
}

// eachSeed plays one drawn saga for each seed, and counts the situations that they reach.
func eachSeed(t *testing.T, play func(*sim)) (reached map[string]int) {
	first := *firstSeed
	if first == 0 {
		first = rand.Uint64N(1 << 50)
	}
	t.Logf("seeds %d to %d", first, first+*sagas-1)
	reached, failures := map[string]int{}, 0
	for seed := first; seed < first+*sagas && failures < mostFailures; seed++ {
		s := &sim{dice: dice{rand.New(rand.NewPCG(seed, 0))}, reached: reached}
		s.draw()
		passed := t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s.rig = newRig(t, s.plan, epoch.Add(pick(s.dice, 0, 0, 0, time.Minute)))
			defer func() {
				if t.Failed() {
					t.Log(s.story(seed))
				}
			}()
			play(s)
		})
		if !passed {
			failures++
		}
	}
	return reached
}

// sim drives one saga as the engine does, among services that misbehave.
type sim struct {
	*rig
	dice
	oracle
	plan    *saga.Plan
	root    *instance
	steps   []*instance
	byID    map[string]*instance
	reached map[string]int
	trace   []func() string

	// faultOdds is one in how many chances goes wrong; 0 is none.
	faultOdds int
	calls     []*call
	serial    int
	batch     []submission
	// losses wait for recovery to notice them, and echoes to be applied again.
	losses   []machine.Lost
	echoes   []machine.Event
	lockFree bool
}

type submission struct {
	event machine.Event
	// after runs once the event is committed or refused.
	after func(machine.Reply, error)
}

func (s *sim) play() {
	s.run, s.started = s.state.Run(), map[*job]bool{}
	s.faultOdds, s.lockFree = pick(s.dice, 2, 3, 5, 12), s.oneIn(2)
	for left := 20 + s.IntN(40*len(s.steps)); left > 0; left-- {
		s.now = s.now.Add(time.Millisecond)
		s.act()
		if s.run.Status.Finished() {
			left = min(left, 15)
		}
	}
	s.faultOdds = 0
	s.settleDown()
	s.checkAccessors()
}

func (s *sim) story(seed uint64) string {
	lines := append([]string{fmt.Sprintf("saga deadline=%v locks=%v", s.plan.Deadline, s.plan.LockTTL)}, outline(s.plan.Nodes, "| ")...)
	for _, line := range s.trace {
		lines = append(lines, line())
	}
	return fmt.Sprintf("%s\nreplay with: -seed %d -sagas 1", strings.Join(lines, "\n"), seed)
}

func (s *sim) note(line func() string) {
	at := s.now
	s.trace = append(s.trace, func() string { return fmt.Sprintf("%14v %s", at.Sub(epoch), line()) })
}

func (s *sim) fault() bool            { return s.faultOdds > 0 && s.oneIn(s.faultOdds) }
func (s *sim) reach(situation string) { s.reached[situation]++ }

func (s *sim) reachIf(is bool, situation string) {
	if is {
		s.reach(situation)
	}
}

// busyStep picks a step, more often one that is under way or just over.
func (s *sim) busyStep() *instance {
	if latest := s.run.Steps[max(len(s.run.Steps)-4, 0):]; len(latest) > 0 && s.oneIn(2) {
		if in := s.byID[pick(s.dice, latest...).ID]; in != nil {
			return in
		}
	}
	return pick(s.dice, s.steps...)
}

// act lets one party make one move.
func (s *sim) act() {
	in := s.busyStep()
	switch n := s.IntN(100); {
	case n < 28:
		s.work()
	case n < 60 && len(s.calls) > 0:
		s.advance(pick(s.dice, s.calls...))
	case n < 64 && len(s.calls) == 0:
		s.skipAhead()
	case n < 68:
		s.flush()
	case n < 72 && s.fault():
		s.loseJob()
	case n < 76:
		s.recoverJobs()
	case n < 79:
		s.submit(machine.Ticked{OverdueAfter: pick(s.dice, 0, time.Hour)}, nil)
	case n < 81 && s.fault():
		s.now = s.now.Add(pick(s.dice, time.Second, 20*time.Second, 11*time.Minute, 2*time.Hour, 30*time.Hour))
	case n < 86:
		s.webhook(in, s.oneIn(3))
	case n < 89:
		s.wake(in)
	case n < 91 && len(s.echoes) > 0:
		s.submit(pick(s.dice, s.echoes...), nil)
	case n < 92 && s.oneIn(2):
		s.acknowledge()
	case n < 92 && in.round() != nil:
		s.flush()
		s.contradict(in)
	case n < 93 && in.givenUpRound() != nil && !in.givenUpRound().left:
		s.flush()
		s.cancel()
		s.flush()
	case n < 93 && in.Default && s.stepRun(in.id).State == saga.StepWaiting:
		s.flush()
		s.restore()
	case n < 97:
		s.operate()
	case s.fault():
		s.meddle(in)
	}
}

// work claims a due job, or starts one that was claimed earlier.
func (s *sim) work() {
	ready := slices.DeleteFunc(s.sortedJobs(), func(j *job) bool { return s.started[j] || j.Due > s.now })
	if len(ready) == 0 {
		return
	}
	j := pick(s.dice, ready...)
	if j.claimed == 0 {
		j.claimed = s.now
		s.claiming(j)
		if s.fault() {
			return
		}
	}
	if task := s.state.Task(j.ID, j.claimed, s.now); task != nil && task.Suspect && !task.Announced {
		s.reach("a step announced after two crashes")
		s.submit(machine.Announced{Job: j.ID}, nil)
		s.flush()
	}
	s.started[j] = true
	if !s.state.Wants(j.ID) {
		delete(s.jobs, j.ID)
		return
	}
	task := s.state.Task(j.ID, j.claimed, s.now)
	if task == nil {
		s.release(j, machine.Declined{Job: j.ID})
		return
	}
	if s.fault() && s.oneIn(5) {
		s.release(j, machine.Declined{Job: j.ID, Wait: pick(s.dice, 0, time.Minute), Hold: pick(s.dice, "", "service")})
		return
	}
	s.serial++
	c := &call{Task: task, serial: s.serial, job: j, started: s.now}
	s.note(func() string { return fmt.Sprintf("job %d calls %s %s #%d", j.ID, c.StepID, c.Op, c.Attempt) })
	s.checkCall(c)
	s.calls = append(s.calls, c)
}

// release submits the event with which a worker is finished with its job.
func (s *sim) release(j *job, event machine.Event) {
	s.submit(event, func(machine.Reply, error) {
		if s.jobs[j.ID] == j {
			s.check(!s.state.Wants(j.ID), "job %d has answered and is still waited for", j.ID)
			delete(s.jobs, j.ID)
		}
	})
}

// advance times a call out, lands it, or delivers its answer.
func (s *sim) advance(c *call) {
	switch {
	case !c.givenUp && !c.mute && s.fault() && s.oneIn(2):
		c.givenUp = true
		event := c.Answer(outcome(saga.OutcomeUnknown), c.job.claimed, c.started)
		event.Free, event.Interrupted = s.oneIn(8), s.oneIn(8)
		s.answer(c, event)
		return
	case (c.givenUp || c.mute) && s.faultOdds > 0 && !s.oneIn(3):
		return
	case c.answer == nil:
		c.awaited = c.awaited && s.run.Status != saga.Abandoned
		s.flush()
		c.answer = new(s.serve(c))
		s.note(func() string { return fmt.Sprintf("%s %s #%d lands: %s", c.StepID, c.Op, c.Attempt, c.answer.Outcome) })
		if !c.awaited && s.fault() {
			return
		}
	}
	s.calls = slices.DeleteFunc(s.calls, func(other *call) bool { return other == c })
	if !c.mute || c.awaited {
		s.answer(c, s.withChild(c.Task, s.withLocks(c.Answer(*c.answer, c.job.claimed, c.started))))
	}
	if c.awaited {
		s.flush()
	}
}

func (s *sim) answer(c *call, event machine.Answered) {
	s.count(c, event)
	s.release(c.job, event)
}

func (s *sim) withLocks(event machine.Answered) machine.Answered {
	if event.Op == plumbing.OpLocks && event.Outcome == saga.OutcomeDone {
		event.Locks = []saga.Lock{{Key: "k", Token: 7, ExpiresAt: s.now.Add(s.plan.LockTTL).Time()}}
	}
	return event
}

// loseJob kills a job's worker, or deletes the job.
func (s *sim) loseJob() {
	if len(s.jobs) == 0 {
		return
	}
	j := pick(s.dice, s.sortedJobs()...)
	lost := machine.Lost{Job: j.ID}
	if j.claimed != 0 && !s.oneIn(4) {
		lost.Crashed, lost.Claimed = true, j.claimed
		for _, c := range s.calls {
			c.mute = c.mute || c.job == j && !s.oneIn(3) // or it was only frozen
		}
		if in := s.byID[string(j.Step)]; in != nil {
			in.do.most++
			in.undo.most++
		}
	}
	s.claiming(j)
	delete(s.jobs, j.ID)
	s.losses = append(s.losses, lost)
}

func (s *sim) recoverJobs() {
	for _, lost := range s.losses {
		s.submit(lost, nil)
	}
	s.flush()
	s.losses = nil
}

// wake frees the locks, or sends in its signal.
func (s *sim) wake(in *instance) {
	id := saga.LocksStep
	switch {
	case s.plan.LockTTL > 0 && !s.lockFree:
		s.lockFree = true
	case in != nil && in.Kind == saga.KindAwait && s.signal(in) && in.signal.Outcome == "":
		id, in.signal = in.id, in.done(false)
		if s.fault() {
			in.signal = refusal
		}
	default:
		return
	}
	if task := s.state.Woken(address.Step(id), s.now); task != nil {
		s.reach("woken for " + string(task.Op))
		s.submit(s.withLocks(task.Answer(s.look(task, in), s.now, s.now)), nil)
	}
}

// skipAhead moves the clock to the next thing that is due, and ticks if asked.
func (s *sim) skipAhead() {
	s.flush()
	next := s.summary.WakeAt
	for _, j := range s.jobs {
		if next == 0 || j.Due < next {
			next = j.Due
		}
	}
	s.now = max(s.now, next)
	if s.summary.WakeAt != 0 && s.summary.WakeAt <= s.now {
		s.submit(machine.Ticked{}, nil)
	}
}

// settleDown runs with no faults and an honest operator until the saga ends.
func (s *sim) settleDown() {
	s.wake(nil)
	for round := 0; !s.run.Status.Finished() || len(s.calls) > 0; round++ {
		s.check(round < 100+30*len(s.steps), "the saga never ends")
		s.now = s.now.Add(time.Millisecond)
		s.recoverJobs()
		s.work()
		for len(s.calls) > 0 {
			s.advance(s.calls[0])
		}
		for _, in := range s.steps {
			for _, undo := range []bool{false, true} {
				if k := in.key(undo); k.pending || k.child != nil && !k.child.heard {
					s.webhook(in, undo)
				}
			}
		}
		if s.acknowledge(); s.state.Restore.ID != 0 && s.oneIn(20) {
			s.restore()
		}
		s.operate()
		s.skipAhead()
	}
	s.flush()
	s.checkState()
}

func (s *sim) submit(event machine.Event, after func(machine.Reply, error)) {
	s.batch = append(s.batch, submission{event, after})
	if !s.oneIn(4) {
		s.flush()
	}
}

// flush applies the waiting events and commits them together.
func (s *sim) flush() {
	batch := s.batch
	if s.batch = nil; len(batch) == 0 {
		return
	}
	replies, errs := make([]machine.Reply, len(batch)), make([]error, len(batch))
	applyAll := func() {
		for i, b := range batch {
			replies[i], errs[i] = s.apply(b.event)
		}
	}
	if s.fault() && s.oneIn(3) {
		s.reach("a failed commit")
		applyAll()
		if s.state.Pending() {
			s.seal()
		}
		s.state.Revert()
		s.same(s.peer.Image(), s.state.Image(), "Revert left a trace")
	}
	if s.oneIn(3) {
		s.state, s.peer = s.peer, s.state
	}
	for _, b := range batch {
		s.note(func() string { return fmt.Sprintf("%T%+v", b.event, b.event) })
	}
	applyAll()
	wasParked := s.parked
	if s.serial%7 == 3 {
		s.reach("a snapshot")
		s.state.SnapshotNext()
	}
	if s.state.Pending() {
		change, jobs := s.seal()
		s.commit(change, jobs)
		s.note(func() string { return strings.Join(describe(change, jobs, true), "; ") })
		s.observe(change, batch)
	}
	for i, b := range batch {
		if b.after != nil {
			b.after(replies[i], errs[i])
		}
	}
	for _, b := range batch {
		switch b.event.(type) {
		case machine.Answered, machine.Declined, machine.Announced, machine.Lost:
			// A worker goes no further until its announcement is known to be stored.
			if _, announced := b.event.(machine.Announced); !announced {
				s.echoes = append(s.echoes, b.event)
			}
			if wasParked == s.parked && (!s.parked || len(batch) == 1) {
				_, _ = s.apply(b.event)
				s.check(!s.state.Pending(), "applied a second time, %+v changes the saga", b.event)
			}
		}
	}
}
