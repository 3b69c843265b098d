package saga_test

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	indexed "github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

func give[In, Out any](context.Context, saga.Call[In]) (out Out, _ error) { return out, nil }
func echo[In any](_ context.Context, c saga.Call[In]) (In, error)         { return c.Input, nil }
func takeBack(context.Context, saga.Undo[int, int]) error                 { return nil }
func byKey(context.Context, saga.Call[int], string) error                 { return nil }
func always(saga.Call[int]) bool                                          { return true }
func twice(c saga.Call[int]) []int                                        { return []int{c.Input, c.Input} }
func finally(context.Context, saga.Ended[int]) error                      { return nil }
func keys(int) []string                                                   { return []string{"k"} }

func hold(name string) *saga.Step[int, int]   { return saga.Compensatable(name, echo[int], takeBack) }
func look(name string) *saga.Step[int, int]   { return saga.NoUndo(name, echo[int]) }
func commit(name string) *saga.Step[int, int] { return saga.Pivot(name, echo[int]) }
func finish(name string) *saga.Step[int, int] { return saga.Retriable(name, echo[int]) }

func of(nodes ...saga.Node[int]) *saga.Definition[int] { return saga.Define("s", 1, nodes...) }

func planOf(t *testing.T, definition saga.Runnable) *saga.Plan {
	t.Helper()
	plan, err := definition.Plan()
	require.NoError(t, err)
	return plan
}

func TestEveryMistakeIsReportedAtOnceWithItsRemedy(t *testing.T) {
	_, err := saga.Define("no good", 0,
		finish("early"), hold("twin"), hold("twin"), hold("a.b"), hold("finally"), nil,
		saga.Compensatable("bare", echo[int], nil), saga.NoUndo[int, int]("idle", nil), saga.NoUndo("leaky", give[int, chan int]),
		saga.Parallel(commit("nested")), saga.Sequence[int](), saga.Concurrency(0, look("lone")),
		saga.ForEach[int]("fan", nil, look("item")), saga.Await[int, int]("wait", 0, nil).Service("x"),
		look("odd").Timeout(-1).KeyTTL(-1).Service("a b").Probe(nil).Retry(saga.Policy{MaxAttempts: -1, Initial: 2, Max: 1}),
		look("once").Retry(saga.Policy{MaxAttempts: 1, RideOut: time.Hour}),
		commit("pay").When(always).UndoByKey(byKey), commit("again"), hold("late"),
	).Deadline(-time.Second).Finally(nil).Locks(0, keys).Plan()
	require.Error(t, err)
	wanted := []string{
		"it has a bad name", "it has a bad version", "it has a Deadline of -1s", "it holds a nil step", "it has a nil Finally", "it has Locks without",
		`"early" is retriable but comes before the pivot`, `"twin" appears twice`, `"a.b" has a bad name`, `"finally" has the name kept`,
		`"bare" has no undo`, `"idle" has no handler`, `"leaky" has an output that JSON cannot carry`, `"nested" is a pivot inside a group`,
		`"sequence" has no steps`, `"lone" is given a Concurrency`, `"lone" has a Concurrency below 1`, `"fan" has no items function`,
		`"wait" waits no time`, `"wait" is an Await`, `"odd" has a Timeout of -1ns`, `"odd" has a negative KeyTTL`, `"odd" has a bad service name`,
		`"odd" has a nil Probe`, `"odd" has a negative MaxAttempts`, `"odd" has a policy whose Initial`,
		`"once" has a policy with RideOut and one attempt`, `"pay" is a conditional pivot`,
		`"pay" is never undone`, `"again" is a second pivot after "pay"`, `"late" comes after the pivot`,
	}
	for _, want := range wanted {
		require.ErrorContains(t, err, want)
	}
	lines := strings.Split(err.Error(), "\n")
	require.Len(t, lines, len(wanted))
	for _, line := range lines {
		require.Regexp(t, `^saga "no good" v0: .+; \w+`, line)
	}
}

func TestASagaWithoutAPivot(t *testing.T) {
	planOf(t, of(hold("a"), look("b")))
	planOf(t, of(look("a"), finish("b")))
	for want, definition := range map[string]*saga.Definition[int]{
		"mark the point of no return":              of(hold("a"), finish("b")),
		"does not come before the first retriable": of(saga.Parallel(look("a"), finish("b"))),
		"has no steps":                             of(),
		"make it with saga.Define":                 nil,
	} {
		_, err := definition.Plan()
		require.ErrorContains(t, err, want)
	}
}

