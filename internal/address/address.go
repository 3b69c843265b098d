// Package address names the steps of one saga and the keys that they are called under.
package address

import (
	"strconv"
	"strings"
)

// ID joins a step's name and its position in each fan-out around it: "ticket.3".
func ID(name string, index []int) string {
	for _, i := range index {
		name += "." + strconv.Itoa(i)
	}
	return name
}

// Name strips the item indexes from a step's ID.
func Name(id string) string {
	name, _, _ := strings.Cut(id, ".")
	return name
}

// Path returns the item indexes of a step's ID as text, such as ".3.0".
func Path(id string) string { return id[len(Name(id)):] }

// Index returns the item indexes of an ID that is known to be well formed.
func Index(id string) []int {
	var index []int
	if path := Path(id); path != "" {
		for part := range strings.SplitSeq(path[1:], ".") {
			i, _ := strconv.Atoi(part)
			index = append(index, i)
		}
	}
	return index
}
