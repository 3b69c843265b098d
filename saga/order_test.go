package saga_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/saga"
)

type nodes = []saga.Node[int]

func try(name string, steps ...saga.Node[int]) *saga.Part[int] { return saga.Try(name, steps...) }
func when(name string, steps ...saga.Node[int]) *saga.Branch[int] {
	return saga.If(name, always, steps...)
}
func each(name string, steps ...saga.Node[int]) saga.Node[int] {
	return saga.ForEach(name, twice, steps...)
}
func wait(name string) *saga.Step[int, int] { return saga.Await[int, int](name, time.Hour, nil) }

func TestSoundPathsAreAccepted(t *testing.T) {
	for name, flow := range map[string]nodes{
		"a pivot in a sequence":           {saga.Sequence(hold("a"), commit("p")), finish("z")},
		"a pivot on each side of an If":   {hold("a"), when("i", commit("p")).Else(hold("b"), commit("q")), finish("z")},
		"a pivot on one side, at the end": {hold("a"), when("i", commit("p"), finish("z"))},
		"a chain of providers":            {try("t", commit("p")).Else(try("u", commit("q")).Else(commit("r"))), finish("z")},
		"rounds of a pivot":               {try("t", hold("a"), commit("p")).Again(time.Hour).OrFail(), finish("z")},
		"parts side by side":              {each("e", try("t", hold("a"), look("b"))), commit("p")},
		"a part's own pivot per item":     {commit("p"), each("e", try("t", hold("a"), commit("q"), finish("y")).Else(finish("z")))},
		"a part past another's pivot":     {commit("p"), try("t", commit("q"), try("u", hold("a"), commit("r")))},
		"a part in a last resort":         {commit("p"), try("t", commit("q")).Else(try("u", hold("a"), commit("r")))},
		"rounds after the pivot":          {commit("p"), saga.Repeat("r", 3, always, finish("a"), try("t", hold("b"), commit("q")))},
		"a reminder after the pivot":      {commit("p"), wait("w").Remind(time.Minute, look("a"))},
	} {
		_, err := of(flow...).Plan()
		require.NoError(t, err, name)
	}
}

func TestAWrongPathIsNamedWithItsRemedy(t *testing.T) {
	for want, flow := range map[string]nodes{
		`step "t" holds the pivot "p", so the saga cannot go on without it; add Else or OrFail`: {
			try("t", commit("p")).Again(time.Hour)},
		`step "u" holds the pivot "q", so the saga cannot go on without it, on the path through the Else of "t"; add Else or OrFail`: {
			try("t", commit("p")).Else(try("u", commit("q")))},
		`step "z" is reached both before and after the pivot: "i" passes "p" and its other path has no pivot; give every path a pivot, or move the step into the paths that need it`: {
			when("i", commit("p")), finish("z")},
		`step "z" is reached both before and after the pivot: the Else of "t" passes "p" and its other path has no pivot; give every path a pivot, or move the step into the paths that need it`: {
			try("t", hold("a")).Else(commit("p")), wait("z")},
		`step "q" is a second pivot after "p", on the path through "i" and the Else of "j"; make it Retriable, or put it in a Try`: {
			commit("p"), when("i", when("j", finish("a")).Else(commit("q")))},
		`step "r" is a second pivot after "q", on the path through "t"; make it Retriable, or put it in a Try`: {
			commit("p"), try("t", commit("q"), commit("r"))},
		`step "a" comes after the pivot, where nothing is undone, on the path through "t"; move it before the pivot, make it Retriable or put it in a Try`: {
			try("t", commit("p"), hold("a")).OrFail()},
		`step "a" is retriable but comes before the pivot, on the path through "i"; move it after, or make it Compensatable or NoUndo`: {
			when("i", finish("a")), commit("p")},
		`step "a" is in an Else after the pivot, where nothing would undo it, on the path through the Else of "t"; put it in a Try of its own, or make it Retriable`: {
			commit("p"), try("t", commit("q")).Else(hold("a"))},
		`step "a" shares a saga with retriable steps but no pivot, on the path through "t"; mark the point of no return with Pivot`: {
			commit("p"), try("t", hold("a"), finish("b"))},
		`step "p" is a pivot inside a group that runs steps side by side or many times (ForEach), on the path through "t"; move it out, or put it in a Try after the saga's pivot`: {
			each("e", try("t", commit("p")).OrFail())},
		`step "p" is a pivot inside a group that runs steps side by side or many times (Repeat); move it out, or put it in a Try after the saga's pivot`: {
			saga.Repeat("r", 3, always, commit("p"))},
	} {
		_, err := of(flow...).Plan()
		require.EqualError(t, err, `saga "s" v1: `+want)
	}
}

func TestMistakesInPartsAndWaitsAreReportedTogether(t *testing.T) {
	_, err := of(
		try("both", look("a")).Else(look("b")).OrFail(), try("never", look("c")).Again(), try("back", look("d")).Again(-time.Hour),
		try("hollow"), when("bare", look("e")).Else(), saga.If[int]("blind", nil, look("f")), saga.Repeat("none", 0, always, look("g")),
		wait("heavy").Remind(time.Minute, hold("h")), wait("late").Remind(time.Hour, look("i")), look("plain").Default(1),
		hold("writes").ReadOnly(), look("timeless").NotBefore(nil),
	).EndWith(saga.Finally(finally).Delay(time.Hour)).Plan()
	wanted := []string{
		`"both" has both Else and OrFail`, `"never" has Again with no waits`, `"back" has a wait of -1h`, `"hollow" has no steps`,
		`"bare's Else" has no steps`, `"blind" has no condition`, `"none" has a limit below 1`, `"heavy" has a reminder that is not one NoUndo step`,
		`"late" has a reminder after 1h0m0s, which is not within its wait`, `"plain" waits for no signal`, `"writes" is ReadOnly`,
		`"timeless" has a nil NotBefore`, `"finally" runs at once`,
	}
	for _, want := range wanted {
		require.ErrorContains(t, err, want)
	}
	require.Len(t, strings.Split(err.Error(), "\n"), len(wanted))
}

func TestAPartsOptionsLeaveItAsItWas(t *testing.T) {
	part, branch := try("t", look("a")), when("i", look("b"))
	part.Again(time.Hour).OrFail()
	part.Else(look("c"))
	branch.Else(look("d"))
	plan := planOf(t, of(part, branch))
	require.Empty(t, plan.Step("t").Again)
	require.False(t, plan.Step("t").OrFail)
	require.Empty(t, plan.Step("t").Else)
	require.Empty(t, plan.Step("i").Else)
}
