package sagatest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobconfig"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

const (
	// brief stands in for every delay, and for a wait that a handler asks for.
	brief = time.Millisecond
	// never stands in for a limit that only a fault may bring about.
	never = 24 * time.Hour
)

// rig is the engine that a matrix's trials take turns on.
type rig struct {
	pool     *pgxpool.Pool
	standIns map[version]standIn
	// worker runs the steps. outside is never started or killed: it acts as the
	// application, its webhooks and its operators.
	worker, outside *engine.Engine

	trial   atomic.Pointer[trial]
	life    atomic.Pointer[life]
	leaseID atomic.Pointer[string]
}

// life lasts from a start of the worker to its crash.
type life struct {
	context.Context
	end context.CancelFunc
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{pool: Pool(t)}
	t.Cleanup(func() {
		if r.worker != nil {
			r.life.Load().end()
			_ = r.worker.Stop(t.Context()) // that context has ended, so calls are cancelled
		}
	})
	return r
}

// serve starts the engine with the first subject's plans, and holds later ones to them.
func (r *rig) serve(ctx context.Context, sub subject, maxAttempts int) (err error) {
	if r.worker != nil {
		for v, s := range sub.scripts {
			first, known := r.standIns[v]
			if !known {
				return fmt.Errorf("setup must return the same sagas each time, but %q v%d is new", v.name, v.number)
			}
			if breaks := s.plan.Breaks(plan.New(first.plan), nil); len(breaks) > 0 {
				return fmt.Errorf("setup must return the same sagas each time, but %q v%d has changed: %s", v.name, v.number, strings.Join(breaks, "; "))
			}
		}
		return r.revive(ctx)
	}
	var sagas []saga.Runnable
	r.standIns = map[version]standIn{}
	for v, s := range sub.scripts {
		r.standIns[v] = standIn{r, hasten(s.plan.Plan, maxAttempts)}
		sagas = append(sagas, r.standIns[v])
	}
	cfg := engine.Config{
		Config: jobconfig.Config{
			Sagas: sagas, Logger: slog.New(slog.DiscardHandler),
			// Limits are the client's business, so none is met here that it might have raised.
			Limits: jobtype.Limits{Input: 256 << 20, Output: 256 << 20, Signal: 256 << 20, Total: 1<<31 - 1, Steps: 1 << 20, Items: 1 << 20, Depth: 100},
		},
		// River may complete the nudge that a crash cut short, and only the sweep replaces that.
		Timing:  plumbing.Timing{Poll: 20 * time.Millisecond, Sweep: 2 * time.Second},
		Observe: r.observe,
		BeforeCall: func(task *machine.Task) {
			tr := r.trial.Load()
			if m := tr.memberOf(task.Invocation); m != nil {
				tr.beforeCall(m, task)
			}
		},
		Extensions: []engine.Extension{{Run: func(_ context.Context, host *engine.Host) { r.leaseID.Store(&host.ID) }}},
	}
	if r.outside, err = engine.New(r.pool, cfg); err != nil {
		return err
	}
	if r.worker, err = engine.New(r.pool, cfg); err != nil {
		return err
	}
	return r.start(ctx)
}

func (r *rig) start(ctx context.Context) error {
	alive, end := context.WithCancel(context.Background())
	r.life.Store(&life{alive, end})
	return r.worker.Start(ctx)
}

func (r *rig) crash() {
	r.worker.Kill()
	r.life.Load().end()
}

// revive starts another worker if the last one crashed. It ends the dead one's
// lease, as a peer would after waiting it out.
func (r *rig) revive(ctx context.Context) error {
	if r.life.Load().Err() == nil {
		return nil
	}
	store, err := r.outside.Store(ctx)
	if err = errors.Join(err, r.worker.Stop(ctx)); err == nil {
		err = store.CloseLease(ctx, *r.leaseID.Load())
	}
	if err != nil {
		return fmt.Errorf("clearing up after a crash: %w", err)
	}
	return r.start(ctx)
}

// hasten returns a copy of a plan that never waits long, and in which no limit
// runs out because the machine is slow.
func hasten(described *saga.Plan, maxAttempts int) *saga.Plan {
	quick := plan.Clone(described)
	if quick.Deadline = 0; quick.LockTTL > 0 {
		quick.LockTTL = never
	}
	policy := func(p saga.Policy) saga.Policy {
		return saga.Policy{MaxAttempts: min(p.MaxAttempts, maxAttempts), Initial: time.Nanosecond, Max: time.Nanosecond}
	}
	for node := range quick.Steps() {
		node.Retry, node.UndoRetry = policy(node.Retry), policy(node.UndoRetry)
		// MarkNotDone waits out this timeout. Calls get the real one from observe.
		node.Timeout, node.Deadline, node.Delay = brief, 0, min(node.Delay, brief)
		if node.Kind == saga.KindAwait {
			node.Within = never
		}
		node.After = min(node.After, brief)
		for i := range node.Again {
			node.Again[i] = min(node.Again[i], brief)
		}
	}
	return quick
}

type giveUpKey struct{}

// observe gives a call the step's own timeout, and a way to end it early.
func (r *rig) observe(_ context.Context, quick *saga.Plan, _ string, task *machine.Task) (context.Context, func(saga.Answer)) {
	if node := r.trial.Load().scripts[version{quick.Name, quick.Version}].plan.Step(task.Step); node != nil {
		task.Timeout = node.Timeout
	}
	ctx, cancel := context.WithTimeout(r.life.Load(), task.Timeout)
	task.Loan().Cancel = cancel
	return context.WithValue(ctx, giveUpKey{}, cancel), func(saga.Answer) { cancel() }
}

// giveUp makes the engine stop waiting for the call that has ctx.
func giveUp(ctx context.Context) { ctx.Value(giveUpKey{}).(context.CancelFunc)() }

// standIn is what the engine takes for one definition's code.
type standIn struct {
	rig  *rig
	plan *saga.Plan
}

func (s standIn) Plan() (*saga.Plan, error) { return s.plan, nil }

func (s standIn) Invoke(ctx context.Context, call saga.Invocation) <-chan saga.Answer {
	tr := s.rig.trial.Load()
	if call.Op == plumbing.OpDecode || call.Op == plumbing.OpDefault {
		return tr.scripts[version{s.plan.Name, s.plan.Version}].code.Invoke(ctx, call)
	}
	reply := make(chan saga.Answer, 1)
	if m := tr.memberOf(call); m == nil || !tr.accept(ctx, m, call, reply) {
		reply <- saga.Answer{Outcome: saga.OutcomePostponed, Wait: never, Message: "its subtest is over"}
	}
	return reply
}
