package sagatest_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs/sagatest"
	"github.com/oxbow/oxbow/saga"
)

// A test that must fail runs in a child process, with this variable set.
const childVariable = "SAGATEST_CHILD"

// failing runs body in a child process, as the subtests that pattern selects,
// and returns the output, which must be a failure. The child never returns.
func failing(t *testing.T, pattern string, body func(), env ...string) string {
	t.Helper()
	if os.Getenv(childVariable) != "" {
		body()
		t.SkipNow()
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$/"+pattern)
	child.Env = append(os.Environ(), childVariable+"=1", "DATABASE_URL="+pgtest.URL(t))
	child.Env = append(child.Env, env...)
	output, err := child.CombinedOutput()
	require.ErrorContains(t, err, "exit status 1", "%s", output)
	return string(output)
}

// failures lists the innermost subtests that failed.
func failures(output string) (names []string) {
	for _, match := range regexp.MustCompile(`--- FAIL: \w+/(\S+/\S+|no_fault) `).FindAllStringSubmatch(output, -1) {
		names = append(names, match[1])
	}
	return names
}

// withBug runs the matrix that the correct shop passes on one that has a bug.
func withBug(t *testing.T, planted bug, pattern string, env ...string) string {
	t.Helper()
	return failing(t, pattern, func() {
		sagatest.Run(t, func(t *testing.T) sagatest.Case[Order] {
			shop := newShop()
			shop.bug = planted
			return sagatest.Case[Order]{Saga: checkout(shop), Input: Order{Units: 2, Cents: 500}, Check: func(run *saga.Run) {
				want := map[saga.Status][]int{saga.Completed: {2, 10, 500, 500, 2}, saga.Compensated: {0, 0, 0, 0, 0}}
				require.Equal(t, want[run.Status], shop.totals())
			}}
		})
	}, env...)
}

func TestCatchesAHandlerThatIsNotIdempotent(t *testing.T) {
	t.Parallel()
	require.Equal(t, []string{"ship/reply_lost", "ship/replies_lost", "ship/duplicate", "ship/duplicate_at_once", "ship/woken_worker"},
		failures(withBug(t, notIdempotent, "^ship$")))
}

func TestCatchesAnUndoThatForgetsSomething(t *testing.T) {
	t.Parallel()
	require.Equal(t, []string{"capture/refused", "capture/down", "capture/refused_later"}, failures(withBug(t, forgetfulUndo, "^capture$")))
}

func TestCatchesAFreshKeyPerAttempt(t *testing.T) {
	t.Parallel()
	output := withBug(t, freshKey, "^capture$")
	require.Equal(t, []string{"capture/reply_lost", "capture/replies_lost", "capture/woken_worker"}, failures(output))
	for _, line := range []string{
		"Faults planned: reply_lost at capture", "capture, attempt 2: done 500", "OPERATOR mark_done at capture",
		"The saga's story (completed):", "call capture, attempt 1: unknown sagatest dropped the reply",
		`go test -run '^TestCatchesAFreshKeyPerAttempt$/^capture$/^reply_lost$'`, " github.com/oxbow/oxbow/jobs/sagatest\n",
	} {
		require.Contains(t, output, line)
	}
}

func TestCatchesAnUndoByKeyThatLetsALateActionThrough(t *testing.T) {
	t.Parallel()
	require.Equal(t, []string{"authorize/overtaken_by_undo"}, failures(withBug(t, noTombstone, "^authorize$")))
}

func TestReportsASagaThatShouldNotBeStuck(t *testing.T) {
	t.Parallel()
	output := withBug(t, brittleUndo, "^reserve:undo$/^(reply_lost|down)$")
	require.Equal(t, []string{"reserve:undo/reply_lost"}, failures(output))
	require.Regexp(t, `stuck at reserve:undo and should not be .*no such reservation`, output)
}

func TestReportsASagaThatShouldNotRollBack(t *testing.T) {
	t.Parallel()
	require.Contains(t, withBug(t, refusesRepeat, "^capture$/^reply_lost$"), "should have got over its faults and completed")
}

func TestThePrintedSeedReplaysAMix(t *testing.T) {
	t.Parallel()
	first := withBug(t, forgetfulUndo, "^mix$", "SAGATEST_SEED=7")
	found := regexp.MustCompile(`(Faults planned: .*)(?s:.*?)(SAGATEST_SEED=\d+) go test -run '\^\w+\$/(\^mix\$/\^(\d+)\$)'`).FindStringSubmatch(first)
	require.NotNil(t, found, first)
	again := withBug(t, forgetfulUndo, found[3], found[2])
	require.Equal(t, []string{"mix/" + found[4]}, failures(again))
	require.Contains(t, again, found[1]+"\n")
}

func TestAFaultThatNeverFiresFails(t *testing.T) {
	t.Parallel()
	output := failing(t, "^b$/^duplicate$", func() {
		setups := 0
		sagatest.Run(t, func(t *testing.T) sagatest.Case[int] {
			setups++
			l, first := newLedger(), setups == 1
			fickle := booking[int](l, "b").When(func(saga.Call[int]) bool { return first })
			return sagatest.Case[int]{Saga: saga.Define("s", 1, fickle), Check: func(run *saga.Run) { require.NoError(t, run.Err()) }}
		})
	})
	require.Contains(t, output, "a planned fault never fired (duplicate at b)")
}

func TestReportsAResultThatChangesOnARepeat(t *testing.T) {
	t.Parallel()
	output := failing(t, "", func() {
		sagatest.RunWith(t, only(sagatest.WokenWorker), func(*testing.T) sagatest.Case[int] {
			step := saga.Pivot("pay", func(_ context.Context, c saga.Call[int]) (int, error) { return c.Attempt, nil })
			return sagatest.Case[int]{Saga: saga.Define("s", 1, step), Check: func(*saga.Run) {}}
		})
	})
	require.Contains(t, output, "pay answered one key with 2 and then 1")
}

func TestAMistakenCaseNamesItsRemedy(t *testing.T) {
	t.Parallel()
	answering := func(err error) *saga.Definition[int] {
		return saga.Define("s", 1, saga.Pivot("pay", func(context.Context, saga.Call[int]) (int, error) { return 0, err }))
	}
	waiting := saga.Define("s", 1, saga.Await[int, bool]("approve", time.Hour, nil))
	check, yes := func(*saga.Run) {}, map[string]any{"approve": true}
	cases := map[string]sagatest.Case[int]{
		"Case.Saga: a saga is nil":          {Check: check},
		"Case.Check is nil":                 {Saga: waiting},
		"use saga.Completed or":             {Saga: waiting, Check: check, Want: saga.Stuck},
		"has no such step":                  {Saga: waiting, Check: check, Signals: map[string]any{"aprove": true}},
		"does not fit that step's type":     {Saga: waiting, Check: check, Signals: map[string]any{"approve": "yes"}},
		"put its payload in Case.Signals":   {Saga: waiting, Check: check},
		"Case.Rejected says it must":        {Saga: waiting, Check: check, Signals: yes, Rejected: yes},
		"if that is meant, set Case.Want":   {Saga: answering(saga.Fail(errors.New("no"))), Check: check},
		"completed and should have rolled":  {Saga: answering(nil), Check: check, Want: saga.Compensated},
		"is stuck at pay and should not be": {Saga: answering(errors.New("broken")), Check: check},
		"answer it with Case.Webhook":       {Saga: answering(saga.Pending(time.Hour)), Check: check},
	}
	output := failing(t, "", func() {
		for remedy, c := range cases {
			cfg := only(sagatest.SignalRejected)
			if strings.Contains(remedy, "Webhook") {
				cfg.Patience = 200 * time.Millisecond
			}
			t.Run("", func(t *testing.T) { sagatest.RunWith(t, cfg, func(*testing.T) sagatest.Case[int] { return c }) })
		}
	})
	for remedy := range cases {
		require.Contains(t, output, remedy)
	}
}
