package payload

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const isEmptyLack = "it is empty"

// Lack says what keeps a value from being a real result: that it is empty, or
// that its ID is. It is "" if nothing does, or if the type holds nothing anyway.
func (s *Shape) Lack(data json.RawMessage) string {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil || s.holdsNothing(s, 0) {
		return ""
	}
	if empty(value) {
		return isEmptyLack
	}
	if name := s.emptyID(s, value); name != "" {
		return fmt.Sprintf("its %.100q is empty", name)
	}
	return ""
}

// LackInReport is Lack for a result that a service reports, where a zero is often the
// truth. An ID is always missed, and so is text where the type holds nothing else.
// If an undo will get the result, so is anything but a flag with its amounts.
func (s *Shape) LackInReport(data json.RawMessage, hasUndo bool) string {
	lack := s.Lack(data)
	if lack == "" || s.hasID() {
		return lack
	}
	leaves := map[ShapeType]bool{}
	s.leaves(s, 0, leaves)
	only := func(types ...ShapeType) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Keys(leaves)), func(t ShapeType) bool { return !slices.Contains(types, t) })
	}
	if lack != isEmptyLack || only(ShapeString) || hasUndo && (!leaves[ShapeBoolean] || !only(ShapeBoolean, ShapeInteger, ShapeFloat, ShapeNumber)) {
		return lack
	}
	return ""
}

// NamesOne reports whether data is the result of one call alone: it has its ID, or is bare text.
func (s *Shape) NamesOne(data json.RawMessage) bool {
	return (s.hasID() || s.held(s).Type == ShapeString) && s.Lack(data) == ""
}

func (s *Shape) hasID() bool { return s.emptyID(s, nil) != "" }

// leaves adds the types of the fields in part, at any depth, that are no structs.
func (s *Shape) leaves(part *Shape, depth int, types map[ShapeType]bool) {
	const deepest = 4 // ends recursive types
	if part = s.held(part); part.Type != ShapeObject || depth == deepest {
		types[part.Type] = true
		return
	}
	for _, field := range part.Fields {
		s.leaves(field.Shape, depth+1, types)
	}
}

func (s *Shape) holdsNothing(part *Shape, depth int) bool {
	const recursive = 32
	part = s.held(part)
	return depth < recursive && part.Type == ShapeObject && !slices.ContainsFunc(part.Fields, func(f Field) bool { return !s.holdsNothing(f.Shape, depth+1) })
}

// zeroText is how zero is written by numbers, times and UUIDs.
var zeroText = regexp.MustCompile(`^(-?0(\.0+)?([eE][-+]?\d+)?|0001-01-01T00:00:00Z|0{8}(-0{4}){3}-0{12})?$`)

func empty(value any) bool {
	switch value := value.(type) {
	case bool:
		return !value
	case json.Number:
		return zeroText.MatchString(string(value))
	case string:
		return zeroText.MatchString(strings.TrimFunc(value, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }))
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !empty(item) })
	case map[string]any:
		return empty(slices.Collect(maps.Values(value)))
	}
	return true
}

// idName matches charge_id, ChargeID and pspReference, but not paid.
var idName = regexp.MustCompile(`(^|[_-])(?i:id|uuid|ref|reference)$|[a-z0-9](ID|Id|UUID|Uuid|Ref|Reference)$|^[A-Z]+ID$`)

// emptyID names an ID that value lacks. An object with a plain "id" is known by
// that alone, since its other IDs, such as a refund's, are often rightly empty.
func (s *Shape) emptyID(part *Shape, value any) string {
	part = s.held(part)
	if items, isList := value.([]any); isList {
		for _, item := range items {
			if name := s.emptyID(part.Elem, item); name != "" {
				return name
			}
		}
		return ""
	}
	given, _ := value.(map[string]any)
	members, shapes := map[string]any{}, map[string]*Shape{}
	for _, field := range part.Fields {
		members[field.Name], shapes[field.Name] = nil, field.Shape
	}
	for name, member := range given {
		if at := part.field(name); at >= 0 {
			name = part.Fields[at].Name
		} else {
			shapes[name] = part.Elem
		}
		members[name] = member
	}
	names := slices.Sorted(maps.Keys(members))
	if own := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, "id") }); own >= 0 {
		names = names[own : own+1]
	}
	for _, name := range names {
		member := members[name]
		if idName.MatchString(name) && empty(member) {
			return name
		}
		// A struct that is left out is still there, with its ID empty.
		if member != nil || s.resolve(shapes[name]).Type == ShapeObject {
			if inner := s.emptyID(shapes[name], member); inner != "" {
				return name + "." + inner
			}
		}
	}
	return ""
}
