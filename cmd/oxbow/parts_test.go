//go:build unix

package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/saga"
)

func silent(context.Context, saga.Call[int]) (int, error) { return 0, errors.New("no answer") }

func declined(context.Context, saga.Call[int]) (int, error) {
	return 0, saga.FailCode("declined", errors.New("no funds "+hostile))
}

func untilWaiting(r rig, id, step string) *saga.Run {
	return ct.Until(r, r.client, id, step+" waits", func(run *saga.Run) bool {
		return slices.ContainsFunc(run.Steps, func(s saga.StepRun) bool { return s.ID == step && s.State == saga.StepWaiting })
	})
}

func TestShowExplainsPartsRoundsAndChildren(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	payout := saga.Define("payout", 1, saga.Try("pay", saga.Pivot("card", silent).Retry(saga.Policy{MaxAttempts: 1})).Else(saga.Pivot("bank", declined)))
	approve := saga.Await[int, bool]("approve", time.Hour, nil)
	month := saga.Define("month", 1,
		saga.Try("extra", saga.NoUndo("gift", declined)),
		saga.Repeat("review", 3, func(c saga.Call[int]) bool { return !approve.Output(c) }, approve),
		saga.Pivot("settle", saga.Child[int, int, int](payout, func(saga.Call[int]) int { return 0 }, nil)))
	id := ct.Enqueue(t, ct.Start(t, r.pool, ct.Sagas(month, payout)), month.Request("may", 0))

	untilWaiting(r, id, "approve.0")
	require.Contains(t, r.run(3, "signal", "may", "approve.1", "true"), "round 1 of review has not begun")
	r.run(0, "signal", "may", "approve.0", "false")
	untilWaiting(r, id, "approve.1")
	shown := r.run(0, "show", "may")
	for _, want := range []string{
		"The part extra was given up at gift because the service refused (declined). The saga went on without it.",
		"review is in round 1 (the 2nd of up to 3).", "asked for another round", "oxbow signal " + id + " approve.1 JSON",
	} {
		require.Contains(t, shown, want)
	}
	require.NotContains(t, shown, id+":review", "a group has no key")

	r.run(0, "signal", "may", "approve.1", "true")
	steps := untilWaiting(r, id, "settle").Steps
	child := ct.Wait(t, r.client, steps[len(steps)-1].Child, saga.Stuck).ID
	require.Contains(t, r.run(0, "show", "may"), "payout, for settle, is stuck: oxbow show "+child)
	shown = r.run(0, "show", child)
	require.Contains(t, shown, "month may is running: oxbow show "+id)
	require.Contains(t, shown, "undoes the part pay, then tries bank")
	require.Contains(t, r.run(0, "resolve", "mark-not-done", "--name", "payout", "--dry-run"), "then tries bank")
}

func TestShowIsBoundedUnlessAskedForAll(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const items = 120
	def := saga.Define("many", 1, saga.Concurrency(items, saga.ForEach("all", func(saga.Call[int]) []int { return make([]int, items) },
		saga.Retriable("send", silent).Retry(saga.Policy{MaxAttempts: 1}))))
	id := ct.Enqueue(t, ct.Start(t, r.pool, ct.Sagas(def)), def.Request("1", 0))
	ct.Until(t, r.client, id, "all are stuck", func(run *saga.Run) bool {
		return len(slices.DeleteFunc(run.Steps, func(s saga.StepRun) bool { return s.State != saga.StepStuck })) == items
	})

	shown := r.run(0, "show", id)
	require.Less(t, strings.Count(shown, "\n"), 350)
	for _, want := range []string{"And 21 less pressing steps", "earlier events", "And 330 more actions on steps", "oxbow resolve abandon"} {
		require.Contains(t, shown, want)
	}
	require.Equal(t, items, strings.Count(r.run(0, "show", id, "--all"), "oxbow resolve retry"))
}
