// Package busytest has a saga that keeps changing while some of it is stuck, for the tests of each door.
package busytest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// Saga is past its pivot, with parcel.0 and parcel.1 stuck, parcel.2 retrying for
// ever, and a refund to come whose condition has not been asked.
type Saga struct {
	ID     string
	t      *testing.T
	client *jobs.Client
}

// Start runs one such saga, named busy, with the ref busy-1. A stuck parcel succeeds when it is retried.
func Start(t *testing.T, pool *pgxpool.Pool) *Saga {
	t.Helper()
	var mended atomic.Bool
	nothing := func(context.Context, saga.Call[int]) (int, error) { return 1, nil }
	parcel := saga.Retriable("parcel", func(_ context.Context, c saga.Call[int]) (int, error) {
		switch {
		case c.Input == 2:
			return 0, saga.Pending(50 * time.Millisecond)
		case !mended.Load():
			return 0, errors.New("the carrier gave no answer")
		}
		return 1, nil
	}).Retry(saga.Policy{MaxAttempts: 2, Initial: time.Millisecond, Max: time.Millisecond})
	def := saga.Define("busy", 1, saga.Pivot("charge", nothing),
		saga.ForEach("parcels", func(saga.Call[int]) []int { return []int{0, 1, 2} }, parcel),
		saga.Retriable("refund", nothing).When(func(saga.Call[int]) bool { return false }))
	s := &Saga{t: t, client: clienttest.Start(t, pool, clienttest.Sagas(def))}
	s.ID = clienttest.Enqueue(t, s.client, def.Request("busy-1", 0))
	s.Until("parcel.0", saga.StepStuck)
	s.Until("parcel.1", saga.StepStuck)
	mended.Store(true)
	return s
}

// Until returns the saga once a step is in a state.
func (s *Saga) Until(stepID string, state saga.StepState) *saga.Run {
	s.t.Helper()
	return clienttest.Until(s.t, s.client, s.ID, fmt.Sprint(stepID, " is ", state), func(run *saga.Run) bool {
		return slices.ContainsFunc(run.Steps, func(step saga.StepRun) bool { return step.ID == stepID && step.State == state })
	})
}

// MoveOn returns the saga's revision, once a later one has replaced it.
func (s *Saga) MoveOn() int64 {
	s.t.Helper()
	seen := s.Until("charge", saga.StepDone).Revision
	clienttest.Until(s.t, s.client, s.ID, "the saga changes", func(run *saga.Run) bool { return run.Revision > seen })
	return seen
}
