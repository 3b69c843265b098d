package transcript

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// Command is a line's words, and its name=value options.
type Command struct {
	T       require.TestingT
	Options map[string]string
	// Block is the lines below that begin with a bar, nested by two spaces.
	Block []Command
	words []string
}

func parse(t require.TestingT, line string) Command {
	cmd := Command{T: t, Options: map[string]string{}}
	for word := range strings.FieldsSeq(line) {
		if name, value, ok := strings.Cut(word, "="); ok {
			cmd.Options[name] = value
		} else {
			cmd.words = append(cmd.words, word)
		}
	}
	return cmd
}

func (c Command) block(lines *[]string, prefix string) (block []Command) {
	for len(*lines) > 0 && strings.HasPrefix((*lines)[0], prefix) {
		member := parse(c.T, (*lines)[0][1:])
		*lines = (*lines)[1:]
		member.Block = c.block(lines, prefix+"  ")
		block = append(block, member)
	}
	return block
}

// Has reports whether the line has word.
func (c Command) Has(word string) bool { return slices.Contains(c.words, word) }

// Word returns the ith word, or "".
func (c Command) Word(i int) string {
	if i < len(c.words) {
		return c.words[i]
	}
	return ""
}

// Duration returns an option, or zero.
func (c Command) Duration(name string) time.Duration {
	d, err := time.ParseDuration(cmp.Or(c.Options[name], "0"))
	require.NoError(c.T, err)
	return d
}

// Number returns an option, or otherwise.
func (c Command) Number(name string, otherwise int) int {
	n, err := strconv.Atoi(cmp.Or(c.Options[name], strconv.Itoa(otherwise)))
	require.NoError(c.T, err)
	return n
}

// Words joins those of parts that are not empty.
func Words(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

// When returns text if ok, for Words.
func When(ok bool, text string) string {
	if ok {
		return text
	}
	return ""
}
