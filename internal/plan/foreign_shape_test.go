package plan_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/plan"
)

func TestAShapeThatALaterReleaseWroteIsUnreadableButStillMasks(t *testing.T) {
	p, err := plan.Decode([]byte(`{"name":"s","version":1,"nodes":[{"kind":"pivot","name":"a"}],
		"input":{"type":"object","fields":[{"name":"x","secret":true,"shape":{"type":"string","novel":1}}]}}`))
	require.ErrorIs(t, err, plan.ErrUnreadable)
	require.ErrorContains(t, err, "novel")
	require.JSONEq(t, `{"x":"[hidden]"}`, string(p.Input.Mask([]byte(`{"x":"y"}`))))
}
