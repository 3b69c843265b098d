package payload

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"time"
	"unicode/utf8"
)

// Encode writes value as JSON, or says where it would not come back the same.
// Its errors quote no secret.
//
// Nil and empty count as the same, times as instants, and values in interfaces
// as their JSON. A field tagged `json:"-"` is left out on purpose.
func Encode[T any](value T) (json.RawMessage, error) {
	v := reflect.ValueOf(&value).Elem()
	if v.Kind() == reflect.Interface && v.NumMethod() == 0 && !v.IsNil() {
		return encode(addressed(v.Elem()), asAnyType)
	}
	return encode(v, asItself)
}

// EncodeUntyped is [Encode] for a value that another program will read, so that
// a type's own methods may write what they like.
func EncodeUntyped(value any) (json.RawMessage, error) {
	return encode(reflect.ValueOf(&value).Elem(), asJSON)
}

func encode(v reflect.Value, as reading) (json.RawMessage, error) {
	data, err := write(v)
	if err != nil {
		if text := HideUncut(err.Error(), SecretsIn(v.Interface())); text != err.Error() {
			err = errors.New(text)
		}
		return nil, err
	}
	if !utf8.Valid(data) {
		return nil, errors.New("it holds raw JSON that is not valid UTF-8; keep binary data in a []byte")
	}
	if err := checkEscapes(data); err != nil {
		return nil, err
	}
	if bad := (auditor{as: as, texts: hasReplacement(data)}).value(v); bad != nil {
		return nil, bad
	}
	return data, nil
}

// hasReplacement reports whether data has what encoding/json puts in place of bad UTF-8.
func hasReplacement(data []byte) bool {
	return bytes.Contains(data, []byte(`\ufffd`)) || bytes.Contains(data, []byte("\uFFFD"))
}

// write marshals v, which has an address, and mends what encoding/json gets wrong.
func write(v reflect.Value) ([]byte, error) {
	data, err := json.Marshal(v.Addr().Interface())
	if err != nil || !miswritten(v, true) {
		return data, err
	}
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		return write(addressed(v.Elem()))
	case reflect.Map:
		entries := reflect.MakeMap(reflect.MapOf(v.Type().Key(), rawType))
		for key, entry := range v.Seq2() {
			if data, err = write(addressed(entry)); err != nil {
				return nil, err
			}
			entries.SetMapIndex(key, reflect.ValueOf(json.RawMessage(data)))
		}
		return json.Marshal(entries.Interface())
	case reflect.Slice, reflect.Array:
		elements := make([]json.RawMessage, v.Len())
		for i := range elements {
			if elements[i], err = write(v.Index(i)); err != nil {
				return nil, err
			}
		}
		return json.Marshal(elements)
	default:
		if v.Type() == timeType {
			return v.Interface().(time.Time).UTC().MarshalJSON()
		}
		return rewriteFields(v, data)
	}
}

// rewriteFields mends the members of object, which is the struct v as encoding/json wrote it.
func rewriteFields(v reflect.Value, object []byte) (out []byte, err error) {
	carried, c := traitsOf(v.Type()).carried, cursor{data: object}
	out = append(out, '{')
	for i, key := range c.inside() {
		data, name := c.take(), unquote(key)
		for _, m := range carried {
			if field, ok := m.in(v); m.name == name && ok && miswritten(field, true) {
				if data, err = write(field); err != nil {
					return nil, err
				}
			}
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, key...), ':'), data...)
	}
	return append(out, '}'), nil
}

// miswritten reports whether encoding/json gets a part of v wrong. It calls a
// pointer's method only on a value with an address, which those in maps and
// interfaces lack, and it drops the seconds of an old time zone's offset.
func miswritten(v reflect.Value, hasAddress bool) bool {
	own := traitsOf(v.Type())
	switch {
	case own.needs&mayMiswrite == 0:
		return false
	case v.Type() == timeType:
		_, offset := addressed(v).Addr().Interface().(*time.Time).Zone()
		return offset%60 != 0
	case own.writes:
		return !hasAddress
	}
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		return !v.IsNil() && miswritten(v.Elem(), v.Kind() == reflect.Pointer)
	case reflect.Map:
		for entries := v.MapRange(); entries.Next(); {
			if miswritten(entries.Value(), false) {
				return true
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			if miswritten(v.Index(i), hasAddress || v.Kind() == reflect.Slice) {
				return true
			}
		}
	default:
		v = addressed(v)
		for i := range own.carried {
			m := &own.carried[i]
			if field, ok := m.in(v); ok && miswritten(field, hasAddress) {
				return true
			}
		}
	}
	return false
}
