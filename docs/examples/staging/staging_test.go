package staging_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/docs/examples/staging"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/saga"
)

// calls lists what reached the services, by the order's ref.
type calls struct {
	mu    sync.Mutex
	byRef map[string][]string
}

func (c *calls) add(ref, call string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byRef[ref] = append(c.byRef[ref], call)
}

func (c *calls) services() staging.Services {
	do := func(_ context.Context, call saga.Call[staging.Order]) (string, error) {
		c.add(call.Ref, call.Step)
		return call.Key, nil
	}
	undo := func(_ context.Context, u saga.Undo[staging.Order, string]) error {
		c.add(u.Ref, "undo-"+u.Step)
		return nil
	}
	return staging.Services{Reserve: do, Authorize: do, Capture: do, Ship: do, Release: undo, Void: undo}
}

func drill(t *testing.T, def *saga.Definition[staging.Order], check func(*saga.Run) error) error {
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	return staging.Drill(t.Context(), client, def, "1", staging.Order{SKU: "test", Cents: 100}, check)
}

func pass(*saga.Run) error { return nil }

func TestTheDrillFailsAtEachStepInTurn(t *testing.T) {
	t.Parallel()
	c := &calls{byRef: map[string][]string{}}
	var seen []string
	require.NoError(t, drill(t, staging.Checkout(c.services(), true), func(run *saga.Run) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		seen = append(seen, run.Ref+": "+strings.Join(c.byRef[run.Ref], " "))
		if run.Status == saga.Completed {
			require.Equal(t, 2, run.Steps[3].Attempts)
		}
		return nil
	}))
	require.Equal(t, []string{
		"drill-1-reserve: ",
		"drill-1-authorize: reserve undo-reserve",
		"drill-1-capture: reserve authorize undo-authorize undo-reserve",
		"drill-1-ship: reserve authorize capture ship",
	}, seen)
}

func TestTheDrillFindsAnUndoThatTheServiceRefuses(t *testing.T) {
	t.Parallel()
	services := (&calls{byRef: map[string][]string{}}).services()
	services.Void = func(context.Context, saga.Undo[staging.Order, string]) error {
		return saga.Fail(errors.New("this key may not void"))
	}
	require.ErrorContains(t, drill(t, staging.Checkout(services, true), pass), "stuck at authorize")
}

func TestFailAtIsIgnoredUnlessDrillsAreOn(t *testing.T) {
	t.Parallel()
	services := (&calls{byRef: map[string][]string{}}).services()
	require.ErrorContains(t, drill(t, staging.Checkout(services, false), pass), "turn drills on")
}
