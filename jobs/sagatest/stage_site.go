package sagatest

import (
	"context"
	"log/slog"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/internal/perform"
	"github.com/oxbow/oxbow/saga"
)

// site is where a played saga carries out one task.
type site struct {
	p    *Player
	task *machine.Task
}

func (p *Player) perform(task *machine.Task) {
	p.tell(perform.Task(site{p, task}, task, p.now))
}

func (s site) Call() machine.Answered {
	p, task := s.p, s.task
	ctx, cancel := context.WithTimeout(p.t.Context(), task.Timeout)
	defer cancel()
	loan := task.Loan()
	loan.Cancel, loan.Scrubber, loan.Logger = cancel, p.state.Scrubber, slog.New(slog.NewTextHandler(p.t.Output(), nil))
	loan.Results = func(read func(*plumbing.Results)) { read(p.state.Results()) }
	answer := <-p.cast.code.Invoke(ctx, task.Invocation)
	answered := task.Answer(answer, p.now, p.now)
	if answer.Child != nil {
		p.asked, _ = p.castOf(answer.Child)
		answered.Launch = &machine.Launch{Name: p.asked.Plan().Name, Version: p.asked.Plan().Version, Input: answer.Output}
		answered.Output = nil
	}
	if op := task.Op; task.Look == nil && (op == saga.OpDo || op == saga.OpProbe || plumbing.IsUndo(op)) {
		p.calls = append(p.calls, CallMade{
			Step: string(task.StepID), Op: op, Key: task.Key(), Attempt: task.Attempt, After: p.now.Sub(p.start),
			Outcome: answered.Outcome, Output: answered.Output, Message: answered.Message,
		})
	}
	return answered
}

func (s site) Default() saga.Answer {
	return <-s.p.cast.code.Invoke(s.p.t.Context(), saga.Invocation{Op: plumbing.OpDefault, Step: s.task.Step})
}

func (s site) Signal(wait address.Step) (*signal, error) { return s.p.signals[wait], nil }

func (s site) CloseWait(wait address.Step, fallback []byte) (*signal, error) {
	if stored := s.p.signals[wait]; stored == nil || stored.Payload == nil {
		s.p.signals[wait] = &signal{Payload: fallback}
	}
	return s.p.signals[wait], nil
}

func (s site) TakeLocks(keys []string) ([]saga.Lock, error) { return s.p.locks.take(s.p, keys), nil }

func (s site) Child(look machine.ChildLook) (*saga.Run, error) {
	child := s.p.byID[look.ID]
	if look.Cancel != "" {
		child.tell(machine.Cancelled{Reason: look.Cancel, By: author})
	}
	return child.Run(), nil
}
