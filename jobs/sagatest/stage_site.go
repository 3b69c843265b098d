package sagatest

import (
	"context"
	"log/slog"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/internal/perform"
	"github.com/oxbow/oxbow/saga"
)

// site is where a played saga carries out one task.
type site struct {
	p    *Player
	task *machine.Task
	// childSecrets is set once a child has been looked at.
	childSecrets *payload.Scrubber
}

func (p *Player) perform(task *machine.Task) {
	p.tell(perform.Task(&site{p: p, task: task}, task, p.now))
}

func (s *site) Call() machine.Answered {
	p, task := s.p, s.task
	ctx, cancel := context.WithTimeout(p.t.Context(), task.Timeout)
	defer cancel()
	loan := task.Loan()
	loan.Cancel, loan.Scrubber, loan.Logger = cancel, p.state.Scrubber, slog.New(slog.NewTextHandler(p.t.Output(), nil))
	loan.Results = func(read func(*plumbing.Results)) { read(p.state.Results()) }
	if chain := p.cfg.Middleware; len(chain) > 0 {
		loan.Around = perform.Around(chain, p.state, task)
	}
	answered := task.Answer(s.await(ctx, p.cast.code.Invoke(ctx, task.Call())), p.now, p.now)
	if answered.Child != nil {
		var err error
		if p.asked, err = p.castOf(answered.Child); err == nil {
			err = p.asked.Child(p.t.Context(), p.state.Heirs(), answered.Output)
		}
		answered = perform.Launched(s.task, answered, p.state.Scrubber(), err)
	}
	answered.Answer = s.Vet(answered.Answer)
	if op := task.Op; op == saga.OpDo || op == saga.OpProbe || plumbing.IsUndo(op) {
		p.calls = append(p.calls, CallMade{
			Step: string(task.StepID), Op: op, Key: task.Key(), Attempt: task.Attempt, After: p.now.Sub(p.start),
			Outcome: answered.Outcome, Output: answered.Output, Message: answered.Message,
		})
	}
	return answered
}

// overstay is how long, in real time, a handler may outlast its context.
var overstay = 10 * time.Second

// await fails the test where a worker would go on without the answer, since the handler
// could then act at any virtual time.
func (s *site) await(ctx context.Context, answers <-chan saga.Answer) (answer saga.Answer) {
	select {
	case answer = <-answers:
		return answer
	case <-ctx.Done():
	}
	select {
	case answer = <-answers:
	case <-time.After(overstay):
		s.p.t.Fatalf("sagatest: %s has not returned, although its context has ended; handlers are played one at a time, so none may wait for another",
			point{step: string(s.task.StepID), op: s.task.Op})
	}
	return answer
}

func (s *site) Ask(call saga.Invocation) saga.Answer {
	return <-s.p.cast.code.Invoke(s.p.t.Context(), call)
}

func (s *site) Vet(answer saga.Answer) saga.Answer {
	return s.p.cast.Answer(s.task, answer, s.p.state.Scrubber(), s.childSecrets)
}

func (s *site) Signal(wait address.Step) (*signal, error) { return s.p.signals[wait], nil }

func (s *site) CloseWait(wait address.Step, fallback []byte) (*signal, error) {
	if stored := s.p.signals[wait]; stored == nil || stored.Payload == nil {
		s.p.signals[wait] = &signal{Payload: fallback}
	}
	return s.p.signals[wait], nil
}

func (s *site) TakeLocks(keys []string) ([]saga.Lock, error) { return s.p.locks.take(s.p, keys), nil }

func (s *site) Child(id string, event machine.Event) (*saga.Run, saga.Answer) {
	child := s.p.byID[id]
	if event != nil {
		child.tell(event)
	}
	s.childSecrets = child.state.Scrubber()
	return child.Run(), saga.Answer{}
}
