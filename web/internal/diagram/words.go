package diagram

import (
	"strings"
	"time"

	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

var natures = map[saga.Kind]string{
	saga.KindCompensatable: "can be undone", saga.KindNoUndo: "nothing to undo", saga.KindPivot: "no way back",
	saga.KindRetriable: "must succeed", saga.KindAwait: "awaits a signal",
}

// nature says in a few words what kind of step a node is.
func (d Diagram) nature(node saga.PlanNode) string {
	words := natures[node.Kind]
	switch {
	case node.Name == saga.FinallyStep:
		words = "on every ending"
	case node.After > 0:
		words = "reminds after " + ui.Span(node.After)
	case node.ReadOnly:
		words = "only reads"
	case node.Default:
		words += ", or takes its default"
	case node.Kind == saga.KindPivot && d.afterPivot:
		words += " for its part"
	}
	if node.When {
		words += ", if needed"
	}
	if node.Delay > 0 {
		words += ", after " + ui.Span(node.Delay)
	}
	if node.NotBefore {
		words += ", at its time"
	}
	return words
}

// verbs come before a group's name.
var verbs = map[saga.Kind]string{saga.KindForEach: "For each of", saga.KindTry: "Try", saga.KindIf: "If", saga.KindRepeat: "Repeat"}

// rounds says how many a group may have or, for one that has begun, has had.
func rounds(node saga.PlanNode, mark Mark) string {
	switch {
	case mark.Rounds > 0 && mark.Counted:
		return ui.Count(mark.Rounds, "round") + " in all"
	case mark.Rounds > 0:
		return console.Round(&node, mark.Rounds)
	case node.Limit > 0:
		return "up to " + ui.Count(node.Limit, "round")
	}
	return ""
}

// Waits lists a part's waits before its further rounds, or the first few.
func Waits(again []time.Duration) string {
	const shown = 4
	var waits []string
	for _, wait := range again[:min(len(again), shown)] {
		waits = append(waits, ui.Span(wait))
	}
	if len(again) > shown {
		return strings.Join(waits, ", ") + " and " + ui.Number(len(again)-shown) + " more"
	}
	return strings.Join(waits, ", ")
}

// otherwise says what happens if a group's own steps are not the way on. Its Else, if any, follows.
func otherwise(node saga.PlanNode) string {
	words := "If it fails, "
	if len(node.Again) > 0 {
		words += "again after " + Waits(node.Again) + ". Then "
	}
	switch {
	case node.Kind == saga.KindIf && len(node.Else) > 0:
		return "Else"
	case node.Kind != saga.KindTry:
		return ""
	case len(node.Else) > 0:
		return words + "instead"
	case node.OrFail:
		return words + "the failure passes outward"
	}
	return words + "go on without it"
}

// badge words a tally. The states of an If are its verdicts.
func badge(node saga.PlanNode, mark Mark, tally Tally) (ui.Look, string) {
	look, words := ui.LookOf(tally.State), tally.State
	if verdict := map[string]string{"done": "yes", "skipped": "no"}[words]; verdict != "" && node.Kind == saga.KindIf {
		words = verdict
	}
	if mark.Counted {
		return look, ui.Number(tally.N) + " " + words
	}
	return look, ui.Words(words)
}
