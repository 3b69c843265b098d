package payload

import (
	"reflect"
	"slices"
	"strings"
)

// A type that keeps the JSON it was given, or its unknown members, seems to read
// everything. That suits members which no build knows, as a provider's reply has.
// One that another build has a field for must reach more than the copy.

// onlyKept names a member of data that is not zero, that whole has a field for, and
// that the type behind s at most keeps. It is "" if there is none.
func (s *Shape) onlyKept(whole *Shape, data []byte) string {
	foreign := s.foreignFields(whole)
	if len(foreign) == 0 {
		return ""
	}
	t := s.trialOf(data)
	t.suspect = func(key string) bool { return slices.Contains(foreign, squash(key)) }
	value, ok := t.decode(data)
	if !ok {
		return ""
	}
	return t.firstDropped(value, nil)
}

// foreignFields returns the squashed names of the fields that whole has and this process's type lacks.
func (s *Shape) foreignFields(whole *Shape) (names []string) {
	if s.decoder == nil || len(whole.Members) == 0 {
		return nil
	}
	own := membersIn(s.decoder)
	for _, member := range whole.Members {
		if !slices.Contains(own, member) {
			names = append(names, squash(member[strings.LastIndexByte(member, '.')+1:]))
		}
	}
	return names
}

// keepsStrangeKey reports whether v is text or a map that took in the member which nothing has.
func keepsStrangeKey(v reflect.Value) bool {
	name := strings.Trim(strangeKey, `"`)
	switch v.Kind() {
	case reflect.String:
		return strings.Contains(v.String(), name)
	case reflect.Slice:
		return v.Type().Elem().Kind() == reflect.Uint8 && strings.Contains(string(v.Bytes()), name)
	case reflect.Map:
		return slices.ContainsFunc(v.MapKeys(), keepsStrangeKey)
	case reflect.Interface:
		return keepsStrangeKey(v.Elem())
	default:
		return false
	}
}
