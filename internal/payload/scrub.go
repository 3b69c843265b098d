package payload

import (
	"strings"
)

// minSecret is the length below which a secret would match anything.
const minSecret = 3

// ByName finds the secrets in JSON of an unknown type by their names, and
// Everything takes all of its values for secrets.
var (
	ByName     *Shape
	Everything = &Shape{Secret: true}
)

// Scrub returns the first limit bytes of text with secrets hidden, also where
// they overlap or cross the limit. The cut may split a character.
func Scrub(text string, secrets []string, limit int) string {
	covered := make([]bool, min(len(text), limit))
	for _, secret := range secrets {
		if len(secret) < minSecret {
			continue
		}
		within := text[:min(len(text), limit+len(secret)-1)]
		for from, marked := 0, 0; ; from++ {
			at := strings.Index(within[from:], secret)
			if at < 0 {
				break
			}
			from += at
			for marked = max(marked, from); marked < min(from+len(secret), len(covered)); marked++ {
				covered[marked] = true
			}
		}
	}
	var out strings.Builder
	for i, hidden := range covered {
		if !hidden {
			out.WriteByte(text[i])
		} else if i == 0 || !covered[i-1] {
			out.WriteString(Hidden)
		}
	}
	return out.String()
}
