package schema

import (
	"fmt"
	"regexp"
	"slices"
)

const (
	// Release is the release that this build is, or is on its way to.
	Release = "0.2.0"
	// firstRelease refuses any row of oxbow_migrations that it does not know.
	firstRelease = "0.1.0"
)

var oldestLine = regexp.MustCompile(`(?m)^-- Oldest release: ([0-9]+\.[0-9]+\.[0-9]+)\r?$`)

// OldestRelease returns the release that a migration's text names, or "".
func OldestRelease(sql string) string {
	if match := oldestLine.FindStringSubmatch(sql); match != nil {
		return match[1]
	}
	return ""
}

// admits reports whether release is oldest or later. What cannot be read admits none.
func admits(oldest, release string) bool {
	var numbers [2][3]int
	for i, text := range []string{oldest, release} {
		if _, err := fmt.Sscanf(text, "%d.%d.%d", &numbers[i][0], &numbers[i][1], &numbers[i][2]); err != nil {
			return false
		}
	}
	return slices.Compare(numbers[0][:], numbers[1][:]) <= 0
}