func TestAPlanHasItsDefaultsAndSurvivesStorage(t *testing.T) {
	shared := hold("a")
	tuned := shared.Timeout(time.Second).Retry(saga.Policy{Initial: time.Hour}).UndoRetry(saga.Policy{Max: time.Millisecond}).KeyTTL(saga.Forever)
	base := of(shared)
	plan := planOf(t, of(tuned, saga.Concurrency(3, saga.ForEach("each", twice, look("b")))).Finally(finally))
	base.Deadline(time.Hour)

	plain := planOf(t, base)
	require.Zero(t, plain.Deadline)
	require.Equal(t, 30*time.Second, plain.Step("a").Timeout)
	require.Equal(t, 23*time.Hour, plain.Step("a").KeyTTL)
	require.Equal(t, saga.Policy{MaxAttempts: 20, Initial: 500 * time.Millisecond, Max: 5 * time.Minute, RideOut: 12 * time.Hour}, plain.Step("a").UndoRetry)
	require.Equal(t, time.Hour, plan.Step("a").Retry.Max)
	require.Equal(t, time.Millisecond, plan.Step("a").UndoRetry.Initial)
	require.Equal(t, 3, plan.Step("each").Concurrency)
	require.Equal(t, saga.KindRetriable, plan.Step(saga.FinallyStep).Kind)

	data, err := json.Marshal(plan)
	require.NoError(t, err)
	var loaded saga.Plan
	require.NoError(t, json.Unmarshal(data, &loaded))
	require.Equal(t, plan, &loaded)
}

func TestARequestIsCheckedUnlessItsDefinitionMadeIt(t *testing.T) {
	definition := of(look("a"))
	plan := planOf(t, definition)
	request := definition.Request("ref", 7).At(time.Unix(1, 0))
	require.NoError(t, indexed.CheckInput(plan, request))
	request.Input = []byte(`"seven"`)
	require.ErrorContains(t, indexed.CheckInput(plan, request), "whole number")
	require.ErrorContains(t, indexed.CheckInput(plan, saga.Request{Name: "s", Input: []byte(`7.5`)}), "whole number")

	loose := saga.Define("loose", 1, saga.NoUndo("a", echo[any]))
	require.ErrorContains(t, indexed.CheckInput(planOf(t, loose), loose.Request("ref", math.NaN())), "cannot be written as JSON")
	require.ErrorContains(t, indexed.CheckInput(planOf(t, loose), loose.Request("ref", json.RawMessage("\"\xff\""))), "UTF-8")
}

const program = `package main

import (
	"context"

	"github.com/oxbow/oxbow/saga"
)

func onInt(context.Context, saga.Call[int]) (bool, error)       { return true, nil }
func onString(context.Context, saga.Call[string]) (bool, error) { return true, nil }
func names(saga.Call[int]) []string                             { return nil }

func main() {
	a, b := saga.NoUndo("a", onInt), saga.NoUndo("b", onString)
	saga.Define("right", 1, a, saga.Parallel(a, saga.Sequence(a, saga.Concurrency(2, saga.ForEach("c", names, b)))))
	saga.Define("wrong", 1, a, b)
	saga.ForEach("wrong", names, a)
	saga.Define("wrong", 1, a).Request("ref", "seven")
}
`

func TestInputTypesAreInferredAndWrongOnesDoNotCompile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "main.go")
	require.NoError(t, os.WriteFile(file, []byte(program), 0o600))
	output, err := exec.Command("go", "build", "-o", os.DevNull, file).CombinedOutput()
	require.Error(t, err)
	for _, line := range []string{"main.go:16:", "main.go:17:", "main.go:18:"} {
		require.Contains(t, string(output), line)
	}
	require.Equal(t, 3, strings.Count(string(output), "main.go:"), string(output))
}

func TestTheUndoOfAnOnlyAttemptIsOneTooUnlessToldOtherwise(t *testing.T) {
	once := saga.Policy{MaxAttempts: 1}
	plan := planOf(t, of(hold("a").Retry(once), hold("b").Retry(once).UndoRetry(saga.Policy{MaxAttempts: 5}), hold("c")))
	var attempts []int
	for step := range plan.Steps() {
		attempts = append(attempts, step.UndoRetry.MaxAttempts)
	}
	require.Equal(t, []int{1, 5, 20}, attempts)
}
