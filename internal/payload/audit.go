package payload

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"unicode/utf8"
)

// reading is what a value will be decoded as.
type reading int

const (
	asItself  reading = iota
	asAnyType         // its own type or another, as with a signal
	asJSON            // in an interface, or by another program
)

// auditor finds the part of a value that its JSON does not give back. The value
// is known to marshal, so the parts that JSON has hold no cycle.
type auditor struct {
	as reading
	// texts means that the JSON hints at bad UTF-8, so strings must be looked at.
	texts bool
}

func (m *misfit) in(place string) *misfit {
	m.path = append(m.path, place)
	return m
}

func (a auditor) value(v reflect.Value) *misfit {
	own := traitsOf(v.Type())
	switch {
	case own.needs&mayLose == 0 && !a.texts, v.Type() == timeType, v.Type() == rawType:
		return nil
	case own.writes || own.reads && a.as != asJSON:
		return a.custom(addressed(v), own)
	}
	switch v.Kind() {
	case reflect.String:
		if !utf8.ValidString(v.String()) {
			return &misfit{problem: "is not valid UTF-8; convert the text, or keep binary data in a []byte"}
		}
	case reflect.Interface:
		if v.IsNil() {
			return nil
		}
		if v.NumMethod() > 0 && a.as == asItself {
			return &misfit{problem: "is an interface, so nothing says what to decode it into; use a concrete type"}
		}
		a.as = asJSON
		return a.value(v.Elem())
	case reflect.Pointer:
		if v.IsNil() {
			return nil
		}
		if v.Elem().Kind() == reflect.Pointer && v.Elem().IsNil() && a.as == asItself {
			return &misfit{problem: "points to a nil pointer, and would come back as nil itself; use a single pointer"}
		}
		return a.value(v.Elem())
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			if bad := a.value(v.Index(i)); bad != nil {
				return bad.in(fmt.Sprintf("[%d]", i))
			}
		}
	case reflect.Map:
		return a.entries(v)
	case reflect.Struct:
		return a.fields(addressed(v), own)
	default:
	}
	return nil
}

// entries leaves keys out of the path, since they are data.
func (a auditor) entries(v reflect.Value) *misfit {
	keyTraits := traitsOf(v.Type().Key())
	ownKeys := a.as != asJSON && keyTraits.reads
	for key, entry := range v.Seq2() {
		if key.Kind() == reflect.String && !utf8.ValidString(key.String()) {
			return &misfit{problem: "has a key that is not valid UTF-8; convert the text, or write binary keys as hex"}
		}
		if ownKeys && !keyComesBack(key) {
			return &misfit{problem: fmt.Sprintf("has a key that would not come back the same from the text methods of %v; make them keep all of it", key.Type())}
		}
		if bad := a.value(entry); bad != nil {
			return bad.in("[…]")
		}
	}
	return nil
}

func keyComesBack(key reflect.Value) bool {
	alone := reflect.MakeMap(reflect.MapOf(key.Type(), reflect.TypeFor[bool]()))
	alone.SetMapIndex(key, reflect.ValueOf(true))
	data, err := json.Marshal(alone.Interface())
	return err == nil && comesBack(addressed(alone), data)
}

func (a auditor) fields(v reflect.Value, own *traits) *misfit {
	for i := range own.dropped {
		m := &own.dropped[i]
		if field, ok := m.in(v); !ok || isEmpty(field) {
			continue
		}
		problem := "is unexported, so its data would be lost; export it"
		if m.name != "" {
			problem = "has the same JSON name as another field, so its data would be lost; give it a name of its own"
		}
		return (&misfit{problem: problem + ", or tag it `json:\"-\"` to leave it out"}).in("." + m.goName)
	}
	for i := range own.carried {
		m := &own.carried[i]
		field, ok := m.in(v)
		var bad *misfit
		switch {
		case !ok:
		case m.unreachable != nil && a.as == asItself:
			bad = &misfit{problem: "is behind an embedded pointer to an unexported struct, which cannot be decoded; embed the value or export its type"}
		case m.omitsZero && field.IsZero():
		case a.as != asJSON && m.judgesZero() && saysZero(field):
			if !same(reflect.Indirect(field), reflect.Zero(reflect.Indirect(field).Type())) {
				bad = &misfit{problem: "holds data but its IsZero says otherwise, so it would be left out; remove omitzero"}
			}
		default:
			bad = a.value(field)
		}
		if bad != nil {
			return bad.in("." + m.goName)
		}
	}
	return nil
}

func saysZero(v reflect.Value) bool {
	if v.Kind() != reflect.Pointer && v.Kind() != reflect.Interface {
		v = v.Addr()
	}
	return v.Interface().(interface{ IsZero() bool }).IsZero()
}

// custom tries out a type's own methods, since nothing else tells what they keep.
func (a auditor) custom(v reflect.Value, own *traits) *misfit {
	if a.as == asJSON && !a.texts {
		return nil
	}
	data, err := write(v)
	switch {
	case err != nil:
	case a.as == asJSON && !hasReplacement(data), a.as != asItself && !own.reads && !fitsFields(v.Type(), data), comesBack(v, data):
		return nil
	}
	return &misfit{problem: fmt.Sprintf("would not come back the same from the JSON or text methods of %v; "+
		"make them keep all of it, or tag the fields that they leave out `json:\"-\"`", v.Type())}
}

// fitsFields reports whether a type with no decoder of its own could read what it
// wrote. If not, it wrote for some other type.
func fitsFields(t reflect.Type, data []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(reflect.New(t).Interface()) == nil
}

// comesBack reports whether data decodes to v. A panic is a no.
func comesBack(v reflect.Value, data []byte) bool {
	defer func() { _ = recover() }()
	back := reflect.New(v.Type())
	if decodeInto(data, back.Interface()) != nil {
		return false
	}
	return same(v, back.Elem())
}
