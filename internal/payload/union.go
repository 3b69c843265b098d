package payload

import "slices"

// Union returns now with the fields and the secret marks that only was has.
// Where the two differ in type, now stands.
func Union(was, now *Shape) *Shape {
	if was == nil && now == nil {
		return nil
	}
	u := uniter{wasRoot: was, nowRoot: now, seen: map[[2]*Shape]*Shape{}}
	root := u.unite(was.resolve(was), now.resolve(now))
	for i, first := range u.shared {
		u.shared[i] = new(*first)
		*first = Shape{Type: ShapeRef, Ref: i}
	}
	root.Shared = u.shared
	return root
}

type uniter struct {
	wasRoot, nowRoot *Shape
	seen             map[[2]*Shape]*Shape
	shared           []*Shape
}

// unite takes resolved shapes, of which one is nil where that side has no such part.
func (u *uniter) unite(was, now *Shape) *Shape {
	if was != nil && now != nil && was.Type != now.Type {
		united := u.unite(nil, now)
		united.Secret = united.Secret || was.Secret
		return united
	}
	pair := [2]*Shape{was, now}
	if first := u.seen[pair]; first != nil {
		if !slices.Contains(u.shared, first) {
			u.shared = append(u.shared, first)
		}
		return &Shape{Type: ShapeRef, Ref: slices.Index(u.shared, first)}
	}
	var united Shape
	switch {
	case now == nil:
		united, now = *was, &Shape{}
	case was == nil:
		united, was = *now, &Shape{}
	default:
		united = *now
	}
	united.Secret, united.Shared, united.Fields = was.Secret || now.Secret, nil, nil
	united.Members = slices.Compact(slices.Sorted(slices.Values(slices.Concat(was.allMembers(), now.allMembers()))))
	if united.Zero == nil {
		united.Zero = united.encodedZero()
	}
	if united.Type == ShapeObject || united.Elem != nil {
		u.seen[pair] = &united
	}
	united.Key, united.Elem = u.parts(was.Key, now.Key), u.parts(was.Elem, now.Elem)
	for _, field := range now.Fields {
		united.Fields = append(united.Fields, u.field(field.Name, was, now))
	}
	for _, field := range was.Fields {
		if i := now.field(field.Name); i < 0 || now.Fields[i].Name != field.Name {
			united.Fields = append(united.Fields, u.field(field.Name, was, now))
		}
	}
	return &united
}

// field unites the fields that would read the key name on each side.
func (u *uniter) field(name string, was, now *Shape) Field {
	var before, after Field
	if i := was.field(name); i >= 0 {
		before = was.Fields[i]
	}
	if i := now.field(name); i >= 0 {
		after = now.Fields[i]
	}
	return Field{Name: name, Shape: u.parts(before.Shape, after.Shape), Secret: before.Secret || after.Secret}
}

func (u *uniter) parts(was, now *Shape) *Shape {
	if was == nil && now == nil {
		return nil
	}
	if was != nil {
		was = u.wasRoot.resolve(was)
	}
	if now != nil {
		now = u.nowRoot.resolve(now)
	}
	return u.unite(was, now)
}
