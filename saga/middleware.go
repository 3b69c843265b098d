package saga

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/oxbow/oxbow/internal/plumbing"
)

var errCalledTwice = errors.New("saga: a middleware called next twice, or after it had returned; a handler runs once for each attempt")

// through runs a handler inside the client's middleware. That may refuse to call
// it, but cannot change what a call that was made came to.
func (s *scope) through(ctx context.Context, run func(context.Context, *scope) Answer) Answer {
	around := s.loan().Around
	if around == nil {
		return s.withChild(run(ctx, s))
	}
	var spent, panicked atomic.Bool
	answers := make(chan Answer, 1)
	err := around(ctx, func(ctx context.Context) error {
		if spent.Swap(true) {
			return errCalledTwice
		}
		defer func() { panicked.Store(len(answers) == 0) }()
		answer := s.withChild(run(context.WithValue(ctx, scopeKey{}, s), s))
		if answers <- answer; answer.Child != nil {
			return nil
		}
		return s.err
	})
	if !spent.Swap(true) {
		return uncalled(err)
	}
	select {
	case answer := <-answers:
		return answer
	default: // it panicked and was recovered, or was left running
		answer := Answer{Outcome: OutcomeUnknown, Message: "the handler did not return to its middleware"}
		plumbing.Of(&answer).Panicked = panicked.Load()
		if err != nil {
			answer.Message = AnswerOf(err).Message
		}
		return answer
	}
}

// uncalled is the answer of a middleware that kept the handler from running. It
// says nothing of earlier attempts, so it is never a refusal.
func uncalled(err error) Answer {
	if err == nil {
		return Answer{Outcome: OutcomeBroken, Message: "a middleware returned nil without calling the handler; call next, or return an error"}
	}
	given := AnswerOf(err)
	answer := Answer{Outcome: OutcomeNoEffect, Message: given.Message, Wait: given.Wait}
	if given.Outcome == OutcomePostponed {
		answer.Outcome = OutcomePostponed
	}
	return answer
}
