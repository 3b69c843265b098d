// Package sagatest makes a saga's rarely run paths run.
//
// [Play] plays a saga with a virtual clock and no database, so that days take
// milliseconds. [Run] plays it on the real engine and real Postgres, once for each fault
// at each of its calls and then under seeded mixes of faults, and checks your
// business invariants at every ending. [Call] runs one handler with no database.
//
// Postgres is the server at DATABASE_URL or, if that is not set, a throwaway.
package sagatest

import (
	"cmp"
	"context"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// Case is a saga and the world that it acts on, made anew for each subtest.
type Case[In any] struct {
	Saga  *saga.Definition[In]
	Input In
	// Check asserts the business invariants. The run is completed or compensated,
	// and no handler is still running. A saga can complete without some of its parts:
	// the effects of those in run.Dropped must be gone.
	Check func(run *saga.Run)
	// CheckStuck, if set, takes Check's place where a fault leaves work that only a person
	// can do: after the pivot, a child or an OrFail part has rolled back.
	CheckStuck func(run *saga.Run)

	// Children lists the definitions that Saga starts, at any depth.
	Children []saga.Runnable
	// Want is how the saga ends with no fault. It defaults to [saga.Completed].
	Want saga.Status
	// Signals holds the payload for each Await, by name or by ID ("approve.1").
	// A child's Await is named in the same way.
	Signals map[string]any
	// Rejected holds payloads that an Await's accept function must refuse. For an
	// Await that has none, [SignalRejected] refuses in that function's place.
	Rejected map[string]any
	// Webhook gives the final answer to a call whose handler returned
	// [saga.Pending], as you would pass it to Settle. It is asked once per key.
	// Without it, such a step is probed or sent again until it answers.
	Webhook func(ctx context.Context, step, key string) (output any, outcome error)
	// Rival acts as the next holder of the locks that [LockLost] took away,
	// before the handler that still has their tokens is called.
	Rival func(ctx context.Context, lost []saga.Lock) error
}

// Config tunes [RunWith]. The zero value is what [Run] uses.
type Config struct {
	// Mixes is how many mixes of faults to run. It defaults to 20; -1 runs none.
	Mixes int
	// Seed decides the mixes. It defaults to a new one on each run. The
	// environment variable SAGATEST_SEED takes precedence.
	Seed uint64
	// Skip leaves out a fault that cannot happen to a call, which is named as in
	// its subtests: "reserve", "reserve:undo", "ticket.0", "payout>transfer". By default none is.
	Skip func(call string, fault Fault) bool
	// MaxAttempts caps every retry policy. It defaults to 5.
	MaxAttempts int
	// Patience is how long one saga may take to end. It defaults to a minute.
	Patience time.Duration
}

const seedVariable = "SAGATEST_SEED"

// Run plays the saga that setup returns: with no fault, under every single
// [Fault] at every call that it can make, and under seeded mixes. The calls include
// its children's, and those of an Else or a later round. Each play is a subtest,
// and setup is called in each, so that its fakes or tables start afresh.
//
// A subtest fails if Check does, if its fault never fired, or if the saga sticks
// or rolls back for a reason that the fault does not explain. Where stuck is the
// right result, an operator who knows what really happened resolves it. A failure
// prints the saga's story and the command that replays it.
//
// Subtests run one at a time, so setup must not call t.Parallel. Handlers do run
// at once, so fakes must be safe for concurrent use.
func Run[In any](t *testing.T, setup func(t *testing.T) Case[In]) {
	t.Helper()
	RunWith(t, Config{}, setup)
}

// RunWith is [Run] with settings.
func RunWith[In any](t *testing.T, cfg Config, setup func(t *testing.T) Case[In]) {
	t.Helper()
	m := &matrix{
		root: t, cfg: cfg.withDefaults(t), spares: newSpares(t),
		setup: func(t *testing.T, ref string) subject { return setup(t).subject(t, ref) },
	}
	m.run()
}

func (c Config) withDefaults(t *testing.T) Config {
	t.Helper()
	if c.MaxAttempts < 0 || c.Patience < 0 {
		t.Fatal("sagatest: Config.MaxAttempts and Patience must be positive, or 0 for the default")
	}
	c.Mixes, c.MaxAttempts, c.Patience = cmp.Or(c.Mixes, 20), cmp.Or(c.MaxAttempts, 5), cmp.Or(c.Patience, time.Minute)
	c.Seed = cmp.Or(c.Seed, rand.Uint64N(1e9))
	if text := strings.TrimSpace(os.Getenv(seedVariable)); text != "" {
		var err error
		if c.Seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			t.Fatalf("sagatest: %s is %q; set it to the number that a failed run printed, or unset it", seedVariable, text)
		}
	}
	if c.Skip == nil {
		c.Skip = func(string, Fault) bool { return false }
	}
	return c
}

// subject is a checked [Case] without its type.
type subject struct {
	root script
	// scripts holds root and the children.
	scripts           map[version]script
	hasChildren       bool
	request           saga.Request
	check, checkStuck func(*saga.Run)
	want              saga.Status
	signals, rejected payloads
	webhook           func(ctx context.Context, step, key string) (any, error)
	rival             func(context.Context, []saga.Lock) error
}

func (c Case[In]) subject(t *testing.T, ref string) subject {
	t.Helper()
	described, err := c.Saga.Plan()
	want := cmp.Or(c.Want, saga.Completed)
	switch {
	case err != nil:
		t.Fatalf("sagatest: Case.Saga: %v", err)
	case c.Check == nil:
		t.Fatal("sagatest: Case.Check is nil; pass a function that asserts what must hold when the saga has ended")
	case want != saga.Completed && want != saga.Compensated:
		t.Fatalf("sagatest: Case.Want is %q; use saga.Completed or saga.Compensated", want)
	}
	root := script{c.Saga, plan.New(described)}
	scripts, all := map[version]script{{described.Name, described.Version}: root}, []*saga.Plan{described}
	for i, code := range c.Children {
		if code == nil {
			t.Fatalf("sagatest: Case.Children[%d] is nil; make it with saga.Define", i)
		}
		child, err := code.Plan()
		if err != nil {
			t.Fatalf("sagatest: Case.Children: %v", err)
		}
		scripts[version{child.Name, child.Version}], all = script{code, plan.New(child)}, append(all, child)
	}
	return subject{
		root: root, scripts: scripts, hasChildren: len(c.Children) > 0, request: c.Saga.Request(ref, c.Input), check: c.Check, checkStuck: c.CheckStuck, want: want,
		signals: signalsOf(t, all, "Case.Signals", c.Signals), rejected: signalsOf(t, all, "Case.Rejected", c.Rejected),
		webhook: c.Webhook, rival: c.Rival,
	}
}
