package payload

import (
	"bytes"
	"encoding/json"
	"reflect"
	"sync"
)

// Decode keeps numbers exact: in an interface they arrive as json.Number.
func Decode[T any](data json.RawMessage) (T, error) {
	var value T
	err := decodeInto(data, &value)
	return value, err
}

// untyped caches, by Go type, whether any part of it is an interface. Only then
// is a decoder needed, which costs more than the rest of a small step.
var untyped sync.Map

func decodeInto(data []byte, target any) error {
	t := reflect.TypeOf(target)
	loose, known := untyped.Load(t)
	if !known {
		shape, err := ShapeOf(t.Elem())
		loose = err != nil || shape.holdsAny()
		untyped.Store(t, loose)
	}
	if !loose.(bool) {
		return json.Unmarshal(data, target)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(target)
}
