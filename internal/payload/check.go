package payload

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// maxDepth is far below the nesting at which Go or Postgres would give up.
const maxDepth = 200

// Check reports how data fails to fit the shape, naming the place but never
// quoting a value. Fields may be missing, but not unknown or repeated.
//
// What passes decodes, with one exception: a shape loaded from storage cannot
// run a type's own UnmarshalJSON or UnmarshalText.
func (s *Shape) Check(data json.RawMessage) error {
	if err := CheckSyntax(data); err != nil {
		return err
	}
	c := checker{root: s, cursor: cursor{data: data}}
	if bad := c.value(s, 0); bad != nil {
		return bad
	}
	return nil
}

// CheckSyntax reports why data is not JSON that every decoder reads alike.
func CheckSyntax(data []byte) error {
	switch {
	case !utf8.Valid(data):
		return errors.New("the value is not valid UTF-8; save it as UTF-8, or send binary data as base64")
	case json.Valid(data):
		return checkEscapes(data)
	case len(bytes.TrimSpace(data)) == 0:
		return errors.New("the value is empty; pass JSON, such as {}")
	case bytes.HasPrefix(data, []byte("\uFEFF")):
		return errors.New("the value starts with a byte order mark; remove it")
	}
	// The decoder's own message would quote the input.
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		if strings.Contains(syntax.Error(), "max depth") {
			return tooDeep()
		}
		offset = syntax.Offset
	}
	return fmt.Errorf("the value is not valid JSON; look at byte %d of %d", offset, len(data))
}

// misfit is what is wrong at one place in a value.
type misfit struct {
	path    []string // innermost first
	problem string
	whole   bool // the problem is the whole value's, so it has no path
}

func tooDeep() *misfit {
	return &misfit{problem: fmt.Sprintf("is nested more than %d levels deep; flatten it", maxDepth), whole: true}
}

func (m *misfit) Error() string {
	if len(m.path) == 0 || m.whole {
		return "the value " + m.problem
	}
	path := slices.Clone(m.path)
	slices.Reverse(path)
	return strings.TrimPrefix(strings.Join(path, ""), ".") + " " + m.problem
}

// under places m in the member called key. The keys inside a secret are part of it.
func (m *misfit) under(key string, secret bool) *misfit {
	if (secret || secretName(key)) && len(m.path) > 0 && !m.whole {
		m = &misfit{problem: "is secret, and something inside it is unknown, repeated or of the wrong type"}
	}
	m.path = append(m.path, pathTo(key))
	return m
}

