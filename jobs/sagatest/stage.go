package sagatest

import (
	"cmp"
	"container/heap"
	"context"
	"fmt"
	"io"
	"os"
	"testing"
	"time"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobconfig"
	"github.com/oxbow/oxbow/saga"
)

// mostCues bounds one move of the clock, so that a step which never answers fails its test.
var mostCues = 1_000_000

// stage is the clock and the job table of a played saga and its descendants.
type stage struct {
	t          tester
	cfg        jobconfig.Config
	start, now machine.Instant
	cues       cues
	lastID     int64
	// running is set while cues are being run, and so inside handlers.
	running bool

	casts   map[saga.Runnable]*cast
	players []*Player
	byID    map[string]*Player
	locks   lockTable
	story   []string
}

// cast is a definition's code, and the checks that the engine makes for it.
type cast struct {
	code saga.Runnable
	engine.Checks
}

func newStage(t testing.TB, cfg PlayConfig) *stage {
	now := machine.At(cmp.Or(cfg.Start, time.Now()))
	s := &stage{
		t: t, cfg: jobconfig.Config{Limits: cfg.Limits, Middleware: cfg.Middleware}, start: now, now: now,
		casts: map[saga.Runnable]*cast{}, byID: map[string]*Player{}, locks: lockTable{lines: map[string][]*Player{}, asked: map[*Player][]string{}},
	}
	if t == nil {
		s.t = noTest{}
		return s
	}
	t.Cleanup(func() {
		if t.Failed() && len(s.story) > 0 {
			writeList(t.Output(), "The story of the played saga:", s.story)
		}
	})
	return s
}

func (s *stage) castOf(code saga.Runnable) (*cast, error) {
	if s.casts[code] == nil {
		checks, err := engine.ChecksOf(code, s.cfg)
		if err != nil {
			return nil, err
		}
		s.casts[code] = &cast{code, checks}
	}
	return s.casts[code], nil
}

func (s *stage) newID() int64 {
	s.lastID++
	return s.lastID
}

// cue is something to do at a time, if it is still wanted then.
type cue struct {
	due    machine.Instant
	order  int64
	wanted func() bool
	do     func()
}

func (s *stage) at(due machine.Instant, wanted func() bool, do func()) {
	heap.Push(&s.cues, cue{max(due, s.now), s.newID(), wanted, do})
}

// runTo runs what is due until a time. Inside a handler that is left to the run under way.
func (s *stage) runTo(end machine.Instant) {
	s.t.Helper()
	if s.running {
		return
	}
	s.runWhile(func(due machine.Instant) bool { return due <= end })
	s.now = end
}

func (s *stage) runWhile(more func(due machine.Instant) bool) {
	s.t.Helper()
	s.running = true
	defer func() { s.running = false }()
	for ran := 0; len(s.cues) > 0 && more(s.cues[0].due); {
		next := heap.Pop(&s.cues).(cue)
		if !next.wanted() {
			continue
		}
		if ran++; ran > mostCues {
			s.t.Fatalf("sagatest: the saga is still busy after %d jobs; if a step always returns saga.Pending or saga.Postpone, Advance by less and then answer it", mostCues)
		}
		s.now = next.due
		next.do()
	}
}

// elapsed spells a virtual time in days, where time.Duration has only hours.
func elapsed(d time.Duration) string {
	const day = 24 * time.Hour
	switch days, rest := d/day, (d % day).Round(time.Millisecond); {
	case days == 0:
		return "+" + rest.String()
	case rest == 0:
		return fmt.Sprintf("+%dd", days)
	default:
		return fmt.Sprintf("+%dd%v", days, rest)
	}
}

// cues is a heap, earliest first.
type cues []cue

func (c cues) Len() int      { return len(c) }
func (c cues) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c *cues) Push(x any)   { *c = append(*c, x.(cue)) }

func (c cues) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(c[i].due, c[j].due), cmp.Compare(c[i].order, c[j].order)) < 0
}

func (c *cues) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}

// tester is what a play needs of its test.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Name() string
	Cleanup(func())
	Context() context.Context
	Output() io.Writer
}

// noTest stands in for the test that an example does not have.
type noTest struct{}

func (noTest) Helper()                           {}
func (noTest) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (noTest) Name() string                      { return "" }
func (noTest) Cleanup(func())                    {}
func (noTest) Context() context.Context          { return context.Background() }
func (noTest) Output() io.Writer                 { return os.Stderr }
