package payload

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A handler prints a secret as Go has it, which is not always as JSON has it.

// printedBytes returns b as the usual verbs and encoders print it.
func printedBytes(b []byte) []string {
	if len(b) < minSecret {
		return nil
	}
	b = b[:min(len(b), 2*maxText)] // no more of it is ever shown
	digits, source := hex.EncodeToString(b), fmt.Sprintf("%#v", b)
	return []string{
		string(b), digits, strings.ToUpper(digits), fmt.Sprintf("% x", b), strings.Trim(fmt.Sprintf("%d", b), "[]"),
		source[len("[]byte{") : len(source)-1], base64.StdEncoding.EncodeToString(b), base64.RawURLEncoding.EncodeToString(b),
	}
}

func printedString(text string) []string {
	if len(text) < minSecret {
		return nil
	}
	return []string{text, hex.EncodeToString([]byte(text[:min(len(text), maxText)]))}
}

func printedFloat(f float64, bits int) []string {
	if f == 0 {
		return nil
	}
	return []string{
		strconv.FormatFloat(f, 'g', -1, bits), strconv.FormatFloat(f, 'f', -1, bits),
		fmt.Sprintf("%f", f), fmt.Sprintf("%.2f", f), fmt.Sprintf("%e", f),
	}
}

func printedTime(t time.Time) []string {
	if t.IsZero() {
		return nil
	}
	return []string{t.String(), t.Format(time.DateTime), t.Format(time.RFC3339)}
}

// appendPrinted takes the next value, a secret of the shape part, and adds how Go prints what is in it.
// With keys, those of its maps are secret too.
func (s *Shape) appendPrinted(texts []string, part *Shape, c *cursor, keys bool) []string {
	part = s.held(part)
	if part.Type == ShapeQuoted {
		if c.peek() != '"' {
			c.take()
			return texts
		}
		if inner := []byte(unquote(c.take())); json.Valid(inner) {
			return appendPrintedScalar(texts, s.held(part.Elem), inner)
		}
		return texts
	}
	if first := c.peek(); first != '{' && first != '[' {
		return appendPrintedScalar(texts, part, c.take())
	}
	var octets []byte
	for _, key := range c.inside() {
		var member *Shape
		if key != nil || part.Type != ShapeObject {
			member, _ = part.member(key)
		}
		if part.Type == ShapeCustom || part.Type == ShapeAny {
			member = part
		}
		if key != nil && keys && part.Type != ShapeObject && part != anyShape && !part.hasMember(unquote(key)) {
			texts = append(texts, unquote(key))
		}
		if s.held(member).Name != "uint8" || key != nil {
			texts = s.appendPrinted(texts, member, c, keys)
		} else if n, err := strconv.ParseUint(string(c.take()), 10, 8); err == nil {
			octets = append(octets, byte(n))
		}
	}
	return append(texts, printedBytes(octets)...)
}

func appendPrintedScalar(texts []string, part *Shape, literal []byte) []string {
	untold := part.Type == ShapeCustom || part.Type == ShapeAny && part != anyShape
	if literal[0] != '"' || literal[len(literal)-1] != '"' {
		bits := 64
		if part.Name == "float32" {
			bits = 32
		}
		if f, err := strconv.ParseFloat(string(literal), bits); err == nil && (untold || part.Type == ShapeFloat) {
			return append(texts, printedFloat(f, bits)...)
		}
		return texts
	}
	text := unquote(literal)
	if b, err := base64.StdEncoding.DecodeString(text); err == nil && (untold || part.Type == ShapeBytes) {
		texts = append(texts, printedBytes(b)...)
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil && (untold || part.Type == ShapeTime) {
		texts = append(texts, printedTime(t)...)
	}
	if part.Type == ShapeString {
		texts = append(texts, printedString(text)...)
	}
	return texts
}
