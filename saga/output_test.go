package saga_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/jobs/sagatest"
	"github.com/oxbow/oxbow/saga"
)

// reading is a step that hands its call to read.
func reading(name string, read func(saga.Call[int])) *saga.Step[int, int] {
	return saga.NoUndo(name, func(_ context.Context, c saga.Call[int]) (int, error) { read(c); return 0, nil })
}

// refusing is a step that fails where refuse holds.
func refusing(name string, refuse func(saga.Call[int]) bool) *saga.Step[int, int] {
	return saga.NoUndo(name, func(_ context.Context, c saga.Call[int]) (int, error) {
		if refuse(c) {
			return 0, saga.FailCode("no", errors.New("not this one"))
		}
		return 0, nil
	})
}

// placed is a step whose result spells its indexes: 112 is item 1's round 2.
func placed(name string) *saga.Step[int, int] {
	return saga.Compensatable(name, func(_ context.Context, c saga.Call[int]) (int, error) {
		n := 1
		for _, i := range c.Index {
			n = n*10 + i
		}
		return n, nil
	}, takeBack)
}

func tens(saga.Call[int]) []int { return []int{10, 20, 30} }

func until(last int) func(saga.Call[int]) bool {
	return func(c saga.Call[int]) bool { return c.Index[len(c.Index)-1] < last }
}

// afterwards plays nodes, and has check look at them from a later step and from the run.
func afterwards(t *testing.T, check func(saga.Source) any, want any, flow ...saga.Node[int]) {
	t.Helper()
	var got any
	run := sagatest.Play(t, of(append(flow, reading("after", func(c saga.Call[int]) { got = check(c) }))...), 7).Finish()
	require.NoError(t, run.Err())
	require.Equal(t, want, got, "in a handler")
	require.Equal(t, want, check(run), "from the run")
}

func TestItemsKeepsPositionsPastSkippedAndDroppedItems(t *testing.T) {
	skipped, undone := hold("skipped").When(func(c saga.Call[int]) bool { return c.Input != 10 }), hold("undone")
	part := try("part", undone, refusing("check", func(c saga.Call[int]) bool { return c.Input == 20 }))
	afterwards(t, func(src saga.Source) any {
		return []any{maps.Collect(skipped.Items(src)), skipped.Outputs(src), maps.Collect(undone.Items(src)), undone.Outputs(src), part.Dropped(src)}
	}, []any{
		map[int]int{1: 20, 2: 30}, []int{20, 30}, map[int]int{0: 10, 2: 30}, []int{10, 30}, &saga.Cause{Step: "check.1", Code: "no", Message: "not this one"},
	}, saga.ForEach("each", tens, skipped, part))
}

func TestInARoundEachAccessorHasItsOwnReach(t *testing.T) {
	page := placed("page")
	var seen []string
	look := reading("look", func(c saga.Call[int]) {
		previous, found := page.Previous(c)
		seen = append(seen, fmt.Sprint(page.Output(c), previous, found, maps.Collect(page.Items(c))))
	})
	afterwards(t, func(src saga.Source) any {
		_, found := page.Previous(src)
		return []any{page.Output(src), page.Outputs(src), maps.Collect(page.Items(src)), found}
	}, []any{12, []int{10, 11, 12}, map[int]int{0: 10, 1: 11, 2: 12}, false}, saga.Repeat("pages", 3, until(2), page, look))
	require.Equal(t, []string{"10 0 false map[0:10]", "11 10 true map[0:10 1:11]", "12 11 true map[0:10 1:11 2:12]"}, seen)
}

func TestRoundsInsideAFanOutBelongToTheirItem(t *testing.T) {
	page := placed("page")
	var previous, last []int
	inRound := reading("in", func(c saga.Call[int]) {
		if out, found := page.Previous(c); found {
			previous = append(previous, out)
		}
	})
	inItem := reading("out", func(c saga.Call[int]) { last = append(last, page.Output(c)) })
	afterwards(t, func(src saga.Source) any {
		var items []int
		for item := range page.Items(src) {
			items = append(items, item)
		}
		return []any{items, page.Outputs(src)}
	}, []any{[]int{0, 0, 1, 1}, []int{100, 101, 110, 111}}, each("each", saga.Repeat("pages", 2, until(1), page, inRound), inItem))
	require.ElementsMatch(t, []int{100, 110}, previous)
	require.ElementsMatch(t, []int{101, 111}, last)
}

