package payload

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// member is a struct field that encoding/json may carry, perhaps promoted from
// an embedded struct.
type member struct {
	name, goName           string
	typ                    placed
	depth                  int
	index                  []int
	tagged, quoted, secret bool
	omitsZero              bool
	// unreachable is the embedded pointer to an unexported struct, if any, that
	// the decoder would have to set to get here.
	unreachable reflect.Type
}

// membersOf lists the fields of a struct that encoding/json reads and writes.
func membersOf(t placed) ([]member, error) {
	var found gatherer
	found.gather(member{typ: t})
	var members []member
	for i, m := range found.members {
		if !found.wins(i) {
			continue
		}
		if m.unreachable != nil {
			return nil, fmt.Errorf("%v embeds %v, a pointer to an unexported struct, which cannot be decoded; embed the value or export its type", t.Type, m.unreachable)
		}
		members = append(members, m)
	}
	if len(members) == 0 && found.unexported {
		return nil, fmt.Errorf("%v has no exported fields, so its data would be lost; export them, or give it both MarshalJSON and UnmarshalJSON", t.Type)
	}
	return members, nil
}

type gatherer struct {
	members    []member
	around     []reflect.Type
	unexported bool
	// passed are the fields that encoding/json passes over without being told to.
	passed []member
}

func (g *gatherer) gather(owner member) {
	if slices.Contains(g.around, owner.typ.Type) {
		g.passed = append(g.passed, owner)
		return
	}
	g.around = append(g.around, owner.typ.Type)
	defer func() { g.around = g.around[:len(g.around)-1] }()

	for field := range owner.typ.Fields() {
		tag := field.Tag.Get("json")
		if tag == "-" || isBookkeeping(owner.typ.Type, field) {
			continue
		}
		index := slices.Concat(owner.index, field.Index)
		target, isPointer := field.Type, field.Type.Kind() == reflect.Pointer && field.Type.Name() == ""
		if isPointer {
			target = target.Elem()
		}
		embedsStruct := field.Anonymous && target.Kind() == reflect.Struct
		if !field.IsExported() && !embedsStruct {
			g.unexported = g.unexported || field.Name != "_" && field.Type.Size() > 0
			g.passed = append(g.passed, member{goName: field.Name, index: index})
			continue
		}
		name, options, _ := strings.Cut(tag, ",")
		if strings.ContainsFunc(name, badInName) {
			name = ""
		}
		m := member{
			name: cmp.Or(name, field.Name), goName: field.Name, tagged: name != "",
			typ: placed{field.Type, owner.typ.addressable}, depth: owner.depth + 1, index: index,
			omitsZero:   slices.Contains(strings.Split(options, ","), "omitzero"),
			quoted:      slices.Contains(strings.Split(options, ","), "string") && scalarShape(target.Kind()) != nil,
			secret:      owner.secret || taggedSecret(field),
			unreachable: owner.unreachable,
		}
		if isPointer && !field.IsExported() {
			m.unreachable = field.Type
		}
		if embedsStruct && !m.tagged {
			m.typ = placed{target, m.typ.addressable || isPointer}
			g.gather(m)
		} else {
			g.members = append(g.members, m)
		}
	}
}

// isBookkeeping reports whether a field holds no data of the user's: it is part
// of a lock, or what protobuf keeps about a message.
func isBookkeeping(owner reflect.Type, field reflect.StructField) bool {
	switch owner {
	case reflect.TypeFor[sync.Mutex](), reflect.TypeFor[sync.RWMutex](), reflect.TypeFor[sync.Once](), reflect.TypeFor[sync.WaitGroup]():
		return true
	}
	if field.Name != "state" && field.Name != "sizeCache" && field.Name != "unknownFields" {
		return false
	}
	return strings.HasPrefix(owner.Field(0).Type.PkgPath(), "google.golang.org/protobuf/")
}

// wins reports whether the ith member beats all others of its name: the
// shallowest does, then the tagged one, and in a tie none.
func (g *gatherer) wins(i int) bool {
	m := g.members[i]
	for j, rival := range g.members {
		if j != i && rival.name == m.name && (rival.depth < m.depth || rival.depth == m.depth && (rival.tagged || !m.tagged)) {
			return false
		}
	}
	return true
}

// badInName reports whether r makes encoding/json ignore the name in a tag.
func badInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && (r < ' ' || r > '~' || strings.ContainsRune("\"'`\\", r))
}

func taggedSecret(field reflect.StructField) bool {
	return slices.ContainsFunc(strings.Split(field.Tag.Get("oxbow"), ","), func(option string) bool {
		return strings.EqualFold(strings.TrimSpace(option), "secret")
	})
}
