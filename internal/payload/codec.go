package payload

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"sync"
	"unicode/utf8"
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

// Encode refuses what json.Marshal lets through from a json.RawMessage or a
// custom marshaler, but Postgres would not store.
func Encode[T any](value T) (json.RawMessage, error) {
	data, err := json.Marshal(&value)
	if err == nil && !utf8.Valid(data) {
		return nil, errors.New("it holds raw JSON that is not valid UTF-8; keep binary data in a []byte")
	}
	return data, err
}
