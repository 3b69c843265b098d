package payload

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"
)

var (
	jsonMarshaler   = reflect.TypeFor[json.Marshaler]()
	jsonUnmarshaler = reflect.TypeFor[json.Unmarshaler]()
	textMarshaler   = reflect.TypeFor[encoding.TextMarshaler]()
	textUnmarshaler = reflect.TypeFor[encoding.TextUnmarshaler]()
)

// ShapeOf describes t, or says why its values would not survive being stored.
func ShapeOf(t reflect.Type) (*Shape, error) {
	b := shaper{seen: map[placed]*Shape{}, refs: map[*Shape]int{}}
	root, err := b.shape(placed{t, true})
	if err != nil {
		return nil, err
	}
	for i, first := range b.shared {
		b.shared[i] = new(*first)
		*first = Shape{Type: ShapeRef, Ref: i}
	}
	root.Shared = b.shared
	return root, nil
}

// placed is a type where it is used. encoding/json calls a pointer's methods
// only on a value that has an address, which a map's values do not.
type placed struct {
	reflect.Type
	addressable bool
}

type shaper struct {
	seen   map[placed]*Shape
	refs   map[*Shape]int
	shared []*Shape
}

func (b *shaper) shape(t placed) (*Shape, error) {
	switch t.Type {
	case reflect.TypeFor[time.Time]():
		return &Shape{Type: ShapeTime}, nil
	case reflect.TypeFor[json.RawMessage]():
		return &Shape{Type: ShapeAny}, nil
	case reflect.TypeFor[json.Number]():
		return &Shape{Type: ShapeNumber}, nil
	}
	if encodesItself(t.Type) {
		return customShape(t)
	}
	if scalar := scalarShape(t.Kind()); scalar != nil {
		return scalar, nil
	}
	switch t.Kind() {
	case reflect.Interface:
		if t.NumMethod() > 0 {
			return nil, fmt.Errorf("%v is an interface, so nothing says what to decode it into; use a concrete type", t.Type)
		}
		return &Shape{Type: ShapeAny}, nil
	case reflect.Pointer:
		target, ok := pointee(t.Type)
		if !ok {
			return nil, fmt.Errorf("%v points only to itself; use a type that holds data", t.Type)
		}
		elem, err := b.shape(placed{target, true})
		return &Shape{Type: ShapeNullable, Elem: elem}, err
	case reflect.Struct, reflect.Slice, reflect.Array, reflect.Map:
		return b.once(t)
	default:
		return nil, fmt.Errorf("%v has no JSON form; pass plain data, or tag the field `json:\"-\"`", t.Type)
	}
}

// once describes a named type in full the first time, and refers to it after.
func (b *shaper) once(t placed) (*Shape, error) {
	if first, ok := b.seen[t]; ok {
		if _, ok := b.refs[first]; !ok {
			b.refs[first] = len(b.shared)
			b.shared = append(b.shared, first)
		}
		return &Shape{Type: ShapeRef, Ref: b.refs[first]}, nil
	}
	shape := &Shape{}
	if t.Name() != "" {
		b.seen[t] = shape
	}
	return shape, b.fill(shape, t)
}

func (b *shaper) fill(shape *Shape, t placed) (err error) {
	switch t.Kind() {
	case reflect.Struct:
		shape.Type = ShapeObject
		shape.Fields, err = b.fields(t)
	case reflect.Array:
		shape.Type, shape.Length = ShapeArray, t.Len()
		shape.Elem, err = b.shape(placed{t.Elem(), t.addressable})
	case reflect.Map:
		shape.Type = ShapeMap
		if shape.Key, err = keyShape(t.Key()); err == nil {
			shape.Elem, err = b.shape(placed{t.Elem(), false})
		}
	default:
		if t.Elem().Kind() == reflect.Uint8 && !writesItself(reflect.PointerTo(t.Elem())) {
			shape.Type = ShapeBytes
			return nil
		}
		shape.Type = ShapeList
		shape.Elem, err = b.shape(placed{t.Elem(), true})
	}
	return err
}

