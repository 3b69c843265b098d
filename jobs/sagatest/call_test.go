package sagatest_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/jobs/sagatest"
	"github.com/oxbow/oxbow/saga"
)

func invoice() *saga.Definition[Order] {
	quote := saga.NoUndo("quote", func(context.Context, saga.Call[Order]) (int, error) { return 0, nil })
	return saga.Define("invoice", 1, quote, saga.Pivot("total", func(_ context.Context, c saga.Call[Order]) (int, error) {
		return quote.Output(c) * c.Input.Units, nil
	}))
}

func TestCallGivesAHandlerEarlierOutputs(t *testing.T) {
	t.Setenv("DATABASE_URL", "not a database")
	answer := sagatest.Call(t, invoice(), sagatest.Handler{
		Step:    "total",
		Input:   Order{Units: 2},
		Outputs: map[string]any{"quote": 250},
	})
	require.Equal(t, 500, sagatest.Output[int](t, answer))
}

func TestCallReachesEveryFunctionUnderOneKey(t *testing.T) {
	t.Parallel()
	booked, told := newLedger(), newLedger()
	call := func(h sagatest.Handler) saga.Answer { return sagatest.Call(t, trip(booked, told), h) }

	require.Equal(t, saga.OutcomeNothing, call(sagatest.Handler{Step: "flight", Op: saga.OpProbe}).Outcome)
	call(sagatest.Handler{Step: "flight"})
	require.Equal(t, 1, sagatest.Output[int](t, call(sagatest.Handler{Step: "flight", Op: saga.OpProbe})))
	call(sagatest.Handler{Step: "flight", Op: saga.OpUndoByKey})
	require.Equal(t, saga.OutcomeFailed, call(sagatest.Handler{Step: "flight"}).Outcome)

	call(sagatest.Handler{Step: "ticket.2", Input: "c", SagaID: "id"})
	require.Equal(t, map[string]int{"id:ticket.2": 1}, booked.entries)
	call(sagatest.Handler{Step: "ticket.2", Op: saga.OpUndo, SagaID: "id", Outputs: map[string]any{"ticket.2": 1}})
	require.Empty(t, booked.entries)

	list := call(sagatest.Handler{Step: "tickets", Input: Trip{Passengers: []string{"a"}}})
	require.Equal(t, []string{"a"}, sagatest.Output[[]string](t, list))
	require.Equal(t, saga.OutcomeNothing, call(sagatest.Handler{Step: "car", Op: saga.OpWhen}).Outcome)
	require.Equal(t, saga.CodeRejected, call(sagatest.Handler{Step: "approve", Outputs: map[string]any{"approve": false}}).Code)
	call(sagatest.Handler{Step: saga.FinallyStep, SagaID: "id", Status: saga.Abandoned})
	require.Equal(t, map[string]int{"id:finallyabandoned": 1}, told.entries)
}

func TestCallReachesConditionsAndDroppedParts(t *testing.T) {
	t.Parallel()
	page := booking[int](newLedger(), "page")
	extra := saga.Try("extra", booking[int](newLedger(), "a"))
	def := saga.Define("s", 1,
		saga.Repeat("pages", 9, func(c saga.Call[int]) bool { return page.Output(c) > 0 }, page),
		saga.ForEach("each", three, extra, saga.If("lost", func(c saga.Call[int]) bool { return extra.Dropped(c) != nil && saga.InputOf[int](c) == 7 }, booking[int](newLedger(), "b"))))
	holds := func(h sagatest.Handler) bool { return sagatest.Call(t, def, h).Outcome == saga.OutcomeDone }
	pages, dropped := map[string]any{"page.0": 1, "page.1": 0}, []saga.DroppedPart{{ID: "extra.1"}}
	require.True(t, holds(sagatest.Handler{Step: "pages.0", Outputs: pages}))
	require.False(t, holds(sagatest.Handler{Step: "pages.1", Outputs: pages}))
	require.True(t, holds(sagatest.Handler{Step: "lost.1", Input: 1, SagaInput: 7, Dropped: dropped}))
	require.False(t, holds(sagatest.Handler{Step: "lost.0", Input: 0, SagaInput: 7, Dropped: dropped}))
}

// fatal turns a test's Fatalf into a panic with its message.
type fatal struct{ testing.TB }

func (fatal) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

func TestCallRefusesWhatDoesNotFitTheSaga(t *testing.T) {
	t.Parallel()
	refusal := func(def saga.Runnable, h sagatest.Handler) (message any) {
		defer func() { message = recover() }()
		sagatest.Output[string](fatal{t}, sagatest.Call(fatal{t}, def, h))
		return ""
	}
	for want, h := range map[string]sagatest.Handler{
		`has no step "totl"`:            {Step: "totl"},
		"has no undo function":          {Step: "total", Op: saga.OpUndo},
		"Handler.Input does not fit":    {Step: "quote", Input: "two"},
		"does not fit that step's":      {Step: "total", Outputs: map[string]any{"quote": "much"}},
		"one index for each fan-out":    {Step: "total", Outputs: map[string]any{"quote.0": 1}},
		`park the saga: Output of step`: {Step: "total"},
		"does not decode as string":     {Step: "quote"},
	} {
		require.Contains(t, refusal(invoice(), h), want)
	}
	require.Contains(t, refusal(checkout(newShop()), sagatest.Handler{Step: "reserve", Op: saga.OpUndo}), "needs that step's own value")
}
