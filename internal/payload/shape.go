package payload

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Shape describes the JSON that a Go type reads and writes, so that a process
// without that type can check, mask and compare values. A nil Shape is any JSON.
type Shape struct {
	Type ShapeType `json:"type"`
	// Name is the Go type of a number, or of a value that encodes itself.
	Name string `json:"name,omitempty"`
	// Secret hides the whole of a value that encodes itself and has a secret
	// field, since nothing tells where in the JSON that field ends up.
	Secret bool    `json:"secret,omitempty"`
	Fields []Field `json:"fields,omitempty"`
	Key    *Shape  `json:"key,omitempty"`
	Elem   *Shape  `json:"elem,omitempty"`
	Length int     `json:"length,omitempty"`
	// Zero is how a value that encodes itself spells its zero. [Union] fills it in.
	Zero json.RawMessage `json:"zero,omitempty"`
	// Members are the Go fields that any build has had behind a value that encodes itself. [Union] fills them in.
	Members []string `json:"members,omitempty"`
	// Ref is an index into the outermost shape's Shared, which holds the types
	// that are recursive or used more than once.
	Ref    int      `json:"ref,omitempty"`
	Shared []*Shape `json:"shared,omitempty"`

	// decoder is the type that reads a text or custom value. A shape loaded from
	// storage has none.
	decoder reflect.Type
}

// Field is one member of an object.
type Field struct {
	Name  string `json:"name"`
	Shape *Shape `json:"shape"`
	// Secret is set by the tag `oxbow:"secret"`.
	Secret bool `json:"secret,omitempty"`
}

// ShapeType says what sort of value a [Shape] describes.
type ShapeType string

// The types of shape.
const (
	ShapeAny      ShapeType = "any"
	ShapeBoolean  ShapeType = "boolean"
	ShapeInteger  ShapeType = "integer" // within the range of Name
	ShapeFloat    ShapeType = "float"   // within the range of Name
	ShapeNumber   ShapeType = "number"  // json.Number
	ShapeString   ShapeType = "string"
	ShapeBytes    ShapeType = "bytes"    // base64
	ShapeTime     ShapeType = "time"     // RFC 3339
	ShapeText     ShapeType = "text"     // a string that the type Name parses
	ShapeCustom   ShapeType = "custom"   // JSON that the type Name parses
	ShapeList     ShapeType = "list"     // of Elem
	ShapeArray    ShapeType = "array"    // of exactly Length Elem
	ShapeMap      ShapeType = "map"      // from Key to Elem
	ShapeObject   ShapeType = "object"   // with Fields
	ShapeNullable ShapeType = "nullable" // Elem or null
	ShapeQuoted   ShapeType = "quoted"   // Elem inside a string: the ",string" option
	ShapeRef      ShapeType = "ref"      // Shared[Ref]
)

var anyShape = &Shape{Type: ShapeAny}

// holdsAny reports whether a part of s may be decoded into an interface.
func (s *Shape) holdsAny() bool {
	return s != nil && (s.Type == ShapeAny || s.Type == ShapeCustom || s.Elem.holdsAny() || slices.ContainsFunc(s.Shared, (*Shape).holdsAny) ||
		slices.ContainsFunc(s.Fields, func(f Field) bool { return f.Shape.holdsAny() }))
}

// resolve returns what part, a shape somewhere inside s, stands for.
func (s *Shape) resolve(part *Shape) *Shape {
	if part != nil && part.Type == ShapeRef {
		if part.Ref < 0 || part.Ref >= len(s.Shared) {
			return anyShape
		}
		part = s.Shared[part.Ref]
	}
	return cmp.Or(part, anyShape)
}

// held is resolve, and looks through a nullable too.
func (s *Shape) held(part *Shape) *Shape {
	if part = s.resolve(part); part.Type == ShapeNullable {
		return s.resolve(part.Elem)
	}
	return part
}

// field finds a key's field as encoding/json does: by its exact name, or else
// the first that differs only in case. It returns -1 if there is none.
func (s *Shape) field(key string) int {
	folded := -1
	for i := range s.Fields {
		if name := s.Fields[i].Name; name == key {
			return i
		} else if folded < 0 && strings.EqualFold(name, key) {
			folded = i
		}
	}
	return folded
}

// form is describe for comparing: what a Go type is called is no part of its JSON.
func (s *Shape) form(part *Shape) string {
	switch part = s.resolve(part); part.Type {
	case ShapeText, ShapeCustom:
		return string(part.Type)
	case ShapeMap:
		return "map by " + s.form(part.Key)
	case ShapeNullable, ShapeQuoted:
		return string(part.Type) + " " + s.form(part.Elem)
	default:
		return s.describe(part)
	}
}

// describe names part in a few words, leaving out what it contains.
func (s *Shape) describe(part *Shape) string {
	switch part = s.resolve(part); part.Type {
	case ShapeAny:
		return "any JSON"
	case ShapeInteger:
		return "a whole number (" + part.Name + ")"
	case ShapeFloat:
		return "a number (" + part.Name + ")"
	case ShapeBytes:
		return "a base64 string"
	case ShapeTime:
		return `a time such as "2030-01-31T09:00:00Z"`
	case ShapeText:
		return "a string holding a valid " + part.Name
	case ShapeCustom:
		return "a valid " + part.Name
	case ShapeArray:
		return fmt.Sprintf("a list of exactly %d", part.Length)
	case ShapeMap:
		return "an object whose every key is " + s.describe(part.Key)
	case ShapeObject:
		return "an object"
	case ShapeNullable:
		return s.describe(part.Elem) + " or null"
	case ShapeQuoted:
		return s.describe(part.Elem) + " written inside a string"
	default:
		return "a " + string(part.Type)
	}
}