func (b *shaper) fields(t placed) ([]Field, error) {
	members, err := membersOf(t)
	if err != nil {
		return nil, err
	}
	var fields []Field
	for _, m := range members {
		shape, err := b.shape(m.typ)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", m.goName, err)
		}
		if m.quoted && shape.Type == ShapeNullable {
			shape.Elem = &Shape{Type: ShapeQuoted, Elem: shape.Elem}
		} else if m.quoted {
			shape = &Shape{Type: ShapeQuoted, Elem: shape}
		}
		fields = append(fields, Field{Name: m.name, Shape: shape, Secret: m.secret})
	}
	return fields, nil
}

func pointee(t reflect.Type) (reflect.Type, bool) {
	for seen := map[reflect.Type]bool{}; t.Kind() == reflect.Pointer; t = t.Elem() {
		if seen[t] {
			return nil, false
		}
		seen[t] = true
	}
	return t, true
}

func scalarShape(kind reflect.Kind) *Shape {
	switch kind {
	case reflect.Bool:
		return &Shape{Type: ShapeBoolean}
	case reflect.String:
		return &Shape{Type: ShapeString}
	case reflect.Float32, reflect.Float64:
		return &Shape{Type: ShapeFloat, Name: kind.String()}
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return &Shape{Type: ShapeInteger, Name: sized(kind, "int")}
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		return &Shape{Type: ShapeInteger, Name: sized(kind, "uint")}
	default:
		return nil
	}
}

// sized spells int as int64, so that a plan is the same on every platform.
func sized(kind reflect.Kind, family string) string {
	if kind == reflect.Int || kind == reflect.Uint || kind == reflect.Uintptr {
		return family + "64"
	}
	return kind.String()
}

func keyShape(t reflect.Type) (*Shape, error) {
	isString := t.Kind() == reflect.String
	writes, reads := t.Implements(textMarshaler), reflect.PointerTo(t).Implements(textUnmarshaler)
	scalar := scalarShape(t.Kind())
	switch {
	case t == reflect.TypeFor[time.Time]():
		return &Shape{Type: ShapeTime}, nil
	case reads && (writes || isString):
		return &Shape{Type: ShapeText, Name: typeName(t), decoder: t}, nil
	case isString, !writes && !reads && scalar != nil && scalar.Type == ShapeInteger:
		return scalar, nil
	}
	return nil, fmt.Errorf("%v cannot be a map key; use a string, an integer, or a type with both MarshalText and UnmarshalText", t)
}

func writesItself(t reflect.Type) bool {
	return t.Implements(jsonMarshaler) || t.Implements(textMarshaler)
}

func readsItself(t reflect.Type) bool {
	return t.Implements(jsonUnmarshaler) || t.Implements(textUnmarshaler)
}

func encodesItself(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return writesItself(pointer) || readsItself(pointer)
}

// customShape describes a type with JSON or text methods, and refuses one that
// plainly cannot read what it writes.
func customShape(t placed) (*Shape, error) {
	pointer := reflect.PointerTo(t.Type)
	writes, reads := writesItself(pointer), readsItself(pointer)
	writesJSON, readsJSON := pointer.Implements(jsonMarshaler), pointer.Implements(jsonUnmarshaler)
	isString := t.Kind() == reflect.String
	switch {
	case writes && !t.addressable && !writesItself(t.Type):
		return nil, fmt.Errorf("%v is encoded by a method of its pointer, which is not called inside a map; use %v", t.Type, pointer)
	case writes && !writesJSON && !reads && !isString:
		return nil, fmt.Errorf("%v is written as text that it cannot read back; add UnmarshalText", t.Type)
	case reads && !readsJSON && !writes && !isString:
		return nil, fmt.Errorf("%v is read as text but not written as text; add MarshalText", t.Type)
	case writes != reads && t.Kind() == reflect.Struct:
		if _, err := membersOf(t); err != nil {
			return nil, err
		}
	}
	shape := &Shape{Type: ShapeCustom, Name: typeName(t.Type), Secret: holdsSecret(t.Type, map[reflect.Type]bool{}), decoder: t.Type}
	if !writesJSON && !readsJSON {
		shape.Type = ShapeText
	}
	return shape, nil
}

// typeName leaves out packages, so that moving a type does not change a plan.
func typeName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return cmp.Or(name, "value")
}

func holdsSecret(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return holdsSecret(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if taggedSecret(field) || holdsSecret(field.Type, seen) {
				return true
			}
		}
	default:
	}
	return false
}
