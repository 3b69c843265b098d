package sagatest_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/jobs/sagatest"
	"github.com/oxbow/oxbow/saga"
)

// standing names the calls whose effects are in the ledger, without their sagas' IDs.
func (l *ledger) standing() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var steps []string
	for key := range maps.Keys(l.entries) {
		_, step, _ := strings.Cut(key, ":")
		steps = append(steps, step)
	}
	slices.Sort(steps)
	return strings.Join(steps, " ")
}

// outcomes runs a matrix, and returns each subtest's ending with the effects that stand.
func outcomes(t *testing.T, cfg sagatest.Config, build func(*ledger) sagatest.Case[int]) map[string]string {
	seen := map[string]string{}
	sagatest.RunWith(t, cfg, func(t *testing.T) sagatest.Case[int] {
		l := newLedger()
		c := build(l)
		c.Check = func(run *saga.Run) { seen[subtest(t)] = strings.TrimSpace(string(run.Status) + " " + l.standing()) }
		c.CheckStuck = c.Check
		return c
	})
	return seen
}

func pivot(l *ledger, name string) *saga.Step[int, int]  { return saga.Pivot(name, adding[int](l)) }
func onward(l *ledger, name string) *saga.Step[int, int] { return saga.Retriable(name, adding[int](l)) }
func same(c saga.Call[int]) int                          { return c.Input }
func three(saga.Call[int]) []int                         { return []int{0, 1, 2} }

func TestRoundsAndElseGetTheirFaults(t *testing.T) {
	t.Parallel()
	seen := outcomes(t, sagatest.Config{Mixes: 8}, func(l *ledger) sagatest.Case[int] {
		pay := saga.Try("pay", booking[int](l, "hold"), pivot(l, "card")).Again(24*time.Hour, 24*time.Hour).Else(pivot(l, "bank"))
		return sagatest.Case[int]{Saga: saga.Define("s", 1, pay).Finally(func(context.Context, saga.Ended[int]) error { return nil })}
	})
	require.Subset(t, seen, map[string]string{
		"no_fault":                    "completed card.0 hold.0",
		"card.0/refused":              "completed card.1 hold.1",
		"card.0/replies_lost":         "completed card.0 hold.0",
		"card.0/down":                 "completed card.1 hold.1",
		"hold.0/cancel":               "compensated",
		"hold.0/after_undo":           "completed card.1 hold.1",
		"hold.0:undo/crash":           "completed card.1 hold.1",
		"hold.2:undo/down":            "completed bank",
		"card.2/reply_lost":           "completed card.2 hold.2",
		"card.2/refused_later":        "completed bank",
		"bank/woken_worker":           "completed bank",
		"bank/refused":                "compensated",
		"finally:rollback/reply_lost": "compensated",
	})
	require.NotContains(t, seen, "card.1/refused")
}

func TestPartsAfterThePivotGetTheirFaults(t *testing.T) {
	t.Parallel()
	seen := outcomes(t, sagatest.Config{Mixes: 8}, func(l *ledger) sagatest.Case[int] {
		book := booking[int](l, "book").UndoByKey(func(_ context.Context, _ saga.Call[int], key string) error { return l.remove(key) })
		return sagatest.Case[int]{Saga: saga.Define("s", 1, pivot(l, "pay"),
			saga.Try("deliver", book, pivot(l, "send")).Else(pivot(l, "refund")),
			saga.Try("must", pivot(l, "tax")).OrFail())}
	})
	require.Subset(t, seen, map[string]string{
		"book/cancel":              "completed book pay send tax",
		"book/overtaken_by_undo":   "completed pay refund tax",
		"book:undo/reply_lost":     "completed pay refund tax",
		"book:undo_by_key/refused": "completed pay refund tax",
		"refund/refused":           "completed pay refund tax",
		"tax/refused":              "stuck book pay send",
	})
}

