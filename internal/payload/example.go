package payload

import (
	"bytes"
	"encoding/json"
)

// exampleBudget is the size past which an example stops unfolding.
const exampleBudget = 64 << 10

// Example returns a skeleton value for a person to fill in: every field with a
// zero value, and one element in each list. A type with its own JSON methods
// is shown as null.
func (s *Shape) Example() json.RawMessage {
	e := exampler{root: s, open: map[*Shape]bool{}}
	e.value(s)
	return e.Bytes()
}

type exampler struct {
	bytes.Buffer
	root *Shape
	open map[*Shape]bool
}

// unfolds reports whether shape may be written out, which ends recursive types.
func (e *exampler) unfolds(shape *Shape) bool {
	return !e.open[e.root.held(shape)] && e.Len() < exampleBudget
}

func (e *exampler) value(shape *Shape) {
	shape = e.root.resolve(shape)
	e.open[shape] = true
	defer delete(e.open, shape)
	switch shape.Type {
	case ShapeNullable:
		if e.unfolds(shape.Elem) {
			e.value(shape.Elem)
		} else {
			e.WriteString("null")
		}
	case ShapeObject:
		e.WriteByte('{')
		for _, field := range shape.Fields {
			if field.Shape != nil && field.Shape.Type == ShapeRef && !e.unfolds(field.Shape) {
				continue
			}
			e.text(field.Name)
			e.WriteByte(':')
			e.value(field.Shape)
			e.WriteByte(',')
		}
		e.close('}')
	case ShapeList, ShapeArray:
		length := shape.Length
		if shape.Type == ShapeList && e.unfolds(shape.Elem) {
			length = 1
		}
		e.WriteByte('[')
		for range length {
			e.value(shape.Elem)
			e.WriteByte(',')
		}
		e.close(']')
	case ShapeMap:
		e.WriteString("{}")
	case ShapeQuoted:
		e.text(string(shape.Elem.Example()))
	case ShapeBoolean:
		e.WriteString("false")
	case ShapeInteger, ShapeFloat, ShapeNumber:
		e.WriteString("0")
	case ShapeString, ShapeBytes, ShapeText:
		e.text("")
	case ShapeTime:
		e.text("0001-01-01T00:00:00Z")
	default:
		e.WriteString("null")
	}
}

func (e *exampler) text(text string) {
	literal, _ := json.Marshal(text) // cannot fail on a string
	e.Write(literal)
}

func (e *exampler) close(bracket byte) {
	e.Truncate(len(bytes.TrimSuffix(e.Bytes(), []byte(","))))
	e.WriteByte(bracket)
}