var plainName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,100}$`)

func pathTo(key string) string {
	if plainName.MatchString(key) {
		return "." + key
	}
	return fmt.Sprintf("[%.60q]", key)
}

type checker struct {
	root *Shape
	cursor
}

func (c *checker) value(declared *Shape, depth int) *misfit {
	shape, first := c.root.resolve(declared), c.peek()
	if shape.Type == ShapeNullable && first != 'n' {
		shape = c.root.resolve(shape.Elem)
	}
	isObject, isList := first == '{', first == '['
	if (isObject || isList) && depth >= maxDepth {
		return tooDeep()
	}
	start, fits := c.at, false
	switch {
	case shape.Type == ShapeCustom:
		if bad := c.value(nil, depth); bad != nil && (bad.whole || !shape.Secret) {
			return bad
		} else if bad == nil {
			fits = shape.decodes(c.data[start:c.at])
		}
		// What this build drops may be another's.
		if member := shape.dropped(c.data[start:c.at], true); fits && member != "" && !shape.outgrown() {
			return &misfit{path: []string{member}, problem: "is not a known field of " + shape.Name + "; check its spelling"}
		}
	case isObject && shape.Type == ShapeObject:
		return c.object(shape, depth+1)
	case isObject && (shape.Type == ShapeMap || shape.Type == ShapeAny):
		return c.entries(shape, depth+1)
	case isList && (shape.Type == ShapeList || shape.Type == ShapeArray || shape.Type == ShapeAny):
		return c.elements(shape, depth+1)
	case !isObject && !isList:
		fits = c.scalar(shape, c.take())
	}
	if fits {
		return nil
	}
	return &misfit{problem: fmt.Sprintf("is %s that does not fit; use %s", nameOfValue(first), c.root.describe(declared))}
}

func nameOfValue(first byte) string {
	switch first {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return "a string"
	case 't', 'f':
		return "a boolean"
	case 'n':
		return "a null"
	}
	return "a number"
}

func (c *checker) scalar(shape *Shape, literal []byte) bool {
	first := literal[0]
	switch shape.Type {
	case ShapeAny:
		return true
	case ShapeNullable, ShapeList, ShapeMap:
		return first == 'n'
	case ShapeBoolean:
		return first == 't' || first == 'f'
	case ShapeInteger:
		_, ok := shape.integer(string(literal))
		return ok
	case ShapeFloat:
		return fitsFloat(string(literal), shape.bits())
	case ShapeNumber:
		return first == '-' || '0' <= first && first <= '9'
	case ShapeString:
		return first == '"'
	case ShapeBytes:
		return json.Unmarshal(literal, new([]byte)) == nil
	case ShapeTime:
		return first == '"' && new(time.Time).UnmarshalJSON(literal) == nil
	case ShapeText:
		return first == '"' && shape.decodes(literal)
	case ShapeCustom:
		return shape.decodes(literal)
	case ShapeQuoted:
		if first != '"' {
			return false
		}
		inner := []byte(unquote(literal))
		return json.Valid(inner) && len(bytes.TrimSpace(inner)) == len(inner) && c.scalar(c.root.resolve(shape.Elem), inner)
	default:
		return false
	}
}

func (s *Shape) bits() int {
	bits, _ := strconv.Atoi(strings.TrimLeft(s.Name, "uintfloa"))
	return bits
}

// integer returns text in its one plain spelling, if it is in range.
func (s *Shape) integer(text string) (string, bool) {
	if strings.HasPrefix(s.Name, "u") {
		n, err := strconv.ParseUint(text, 10, s.bits())
		return strconv.FormatUint(n, 10), err == nil
	}
	n, err := strconv.ParseInt(text, 10, s.bits())
	return strconv.FormatInt(n, 10), err == nil
}

// decodes runs the type's own decoder, if this process has it. A panic is a refusal.
func (s *Shape) decodes(data []byte) bool {
	if s.decoder == nil {
		return true
	}
	defer func() { _ = recover() }()
	return decodeInto(data, reflect.New(s.decoder).Interface()) == nil
}

func (c *checker) object(shape *Shape, depth int) *misfit {
	seen := make([]bool, len(shape.Fields))
	for _, literal := range c.inside() {
		key := unquote(literal)
		i := shape.field(key)
		if i < 0 {
			return (&misfit{problem: "is not a known field; " + shape.hint(key)}).under(key, false)
		}
		if seen[i] {
			return repeated(key)
		}
		seen[i] = true
		if bad := c.value(shape.Fields[i].Shape, depth); bad != nil {
			return bad.under(key, shape.Fields[i].Secret)
		}
	}
	return nil
}

func (c *checker) entries(shape *Shape, depth int) *misfit {
	keyShape, seen := c.root.resolve(shape.Key), map[string]bool{}
	for _, literal := range c.inside() {
		key := unquote(literal)
		identity, fits := key, c.scalar(keyShape, literal)
		if keyShape.Type == ShapeInteger {
			identity, fits = keyShape.integer(key)
		}
		if !fits {
			return (&misfit{problem: "is a key that does not fit; use " + c.root.describe(keyShape)}).under(key, false)
		}
		if seen[identity] {
			return repeated(key)
		}
		seen[identity] = true
		if bad := c.value(shape.Elem, depth); bad != nil {
			return bad.under(key, false)
		}
	}
	return nil
}

func repeated(key string) *misfit {
	return (&misfit{problem: "appears twice; keep one"}).under(key, false)
}

func (c *checker) elements(shape *Shape, depth int) *misfit {
	length := 0
	for i := range c.inside() {
		if bad := c.value(shape.Elem, depth); bad != nil {
			bad.path = append(bad.path, fmt.Sprintf("[%d]", i))
			return bad
		}
		length++
	}
	if shape.Type == ShapeArray && length != shape.Length {
		return &misfit{problem: fmt.Sprintf("is a list of %d; use %s", length, c.root.describe(shape))}
	}
	return nil
}
