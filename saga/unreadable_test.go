package saga_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/saga"
)

type panickyError struct{}

func (e panickyError) Error() string { panic(e) }

type circularError struct{}

func (circularError) Error() string   { return "round and round" }
func (e circularError) Unwrap() error { return e }

func TestAnErrorThatCannotBeReadIsUnknown(t *testing.T) {
	var none *fs.PathError
	for want, errs := range map[string][]error{
		"nil *fs.PathError": {none, fmt.Errorf("wrapped: %w", none), saga.Fail(none), errors.Join(saga.Fail(nil), none)},
		"panickyError":      {panickyError{}, saga.NoEffect(panickyError{})},
		"without end":       {circularError{}},
	} {
		for _, err := range errs {
			answer := saga.AnswerOf(err)
			require.Equal(t, saga.OutcomeUnknown, answer.Outcome, want)
			require.Contains(t, answer.Message, want)
		}
	}
}

func TestAHandlerThatPanicsWithAnUnprintableValueIsUnknown(t *testing.T) {
	def := saga.Define("s", 1, saga.Pivot("a", func(context.Context, saga.Call[int]) (int, error) { panic(panickyError{}) }))
	answer := <-def.Invoke(t.Context(), saga.Invocation{Op: saga.OpDo, Step: "a", Input: []byte("1")})
	require.Equal(t, saga.OutcomeUnknown, answer.Outcome)
	require.Contains(t, answer.Message, "panickyError")
}
