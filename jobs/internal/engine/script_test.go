package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/internal/testkit/transcript"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobconfig"
	"github.com/oxbow/oxbow/migrations"
	"github.com/oxbow/oxbow/saga"
)

// TestInterleavings plays the files in testdata, whose README gives the commands.
func TestInterleavings(t *testing.T) {
	transcript.Run(t, func(t *testing.T, opening transcript.Command) transcript.Player {
		return newStage(t, opening).perform
	})
}

// stage is one saga, its database and the workers that a script names.
type stage struct {
	t       *testing.T
	pool    *pgxpool.Pool
	steps   []transcript.Command
	client  *engine.Engine
	workers map[string]*actor
	id      string
	// calls holds those that the script has yet to expect, and told is how much of the history it has seen.
	calls chan *call
	told  int
}

type actor struct {
	*engine.Engine
	wire *pgtest.Wire
	call *call
}

// call is a handler that waits for the script to answer, whatever becomes of its context.
type call struct {
	worker, name string
	saga.Call[int]
	answer chan error
}

func newStage(t *testing.T, opening transcript.Command) *stage {
	s := &stage{t: t, pool: pgtest.Pool(t), steps: opening.Block, workers: map[string]*actor{}, calls: make(chan *call, 100)}
	require.NoError(t, migrations.Up(t.Context(), s.pool, migrations.Config{}))
	s.client = s.engine("client", s.pool)
	t.Cleanup(func() { require.Empty(t, s.calls, "a call was made that the script did not expect") })
	return s
}

func (s *stage) engine(name string, pool *pgxpool.Pool) *engine.Engine {
	e, err := engine.New(pool, engine.Config{
		Config: jobconfig.Config{Sagas: []saga.Runnable{s.definition(name)}, Logger: slog.New(slog.DiscardHandler)},
		Timing: plumbing.Timing{Lease: 2 * time.Second},
	})
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = e.Stop(s.t.Context()) }) // that context has ended, so calls are cancelled
	return e
}

func (s *stage) definition(worker string) *saga.Definition[int] {
	handle := func(name string, c saga.Call[int]) error {
		made := &call{worker, name, c, make(chan error, 1)}
		s.calls <- made
		select {
		case err := <-made.answer:
			return err
		case <-s.t.Context().Done():
			return errors.New("the test is over")
		}
	}
	do := func(_ context.Context, c saga.Call[int]) (string, error) { return c.Step, handle(c.Step, c) }
	undo := func(_ context.Context, u saga.Undo[int, string]) error { return handle(u.Step+":undo", u.Call) }
	var nodes []saga.Node[int]
	for _, line := range s.steps {
		step := saga.Compensatable(line.Word(1), do, undo)
		if line.Word(0) == "pivot" {
			step = saga.Pivot(line.Word(1), do)
		}
		nodes = append(nodes, step.Timeout(time.Hour).Retry(saga.Policy{MaxAttempts: line.Number("attempts", 20), Max: time.Millisecond}))
	}
	return saga.Define("story", 1, nodes...)
}

func (s *stage) perform(cmd transcript.Command) []string {
	ctx, t, name := s.t.Context(), cmd.T, cmd.Word(1)
	switch w := s.workers[name]; cmd.Word(0) {
	case "start":
		pool, wire := pgtest.Wired(s.t, s.pool)
		s.workers[name] = &actor{Engine: s.engine(name, pool), wire: wire}
		require.NoError(t, s.workers[name].Start(ctx))
	case "kill":
		w.Kill()
	case "stop":
		ended, end := context.WithCancel(ctx)
		end()
		return []string{fmt.Sprint(w.Stop(ended))}
	case "lose_request":
		w.wire.CutBefore.Store(new(cmd.Word(2)))
	case "lose_reply":
		w.wire.Sever.Store(cmd.Has("for_good"))
		w.wire.CutAfter.Store(new(cmd.Word(2)))
	case "enqueue":
		return s.enqueue(w)
	case "expect":
		return s.expect(t)
	case "answer":
		trapped := w.wire.CutBefore.Load() != nil || w.wire.CutAfter.Load() != nil
		w.call.answer <- map[string]error{"failed": saga.Fail(nil), "unknown": errors.New("no reply")}[cmd.Word(2)]
		pgtest.Eventually(s.t, "the fault strikes", func() bool { return !trapped || w.wire.Cuts.Load() > 0 })
	case "cancel":
		result, err := s.client.Cancel(ctx, s.id, nil, "not wanted")
		require.NoError(t, err)
		return []string{string(result)}
	case "until":
		return s.until(t, name)
	default:
		require.FailNow(t, "unknown command", cmd.Word(0))
	}
	return nil
}

func (s *stage) enqueue(through *actor) []string {
	e := s.client
	if through != nil {
		e = through.Engine
	}
	run, err := e.Enqueue(s.t.Context(), saga.Request{Name: "story", Version: 1, Ref: "the-ref", Input: []byte("0")})
	if err != nil {
		return []string{"no answer"}
	}
	s.id = run.ID
	return nil
}

func (s *stage) expect(t require.TestingT) []string {
	pgtest.Eventually(s.t, "a call", func() bool { return len(s.calls) > 0 })
	c := <-s.calls
	require.Equal(t, s.id+":"+c.name, c.Key)
	s.workers[c.worker].call = c
	return []string{transcript.Words(c.worker, "calls", c.name, fmt.Sprint("#", c.Attempt), transcript.When(c.InDoubt, "in doubt"))}
}

// until waits for a kind of entry, and tells the history up to it.
func (s *stage) until(t require.TestingT, kind string) (said []string) {
	var entries []machine.Entry
	var at int
	pgtest.Eventually(s.t, "an entry of kind "+kind, func() bool {
		story, err := s.client.Story(s.t.Context(), s.id)
		require.NoError(t, err)
		entries = nil
		for _, row := range story.Rows {
			entries = append(entries, row.Entries...)
		}
		entries = entries[s.told:]
		at = slices.IndexFunc(entries, func(e machine.Entry) bool { return string(e.Kind) == kind })
		return at >= 0
	})
	s.told += at + 1
	for _, e := range entries[:at+1] {
		said = append(said, transcript.Words(string(e.Kind), string(e.Step), string(e.Op), string(e.Outcome), e.Code))
	}
	return said
}
