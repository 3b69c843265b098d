package payload

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"strings"
)

// A field that is missing decodes as its zero value, so the two are one value.
// The SQL function without_zeros knows the same.

// Equal is [Equal] for two values of the shape s, in which a struct's field at
// zero is as good as none.
func (s *Shape) Equal(a, b []byte) bool { return EqualAs(s, a, s, b) }

// EqualAs is [Shape.Equal] for values that each have a shape of their own.
func EqualAs(aShape *Shape, a []byte, bShape *Shape, b []byte) bool {
	if Equal(a, b) {
		return true
	}
	if !json.Valid(a) || !json.Valid(b) {
		return false
	}
	a, _ = aShape.withoutZeros(aShape, &cursor{data: a})
	b, _ = bShape.withoutZeros(bShape, &cursor{data: b})
	return Equal(a, b)
}

// withoutZeros takes the next value, which is of the shape part. It returns it
// without the struct fields that are zero, and whether it is zero itself.
func (s *Shape) withoutZeros(part *Shape, c *cursor) (rest []byte, zero bool) {
	part, first := s.resolve(part), c.peek()
	switch {
	case part.Type == ShapeNullable:
		rest, _ = s.withoutZeros(part.Elem, c)
		return rest, first == 'n'
	case !part.opensWith(first):
		rest = c.take()
		return rest, Equal(rest, s.zeroOf(part))
	}
	var members [][]byte
	zero = part.Type == ShapeObject || part.Type == ShapeArray
	for _, key := range c.inside() {
		shape, _ := part.member(key)
		member, memberZero := s.withoutZeros(shape, c)
		if zero = zero && memberZero; key != nil {
			member = bytes.Join([][]byte{key, member}, []byte(":"))
		}
		if !memberZero || part.Type != ShapeObject {
			members = append(members, member)
		}
	}
	return append(append([]byte{first}, bytes.Join(members, []byte(","))...), c.data[c.at-1]), zero
}

// opensWith reports whether a value that begins with first has members that s describes.
func (s *Shape) opensWith(first byte) bool {
	return first == '{' && (s.Type == ShapeObject || s.Type == ShapeMap) || first == '[' && (s.Type == ShapeList || s.Type == ShapeArray)
}

// member returns the shape of the member with a key as written, and false for a field that s lacks.
func (s *Shape) member(key []byte) (*Shape, bool) {
	if s.Type != ShapeObject {
		return s.Elem, true
	}
	if i := s.field(unquote(key)); i >= 0 {
		return s.Fields[i].Shape, true
	}
	return nil, false
}

func (s *Shape) zeroOf(part *Shape) []byte {
	switch part.Type {
	case ShapeBoolean:
		return []byte("false")
	case ShapeInteger, ShapeFloat, ShapeNumber:
		return []byte("0")
	case ShapeString:
		return []byte(`""`)
	case ShapeTime:
		return []byte(`"0001-01-01T00:00:00Z"`)
	case ShapeQuoted:
		quoted, _ := json.Marshal(string(s.zeroOf(s.resolve(part.Elem)))) // cannot fail on a string
		return quoted
	case ShapeText, ShapeCustom:
		return part.Zero
	default:
		return []byte("null")
	}
}

// encodedZero asks a type that encodes itself what its zero looks like. It is
// nil if the type cannot say.
func (s *Shape) encodedZero() json.RawMessage {
	if s.decoder == nil {
		return nil
	}
	defer func() { _ = recover() }()
	zero, err := json.Marshal(reflect.New(s.decoder).Interface())
	if err != nil || CheckSyntax(zero) != nil || bytes.Contains(zero, []byte(`\u0000`)) { // which jsonb cannot hold
		return nil
	}
	return zero
}

// Lacks names a field of data that is not zero and that a value of the shape s
// would drop, or returns "". The shape whole has more fields, and says what
// their zeros are.
func (s *Shape) Lacks(whole *Shape, data []byte) string {
	if s == nil || !json.Valid(data) {
		return ""
	}
	c := &cursor{data: data}
	var lacks func(own, known *Shape) string
	lacks = func(own, known *Shape) string {
		own, known = s.held(own), whole.held(known)
		if own.Type == ShapeCustom {
			value := c.take()
			return cmp.Or(own.dropped(value, false), own.onlyKept(known, value))
		}
		if !own.opensWith(c.peek()) {
			c.take()
			return ""
		}
		for _, key := range c.inside() {
			ownMember, has := own.member(key)
			var knownMember *Shape
			if known.Type == own.Type {
				knownMember, _ = known.member(key)
			}
			var below string
			if has {
				if below = lacks(ownMember, knownMember); below == "" {
					continue
				}
			} else if _, zero := whole.withoutZeros(knownMember, c); zero {
				continue
			}
			if own.Type == ShapeObject {
				return pathTo(unquote(key)) + below
			}
			return "[]" + below // a map's key is data, and may be secret
		}
		return ""
	}
	return strings.TrimPrefix(lacks(s, whole), ".")
}
