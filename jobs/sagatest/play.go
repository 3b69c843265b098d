package sagatest

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// PlayConfig tunes [PlayWith]. The zero value is what [Play] uses.
type PlayConfig struct {
	// Start is where the clock starts. It defaults to the present.
	Start time.Time
	// Ref defaults to "sagatest".
	Ref string
	// Tenant is given to the handlers of the saga and of its children.
	Tenant string
	// Limits and Middleware are as in [jobs.Config], and hold for children too.
	Limits     jobs.Limits
	Middleware []jobs.Middleware
}

// Player is one saga being played, with a clock that moves only when it is told to.
// Each method that changes something also makes every call that is then due, so the
// saga and its children are at rest when it returns.
//
// Handlers run one at a time, take no time on that clock, and may use the Player.
// Otherwise it is not safe for concurrent use.
type Player struct {
	*stage
	state *machine.State
	cast  *cast

	parent   *Player
	children []*Player
	// asked is the definition of the child that the last call asked for.
	asked   *cast
	calls   Calls
	signals map[address.Step]*signal
	// unclaimed holds the saga's jobs that have yet to run, and wakeAt is when it wants a tick.
	unclaimed map[int64]bool
	wakeAt    machine.Instant
}

// Play starts a saga with its real handlers, on the state machine that workers use,
// with a virtual clock and no database. Its children are played with it.
//
// It fails the test if the definition or the input would be refused. A test that fails
// prints the story of its sagas. t may be nil, as in an example; a failure then panics.
func Play[In any](t testing.TB, def *saga.Definition[In], input In) *Player {
	if t != nil {
		t.Helper()
	}
	return PlayWith(t, PlayConfig{}, def, input)
}

// PlayWith is [Play] with settings.
func PlayWith[In any](t testing.TB, cfg PlayConfig, def *saga.Definition[In], input In) *Player {
	s := newStage(t, cfg)
	s.t.Helper()
	cast, err := s.castOf(def)
	if err != nil {
		s.t.Fatalf("sagatest: %v", err)
	}
	req := def.Request(cmp.Or(cfg.Ref, "sagatest"), input)
	req.Tenant = cfg.Tenant
	if err := cast.Request(s.t.Context(), req); err != nil {
		s.t.Fatalf("sagatest: %v", err)
	}
	origin := machine.Origin{ID: nextID(s.t), Ref: req.Ref, Input: req.Input}
	origin.Tenant = req.Tenant
	p := s.enter(cast, origin)
	s.runTo(s.now)
	return p
}

// plays counts the sagas that each running test has played.
var plays = struct {
	sync.Mutex
	by map[tester]int
}{by: map[tester]int{}}

// nextID gives each play keys of its own. They are the same on every run of the
// test, and so is the backoff, which is drawn from them.
func nextID(t tester) string {
	plays.Lock()
	defer plays.Unlock()
	if plays.by[t]++; plays.by[t] == 1 {
		t.Cleanup(func() {
			plays.Lock()
			defer plays.Unlock()
			delete(plays.by, t)
		})
	}
	return idFor(fmt.Sprint(t.Name(), "#", plays.by[t]))
}

// Now returns the time on the virtual clock.
func (p *Player) Now() time.Time { return p.now.Time() }

// Advance moves the clock on by d. Whatever falls due on the way, the last instant
// included, happens at its own time.
func (p *Player) Advance(d time.Duration) {
	p.t.Helper()
	if d < 0 || p.running {
		p.t.Fatalf("sagatest: Advance(%v): the clock only moves forward, and not inside a handler", d)
	}
	p.runTo(p.now.Add(d))
}

// Finish moves the clock on until the saga has ended or time alone would change nothing,
// as when it is stuck, and returns it. Retries are made, and waits expire.
func (p *Player) Finish() *saga.Run {
	p.t.Helper()
	if p.running {
		p.t.Fatalf("sagatest: Finish would wait for the handler that has called it; call it from the test")
	}
	p.runWhile(func(machine.Instant) bool { return !p.state.Status().Finished() })
	p.runTo(p.now)
	return p.Run()
}

// Run returns the saga as it stands.
func (p *Player) Run() *saga.Run { return p.state.Run() }

// Children returns the sagas that this one has started, oldest first. They share its clock.
func (p *Player) Children() []*Player { return slices.Clone(p.children) }

// Child returns the saga that a call started, such as "payout", "record.0.3" or
// "payout:undo". It fails the test if there is none.
func (p *Player) Child(call string) *Player {
	p.t.Helper()
	step, undo := address.SplitCall(call)
	child := p.byID[address.ChildID(address.Key(p.state.ID, step, undo))]
	if child == nil {
		p.t.Fatalf("sagatest: %q has started no child; the calls so far are %v", call, p.calls.Names())
	}
	return child
}
