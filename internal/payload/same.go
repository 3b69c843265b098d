package payload

import (
	"database/sql/driver"
	"encoding/json"
	"math/big"
	"reflect"
	"sync"
	"time"
	"unsafe"
)

// same reports whether two Go values of one type hold the same data.
func same(a, b reflect.Value) bool { return new(comparison).same(a, b) }

// isEmpty reports whether v holds nothing that its type's zero value lacks.
func isEmpty(v reflect.Value) bool { return v.IsZero() || same(v, reflect.Zero(v.Type())) }

type comparison struct {
	// begun ends cycles.
	begun map[[2]unsafe.Pointer]reflect.Type
	// pastCopies passes over the places where b keeps a trial's JSON.
	pastCopies bool
}

func (c *comparison) same(a, b reflect.Value) bool {
	if c.pastCopies && keepsStrangeKey(b) {
		return true
	}
	a, b = addressed(a), addressed(b)
	switch a.Kind() {
	case reflect.Interface:
		return c.sameInside(a, b)
	case reflect.Pointer:
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil() || pointsToNothing(a) || pointsToNothing(b)
		}
		return a.UnsafePointer() == b.UnsafePointer() || c.again(a, b) || c.same(a.Elem(), b.Elem())
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return a.IsNil() == b.IsNil()
	default:
	}
	if a.IsZero() && b.IsZero() {
		return true
	}
	if judge := judgeOf(a.Type()); judge != nil {
		if verdict, ok := judge.try(a, b); ok {
			return verdict
		}
	}
	return c.sameParts(a, b) || sameColumn(a, b)
}

func (c *comparison) again(a, b reflect.Value) bool {
	pair := [2]unsafe.Pointer{a.UnsafePointer(), b.UnsafePointer()}
	if c.begun[pair] == a.Type() {
		return true
	}
	if c.begun == nil {
		c.begun = map[[2]unsafe.Pointer]reflect.Type{}
	}
	c.begun[pair] = a.Type()
	return false
}

// pointsToNothing reports whether v points to an empty list or map, or to an idle lock.
func pointsToNothing(v reflect.Value) bool {
	if v.IsNil() {
		return false
	}
	v = v.Elem()
	return (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0 || v.Type().PkgPath() == "sync" && isEmpty(v)
}

func (c *comparison) sameInside(a, b reflect.Value) bool {
	if a.NumMethod() > 0 {
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil()
		}
		return a.Elem().Type() == b.Elem().Type() && c.same(a.Elem(), b.Elem())
	}
	ours, err := EncodeUntyped(a.Interface())
	theirs, theirErr := EncodeUntyped(b.Interface())
	if err != nil || theirErr != nil {
		return reflect.DeepEqual(a.Interface(), b.Interface())
	}
	return Equal(ours, theirs)
}

func (c *comparison) sameParts(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Struct:
		for i := range a.NumField() {
			field := a.Type().Field(i)
			if field.Tag.Get("json") != "-" && !isBookkeeping(a.Type(), field) && !c.same(opened(a.Field(i)), opened(b.Field(i))) {
				return false
			}
		}
		return true
	case reflect.Slice, reflect.Array:
		if a.Len() != b.Len() {
			return false
		}
		if a.Type().Elem() == reflect.TypeFor[byte]() {
			return string(a.Bytes()) == string(b.Bytes())
		}
		for i := range a.Len() {
			if !c.same(a.Index(i), b.Index(i)) {
				return false
			}
		}
		return true
	case reflect.Map:
		return a.Len() == b.Len() && (a.Len() == 0 || c.again(a, b) || c.sameEntries(a, b))
	default:
		return a.Equal(b)
	}
}

func (c *comparison) sameEntries(a, b reflect.Value) bool {
	for key, ours := range a.Seq2() {
		theirs := b.MapIndex(key)
		if !theirs.IsValid() { // such as a time, which == tells apart by more than its instant
			for other, entry := range b.Seq2() {
				if same(key, other) {
					theirs = entry
					break
				}
			}
		}
		if !theirs.IsValid() || !c.same(ours, theirs) {
			return false
		}
	}
	return true
}

// sameColumn lets a decimal with no Equal method, such as pgx's, be spelled two
// ways, if a database would be given the same number for both.
func sameColumn(a, b reflect.Value) bool {
	ours, ok := a.Addr().Interface().(driver.Valuer)
	if !ok {
		return false
	}
	x, err := ours.Value()
	y, theirErr := b.Addr().Interface().(driver.Valuer).Value()
	xText, _ := x.(string)
	yText, _ := y.(string)
	_, isNumber := new(big.Float).SetString(xText)
	return err == nil && theirErr == nil && isNumber && Equal([]byte(xText), []byte(yText))
}

// judge compares two values with addresses by their type's own idea of equality.
type judge func(a, b reflect.Value) bool

// try reports false as its second result if the method panics, as some do on a zero value.
func (j judge) try(a, b reflect.Value) (verdict, ok bool) {
	defer func() { _ = recover() }()
	return j(a, b), true
}

var knownJudges sync.Map

func judgeOf(t reflect.Type) judge {
	known, ok := knownJudges.Load(t)
	if !ok {
		known, _ = knownJudges.LoadOrStore(t, findJudge(t))
	}
	return known.(judge)
}

func findJudge(t reflect.Type) judge {
	switch {
	case t == rawType:
		return func(a, b reflect.Value) bool { return Equal(orNull(a.Bytes()), orNull(b.Bytes())) }
	case t == reflect.TypeFor[json.Number]():
		return func(a, b reflect.Value) bool { return normalNumber(a.String()) == normalNumber(b.String()) }
	case t == reflect.TypeFor[big.Float](): // its precision is not written, so its digits are what counts
		return func(a, b reflect.Value) bool {
			return a.Addr().Interface().(*big.Float).Text('g', -1) == b.Addr().Interface().(*big.Float).Text('g', -1)
		}
	case t.Kind() == reflect.Struct && t.ConvertibleTo(timeType):
		return func(a, b reflect.Value) bool {
			return a.Convert(timeType).Interface().(time.Time).Equal(b.Convert(timeType).Interface().(time.Time))
		}
	}
	pointer := reflect.PointerTo(t)
	// With constant names the linker can still drop a program's unused methods.
	equal, _ := pointer.MethodByName("Equal")
	compare, _ := pointer.MethodByName("Cmp")
	for _, method := range []reflect.Method{equal, compare} {
		if method.Type == nil || method.Type.NumIn() != 2 || method.Type.NumOut() != 1 {
			continue
		}
		other, result := method.Type.In(1), method.Type.Out(0).Kind()
		if other != t && other != pointer || result != reflect.Bool && result != reflect.Int {
			continue
		}
		return func(a, b reflect.Value) bool {
			if other == pointer {
				b = b.Addr()
			}
			verdict := method.Func.Call([]reflect.Value{a.Addr(), b})[0]
			return verdict.IsZero() == (result == reflect.Int)
		}
	}
	return nil
}

func orNull(data []byte) []byte {
	if len(data) == 0 {
		return []byte("null")
	}
	return data
}