func TestBranchesRepeatsAndWaitsGetTheirFaults(t *testing.T) {
	t.Parallel()
	seen := outcomes(t, sagatest.Config{Mixes: 8}, func(l *ledger) sagatest.Case[int] {
		ask := saga.Await[int, bool]("ask", time.Hour, nil).Default(false).Remind(time.Minute, saga.NoUndo("nudge", adding[int](l)))
		later := func(saga.Call[int]) time.Time { return time.Now().Add(time.Hour) }
		return sagatest.Case[int]{
			Saga: saga.Define("s", 1,
				saga.Repeat("pages", 5, func(c saga.Call[int]) bool { return c.Index[0] < 2 }, booking[int](l, "page")),
				ask,
				saga.If("yes", func(c saga.Call[int]) bool { return ask.Output(c) }, pivot(l, "a").NotBefore(later)).Else(pivot(l, "b"))),
			Signals: map[string]any{"ask": true},
		}
	})
	const all = "completed a nudge page.0 page.1 page.2"
	require.Subset(t, seen, map[string]string{
		"no_fault":            all,
		"pages.2:when/crash":  all,
		"pages.0:when/cancel": "compensated",
		"page.2/refused":      "compensated",
		"ask/signal_early":    "completed a page.0 page.1 page.2",
		"nudge/reply_lost":    all,
		"nudge/down":          "completed a page.0 page.1 page.2",
		"nudge/cancel":        "compensated nudge",
		"yes:when/crash":      all,
		"a:not_before/cancel": "compensated nudge",
	})
	require.Contains(t, seen["b/reply_lost"], "completed b ")
}

func TestChildrenAndTheirStepsGetTheirFaults(t *testing.T) {
	t.Parallel()
	seen := outcomes(t, sagatest.Config{Mixes: 8}, func(l *ledger) sagatest.Case[int] {
		buy := saga.Define("buy", 1, booking[int](l, "hold"), saga.Await[int, bool]("confirm", time.Hour, nil), pivot(l, "take"))
		giveBack := saga.Define("return", 1, pivot(l, "return"))
		payout := saga.Define("payout", 1, pivot(l, "wire"))
		return sagatest.Case[int]{
			Saga: saga.Define("s", 1,
				saga.Compensatable("buy", saga.Child[int, int, int](buy, same, nil), saga.UndoChild(giveBack, func(saga.Undo[int, int]) int { return 0 })),
				pivot(l, "pay"),
				saga.Retriable("payout", saga.Child[int, int, int](payout, same, nil))),
			Children: []saga.Runnable{buy, giveBack, payout},
			Signals:  map[string]any{"confirm": true},
		}
	})
	const all, returned = "completed hold pay take wire", "compensated hold return take"
	require.Subset(t, seen, map[string]string{
		"no_fault":                   all,
		"buy/crash":                  all,
		"buy/cancel":                 "compensated",
		"buy:child/crash":            all,
		"buy:child/cancel":           returned,
		"buy>hold/cancel":            "compensated",
		"buy>hold:undo/reply_lost":   "compensated",
		"buy>confirm/no_signal":      "compensated",
		"buy>take/refused":           "compensated",
		"buy>take/replies_lost":      all,
		"buy>take/cancel":            returned,
		"buy:undo/crash":             returned,
		"buy:undo>return/reply_lost": returned,
		"buy:undo>return/refused":    "stuck hold take",
		"payout>wire/cancel":         all,
		"payout>wire/refused":        "stuck hold pay take",
	})
	require.NotContains(t, seen, "buy/refused")
}

func TestTheFirstAndLastChildOfAFanOutGetFaults(t *testing.T) {
	t.Parallel()
	seen := outcomes(t, only(sagatest.Refused), func(l *ledger) sagatest.Case[int] {
		leaf := saga.Define("leaf", 1, saga.Try("pay", pivot(l, "card")).Else(pivot(l, "bank")))
		middle := saga.Define("middle", 1, saga.Pivot("b", saga.Child[int, int, int](leaf, same, nil)))
		return sagatest.Case[int]{
			Saga:     saga.Define("s", 1, saga.ForEach("each", three, saga.Try("one", saga.NoUndo("a", saga.Child[int, int, int](middle, same, nil))))),
			Children: []saga.Runnable{middle, leaf},
		}
	})
	require.Equal(t, map[string]string{
		"no_fault":           "completed card card card",
		"a.0>b>card/refused": "completed bank card card",
		"a.2>b>card/refused": "completed bank card card",
		"a.0>b>bank/refused": "completed card card",
		"a.2>b>bank/refused": "completed card card",
	}, seen)
}

