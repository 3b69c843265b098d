package payload

import (
	"encoding/json"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A secret may be copied into a value that has no mark, such as the list of a
// fan-out or the input of a child.

// MaskCopies hides s's secrets in the strings, numbers and keys of data, which is valid JSON.
// Operators need a value's IDs and amounts, so what may match by chance is left.
func (s *Scrubber) MaskCopies(data json.RawMessage) (out json.RawMessage) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	copied := 0
	s.scalars(data, func(at scalar) {
		var covered cover
		for view := range spellings(at.text) {
			s.find(view.text, len(view.text), func(from, to int) {
				if byChance(view.text, from, to, at.key) {
					return
				}
				if covered == nil {
					covered = make(cover, len(at.text))
				}
				covered.mark(view.origin(from), view.origin(to))
			})
		}
		if covered != nil {
			literal, _ := json.Marshal(covered.hide(at.text)) // cannot fail on a string
			out, copied = append(append(out, data[copied:at.start]...), literal...), at.end
		}
	})
	if out == nil {
		return data
	}
	return append(out, data[copied:]...)
}

// byChance reports whether text[from:to] is a short secret that is part of a longer word
// or number, or a plain word in a name or a phrase, as "card" is in card_declined.
func byChance(text string, from, to int, key bool) bool {
	if shortWord(text[from:to]) {
		return key || to-from < len(text)
	}
	joins := func(at int) bool {
		return at >= 0 && at < len(text) && text[at] < utf8.RuneSelf && unicode.In(rune(text[at]), unicode.Letter, unicode.Digit)
	}
	return to-from < longSecret && (joins(from-1) || joins(to))
}

// Within returns those of s's secrets that data, which is valid JSON, holds.
func (s *Scrubber) Within(data json.RawMessage) (found []string) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	s.scalars(data, func(at scalar) {
		for view := range spellings(at.text) {
			s.find(view.text, len(view.text), func(from, to int) { found = append(found, view.text[from:to]) })
		}
	})
	slices.Sort(found)
	return slices.Compact(found)
}

// scalar is a string, number or key, and where it is written.
type scalar struct {
	text       string
	start, end int
	key        bool
}

// scalars visits each place in data that could hold one of s's secrets.
func (s *Scrubber) scalars(data json.RawMessage, visit func(scalar)) {
	if len(data) == 0 || len(s.secrets) == 0 {
		return
	}
	c := cursor{data: data}
	var value func()
	value = func() {
		switch first := c.peek(); first {
		case '{', '[':
			for _, key := range c.inside() {
				if key != nil {
					visit(scalar{unquote(key), c.at - len(key), c.at, true})
				}
				value()
			}
		case 't', 'f', 'n':
			c.take()
		default:
			literal := c.take()
			text := string(literal)
			if first == '"' {
				text = unquote(literal)
			}
			visit(scalar{text, c.at - len(literal), c.at, false})
		}
	}
	value()
}
