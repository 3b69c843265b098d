package payload

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// dice draws types, and JSON for them that is mostly right.
type dice struct {
	*rand.Rand
}

func pick[T any](d *dice, from ...T) T { return from[d.IntN(len(from))] }

func (d *dice) typ(depth int) reflect.Type {
	if depth == 0 || d.IntN(4) == 0 {
		return pick(d,
			reflect.TypeFor[bool](), reflect.TypeFor[int8](), reflect.TypeFor[uint16](), reflect.TypeFor[int](), reflect.TypeFor[uint64](),
			reflect.TypeFor[float32](), reflect.TypeFor[string](), reflect.TypeFor[[]byte](), reflect.TypeFor[time.Time](),
			reflect.TypeFor[any](), reflect.TypeFor[json.Number](), reflect.TypeFor[json.RawMessage](), reflect.TypeFor[tree]())
	}
	switch d.IntN(7) {
	case 0:
		return reflect.PointerTo(d.typ(depth - 1))
	case 1:
		return reflect.SliceOf(d.typ(depth - 1))
	case 2:
		return reflect.ArrayOf(d.IntN(3), d.typ(depth-1))
	case 3:
		return reflect.MapOf(pick(d, reflect.TypeFor[string](), reflect.TypeFor[int8](), reflect.TypeFor[uint]()), d.typ(depth-1))
	}
	return d.structure(depth)
}

func (d *dice) structure(depth int) reflect.Type {
	var fields []reflect.StructField
	for _, name := range []string{"Ab", "AB", "C", "D"} {
		if d.IntN(4) == 0 {
			continue
		}
		tag := pick(d, "", "", "", "ab", "C", "-", "é x", "it's") + pick(d, "", "", ",string")
		field := reflect.StructField{Name: name, Type: d.typ(depth - 1), Tag: reflect.StructTag(fmt.Sprintf("json:%q", tag))}
		if depth > 1 && d.IntN(3) == 0 {
			field.Type, field.Anonymous = d.structure(depth-1), true
		}
		fields = append(fields, field)
	}
	return reflect.StructOf(fields)
}

var oddities = strings.Fields(`null true 0 -0 -1 128 65536 1.0 1e2 1e39 1e999 18446744073709551616 "" "1" "01" "+1" "true" "null" "\"a\"" "aGk=" "aGk"
	"2030-01-31T09:00:00Z" "2030-01-31" [] [1] [null,null,null] {} {"ab":1} {"c":null} {"1":{}} {"-1":0} {"nope":1}`)

// spoil now and then swaps a value for another, or changes the case of a key.
func (d *dice) spoil(c *cursor) string {
	first := c.peek()
	if d.IntN(8) == 0 {
		c.take()
		return pick(d, oddities...)
	}
	if first != '{' && first != '[' {
		return string(c.take())
	}
	var parts []string
	for _, key := range c.inside() {
		part := d.spoil(c)
		if key != nil {
			part = pick(d, string(key), string(key), strings.ToLower(string(key))) + " : " + part
		}
		parts = append(parts, part)
	}
	return string(first) + strings.Join(parts, " ,\n") + string(c.data[c.at-1])
}

func strictly(data []byte, t reflect.Type) (any, error) {
	value := reflect.New(t).Interface()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	return value, decoder.Decode(value)
}

func TestCheckAgreesWithEncodingJSON(t *testing.T) {
	passed, refused := 0, 0
	for seed := range uint64(1500) {
		d := &dice{Rand: rand.New(rand.NewPCG(seed, 0))}
		typ := d.typ(3)
		shape, err := ShapeOf(typ)
		require.NoError(t, err, "seed %d", seed)
		shape = reloaded(t, shape)
		zero, err := json.Marshal(reflect.New(typ).Interface())
		require.NoError(t, err)
		require.NoError(t, shape.Check(zero), "seed %d: %v writes %s", seed, typ, zero)
		require.NoError(t, shape.Check(shape.Example()), "seed %d: %v", seed, typ)

		for range 20 {
			data := []byte(d.spoil(&cursor{data: shape.Example()}))
			require.True(t, json.Valid(shape.Mask(data)), "seed %d: masking %s", seed, data)
			value, err := strictly(data, typ)
			if shape.Check(data) == nil {
				passed++
				require.NoError(t, err, "seed %d: %s passed as %v", seed, data, typ)
			} else {
				refused++
			}
			if err == nil {
				written, err := json.Marshal(value)
				if err == nil && !bytes.Contains(written, []byte(`"01"`)) { // ",string" lets a json.Number hold that
					require.NoError(t, shape.Check(written), "seed %d: %v writes %s", seed, typ, written)
				}
			}
		}
	}
	require.Greater(t, min(passed, refused), 5000)
}
