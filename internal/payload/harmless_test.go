package payload

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyATypeWithNoPlaceForASecretIsHarmless(t *testing.T) {
	type numbered struct{ Number string }
	type tagged struct {
		Voucher string `oxbow:"secret"`
	}
	type tree struct {
		Kids  []tree
		Token string
	}
	for typ, want := range map[reflect.Type]bool{
		reflect.TypeFor[string]():                         true,
		reflect.TypeFor[[]*numbered]():                    true,
		reflect.TypeFor[struct{ Order numbered }]():       true,
		reflect.TypeFor[struct{ Cards []numbered }]():     false,
		reflect.TypeFor[struct{ Order, Card numbered }](): false,
		reflect.TypeFor[[]*tagged]():                      false,
		reflect.TypeFor[struct{ Root tree }]():            false,
		reflect.TypeFor[map[string]string]():              false,
		reflect.TypeFor[struct{ Extra any }]():            false,
		reflect.TypeFor[json.RawMessage]():                false,
	} {
		shape, err := ShapeOf(typ)
		require.NoError(t, err)
		assert.Equal(t, want, shape.Harmless(), typ)
	}
	assert.False(t, ByName.Harmless())
}
