package saga_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"math"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// invoke fills in saga "id" and the input 7.
func invoke(t *testing.T, definition saga.Runnable, call saga.Invocation) saga.Answer {
	t.Helper()
	planOf(t, definition)
	call.SagaID = "id"
	if call.Input == nil {
		call.Input = []byte("7")
	}
	return <-definition.Invoke(t.Context(), call)
}

func done(output string) saga.Answer {
	return saga.Answer{Outcome: saga.OutcomeDone, Output: []byte(output)}
}

type nilError struct{ text string }

func (e *nilError) Error() string { return e.text }

func TestAHandlerAlwaysAnswersHoweverItEnds(t *testing.T) {
	for want, handler := range map[string]func() error{
		"panic: oh":           func() error { panic("oh") },
		"panic: refused":      func() error { panic(saga.Fail(nil)) },
		"ended its goroutine": func() error { runtime.Goexit(); return nil },
		"not a nil error":     func() error { return (*nilError)(nil) },
	} {
		step := saga.NoUndo("a", func(context.Context, saga.Call[int]) (int, error) { return 0, handler() })
		answer := invoke(t, of(step), saga.Invocation{Op: saga.OpDo, Step: "a"})
		require.Equal(t, saga.OutcomeUnknown, answer.Outcome, want)
		require.Contains(t, answer.Message, want)
	}
}

func TestAValueThatCannotBeCarriedBreaksTheSaga(t *testing.T) {
	definition := of(hold("a"),
		saga.NoUndo("nan", func(context.Context, saga.Call[int]) (float64, error) { return math.NaN(), nil }),
		saga.NoUndo("raw", func(context.Context, saga.Call[int]) (json.RawMessage, error) { return []byte("\"\xff\""), nil }))
	for want, call := range map[string]saga.Invocation{
		"NaN":                    {Op: saga.OpDo, Step: "nan"},
		"UTF-8":                  {Op: saga.OpDo, Step: "raw"},
		`no step "b"`:            {Op: saga.OpDo, Step: "b"},
		"input does not decode":  {Op: saga.OpDo, Step: "a", Input: []byte(`"7"`)},
		"stored output does not": {Op: saga.OpUndo, Step: "a", Payload: []byte(`{}`)},
		"the output does not":    {Op: plumbing.OpDecode, Step: "a", Payload: []byte(`{}`)},
	} {
		answer := invoke(t, definition, call)
		require.Equal(t, saga.OutcomeBroken, answer.Outcome, want)
		require.Contains(t, answer.Message, want)
	}
}

func TestValuesRoundTripExactly(t *testing.T) {
	type record struct {
		Big  uint64
		At   time.Time
		Blob []byte
		Free any
		Raw  json.RawMessage
	}
	const input = `{"Big":18446744073709551615,"At":"2030-01-31T09:00:00.000000001+05:30","Blob":"AP8=",` +
		`"Free":[9007199254740993,1.10,1e999,"\u0000é😀",null,{}],"Raw":{"z":0.10,"a":[]}}`
	definition := saga.Define("s", 1, saga.NoUndo("a", echo[record]))
	require.Equal(t, done(input), invoke(t, definition, saga.Invocation{Op: saga.OpDo, Step: "a", Input: []byte(input)}))
}

func TestEachFunctionGetsItsKeyAndItsOwnCopies(t *testing.T) {
	var seen []any
	step := saga.Compensatable("a",
		func(ctx context.Context, c saga.Call[int]) (int, error) {
			seen = append(seen, c.Key, c.Token("k"), c.Token("other"))
			saga.Logger(ctx).Info("hello")
			c.Index[0], c.Locks[0].Token = 99, 99
			return 0, nil
		},
		func(_ context.Context, u saga.Undo[int, int]) error {
			seen = append(seen, u.Key, u.ForwardKey, u.Output, u.Token("k"))
			return nil
		},
	).UndoByKey(func(_ context.Context, c saga.Call[int], forwardKey string) error {
		seen = append(seen, c.Key, forwardKey)
		return nil
	})
	var log bytes.Buffer
	call := saga.Invocation{
		Step: "a", Index: []int{3}, Attempt: 2, Payload: []byte("5"),
		Locks: []saga.Lock{{Key: "k", Token: 4}},
	}
	plumbing.Of(&call).Logger = slog.New(slog.NewTextHandler(&log, nil))
	for _, call.Op = range []saga.Op{saga.OpDo, saga.OpUndo, saga.OpUndoByKey} {
		require.Equal(t, saga.OutcomeDone, invoke(t, of(saga.ForEach("each", twice, step)), call).Outcome)
	}
	require.Equal(t, []any{"id:a.3", int64(4), int64(0), "id:a.3:undo", "id:a.3", 5, int64(4), "id:a.3:undo", "id:a.3"}, seen)
	require.Contains(t, log.String(), "saga_id=id saga=s step=a.3 attempt=2")
}

