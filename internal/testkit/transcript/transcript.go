// Package transcript plays stories from a package's testdata: a command, then what
// it led to, indented. With -update it rewrites the indented lines.
package transcript

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the transcripts' expected output")

const indent = "    "

// Player acts out one command, and returns what it led to.
type Player func(Command) []string

// Run plays each file in testdata, side by side. Each story opens with a command
// called "saga", which is given to begin.
func Run(t *testing.T, begin func(*testing.T, Command) Player) {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			t.Parallel()
			want, err := os.ReadFile(file)
			require.NoError(t, err)
			got := play(t, string(want), begin)
			if *update {
				require.NoError(t, os.WriteFile(file, []byte(got), 0o600))
				return
			}
			require.Equal(t, string(want), got, "if the change is right, run with -update")
		})
	}
}

func play(t *testing.T, transcript string, begin func(*testing.T, Command) Player) string {
	lines := strings.Split(strings.TrimSuffix(transcript, "\n"), "\n")
	var out strings.Builder
	var player Player
	for i, line := range lines {
		if strings.HasPrefix(line, indent) {
			continue
		}
		out.WriteString(line + "\n")
		if line == "" || line[0] == '#' || line[0] == '|' {
			continue
		}
		cmd := parse(located{t, i + 1}, line)
		if cmd.Word(0) == "saga" {
			below := lines[i+1:]
			cmd.Block = cmd.block(&below, "| ")
			player = begin(t, cmd)
			continue
		}
		for _, said := range player(cmd) {
			out.WriteString(indent + said + "\n")
		}
	}
	return out.String()
}

// located adds the transcript's line to a failure.
type located struct {
	*testing.T
	line int
}

func (l located) Errorf(format string, args ...any) {
	l.T.Errorf("line %d: %s", l.line, fmt.Sprintf(format, args...))
}
