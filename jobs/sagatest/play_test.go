package sagatest_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/jobs/sagatest"
	"github.com/oxbow/oxbow/saga"
)

const day = 24 * time.Hour

func answering(err error) func(context.Context, saga.Call[int]) (int, error) {
	return func(context.Context, saga.Call[int]) (int, error) { return 1, err }
}

func childOf(def *saga.Definition[int]) func(context.Context, saga.Call[int]) (int, error) {
	return saga.Child[int, int, int](def, same, nil)
}

func ExamplePlay() {
	nudge, escalate := saga.NoUndo("nudge", answering(nil)), saga.NoUndo("escalate", answering(nil))
	approve := saga.Await[int, bool]("approve", 7*day, nil).Remind(day, nudge).Remind(3*day, escalate)

	play := sagatest.Play(nil, saga.Define("refund", 1, approve, saga.Pivot("repay", answering(nil))), 500)
	play.Advance(2 * day)
	if err := play.Signal("approve", true); err != nil {
		panic(err)
	}
	play.Advance(30 * day)
	fmt.Print(play.Calls())
	fmt.Println(play.Run().Status)
	// Output:
	// +1d nudge: done
	// +2d repay: done
	// completed
}

func ExamplePlayer_Resolve() {
	card := saga.Pivot("card", answering(errors.New("timed out"))).Retry(saga.Policy{MaxAttempts: 2})
	play := sagatest.Play(nil, saga.Define("checkout", 1, saga.Try("pay", card).Else(saga.Pivot("bank", answering(nil)))), 500)
	fmt.Println(play.Finish().Status, play.Calls().Names())

	if _, err := play.Resolve(jobs.Resolution{Action: jobs.MarkNotDone}); err != nil {
		panic(err)
	}
	fmt.Println(play.Finish().Status, play.Calls().Names())
	// Output:
	// stuck [card card]
	// completed [card card bank]
}

func TestTheClockStopsAtEachThingThatFallsDue(t *testing.T) {
	start, l := time.Date(2030, 1, 31, 9, 0, 0, 0, time.UTC), newLedger()
	noon := func(saga.Call[int]) time.Time { return start.Add(3 * time.Hour) }
	def := saga.Define("s", 1, booking[int](l, "a").Delay(time.Hour), booking[int](l, "b").NotBefore(noon), pivot(l, "c").Delay(2*day)).Deadline(day)
	play := sagatest.PlayWith(t, sagatest.PlayConfig{Start: start, Ref: "order-1"}, def, 0)
	play.Advance(time.Hour - time.Microsecond)
	require.Empty(t, play.Calls())
	play.Advance(time.Microsecond)
	require.Len(t, play.Calls(), 1)

	run := play.Finish()
	require.Equal(t, "+1h0m0s a: done\n+3h0m0s b: done\n+1d b:undo: done\n+1d a:undo: done\n", play.Calls().String())
	require.Equal(t, []any{saga.CodeDeadline, "order-1", start.Add(day), start.Add(day)}, []any{run.Cause.Code, run.Ref, run.EndedAt, play.Now()})
}

func TestEachPlayHasItsOwnKeysAndTheSameOnEveryRun(t *testing.T) {
	def := saga.Define("s", 1, saga.Pivot("a", answering(errors.New("down"))).Retry(saga.Policy{MaxAttempts: 3}))
	first, second := sagatest.Play(t, def, 0), sagatest.Play(t, def, 0)
	require.NotEqual(t, first.Calls()[0].Key, second.Calls()[0].Key)
	require.Equal(t, "00000000-0000-7000-8000-127d4e13cba7", first.Run().ID)
}

func TestAPlayedSignalIsRefusedAsARealOneIs(t *testing.T) {
	wait := saga.Await[int, int]("count", day, nil)
	play := sagatest.PlayWith(t, sagatest.PlayConfig{Limits: jobs.Limits{Signal: 5}},
		saga.Define("s", 1, saga.Repeat("rounds", 9, func(saga.Call[int]) bool { return true }, wait)), 0)
	require.ErrorIs(t, play.Signal("count", 1), jobs.ErrUnknownSignal)
	require.ErrorIs(t, play.Signal("count.0", "a"), jobs.ErrShape)
	require.ErrorIs(t, play.Signal("count.0", 123456), jobs.ErrLimit)
	require.ErrorIs(t, play.Signal("count.1", 1), jobs.ErrNotFound)
	require.NoError(t, play.Signal("count.0", 1))
	require.NoError(t, play.Signal("count.0", 1))
	require.ErrorIs(t, play.Signal("count.0", 2), jobs.ErrConflict)
	play.Advance(day)
	require.ErrorIs(t, play.Signal("count.1", 2), jobs.ErrTooLate)
	require.Equal(t, []int{1}, wait.Outputs(play.Run()))
}

