package sagatest

import (
	"fmt"
	"io"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/saga"
)

// longestList bounds each list in a report. Its middle is left out.
const longestList = 120

// story is one member's history.
type story struct {
	in lineage
	*engine.Story
}

// report tells what happened twice: as the handlers saw it, and as the engine did.
func (tr *trial) report() string {
	var text strings.Builder
	fmt.Fprintf(&text, "\nFaults planned: %s\n", listed(tr.faults))
	tr.with(func() { writeList(&text, "What really happened:", tr.diary) })
	for _, told := range tr.stories {
		var lines []string
		for _, row := range told.Rows {
			for _, entry := range row.Entries {
				lines = append(lines, tell(entry))
			}
		}
		title := "The saga's story"
		if starter, ok := told.in.starter(); ok {
			title = "The story of the child at " + starter.String()
		}
		writeList(&text, fmt.Sprintf("%s (%s):", title, told.Run.Status), lines)
	}
	return text.String()
}

func writeList(text io.Writer, title string, lines []string) {
	fmt.Fprintln(text, title)
	for i, line := range lines {
		switch {
		case i < longestList/2 || i >= len(lines)-longestList/2:
			fmt.Fprintf(text, "  %3d. %s\n", i+1, strings.ReplaceAll(line, "\n", "\n       "))
		case i == longestList/2:
			fmt.Fprintln(text, "       ...")
		}
	}
}

func tell(entry machine.Entry) string {
	line := string(entry.Kind)
	if entry.Step != "" {
		line += " " + string(entry.Step)
	}
	if entry.Op != "" {
		line = string(entry.Kind) + " " + point{step: string(entry.Step), op: entry.Op}.String()
	}
	if entry.Attempt > 0 {
		line += fmt.Sprintf(", attempt %d", entry.Attempt)
	}
	if detail := describe(saga.Answer{Outcome: entry.Outcome, Code: entry.Code, Message: entry.Message}); detail != "" {
		line += ": " + detail
	}
	return line
}

func describe(answer saga.Answer) string {
	text := string(answer.Outcome)
	if len(answer.Output) > 0 {
		text += fmt.Sprintf(" %.200s", answer.Output)
	}
	if answer.Code != "" {
		text += " [" + answer.Code + "]"
	}
	if answer.Message != "" {
		text += " " + answer.Message
	}
	return strings.TrimSpace(text)
}

// replay returns the shell command that runs one subtest again.
func replay(test string, seed uint64) string {
	levels := strings.Split(test, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	command := fmt.Sprintf("%s=%d go test -run %s", seedVariable, seed, quoted(strings.Join(levels, "/")))
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "-tags" {
				command += " -tags " + quoted(setting.Value)
			}
		}
		command += " " + strings.TrimSuffix(build.Path, ".test")
	}
	return fmt.Sprintf("Replay with seed %d:\n  %s\n", seed, command)
}

func quoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
