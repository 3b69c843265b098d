// Package address names the steps of one saga and the keys that they are called under.
package address

import (
	"strconv"
	"strings"
)

// Step is one run of a node: its name, then its [Path], as in "ticket.3".
type Step string

// Path is the item or round of each fan-out and rounds around a node, outermost first, as in ".3.0".
type Path string

// At returns the address of the node called name on path.
func At(name string, path Path) Step { return Step(name + string(path)) }

// PathOf spells a list of positions.
func PathOf(index []int) (path Path) {
	for _, i := range index {
		path = path.Item(i)
	}
	return path
}

// Name strips the path from a step's address.
func Name[S ~string](step S) string {
	name, _, _ := strings.Cut(string(step), ".")
	return name
}

// Path returns what follows the name.
func (s Step) Path() Path { return Path(s[len(Name(s)):]) }

// Item returns the path of a fan-out's ith item.
func (p Path) Item(i int) Path { return p + "." + Path(strconv.Itoa(i)) }

// Outer returns the first depth positions of p.
func (p Path) Outer(depth int) Path {
	for i := range len(p) {
		if p[i] == '.' {
			if depth--; depth < 0 {
				return p[:i]
			}
		}
	}
	return p
}

// Index returns the positions. What is not a number counts as 0, so that only a
// well-formed path is the [PathOf] its index.
func (p Path) Index() (index []int) {
	if p != "" {
		for part := range strings.SplitSeq(string(p[1:]), ".") {
			i, _ := strconv.Atoi(part)
			index = append(index, max(i, 0))
		}
	}
	return index
}
