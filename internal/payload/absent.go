package payload

import (
	"bytes"
	"reflect"
	"sync"
)

var knownShapes sync.Map

// knownShape is nil, and so any JSON, for a type that has no shape.
func knownShape[T any]() *Shape {
	t := reflect.TypeFor[T]()
	known, ok := knownShapes.Load(t)
	if !ok {
		shape, _ := ShapeOf(t)
		known, _ = knownShapes.LoadOrStore(t, shape)
	}
	return known.(*Shape)
}

// HasList reports whether T is a struct that reads the member called key as a list.
func HasList[T any](key string) bool {
	s := knownShape[T]()
	object := s.held(s)
	at := object.field(key)
	return at >= 0 && s.held(object.Fields[at].Shape).Type == ShapeList
}

// Absent reports whether data, which decodes as T, has none of T's fields.
func Absent[T any](data []byte) bool {
	s, c := knownShape[T](), &cursor{data: data}
	if c.peek() == 'n' {
		return s.held(s).Type != ShapeList // as Go writes an empty one
	}
	return !s.present(s, c)
}

// present takes the next value, and reports whether it gives part anything.
func (s *Shape) present(part *Shape, c *cursor) (found bool) {
	first := c.peek()
	if first == 'n' {
		c.take()
		kind := s.resolve(part).Type
		return kind == ShapeNullable || kind == ShapeList || kind == ShapeMap || kind == ShapeAny
	}
	switch part = s.held(part); {
	case part.Type == ShapeCustom && first == '{':
		return part.readsAny(c.take())
	case !part.opensWith(first) || s.holdsNothing(part, 0):
		c.take()
		return true
	}
	members := 0
	for _, key := range c.inside() {
		members++
		if member, has := part.member(key); has && !found {
			found = s.present(member, c)
		} else {
			c.take()
		}
	}
	return found || members == 0 && part.Type != ShapeObject
}

// readsAny reports whether the type behind s reads a member of an object.
func (s *Shape) readsAny(data []byte) bool {
	t := trial{decoder: s.decoder, cursor: cursor{data: data}, read: map[string]int{}}
	value, ok := t.decode(data)
	again, againOK := t.decode(data)
	t.steady = ok && againOK && same(value, again)
	for _, key := range t.inside() {
		from := t.at - len(key)
		if member := t.take(); !bytes.Equal(member, []byte("null")) && t.reads(string(key), from, key, member, t.at) {
			return true
		}
	}
	return s.decoder.Kind() == reflect.Map
}
