package payload

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func lacks[T any](t *testing.T, want map[string]string) {
	t.Helper()
	shape, err := ShapeOf(reflect.TypeFor[T]())
	require.NoError(t, err)
	for value, lack := range want {
		require.Equal(t, lack, shape.Lack([]byte(value)), "%s as %v", value, reflect.TypeFor[T]())
	}
}

func TestAResultLacksItsIDOrEverything(t *testing.T) {
	const all = "it is empty"
	type charge struct {
		ID       string `json:"id"`
		RefundID string `json:"refund_id"`
		Cents    int
		At       time.Time
	}
	type payment struct {
		Charge charge
		Paid   bool
	}
	type booking struct {
		PSPReference string `json:"pspReference"`
		Paid, Valid  bool
		Next         *booking
	}
	lacks[charge](t, map[string]string{
		`{}`: all, `null`: all, `{"id":" ","Cents":0,"At":"0001-01-01T00:00:00Z"}`: all,
		`{"Cents":5}`: `its "id" is empty`, `{"id":"00000000-0000-0000-0000-000000000000","Cents":5}`: `its "id" is empty`, `{"ID":"ch_1"}`: "",
	})
	lacks[payment](t, map[string]string{`{"Paid":true}`: `its "Charge.id" is empty`, `{"Charge":{"id":"ch_1"}}`: ""})
	lacks[*booking](t, map[string]string{`{"Paid":true}`: `its "pspReference" is empty`, `{"pspReference":"8815"}`: ""})
	lacks[[]charge](t, map[string]string{`[]`: all, `[{}]`: all, `[{"id":"a"},{"Cents":1}]`: `its "id" is empty`, `[{"id":"a"}]`: ""})
	lacks[any](t, map[string]string{`""`: all, `0.0`: all, `false`: all, `{"order_id":0,"n":1}`: `its "order_id" is empty`, `0.01`: "", `"ch_1"`: ""})
	lacks[struct{}](t, map[string]string{`{}`: ""})
	lacks[*struct{ Ack struct{} }](t, map[string]string{`null`: ""})
}

func TestOnlyWhatCouldNameAnEffectIsMissedInAReport(t *testing.T) {
	for _, c := range []struct {
		shape         *Shape
		value         string
		plain, undone bool
	}{
		{shapeFor[struct{ ID, Note string }](t), `{"Note":"a"}`, true, true},
		{shapeFor[struct{ OrderID int }](t), `{}`, true, true},
		{shapeFor[string](t), `""`, true, true},
		{shapeFor[*struct{ Receipt string }](t), `null`, true, true},
		{shapeFor[struct {
			Declined bool
			Why      string
		}](t), `{}`, false, true},
		{shapeFor[int](t), `0`, false, true},
		{shapeFor[[]string](t), `[]`, false, true},
		{shapeFor[any](t), `{}`, false, true},
		{shapeFor[struct {
			Declined bool
			Balance  int
		}](t), `{}`, false, false},
		{shapeFor[bool](t), `false`, false, false},
		{shapeFor[struct{}](t), `{}`, false, false},
		{shapeFor[string](t), `"ch_1"`, false, false},
	} {
		require.Equal(t, c.plain, c.shape.LackInReport([]byte(c.value), false) != "", "%s as %+v", c.value, c.shape)
		require.Equal(t, c.undone, c.shape.LackInReport([]byte(c.value), true) != "", "%s as %+v, with an undo", c.value, c.shape)
	}
}

func TestAnIDOrBareTextNamesOneEffect(t *testing.T) {
	require.True(t, shapeFor[struct{ ChargeID string }](t).NamesOne([]byte(`{"ChargeID":"ch_1"}`)))
	require.True(t, shapeFor[*string](t).NamesOne([]byte(`"ch_1"`)))
	require.False(t, shapeFor[struct{ ID, Note string }](t).NamesOne([]byte(`{"Note":"by hand"}`)))
	require.False(t, shapeFor[struct{ Status string }](t).NamesOne([]byte(`{"Status":"sent"}`)))
}