func TestAWaitThatAnOperatorRenewsTakesASignal(t *testing.T) {
	play := sagatest.Play(t, saga.Define("s", 1, pivot(newLedger(), "a"), saga.Await[int, int]("b", day, nil)), 0)
	require.Equal(t, saga.Stuck, play.Finish().Status)
	_, err := play.Resolve(jobs.Resolution{Action: jobs.Retry, Revision: 1})
	require.ErrorIs(t, err, jobs.ErrStale)
	_, err = play.Resolve(jobs.Resolution{Action: jobs.MarkDone, Output: []byte(`"a"`)})
	require.ErrorIs(t, err, jobs.ErrShape)
	_, err = play.Resolve(jobs.Resolution{Action: jobs.Retry})
	require.NoError(t, err)
	require.NoError(t, play.Signal("b", 1))
	require.NoError(t, play.Run().Err())
}

func TestSettleFindsAChildsCallByItsUUID(t *testing.T) {
	var uuid string
	wire := saga.Pivot("wire", func(_ context.Context, c saga.Call[int]) (int, error) {
		uuid = c.UUID()
		return 0, saga.Accepted(time.Hour)
	})
	play := sagatest.Play(t, saga.Define("s", 1, saga.Pivot("payout", saga.Child(saga.Define("payout", 1, wire), same, func(r *saga.Run) int { return wire.Output(r) }))), 0)
	require.ErrorIs(t, play.Settle("nothing", 7, nil), jobs.ErrNotFound)
	require.ErrorIs(t, play.Settle(uuid, "seven", nil), jobs.ErrShape)
	require.ErrorIs(t, play.Settle(uuid, nil, errors.New("maybe")), jobs.ErrInvalid)
	require.Equal(t, jobs.CancelPending, play.Cancel("too slow"))
	require.True(t, play.Child("payout").Run().CancelPending)

	require.NoError(t, play.Settle(uuid, 7, nil))
	require.NoError(t, play.Run().Err())
	require.JSONEq(t, "7", string(play.Run().Outputs["payout"]))
	require.ErrorIs(t, play.Settle(play.Child("payout").Calls()[0].Key, 8, nil), jobs.ErrConflict)
}

func TestAContradictionHoldsTheNextRoundUntilItIsAcknowledged(t *testing.T) {
	play := sagatest.Play(t, saga.Define("s", 1, saga.Try("pay", saga.Pivot("card", answering(saga.Fail(nil)))).Again(day).OrFail()), 0)
	require.ErrorIs(t, play.Settle(play.Calls()[0].Key, 1, nil), jobs.ErrConflict)
	require.Equal(t, saga.CodeContradicted, play.Finish().Cause.Code)
	play.Acknowledge()
	require.Equal(t, []string{"card.0", "card.1"}, play.Calls().Names())
}

func TestAHandlerMayCancelItsOwnSagaWhileInFlight(t *testing.T) {
	var play *sagatest.Player
	var result jobs.CancelResult
	step := saga.Pivot("pay", func(context.Context, saga.Call[int]) (int, error) {
		result = play.Cancel("just now")
		return 1, nil
	})
	play = sagatest.Play(t, saga.Define("s", 1, step.Delay(time.Second)), 0)
	require.NoError(t, play.Finish().Err())
	require.Equal(t, jobs.CancelPending, result)
}

func TestAnAbandonedChildLeavesItsParentInDoubt(t *testing.T) {
	child := saga.Define("kid", 1, saga.Pivot("a", answering(errors.New("down"))))
	play := sagatest.Play(t, saga.Define("s", 1, saga.Try("try", saga.Pivot("first", childOf(child))).Else(pivot(newLedger(), "second"))), 0)
	require.Equal(t, saga.Running, play.Finish().Status)
	_, err := play.Children()[0].Resolve(jobs.Resolution{Action: jobs.Abandon})
	require.NoError(t, err)
	require.Equal(t, saga.CodeInDoubt, play.Run().Cause.Code)
	require.Empty(t, play.Calls("second"))
}

func TestChildrenTakeTurnsWithALock(t *testing.T) {
	var tokens []int64
	use := saga.NoUndo("use", func(_ context.Context, c saga.Call[int]) (int, error) {
		tokens = append(tokens, c.Token("till"))
		return 0, nil
	})
	child := saga.Define("kid", 1, use.Delay(time.Hour)).Locks(day, func(int) []string { return []string{"till"} })
	play := sagatest.Play(t, saga.Define("s", 1, saga.ForEach("each", three, saga.NoUndo("a", childOf(child)))), 0)
	require.NoError(t, play.Finish().Err())
	for i, child := range play.Children() {
		require.Equal(t, time.Duration(i+1)*time.Hour, child.Calls()[0].After)
	}
	require.IsIncreasing(t, tokens)
}

