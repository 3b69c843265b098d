package payload_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/payload"
)

type (
	leftTree struct {
		Note     string `oxbow:"secret"`
		Left     int
		Children map[string][]*leftTree
	}
	rightTree struct {
		Note     string
		Right    bool
		Children map[string][]*rightTree
	}
)

func TestAUnionOfRecursiveShapesHasEveryFieldAndMarkAndStopsGrowing(t *testing.T) {
	t.Parallel()
	left, err := payload.ShapeOf(reflect.TypeFor[leftTree]())
	require.NoError(t, err)
	right, err := payload.ShapeOf(reflect.TypeFor[rightTree]())
	require.NoError(t, err)
	whole := payload.Union(left, right)

	value := []byte(`{"Left":0,"Children":{"private":[null,{"Note":"hunter2","Left":1,"Right":false}]}}`)
	require.NoError(t, whole.Check(value))
	require.NotContains(t, string(whole.Mask(value)), "hunter2")
	require.Empty(t, left.Lacks(whole, value))
	require.Equal(t, "Children[][].Left", right.Lacks(whole, value))

	once, err := json.Marshal(whole)
	require.NoError(t, err)
	again, err := json.Marshal(payload.Union(payload.Union(whole, left), right))
	require.NoError(t, err)
	require.JSONEq(t, string(once), string(again))
}