func TestARoundThatWasUndoneLeavesNoResultAndTellsTheNextWhy(t *testing.T) {
	quote := placed("quote")
	var part *saga.Part[int]
	var seen []string
	part = try("part", quote, refusing("check", func(c saga.Call[int]) bool {
		_, found := quote.Previous(c)
		seen = append(seen, fmt.Sprint(found, part.Dropped(c)))
		return c.Index[0] == 0
	})).Again(time.Hour, time.Hour)
	afterwards(t, func(src saga.Source) any {
		return []any{quote.Output(src), maps.Collect(quote.Items(src)), part.Dropped(src)}
	}, []any{11, map[int]int{1: 11}, (*saga.Cause)(nil)}, part)
	require.Equal(t, []string{"false <nil>", "false &{check.0 no not this one}"}, seen)
}

func TestOnlyUndosSeeWhatAPartUndid(t *testing.T) {
	second := hold("second")
	var inUndo, inElse bool
	first := saga.Compensatable("first", echo[int], func(_ context.Context, u saga.Undo[int, int]) error {
		_, inUndo = second.Lookup(u)
		return nil
	})
	part := try("part", first, second, refusing("check", always)).Else(reading("else", func(c saga.Call[int]) { _, inElse = second.Lookup(c) }))
	run := sagatest.Play(t, of(part, reading("after", func(c saga.Call[int]) { second.Output(c) })), 7).Run()
	_, inRun := second.Lookup(run)
	require.Equal(t, []bool{true, false, false}, []bool{inUndo, inElse, inRun})
	require.Equal(t, saga.Stuck, run.Status)
	require.Contains(t, run.Cause.Message, `Output of step "second" was asked for, but it has 0 results; use Lookup`)
}

func TestDroppedIsAboutTheCallersOwnItemAndFinallyHearsOfAll(t *testing.T) {
	part := try("part", refusing("check", func(c saga.Call[int]) bool { return c.Input > 10 }))
	dropped := map[int]bool{}
	var told []string
	sagatest.Play(t, of(saga.ForEach("each", tens, part, reading("look", func(c saga.Call[int]) { dropped[c.Input] = part.Dropped(c) != nil }))).
		Finally(func(_ context.Context, e saga.Ended[int]) error {
			for _, part := range e.Dropped {
				told = append(told, part.ID)
			}
			return nil
		}), 0)
	require.Equal(t, map[int]bool{10: false, 20: true, 30: true}, dropped)
	require.Equal(t, []string{"part.1", "part.2"}, slices.Sorted(slices.Values(told)))
}

func TestAfterARepeatDroppedIsAboutItsLastRound(t *testing.T) {
	part := try("part", refusing("check", until(1)))
	afterwards(t, func(src saga.Source) any { return part.Dropped(src) }, (*saga.Cause)(nil), saga.Repeat("rounds", 2, until(1), part))
}

func TestInputOfGivesTheSagasInputInsideAFanOut(t *testing.T) {
	var seen []int
	afterwards(t, func(src saga.Source) any { return saga.InputOf[int](src) }, 7,
		saga.ForEach("each", tens, reading("look", func(c saga.Call[int]) { seen = append(seen, c.Input+saga.InputOf[int](c)) })))
	require.ElementsMatch(t, []int{17, 27, 37}, seen)

	run := sagatest.Play(t, of(reading("wrong", func(c saga.Call[int]) { saga.InputOf[string](c) })), 7).Run()
	require.Contains(t, run.Cause.Message, "the saga's input does not decode as string")
	require.Empty(t, saga.InputOf[string](run))
}
