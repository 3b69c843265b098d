package saga

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/internal/usercode"
)

// Outcome is what one call says about its effect.
type Outcome string

// The outcomes of a call.
const (
	OutcomeDone      Outcome = "done"      // a nil error
	OutcomeFailed    Outcome = "failed"    // [Fail] or [FailCode]
	OutcomeUnknown   Outcome = "unknown"   // any other error, a timeout or a panic
	OutcomeNoEffect  Outcome = "no_effect" // [NoEffect]
	OutcomePending   Outcome = "pending"   // [Pending] or [Accepted]
	OutcomePostponed Outcome = "postponed" // [Postpone]
	OutcomeNothing   Outcome = "nothing"   // a probe found no effect, or a condition was false
	OutcomeBroken    Outcome = "broken"    // a value could not be encoded or decoded; the saga is parked
)

// Answer is a handler's result as data.
type Answer struct {
	Outcome Outcome
	Output  json.RawMessage
	Code    string
	Message string
	// Wait is the least time before the next call.
	Wait time.Duration
	// Child is the saga that a pending call asks for. Output is then its input.
	Child Named

	marks
}

type marks = plumbing.Hidden[plumbing.Marks]

// Fail reports a definite refusal: nothing sent under this key had an effect.
// Up to and including the pivot it rolls the saga back.
func Fail(err error) error { return FailCode(CodeRefused, err) }

// FailCode is [Fail] with a code for [Cause.Code].
func FailCode(code string, err error) error {
	return &marked{err: orText(err, "refused"), outcome: OutcomeFailed, code: cmp.Or(code, CodeRefused)}
}

// Unconfirmed is [FailCode] for a refusal that may speak for this attempt alone,
// as "already captured" does. On a step in doubt it counts only once the step's
// probe has found nothing, and the unanswered attempt has had time to land. With no probe, and for an undo, it is then unknown.
func Unconfirmed(code string, err error) error {
	return &marked{err: orText(err, "refused"), outcome: OutcomeUnknown, code: cmp.Or(code, CodeRefused), marks: plumbing.Marks{Unconfirmed: true}}
}

// NoEffect reports that this attempt did nothing: no connection, a 401, a 429.
// The step is tried again, and doubt from earlier attempts stands.
func NoEffect(err error) error {
	return &marked{err: orText(err, "had no effect"), outcome: OutcomeNoEffect}
}

// Postpone is [NoEffect] for trouble that is no fault of the step, such as an
// exhausted connection pool. It waits d and spends no attempt, so a step that
// is always postponed becomes overdue, and only the saga's deadline ends it.
func Postpone(err error, d time.Duration) error {
	return &marked{err: orText(err, "postponed"), outcome: OutcomePostponed, wait: d}
}

// RetryAfter makes the next attempt wait at least d. It leaves the meaning of
// err as it is.
func RetryAfter(err error, d time.Duration) error {
	return &marked{err: orText(err, "retry later"), wait: d}
}

// Pending reports that the call was accepted and will be answered later, by
// Settle or by the step's probe. After recheck the step is probed or, if it has
// no probe, sent again. It spends no attempt.
func Pending(recheck time.Duration) error {
	return &marked{err: errors.New("accepted, awaiting its answer"), outcome: OutcomePending, wait: recheck}
}

// Accepted is [Pending] for a service that may take a repeat for a new request.
// Only an operator sends the call again. It waits for Settle or for its probe,
// which runs after each recheck, until the step's Deadline or KeyTTL has passed,
// and for 30 days at most.
func Accepted(recheck time.Duration) error {
	return &marked{err: errors.New("accepted, awaiting its answer"), outcome: OutcomePending, wait: recheck, marks: plumbing.Marks{Accepted: true}}
}

// AnswerOf says what a handler's error means. It sees through wrapping, and the
// outermost mark wins. Joined errors that disagree are unknown, and so is an error
// whose methods panic, as those of a nil pointer do.
func AnswerOf(err error) Answer {
	if err == nil {
		return Answer{Outcome: OutcomeDone}
	}
	err = usercode.Error(err)
	answer := classify(err)
	answer.Message = err.Error()
	return answer
}

func classify(err error) Answer {
	switch e := err.(type) { //nolint:errorlint // walks the chain itself: errors.As would pick one branch of a join
	case *marked:
		answer := classify(e.err)
		answer.Wait = max(answer.Wait, e.wait)
		if e.outcome != "" {
			answer.Outcome, answer.Code, *plumbing.Of(&answer) = e.outcome, e.code, e.marks
		}
		return answer
	case interface{ Unwrap() error }:
		return classify(e.Unwrap())
	case interface{ Unwrap() []error }:
		joined := Answer{Outcome: OutcomeUnknown}
		for i, part := range e.Unwrap() {
			answer := classify(part)
			all, one := plumbing.Of(&joined), plumbing.Get(answer)
			if i == 0 {
				joined = answer
			} else if answer.Outcome != joined.Outcome || one.Unconfirmed != all.Unconfirmed {
				joined.Outcome, joined.Code, all.Unconfirmed = OutcomeUnknown, "", false
			}
			joined.Wait, all.Accepted = max(joined.Wait, answer.Wait), all.Accepted || one.Accepted
		}
		return joined
	}
	return Answer{Outcome: OutcomeUnknown}
}

type marked struct {
	err     error
	outcome Outcome
	code    string
	wait    time.Duration
	marks   plumbing.Marks
}

func (m *marked) Error() string { return m.err.Error() }
func (m *marked) Unwrap() error { return m.err }

func orText(err error, text string) error {
	if err == nil {
		return errors.New(text)
	}
	return err
}
