package payload

import (
	"bytes"
	"encoding/json"
	"iter"
)

// cursor steps through JSON that is known to be valid. Unlike json.Decoder's
// tokens it gives each value as it was written.
type cursor struct {
	data []byte
	at   int
}

// peek moves to the next value or closing bracket and returns its first byte.
func (c *cursor) peek() byte {
	for isFiller(c.data[c.at]) {
		c.at++
	}
	return c.data[c.at]
}

func isFiller(b byte) bool { return b <= ' ' || b == ',' || b == ':' }

// take moves past the next value and returns it.
func (c *cursor) take() []byte {
	first := c.peek()
	start := c.at
	switch first {
	case '{', '[':
		for range c.inside() {
			c.take()
		}
	case '"':
		for c.at++; c.data[c.at] != '"'; c.at++ {
			if c.data[c.at] == '\\' {
				c.at++
			}
		}
		c.at++
	default:
		for c.at < len(c.data) && !isFiller(c.data[c.at]) && c.data[c.at] != '}' && c.data[c.at] != ']' {
			c.at++
		}
	}
	return c.data[start:c.at]
}

// inside stops before each value of the next object or list, and yields its
// position and its key as written (nil in a list). The caller takes the value.
func (c *cursor) inside() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		isObject := c.peek() == '{'
		c.at++
		for i := 0; c.peek() != '}' && c.peek() != ']'; i++ {
			var key []byte
			if isObject {
				key = c.take()
			}
			if !yield(i, key) {
				return
			}
		}
		c.at++
	}
}

// unquote returns the text of a valid JSON string.
func unquote(literal []byte) (text string) {
	if bytes.IndexByte(literal, '\\') < 0 {
		return string(literal[1 : len(literal)-1])
	}
	_ = json.Unmarshal(literal, &text) // cannot fail on a valid string
	return text
}
