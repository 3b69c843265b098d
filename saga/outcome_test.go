package saga_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

func TestOnlyAMarkedErrorIsAnythingButUnknown(t *testing.T) {
	cause := errors.New("cause")
	refused := saga.Answer{Outcome: saga.OutcomeFailed, Code: saga.CodeRefused}
	unknown := saga.Answer{Outcome: saga.OutcomeUnknown}
	unconfirmed := saga.Answer{Outcome: saga.OutcomeUnknown, Code: "declined"}
	plumbing.Of(&unconfirmed).Unconfirmed = true
	for name, c := range map[string]struct {
		err  error
		want saga.Answer
	}{
		"plain":                {cause, unknown},
		"timeout":              {context.DeadlineExceeded, unknown},
		"fail":                 {saga.Fail(cause), refused},
		"fail of nil":          {saga.Fail(nil), refused},
		"empty code":           {saga.FailCode("", cause), refused},
		"wrapped":              {fmt.Errorf("paying: %w", saga.FailCode("declined", cause)), saga.Answer{Outcome: saga.OutcomeFailed, Code: "declined"}},
		"flattened":            {errors.New(saga.Fail(cause).Error()), unknown},
		"outermost wins":       {saga.NoEffect(saga.Fail(cause)), saga.Answer{Outcome: saga.OutcomeNoEffect}},
		"wait alone":           {saga.RetryAfter(nil, time.Second), saga.Answer{Outcome: saga.OutcomeUnknown, Wait: time.Second}},
		"wait keeps the sense": {saga.RetryAfter(saga.NoEffect(saga.RetryAfter(cause, 9)), 2), saga.Answer{Outcome: saga.OutcomeNoEffect, Wait: 9}},
		"pending":              {saga.Pending(time.Hour), saga.Answer{Outcome: saga.OutcomePending, Wait: time.Hour}},
		"postponed":            {saga.Postpone(cause, 3), saga.Answer{Outcome: saga.OutcomePostponed, Wait: 3}},
		"joined, agreeing":     {errors.Join(saga.Fail(cause), saga.Fail(cause)), refused},
		"joined, disagreeing":  {errors.Join(saga.Fail(cause), cause, saga.Fail(cause)), unknown},
		"unconfirmed":          {saga.Unconfirmed("declined", cause), unconfirmed},
		"unconfirmed, joined":  {errors.Join(saga.Unconfirmed("declined", cause), cause), unknown},
		"two wrapped":          {fmt.Errorf("%w, %w", cause, saga.Fail(cause)), unknown},
	} {
		c.want.Message = c.err.Error()
		require.Equal(t, c.want, saga.AnswerOf(c.err), name)
	}
	require.Equal(t, saga.Answer{Outcome: saga.OutcomeDone}, saga.AnswerOf(nil))
	require.ErrorIs(t, saga.RetryAfter(saga.Fail(cause), 1), cause)
}

func TestOnlyACompletedRunHasNoError(t *testing.T) {
	require.NoError(t, (&saga.Run{Status: saga.Completed}).Err())
	for _, status := range []saga.Status{saga.Running, saga.Compensating, saga.Stuck, saga.Compensated, saga.Abandoned} {
		require.EqualError(t, (&saga.Run{ID: "id", Status: status}).Err(), "saga id is "+string(status))
	}
	run := saga.Run{ID: "id", Status: saga.Stuck, Cause: &saga.Cause{Step: "pay", Code: saga.CodeInDoubt, Message: "timed out"}}
	require.EqualError(t, run.Err(), "saga id is stuck at pay (in_doubt): timed out")
}