func TestTheOtherFunctionsOfADefinition(t *testing.T) {
	var endings []saga.Status
	definition := of(
		look("plain"), look("found").Probe(func(context.Context, saga.Call[int]) (*int, error) { return new(3), nil }),
		look("absent").Probe(give[int, *int]).When(func(c saga.Call[int]) bool { return c.Input == 0 }),
		saga.ForEach("each", twice, look("b")), saga.ForEach("none", func(saga.Call[int]) []int { return nil }, look("c")),
		saga.Await("wait", time.Hour, func(_ saga.Call[int], yes bool) error {
			if !yes {
				return errors.New("no")
			}
			return nil
		}),
	).Locks(time.Hour, keys).Finally(func(_ context.Context, e saga.Ended[int]) error {
		endings = append(endings, e.Status)
		return nil
	})
	ask := func(op saga.Op, step, payload string) saga.Answer {
		return invoke(t, definition, saga.Invocation{Op: op, Step: step, Payload: []byte(payload), Status: saga.Compensated})
	}
	require.Equal(t, done("3"), ask(saga.OpProbe, "found", ""))
	require.Equal(t, saga.OutcomeNothing, ask(saga.OpProbe, "absent", "").Outcome)
	require.Equal(t, saga.OutcomeNothing, ask(saga.OpWhen, "absent", "").Outcome)
	require.Equal(t, saga.OutcomePostponed, ask(saga.OpProbe, "plain", "").Outcome)
	require.Equal(t, done("[7,7]"), ask(plumbing.OpItems, "each", ""))
	require.Equal(t, done("[]"), ask(plumbing.OpItems, "none", ""))
	require.Equal(t, done(`["k"]`), ask(plumbing.OpLocks, saga.LocksStep, ""))
	require.Equal(t, done("true"), ask(plumbing.OpAccept, "wait", "true"))
	require.Equal(t, saga.Answer{Outcome: saga.OutcomeFailed, Code: saga.CodeRejected, Message: "no"}, ask(plumbing.OpAccept, "wait", "false"))

	require.Equal(t, saga.OutcomeBroken, ask(plumbing.OpDecode, "each", "{}").Outcome)
	require.Equal(t, saga.OutcomeDone, ask(plumbing.OpDecode, saga.FinallyStep, "null").Outcome)
	require.Empty(t, endings, "checking an output must run no handler")
	require.Equal(t, saga.OutcomeDone, ask(saga.OpDo, saga.FinallyStep, "").Outcome)
	require.Equal(t, []saga.Status{saga.Compensated}, endings)
}

var results = map[string]json.RawMessage{
	"top": []byte("1"), "topmost": []byte("2"), "bad": []byte(`"x"`),
	"leg.0": []byte("10"), "leg.2": []byte("12"), "leg.10": []byte("110"),
	"seat.2.0": []byte("20"), "seat.2.1": []byte("21"), "seat.2.10": []byte("210"), "seat.10.0": []byte("100"), "seat.20.0": []byte("200"),
}

// readFrom runs read in the step called at, inside the items given by index.
func readFrom(t *testing.T, at string, index []int, read func(saga.Source) []int) saga.Answer {
	t.Helper()
	reader := func(name string) saga.Node[int] {
		return saga.NoUndo(name, func(_ context.Context, c saga.Call[int]) ([]int, error) { return read(c), nil })
	}
	definition := of(look("top"), look("skipped"), look("bad"),
		saga.ForEach("legs", twice, look("leg"), saga.ForEach("seats", twice, look("seat"), reader("inner")), reader("middle")),
		saga.ForEach("others", twice, reader("beside")), reader("after"))
	call := saga.Invocation{Op: saga.OpDo, Step: at, Index: index}
	plumbing.Of(&call).Results = func(read func(*plumbing.Results)) {
		read(&plumbing.Results{Values: results, Counts: map[string]int{"legs": 21, "seats.2": 11, "seats.10": 1, "seats.20": 1}})
	}
	return invoke(t, definition, call)
}

func TestOutputsAreScopedToTheFanOutsThatBothStepsShare(t *testing.T) {
	for _, c := range []struct {
		at         string
		index      []int
		step, want string
	}{
		{"inner", []int{2, 1}, "top", "[1]"},
		{"inner", []int{2, 1}, "leg", "[12]"},
		{"inner", []int{2, 1}, "seat", "[21]"},
		{"middle", []int{2}, "seat", "[20,21,210]"},
		{"middle", []int{0}, "seat", "null"},
		{"beside", []int{2}, "leg", "[10,12,110]"},
		{"after", nil, "seat", "[20,21,210,100,200]"},
		{"after", nil, "skipped", "null"},
	} {
		require.Equal(t, done(c.want), readFrom(t, c.at, c.index, look(c.step).Outputs), "%+v", c)
	}
}

func TestAskingForAnOutputThatIsNotThereBreaksTheSagaEvenFromAnotherGoroutine(t *testing.T) {
	for step, want := range map[string]string{"skipped": "has 0 results", "leg": "has 3 results", "stranger": "has 0 results", "bad": "does not decode"} {
		answer := readFrom(t, "after", nil, func(src saga.Source) []int {
			var other sync.WaitGroup
			other.Go(func() { look(step).Output(src) })
			other.Wait()
			return nil
		})
		require.Equal(t, saga.OutcomeBroken, answer.Outcome)
		require.Contains(t, answer.Message, want)
	}
}

func TestOutputsOfARun(t *testing.T) {
	run := &saga.Run{Outputs: results}
	require.Equal(t, 1, look("top").Output(run))
	require.Zero(t, look("skipped").Output(run))
	require.Equal(t, []int{10, 12, 110}, look("leg").Outputs(run))
	require.Empty(t, look("bad").Outputs(run))
}
