package web_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// script says, by a call's name such as "label.1" or "hold.1:undo", how it goes wrong.
type script map[string]string

func (s script) answer(key, sagaID string) error {
	switch how := s[key[len(sagaID)+1:]]; how {
	case "":
		return nil
	case "silent":
		return errors.New("504 Gateway Timeout")
	default:
		return saga.FailCode(how, errors.New("the service said <b>no</b>"))
	}
}

func scripted(_ context.Context, c saga.Call[script]) (string, error) {
	return "ok", c.Input.answer(c.Key, c.SagaID)
}

func unscripted(_ context.Context, u saga.Undo[script, string]) error {
	return u.Input.answer(u.Key, u.SagaID)
}

// market runs sagas with parts, branches, rounds, reminders and children.
type market struct {
	*testing.T
	client                                 *jobs.Client
	basket, renewal, review, payout, month *saga.Definition[script]
}

func newMarket(t *testing.T) *market {
	once := saga.Policy{MaxAttempts: 1}
	step := func(name string) *saga.Step[script, string] {
		return saga.Compensatable(name, scripted, unscripted).Retry(once)
	}
	pivot := func(name string) *saga.Step[script, string] {
		return saga.Pivot(name, scripted).Retry(once).Timeout(time.Minute)
	}
	three := func(c saga.Call[script]) []script { return slices.Repeat([]script{c.Input}, 3) }
	same := func(c saga.Call[script]) script { return c.Input }

	m := &market{T: t}
	m.basket = saga.Define("basket", 1,
		saga.ForEach("sellers", three, saga.Try("supply", step("hold"), step("label"))),
		saga.Try("pay", pivot("card")).Else(pivot("bank")),
		saga.ForEach("parcels", three, saga.Try("deliver", step("book"), pivot("dispatch")).Else(saga.Retriable("refund", scripted).Retry(once))))
	m.renewal = saga.Define("renewal", 1,
		saga.Await[script, bool]("objection", time.Millisecond, nil).Default(false),
		saga.Try("collect", pivot("charge")).Again(time.Millisecond, 48*time.Hour, 96*time.Hour).OrFail())
	approve := saga.Await[script, approval]("approve", 72*time.Hour, nil).Remind(24*time.Hour, saga.NoUndo("nudge", scripted))
	m.review = saga.Define("review", 1,
		saga.If("small", func(c saga.Call[script]) bool { return c.Input["size"] == "small" }, step("wave")).
			Else(saga.Repeat("drafts", 2, func(c saga.Call[script]) bool { return !approve.Output(c).Approved }, step("draft"), approve)))
	m.payout = saga.Define("payout", 1, pivot("transfer"))
	m.month = saga.Define("month", 1, step("close"), saga.Pivot("settle", saga.Child[script, script, string](m.payout, same, nil)))
	m.client = ct.Start(t, ct.Pool(t), ct.Sagas(m.basket, m.renewal, m.review, m.payout, m.month))
	return m
}

// reaches waits until each step, given with its state in pairs, is in that state.
func (m *market) reaches(id string, pairs ...string) *saga.Run {
	m.Helper()
	return ct.Until(m, m.client, id, "the saga comes to rest", func(run *saga.Run) bool {
		for pair := range slices.Chunk(pairs, 2) {
			if !slices.ContainsFunc(run.Steps, func(step saga.StepRun) bool { return step.ID == pair[0] && string(step.State) == pair[1] }) {
				return false
			}
		}
		return true
	})
}

// start enqueues a saga, and returns its ID once it reaches the pairs.
func (m *market) start(def *saga.Definition[script], ref string, s script, pairs ...string) string {
	m.Helper()
	return m.reaches(ct.Enqueue(m, m.client, def.Request(ref, s)), pairs...).ID
}

func (m *market) silentCard() string {
	return m.start(m.basket, "basket-1", script{"label.1": "closed", "card": "silent"}, "card", "stuck")
}

func (m *market) stuckAfterThePivot() string {
	return m.start(m.basket, "basket-2", script{"card": "declined", "dispatch.0": "damaged", "dispatch.1": "damaged", "book.1:undo": "left", "dispatch.2": "silent"},
		"refund.0", "done", "book.1", "stuck", "dispatch.2", "stuck")
}

func (m *market) dunning() string {
	return m.start(m.renewal, "renewal-1", script{"charge.0": "declined", "charge.1": "no_funds"}, "charge.1", "failed", "collect", "waiting")
}

func (m *market) inReview() string {
	return m.start(m.review, "review-1", script{}, "approve.0", "waiting")
}

// stuckChild returns a parent that only waits, and its child.
func (m *market) stuckChild() (parent, child string) {
	run := m.reaches(ct.Enqueue(m, m.client, m.month.Request("month-1", script{"transfer": "silent"})), "settle", "waiting")
	return run.ID, ct.Wait(m, m.client, run.Steps[1].Child, saga.Stuck).ID
}
