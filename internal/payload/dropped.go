package payload

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// A type with JSON methods does not show its fields, so it is asked: a member is
// read if it decodes differently under its own name and under one that nothing has.

const (
	strangeKey = `"oxbow: no such member"`
	// After enoughTrials at one place, such as in each item of a list, a member counts as read there.
	enoughTrials = 16
	// maxTrialBytes bounds what is decoded for one value.
	maxTrialBytes = 64 << 20
)

// standIns replace a value that may equal a default, or lose to an alias.
var standIns = []string{`7`, `"x"`, `false`}

// trial questions a type about one value.
type trial struct {
	decoder reflect.Type
	cursor
	// given means that the value comes from outside, where a member that the type
	// only writes is a mistake if it comes back empty.
	given bool
	// steady means that the same JSON gives the same value twice.
	steady bool
	// suspect, if set, picks the members to try, and a mere copy of one is then no reading.
	suspect func(key string) bool
	read    map[string]int
	spent   int
}

// dropped names a member of data that is not zero, and that the type behind s
// neither reads nor writes. It is "" if there is none, or this process lacks the type.
func (s *Shape) dropped(data []byte, given bool) string {
	if s.decoder == nil || data[0] != '{' && data[0] != '[' {
		return ""
	}
	t := s.trialOf(data)
	t.given = given
	value, ok := t.decode(data)
	if !ok {
		return ""
	}
	written := rewritten(value)
	if bytes.Equal(written, data) {
		return ""
	}
	return t.firstDropped(value, written)
}

func (s *Shape) trialOf(data []byte) *trial {
	return &trial{decoder: s.decoder, cursor: cursor{data: data}, read: map[string]int{}}
}

// firstDropped is given what the data decodes to, and what that writes.
func (t *trial) firstDropped(value reflect.Value, written []byte) string {
	again, ok := t.decode(t.data)
	t.steady = ok && same(value, again)
	tree, _ := Decode[any](written)
	if key := t.find(tree, ""); key != nil {
		return pathTo(unquote(key))
	}
	return ""
}

func rewritten(value reflect.Value) []byte {
	defer func() { _ = recover() }()
	data, _ := json.Marshal(value.Addr().Interface()) // with nothing written, every member is tried
	return data
}

func (t *trial) decode(data []byte) (value reflect.Value, ok bool) {
	defer func() { _ = recover() }()
	t.spent += len(data)
	target := reflect.New(t.decoder)
	return target.Elem(), decodeInto(data, target.Interface()) == nil
}

// find takes the next value, which the type writes back as written, and returns a dropped key in it.
func (t *trial) find(written any, place string) []byte {
	if first := t.peek(); first != '{' && first != '[' {
		t.take()
		return nil
	}
	items, _ := written.([]any)
	members, _ := written.(map[string]any)
	for i, key := range t.inside() {
		var back any
		below := place
		if key == nil && i < len(items) {
			back = items[i]
		} else if key != nil {
			var has bool
			below += string(key)
			if back, has = members[unquote(key)]; !has || t.given && empty(back) {
				ahead := t.cursor
				value := ahead.take()
				if (t.suspect == nil || t.suspect(unquote(key))) && !isZeroJSON(value) && !t.reads(below, t.at-len(key), key, value, ahead.at) {
					return key
				}
			}
		}
		if found := t.find(back, below); found != nil {
			return found
		}
	}
	return nil
}

func isZeroJSON(data []byte) bool {
	value, _ := Decode[any](data) // it is valid
	return empty(value)
}

// reads reports whether the member between from and to matters to the type.
func (t *trial) reads(place string, from int, key, value []byte, to int) bool {
	if t.read[place] >= enoughTrials || t.spent > maxTrialBytes {
		return true
	}
	with := func(key, value string) (reflect.Value, bool) {
		return t.decode(slices.Concat(t.data[:from], []byte(key+":"+value), t.data[to:]))
	}
	for _, tried := range append([]string{string(value)}, standIns...) {
		named, namedOK := with(string(key), tried)
		strange, strangeOK := with(strangeKey, tried)
		alike := comparison{pastCopies: t.suspect != nil}
		if namedOK != strangeOK || namedOK && t.steady && !alike.same(named, strange) {
			t.read[place]++
			return true
		}
	}
	return false
}

// membersIn lists the fields in and below t, each with the field that holds it.
func membersIn(t reflect.Type) (names []string) {
	seen := map[reflect.Type]bool{timeType: true}
	var walk func(t reflect.Type, holder string)
	walk = func(t reflect.Type, holder string) {
		if seen[t] {
			return
		}
		seen[t] = true
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			walk(t.Elem(), holder)
		case reflect.Struct:
			for field := range t.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if name = cmp.Or(name, field.Name); name != "-" && !isBookkeeping(t, field) {
					names = append(names, holder+"."+name)
					walk(field.Type, name)
				}
			}
		default:
		}
	}
	walk(t, "")
	return names
}

// allMembers is Members with those of this process's type.
func (s *Shape) allMembers() []string {
	if s.Type != ShapeCustom || s.decoder == nil {
		return s.Members
	}
	return append(membersIn(s.decoder), s.Members...)
}

func (s *Shape) hasMember(key string) bool {
	return slices.ContainsFunc(s.allMembers(), func(name string) bool {
		return strings.EqualFold(name[strings.LastIndexByte(name, '.')+1:], key)
	})
}

// outgrown reports whether another build's type has a field that this process's lacks.
func (s *Shape) outgrown() bool { return len(s.foreignFields(s)) > 0 }

// Opaque returns the Go types in s whose JSON may have members that s does not describe.
func (s *Shape) Opaque() (types []reflect.Type) {
	if s == nil {
		return nil
	}
	if s.Type == ShapeCustom && s.decoder != nil {
		// One whose zero is a string or a number, such as a decimal, has no members.
		if zero := s.encodedZero(); zero == nil || strings.IndexByte("{[n", zero[0]) >= 0 {
			types = append(types, s.decoder)
		}
	}
	for _, field := range s.Fields {
		types = append(types, field.Shape.Opaque()...)
	}
	for _, part := range s.Shared {
		types = append(types, part.Opaque()...)
	}
	return append(types, s.Elem.Opaque()...)
}
