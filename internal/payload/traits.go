package payload

import (
	"encoding/json"
	"reflect"
	"sync"
	"time"
)

var (
	timeType = reflect.TypeFor[time.Time]()
	rawType  = reflect.TypeFor[json.RawMessage]()
	zeroer   = reflect.TypeFor[interface{ IsZero() bool }]()
)

// traits is what a type needs beyond encoding/json. It is worked out once, so
// that the values of a plain type are never walked.
type traits struct {
	// writes and reads mean that the type or its pointer has JSON or text methods.
	writes, reads bool
	// carried and dropped are the fields of a struct that JSON has and lacks.
	carried, dropped []member
	// needs covers the type and all that it holds.
	needs need
}

type need uint8

const (
	// mayMiswrite means that encoding/json may pass over a pointer's method or shift a time.
	mayMiswrite need = 1 << iota
	// mayLose means that something other than bad UTF-8 may not come back.
	mayLose
)

var knownTraits sync.Map

func traitsOf(t reflect.Type) *traits {
	if known, ok := knownTraits.Load(t); ok {
		return known.(*traits)
	}
	found := ownTraits(t)
	found.needs = needsOf(t, map[reflect.Type]bool{})
	knownTraits.Store(t, found)
	return found
}

func ownTraits(t reflect.Type) *traits {
	pointer := reflect.PointerTo(t)
	own := &traits{writes: writesItself(pointer), reads: readsItself(pointer)}
	if t.Kind() == reflect.Struct {
		var found gatherer
		found.gather(member{typ: placed{t, true}})
		own.dropped = found.passed
		for i, m := range found.members {
			if found.wins(i) {
				own.carried = append(own.carried, m)
			} else {
				own.dropped = append(own.dropped, m)
			}
		}
	}
	return own
}

func needsOf(t reflect.Type, seen map[reflect.Type]bool) (needs need) {
	if seen[t] || t == rawType {
		return 0
	}
	seen[t] = true
	own := ownTraits(t)
	switch {
	case t == timeType:
		return mayMiswrite
	case t.Kind() == reflect.Interface, own.writes && !writesItself(t):
		return mayMiswrite | mayLose
	case own.writes:
		return mayLose
	case own.reads, len(own.dropped) > 0:
		needs = mayLose
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		if t.Kind() == reflect.Map && encodesItself(t.Key()) || t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Pointer {
			needs |= mayLose
		}
		needs |= needsOf(t.Elem(), seen)
	default:
		for _, m := range own.carried {
			if m.judgesZero() || m.unreachable != nil {
				needs |= mayLose
			}
			needs |= needsOf(m.typ.Type, seen)
		}
	}
	return needs
}

// judgesZero reports whether the field is left out on the word of its own IsZero.
func (m *member) judgesZero() bool {
	return m.omitsZero && m.typ.Type != timeType && (m.typ.Implements(zeroer) || reflect.PointerTo(m.typ.Type).Implements(zeroer))
}

// in returns the field of v, a struct with an address, unless a nil embedded pointer is in the way.
func (m *member) in(v reflect.Value) (reflect.Value, bool) {
	field, err := v.FieldByIndexErr(m.index)
	if err != nil {
		return field, false
	}
	return opened(field), true
}

// opened lets a value with an address be read even if its field is unexported.
func opened(v reflect.Value) reflect.Value {
	if v.CanInterface() {
		return v
	}
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
}

// addressed returns v, or a copy of it that has an address.
func addressed(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}