func TestAPartMayUndoAStepThroughAChild(t *testing.T) {
	t.Parallel()
	seen := outcomes(t, only(sagatest.Refused, sagatest.ReplyLost), func(l *ledger) sagatest.Case[int] {
		giveBack := saga.Define("return", 1, pivot(l, "return"))
		take := saga.Compensatable("take", adding[int](l), saga.UndoChild(giveBack, func(saga.Undo[int, int]) int { return 0 }))
		return sagatest.Case[int]{Saga: saga.Define("s", 1, saga.Try("extra", take, saga.NoUndo("check", adding[int](l)))), Children: []saga.Runnable{giveBack}}
	})
	require.Subset(t, seen, map[string]string{"check/refused": "completed return take", "take:undo>return/reply_lost": "completed return take"})
}

func TestCatchesAFallbackTakenAfterTheFirstProviderCharged(t *testing.T) {
	t.Parallel()
	output := failing(t, "", func() {
		outcomes(t, only(sagatest.ReplyLost, sagatest.Refused), func(l *ledger) sagatest.Case[int] {
			card := saga.Pivot("card", func(_ context.Context, c saga.Call[int]) (int, error) {
				if found, _ := l.find(c.Key); found != nil {
					return 0, saga.Fail(errors.New("duplicate key"))
				}
				return l.add(c.Key, 1)
			})
			return sagatest.Case[int]{Saga: saga.Define("s", 1, saga.Try("pay", card).Else(pivot(l, "bank")))}
		})
	})
	require.Equal(t, []string{"card/reply_lost"}, failures(output))
	require.Contains(t, output, "card took effect and was never undone, yet the part pay was given up")
	require.Contains(t, output, "card failed by its handler's own answer")
}

func TestABugInAnElseIsFoundAndReplays(t *testing.T) {
	t.Parallel()
	output := failing(t, "^bank$/^(duplicate|error_before)$", func() {
		sagatest.Run(t, func(t *testing.T) sagatest.Case[int] {
			l, calls := newLedger(), 0
			bank := saga.Pivot("bank", func(context.Context, saga.Call[int]) (int, error) { calls++; return 0, nil })
			return sagatest.Case[int]{
				Saga:  saga.Define("s", 1, saga.Try("pay", pivot(l, "card")).Else(bank)),
				Check: func(*saga.Run) { require.Equal(t, 1, l.total+calls) },
			}
		})
	})
	require.Equal(t, []string{"bank/duplicate"}, failures(output))
	require.Contains(t, output, "Faults planned: refused at card, duplicate at bank")
}

func TestAPartThatTheInputDropsIsNoFault(t *testing.T) {
	t.Parallel()
	seen := outcomes(t, only(sagatest.ReplyLost), func(l *ledger) sagatest.Case[int] {
		no := saga.Pivot("no", func(context.Context, saga.Call[int]) (int, error) { return 0, saga.Fail(nil) })
		return sagatest.Case[int]{Saga: saga.Define("s", 1, onward(l, "first"), saga.Try("extra", booking[int](l, "a"), no))}
	})
	require.Subset(t, seen, map[string]string{"no/reply_lost": "completed first", "a:undo/reply_lost": "completed first"})
}

func TestAChildThatIsNotListedNamesItsRemedy(t *testing.T) {
	t.Parallel()
	require.Contains(t, failing(t, "", func() {
		outcomes(t, only(), func(l *ledger) sagatest.Case[int] {
			return sagatest.Case[int]{Saga: saga.Define("s", 1, saga.Pivot("a", saga.Child[int, int, int](saga.Define("kid", 1, pivot(l, "b")), same, nil)))}
		})
	}), `a starts the child "kid"; add its definition to Case.Children`)
}
