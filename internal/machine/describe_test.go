package machine_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/internal/testkit/transcript"
	"github.com/oxbow/oxbow/saga"
)

var words, when = transcript.Words, transcript.When

func clock(at machine.Instant) string { return "+" + at.Sub(epoch).Round(time.Millisecond).String() }

func company(share int64) string {
	switch share {
	case 0, 1:
		return "among any suspects"
	case machine.SuspectRoom:
		return "alone"
	}
	return fmt.Sprintf("among %d suspects", machine.SuspectRoom/share)
}

func describeTask(t *machine.Task) string {
	sends := t.Op == saga.OpDo || plumbing.IsUndo(t.Op)
	return words(
		string(t.Op), t.Key(), when(sends, fmt.Sprintf("#%d", t.Attempt)), when(t.InDoubt, "in doubt"),
		when(t.Op == saga.OpUndo, "of "+string(t.Payload)), when(t.Node.FanOut != nil, "item "+string(t.Input)),
		when(t.Timeout != 30*time.Second, "timeout "+t.Timeout.Round(time.Millisecond).String()),
		when(t.Status != "", "told "+string(t.Status)), when(t.Suspect, company(t.Share)), when(t.Op == plumbing.OpAccept && t.Closing, "closing"),
		when(len(t.Locks) > 0, "with locks"), when(t.Closing && t.UseDefault, "by default"), when(t.Look != nil && t.Look.Cancel != "", "cancelling it"),
	)
}

// describe puts a change into words. Without withCalls it leaves out the
// entries that only record a handler's answer.
func describe(c *machine.Change, jobs []machine.Job, withCalls bool) []string {
	var lines []string
	for _, row := range c.Rows {
		for _, e := range row.Entries {
			if withCalls || e.Kind != machine.EntryCall {
				lines = append(lines, words("log", string(e.Kind), string(e.Step), string(e.Op), string(e.Outcome), e.Code, when(e.Message != "" && e.Kind != machine.EntryChild, "("+e.Message+")")))
			}
		}
	}
	if len(c.Withdrawn) > 0 {
		lines = append(lines, fmt.Sprintf("jobs withdrawn: %d", len(c.Withdrawn)))
	}
	for _, j := range jobs {
		lines = append(lines, words(
			"job", string(j.Step), when(j.Due > c.Rows[len(c.Rows)-1].At, "at "+clock(j.Due)),
			when(j.Unique, "unique"), when(j.Hold != "", "held by "+j.Hold),
		))
	}
	for _, alert := range c.Cleared {
		lines = append(lines, words("clear", string(alert.Kind), alert.Step))
	}
	for _, alert := range c.Raised {
		lines = append(lines, words("alert", string(alert.Kind), alert.Step))
	}
	for _, audit := range c.Audit {
		lines = append(lines, words("audit", audit.Action, audit.Subject, when(audit.Actor != "", "by "+audit.Actor)))
	}
	for _, step := range c.Reopened {
		lines = append(lines, "reopen "+string(step))
	}
	for _, child := range c.Launches {
		lines = append(lines, "launch "+child.Name+" for "+child.Key)
	}
	if c.Unlock {
		lines = append(lines, "unlock")
	}
	return lines
}

func describeStatus(run *saga.Run) string {
	var cause string
	if run.Cause != nil {
		cause = "(" + words(run.Cause.Step, run.Cause.Code) + ")"
	}
	return words(
		string(run.Status), cause, when(run.PastPivot && !run.Status.Finished(), "past the pivot"),
		when(run.CancelPending, "with a cancel pending"), when(run.Overdue, "overdue"),
		when(len(run.Owed) > 0, "owing "+strings.Join(run.Owed, ", ")),
		when(len(run.Undecided) > 0, "and perhaps "+strings.Join(run.Undecided, ", ")),
	)
}

// outline writes nodes much as a transcript does.
func outline(nodes []saga.PlanNode, indent string) (lines []string) {
	for _, n := range nodes {
		span := func(name string, d time.Duration) string { return when(d > 0, name+"="+d.String()) }
		lines = append(lines, indent+words(
			string(n.Kind), n.Name, when(n.Probe, "probe"), when(n.UndoByKey, "undo_by_key"), when(n.When, "when"), when(n.NotBefore, "not_before"),
			when(n.ReadOnly, "read_only"), when(n.Default, "default"), when(n.OrFail, "or_fail"), when(n.AfterPivot, "after_pivot"),
			when(n.Again != nil, fmt.Sprint("again=", n.Again)), when(n.Limit > 0, fmt.Sprint("limit=", n.Limit)),
			when(n.Name != "", fmt.Sprintf("attempts=%d undo_attempts=%d", n.Retry.MaxAttempts, n.UndoRetry.MaxAttempts)),
			span("deadline", n.Deadline), span("delay", n.Delay), span("within", n.Within), span("after", n.After),
		))
		if lines = append(lines, outline(n.Nodes, indent+"  ")...); n.Else != nil {
			lines = append(append(lines, indent+"  else"), outline(n.Else, indent+"    ")...)
		}
	}
	return lines
}
