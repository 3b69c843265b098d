package payload

import (
	"iter"
	"strconv"
	"strings"
)

// spelling is a text with some of its escapes undone.
type spelling struct {
	text string
	// origins holds each byte's offset in the first text, and then the end's.
	// It is nil in the first text.
	origins []int
}

func (s spelling) origin(at int) int {
	if s.origins == nil {
		return at
	}
	return s.origins[at]
}

// escape reads what starts with its mark. A size of 0 means that it is no escape.
type escape struct {
	mark byte
	read func(text string) (plain string, size int)
}

var escapes = []escape{{'%', readPercent}, {'\\', readBackslash}}

// spellings yields text, and what it says with up to three layers of URL
// encoding and of Go's or JSON's quoting taken off, as wrapped errors add them.
func spellings(text string) iter.Seq[spelling] {
	return func(yield func(spelling) bool) {
		var unwrap func(s spelling, layers int) bool
		unwrap = func(s spelling, layers int) bool {
			if !yield(s) {
				return false
			}
			for _, e := range escapes {
				if layers == 0 || strings.IndexByte(s.text, e.mark) < 0 {
					continue
				}
				if plain := s.without(e); len(plain.text) < len(s.text) && !unwrap(plain, layers-1) {
					return false
				}
			}
			return true
		}
		unwrap(spelling{text: text}, 3)
	}
}

func (s spelling) without(e escape) spelling {
	text, origins := make([]byte, 0, len(s.text)), make([]int, 0, len(s.text)+1)
	for at := 0; at < len(s.text); {
		plain, size := "", 0
		if s.text[at] == e.mark {
			plain, size = e.read(s.text[at:])
		}
		if size == 0 {
			plain, size = s.text[at:at+1], 1
		}
		text = append(text, plain...)
		for range len(plain) {
			origins = append(origins, s.origin(at))
		}
		at += size
	}
	return spelling{string(text), append(origins, s.origin(len(s.text)))}
}

func readPercent(text string) (string, int) {
	if len(text) >= 3 {
		if n, err := strconv.ParseUint(text[1:3], 16, 8); err == nil {
			return string([]byte{byte(n)}), 3
		}
	}
	return "", 0
}

func readBackslash(text string) (string, int) {
	if r, size := escapedRune(text); size > 0 {
		return string(r), size
	}
	if strings.HasPrefix(text, `\/`) {
		return "/", 2
	}
	r, multibyte, rest, err := strconv.UnquoteChar(text, '"')
	switch {
	case err != nil:
		return "", 0
	case multibyte:
		return string(r), len(text) - len(rest)
	}
	return string([]byte{byte(r)}), len(text) - len(rest)
}
