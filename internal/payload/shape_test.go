package payload

import (
	"encoding/json"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

type (
	Audit struct {
		By      string `json:"by"`
		Clash   int
		Shadow  string
		Tagged  bool
		private int //nolint:unused // must be left out of the shape
	}
	origin struct {
		Clash int
		Won   string `json:"Tagged"`
		Where string `json:"where,omitempty"`
	}
	tree struct {
		Label    string `json:"label" oxbow:"secret"`
		Next     *tree  `json:"next"`
		Children []tree `json:"children"`
	}
	line struct {
		SKU      string `json:"sku"`
		Quantity uint8  `json:"quantity"`
	}
	everything struct {
		*Audit
		origin
		Shadow   int16
		Skipped  chan int `json:"-"`
		Dash     bool     `json:"-,"` //nolint:staticcheck // the field is meant to be called "-"
		ID       int64    `json:"id,string"`
		Maybe    *float32 `json:"maybe,string"`
		Twice    string   `json:"twice,string"`
		Ratio    float32  `json:"ratio"`
		Blob     []byte   `json:"blob"`
		Pair     [2]byte  `json:"pair"`
		Lines    []line   `json:"lines"`
		Best     **line   `json:"best"`
		ByNumber map[int8]line
		ByAddr   map[netip.Addr]bool
		At       time.Time       `json:"at"`
		Raw      json.RawMessage `json:"raw"`
		Exact    json.Number     `json:"exact"`
		Free     any             `json:"free"`
		Big      big.Int         `json:"big"`
		Addr     netip.Addr      `json:"addr"`
		Tree     tree            `json:"tree"`
		Vault    map[string]int  `json:"vault" oxbow:"secret"`
	}
)

func shapeFor[T any](t *testing.T) *Shape {
	t.Helper()
	shape, err := ShapeOf(reflect.TypeFor[T]())
	require.NoError(t, err)
	return shape
}

// reloaded returns value as another process would load it.
func reloaded[T any](t *testing.T, value *T) *T {
	t.Helper()
	data, err := json.Marshal(value)
	require.NoError(t, err)
	var loaded T
	require.NoError(t, json.Unmarshal(data, &loaded))
	return &loaded
}

func TestAShapeHasTheFieldsThatEncodingJSONWrites(t *testing.T) {
	data, err := json.Marshal(&everything{Audit: &Audit{}, origin: origin{Where: "x"}})
	require.NoError(t, err)
	var written, described []string
	c := cursor{data: data}
	for _, key := range c.inside() {
		written = append(written, unquote(key))
		c.take()
	}
	shape := shapeFor[everything](t)
	for _, field := range shape.Fields {
		described = append(described, field.Name)
	}
	require.Equal(t, written, described)
	require.NoError(t, shape.Check(data))
}

type (
	sealed    struct{ cents int } //nolint:unused // its being unexported is the point
	writeOnly int
	loop      *loop
	nest      []nest
)

func (writeOnly) MarshalText() ([]byte, error) { return []byte("red"), nil }

func TestTypesThatJSONCannotCarryAreRefusedWithTheRemedy(t *testing.T) {
	for typ, want := range map[reflect.Type]string{
		reflect.TypeFor[chan int]():                 "pass plain data",
		reflect.TypeFor[[]complex64]():              "complex64 has no JSON form",
		reflect.TypeFor[struct{ Done func() }]():    "field Done: func() has no JSON form",
		reflect.TypeFor[struct{ Err error }]():      "use a concrete type",
		reflect.TypeFor[*sealed]():                  "no exported fields, so its data would be lost; export them",
		reflect.TypeFor[struct{ sealed }]():         "no exported fields",
		reflect.TypeFor[struct{ *origin }]():        "embed the value or export its type",
		reflect.TypeFor[map[float64]int]():          "cannot be a map key",
		reflect.TypeFor[map[writeOnly]int]():        "cannot be a map key",
		reflect.TypeFor[map[string]big.Int]():       "use *big.Int",
		reflect.TypeFor[map[string][1]big.Int]():    "use *big.Int",
		reflect.TypeFor[struct{ Tint writeOnly }](): "add UnmarshalText",
		reflect.TypeFor[loop]():                     "points only to itself",
	} {
		_, err := ShapeOf(typ)
		require.ErrorContains(t, err, want, "%v", typ)
	}
	shapeFor[struct{}](t)
	shapeFor[map[string][]big.Int](t)
	require.NoError(t, shapeFor[nest](t).Check([]byte(`[[],[[null]]]`)))
}

func TestCheckNamesThePlaceAndTheRemedy(t *testing.T) {
	shape := reloaded(t, shapeFor[everything](t))
	for data, want := range map[string]string{
		``:                                      "is empty",
		"\uFEFF{}":                              "byte order mark",
		`{"id":}`:                               "not valid JSON; look at byte 7",
		`{} {}`:                                 "not valid JSON",
		"{\"by\":\"\xff\"}":                     "not valid UTF-8",
		`[]`:                                    "the value is a list that does not fit; use an object",
		`null`:                                  "the value is a null that does not fit",
		`{"by":null}`:                           "by is a null that does not fit; use a string",
		`{"lines":[{},{"quantity":256}]}`:       "lines[1].quantity is a number that does not fit; use a whole number (uint8)",
		`{"lines":[{"quantity":1.0}]}`:          "use a whole number",
		`{"lines":[{"quantity":-0}]}`:           "use a whole number",
		`{"lines":[{"quantty":1}]}`:             `lines[0].quantty is not a known field; did you mean "quantity"?`,
		`{"best":{"colour\n":1}}`:               `best["colour\n"] is not a known field; the fields are sku, quantity`,
		`{"by_number":{}}`:                      `did you mean "ByNumber"?`,
		`{"Clash":1}`:                           "not a known field",
		`{"ratio":1e39}`:                        "float32",
		`{"id":7}`:                              "written inside a string",
		`{"id":" 7"}`:                           "written inside a string",
		`{"blob":"a"}`:                          "base64",
		`{"pair":[1,2,3]}`:                      "pair is a list of 3; use a list of exactly 2",
		`{"at":"2030-02-30T00:00:00Z"}`:         `use a time such as "2030-01-31T09:00:00Z"`,
		`{"by":"a","BY":"b"}`:                   "BY appears twice",
		`{"raw":[{"a":1,"\u0061":2}]}`:          "raw[0].a appears twice",
		`{"ByNumber":{"1":{},"01":{}}}`:         "ByNumber.01 appears twice",
		`{"ByNumber":{"200":{}}}`:               "is a key that does not fit; use a whole number (int8)",
		`{"tree":{"children":[{"next":true}]}}`: "tree.children[0].next is a boolean that does not fit; use an object or null",
	} {
		require.ErrorContains(t, shape.Check([]byte(data)), want, data)
	}
	for _, data := range []string{
		"\r\n{ }\r\n", `{"LINES":[{"\u017fKU":"a"}]}`, `{"lines":null,"best":null,"blob":null,"maybe":null,"raw":null}`,
		`{"id":"-9223372036854775808","twice":"\"a\"","exact":1e999,"at":"2030-01-31T09:00:00.5+01:00"}`,
	} {
		require.NoError(t, shape.Check([]byte(data)), data)
	}
}

type touchy struct{}

func (*touchy) UnmarshalJSON([]byte) error { panic("hunter2") }

func TestCheckRunsATypesOwnDecoderWhereItHasOne(t *testing.T) {
	shape := shapeFor[everything](t)
	require.ErrorContains(t, shape.Check([]byte(`{"addr":"nowhere"}`)), "use a string holding a valid Addr")
	require.ErrorContains(t, shape.Check([]byte(`{"ByAddr":{"nowhere":true}}`)), "valid Addr")
	require.ErrorContains(t, shape.Check([]byte(`{"big":1.5}`)), "use a valid Int")
	require.EqualError(t, shapeFor[touchy](t).Check([]byte(`{}`)), "the value is an object that does not fit; use a valid touchy")
}

func TestCheckNeverQuotesASecret(t *testing.T) {
	shape := shapeFor[everything](t)
	for _, data := range []string{
		`{"vault":{"4242":"x"}}`, `{"vault":{"4242":1,"4242":2}}`, `{"vault":4242}`, `{"tree":{"label":4242}}`,
		`{"free":{"tokens":{"4242":1,"4242":2}}}`, `{"vault":x4242}`, `{"addr":"4242"}`, `{"at":"4242"}`,
	} {
		err := shape.Check([]byte(data))
		require.Error(t, err, data)
		require.NotContains(t, err.Error(), "4242")
	}
}

func TestANilShapeIsAnyJSONWithinTheLimits(t *testing.T) {
	var shape *Shape
	nested := func(depth int) []byte { return []byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }
	require.NoError(t, shape.Check(nested(200)))
	for _, depth := range []int{201, 500_000} {
		require.EqualError(t, shape.Check(nested(depth)), "the value is nested more than 200 levels deep; flatten it")
	}
	require.Error(t, shape.Check([]byte(`{"a":1,"a":1}`)))
	require.Equal(t, nested(5000), []byte(shape.Mask(nested(5000))))
	require.Equal(t, "null", string(shape.Example()))
}

type wallet struct {
	Seed string `oxbow:"secret"`
}

func (w wallet) MarshalJSON() ([]byte, error) { return json.Marshal([]string{w.Seed}) }

func TestMaskHidesTaggedFieldsAndSecretNames(t *testing.T) {
	type account struct {
		line   `oxbow:"secret"`
		Tree   *tree
		Owners map[string]tree
		Wallet wallet
	}
	shape := reloaded(t, shapeFor[account](t))
	for data, want := range map[string]string{
		`{"sku":"a","Wallet":["b"]}`:                    `{"sku":"[hidden]","Wallet":"[hidden]"}`,
		`{"tree":{"children":[{"L\u0041BEL":"a"}]}}`:    `{"tree":{"children":[{"L\u0041BEL":"[hidden]"}]}}`,
		`{"Owners":{"a":{"label":1},"my_token":{}}}`:    `{"Owners":{"a":{"label":"[hidden]"},"my_token":"[hidden]"}}`,
		`{"Tree":{"children":{"label":"a"}}}`:           `{"Tree":{"children":{"label":"[hidden]"}}}`,
		`{"Tree":[{"label":"a"}]}`:                      `{"Tree":[{"label":"[hidden]"}]}`,
		`{ "z": 1.10, "a": [9007199254740993, "<\"]"]}`: `{"z":1.10,"a":[9007199254740993,"<\"]"]}`,
		`{"password":"hunter2"`:                         `"[hidden]"`,
		``:                                              ``,
	} {
		require.Equal(t, want, string(shape.Mask([]byte(data))))
	}
	var untyped *Shape
	for _, name := range strings.Fields("password dbPassword PASSWD access_token client-secret X-API-Key apiKey Authorization card_number CVV2 cvc PINCode user_pin Set-Cookie privateKey") {
		require.Equal(t, `[{"`+name+`":"[hidden]"}]`, string(untyped.Mask([]byte(`[{"`+name+`":{"a":1}}]`))))
	}
	for _, name := range strings.Fields("shipping company key author authorization_id secretary className footprint") {
		require.Equal(t, `{"`+name+`":1}`, string(untyped.Mask([]byte(`{"`+name+`":1}`))))
	}
}

func TestSecretsAreWhatMaskHides(t *testing.T) {
	shape := shapeFor[everything](t)
	data := `{"by":"open","tree":{"label":"a\"b"},"vault":{"k":12345},"free":{"token":["x","x","",true,null]}}`
	require.Equal(t, []string{"612262", "12345", `a\"b`, `a"b`, "k", "x"}, shape.Secrets([]byte(data)))
	require.Equal(t, []string{"{oops"}, shape.Secrets([]byte("{oops")))
	require.Empty(t, shape.Secrets(nil))
}

func TestAnExampleShowsEveryFieldAndFitsItsShape(t *testing.T) {
	require.Equal(t, `[{"sku":"","quantity":0}]`, string(shapeFor[[]*line](t).Example()))
	require.Equal(t, `{"label":"","next":null,"children":[]}`, string(shapeFor[tree](t).Example()))
	shape := shapeFor[everything](t)
	require.NoError(t, shape.Check(shape.Example()))
	example, err := Decode[map[string]any](shape.Example())
	require.NoError(t, err)
	require.Len(t, example, len(shape.Fields))
}
