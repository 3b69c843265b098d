package payload

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// invoice takes aliases, has a default, and writes members that it never reads.
type invoice struct {
	Cents    int
	Currency string
	Lines    []struct{ SKU string }
}

func (v *invoice) UnmarshalJSON(data []byte) error {
	type plain invoice
	var in struct {
		plain
		Amount int
		Unit   string
	}
	err := json.Unmarshal(data, &in)
	*v = invoice{cmp.Or(in.Cents, in.Amount), cmp.Or(in.Currency, in.Unit, "EUR"), in.Lines}
	return err
}

func (v invoice) MarshalJSON() ([]byte, error) {
	type plain invoice
	return json.Marshal(struct {
		plain
		Total int
		At    time.Time
	}{plain(v), v.Cents, time.Now()})
}

func TestAMemberThatATypesOwnDecoderDropsIsFound(t *testing.T) {
	shape := shapeFor[struct{ Bill []*invoice }](t)
	for data, want := range map[string]string{
		`{"Cents":5,"Total":5,"At":"2020-01-01T00:00:00Z"}`: "",
		`{"amount":5}`:                                "",
		`{"cents":5,"amount":5}`:                      "",
		`{"cents":5,"unit":"EUR"}`:                    "",
		`{"cents":5,"discount":0,"more":{"a":""}}`:    "",
		`{"cents":5,"discount":5}`:                    "Bill[].discount",
		`{"cnets":5}`:                                 "Bill[].cnets",
		`{"Lines":[{"SKU":"a"},{"sku":"b","off":1}]}`: "Bill[].off",
		`{"Lines":[` + strings.Repeat(`{"sku":"b"},`, 5000) + `{"off":1}]}`: "Bill[].off",
	} {
		whole := []byte(`{"Bill":[null,` + data + `]}`)
		require.Equal(t, want, shape.Lacks(nil, whole), "%.80s", data)
		require.Equal(t, want == "", shape.Check(whole) == nil, "%.80s", data)
	}
	require.ErrorContains(t, shape.Check([]byte(`{"Bill":[{"Total":5}]}`)), "Bill[0].Total", "what is only written cannot be given")
}

// keeping holds on to its JSON, as many SDKs' types do, and echoing writes that back.
type (
	keeping[V any] struct {
		Value V
		raw   json.RawMessage
		text  string
		extra map[string]json.RawMessage
	}
	echoing[V any] struct{ keeping[V] }
)

func (k *keeping[V]) UnmarshalJSON(data []byte) error {
	k.raw, k.text = slices.Clone(data), string(data)
	return errors.Join(json.Unmarshal(data, &k.Value), json.Unmarshal(data, &k.extra))
}

func (e echoing[V]) MarshalJSON() ([]byte, error) { return e.raw, nil }

func TestKeptJSONDoesNotStandInForAFieldThatAnotherBuildHas(t *testing.T) {
	type line struct{ SKU string }
	type before struct {
		Cents, Off int
		Lines      []line
	}
	type after struct {
		before
		Discount int `json:"discount"`
		Lines    []struct{ Off int }
	}
	for _, builds := range [][2]*Shape{
		{shapeFor[keeping[before]](t), shapeFor[keeping[after]](t)},
		{shapeFor[echoing[before]](t), shapeFor[echoing[after]](t)},
	} {
		whole := Union(builds[0], builds[1])
		for data, want := range map[string]string{
			`{"cents":5,"discount":1}`:        "discount",
			`{"off":1,"lines":[{"off":1}]}`:   "off",
			`{"cents":5,"off":1}`:             "",
			`{"cents":5,"discount":0}`:        "",
			`{"cents":5,"in_no_build":"yet"}`: "",
		} {
			require.Equal(t, want, builds[0].Lacks(whole, []byte(data)), data)
			require.Empty(t, builds[1].Lacks(whole, []byte(data)), data)
		}
	}
}
