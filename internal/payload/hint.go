package payload

import (
	"fmt"
	"strings"
)

const mostFieldsNamed = 30

// hint says what to write in place of an unknown key.
func (s *Shape) hint(key string) string {
	if len(s.Fields) == 0 {
		return "this object has no fields, so remove it"
	}
	var names []string
	nearest, least := "", min(3, 1+len(key)/2)
	for _, field := range s.Fields {
		names = append(names, field.Name)
		if len(key) > 2*len(field.Name)+least {
			continue
		}
		if edits := editDistance(squash(key), squash(field.Name)); edits < least {
			nearest, least = field.Name, edits
		}
	}
	if nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(names) > mostFieldsNamed {
		names = append(names[:mostFieldsNamed], fmt.Sprintf("and %d more", len(names)-mostFieldsNamed))
	}
	return "the fields are " + strings.Join(names, ", ")
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