func TestAPlayedSagaIsHeldToTheEnginesChecks(t *testing.T) {
	l := newLedger()
	locked := func(def *saga.Definition[int], key string) *saga.Definition[int] {
		return def.Locks(day, func(int) []string { return []string{key} })
	}
	parentOf := func(child *saga.Definition[int]) *saga.Definition[int] {
		return saga.Define("over-"+child.Name(), 1, saga.Pivot("a", childOf(child)))
	}
	plain := saga.Define("s", 1, pivot(l, "a"))
	long := saga.Pivot("a", func(context.Context, saga.Call[int]) (string, error) { return strings.Repeat("x", 50), nil })
	for want, def := range map[string]*saga.Definition[int]{
		"Limits.Output is 40":      saga.Define("s", 1, long),
		"Limits.Items is 2":        saga.Define("s", 1, saga.ForEach("each", three, booking[int](l, "a"))),
		"bytes of printable text":  locked(plain, "\x00"),
		"under an ancestor":        locked(parentOf(locked(plain, "b")), "a"),
		"Limits.Depth is 1":        parentOf(parentOf(plain)),
		`cannot start: saga "kid"`: parentOf(saga.Define[int]("kid", 1)),
	} {
		play := sagatest.PlayWith(t, sagatest.PlayConfig{Limits: jobs.Limits{Output: 40, Items: 2, Depth: 1}}, def, 0)
		for len(play.Children()) > 0 {
			play = play.Children()[0]
		}
		require.Equal(t, saga.Stuck, play.Run().Status, want)
		require.Contains(t, play.Run().Cause.Message, want)
	}
}

func TestAPlayedSagaKeepsSecretsOutOfItsErrors(t *testing.T) {
	type login struct {
		Word string `oxbow:"secret"`
	}
	def := saga.Define("s", 1, saga.Pivot("a", func(_ context.Context, c saga.Call[login]) (int, error) {
		return 0, saga.Fail(errors.New("bad word " + c.Input.Word))
	}))
	require.Equal(t, "bad word [hidden]", sagatest.Play(t, def, login{"swordfish"}).Run().Cause.Message)
}

func TestMiddlewareRunsAroundPlayedHandlers(t *testing.T) {
	var seen []string
	note := func(ctx context.Context, call jobs.HandlerCall, next func(context.Context) error) error {
		seen = append(seen, fmt.Sprint(call.Name, " ", call.Op))
		return next(ctx)
	}
	def := saga.Define("s", 1, saga.Pivot("a", childOf(saga.Define("kid", 1, pivot(newLedger(), "b")))))
	sagatest.PlayWith(t, sagatest.PlayConfig{Middleware: []jobs.Middleware{note}}, def, 0)
	require.Equal(t, []string{"s do", "kid do", "s child"}, seen)
}

func TestAMistakenPlayNamesItsRemedyAndTellsItsStory(t *testing.T) {
	t.Parallel()
	one := func(err error) *saga.Definition[int] { return saga.Define("s", 1, saga.Pivot("pay", answering(err))) }
	cases := map[string]func(*testing.T){
		"has no steps; give it": func(t *testing.T) { sagatest.Play(t, saga.Define[int]("s", 1), 0) },
		"Limits.Input is 1": func(t *testing.T) {
			sagatest.PlayWith(t, sagatest.PlayConfig{Limits: jobs.Limits{Input: 1}}, one(nil), 10)
		},
		`no step "pya" that makes`:   func(t *testing.T) { sagatest.Play(t, one(nil), 0).Calls("pya") },
		`no step "pay.0" that makes`: func(t *testing.T) { sagatest.Play(t, one(nil), 0).Calls("pay.0") },
		"has started no child":       func(t *testing.T) { sagatest.Play(t, one(nil), 0).Child("pay") },
		"only moves forward":         func(t *testing.T) { sagatest.Play(t, one(nil), 0).Advance(-1) },
		"still busy after 100 jobs":  func(t *testing.T) { sagatest.Play(t, one(saga.Postpone(nil, time.Second)), 0).Finish() },
		"+0s s: call pay, attempt 1": func(t *testing.T) { sagatest.Play(t, one(nil), 0); t.Fail() },
		"none may wait for another": func(t *testing.T) {
			hang := saga.Pivot("pay", func(context.Context, saga.Call[int]) (int, error) { select {} })
			sagatest.Play(t, saga.Define("s", 1, hang.Timeout(time.Millisecond)), 0)
		},
	}
	output := failing(t, "", func() {
		sagatest.Hurry()
		for _, body := range cases {
			t.Run("", body)
		}
	})
	for remedy := range cases {
		require.Contains(t, output, remedy)
	}
}

func BenchmarkPlay(b *testing.B) {
	do := answering(nil)
	approve := saga.Await[int, bool]("approve", 7*day, nil).Remind(day, saga.NoUndo("nudge", do)).Remind(3*day, saga.NoUndo("escalate", do))
	def := saga.Define("refund", 1, saga.NoUndo("review", do), approve, saga.Pivot("repay", do))
	for b.Loop() {
		play := sagatest.Play(nil, def, 0)
		play.Advance(2 * day)
		require.NoError(b, play.Signal("approve", true))
	}
}

func TestAHandlerIsToldItsTenantInAChildToo(t *testing.T) {
	var told []string
	child := saga.Define("child", 1, saga.Pivot("note", func(_ context.Context, c saga.Call[int]) (int, error) {
		told = append(told, c.Tenant)
		return 0, nil
	}))
	sagatest.Call(t, child, sagatest.Handler{Step: "note", Tenant: "called"})
	sagatest.PlayWith(t, sagatest.PlayConfig{Tenant: "played"}, saga.Define("parent", 1, saga.Pivot("ask", childOf(child))), 1)
	require.Equal(t, []string{"called", "played"}, told)
}
