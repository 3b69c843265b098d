package payload_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/payload"
)

func TestEqualComparesValuesWithExactNumbers(t *testing.T) {
	for _, c := range []struct {
		a, b  string
		equal bool
	}{
		{`{"a":1,"b":[true,null]}`, ` { "b": [true, null], "a": 1 } `, true},
		{`"é<"`, `"\u00e9\u003c"`, true},
		{`[100,0.5,0]`, `[1E+2,50e-2,-0.0]`, true},
		{`1e999999999`, `10e999999998`, true},
		{`9007199254740992`, `9007199254740993`, false},
		{`0.1`, `0.10000000000000000001`, false},
		{`1e99999999999999999999`, `1e99999999999999999998`, false},
		{`1`, `-1`, false},
		{`10`, `1`, false},
		{`1`, `"1"`, false},
		{`[1,2]`, `[2,1]`, false},
		{`{"a":null}`, `{}`, false},
		{`1 2`, `1`, false},
		{``, `null`, false},
	} {
		require.Equal(t, c.equal, payload.Equal([]byte(c.a), []byte(c.b)), "%s and %s", c.a, c.b)
		require.Equal(t, c.equal, payload.Equal([]byte(c.b), []byte(c.a)), "%s and %s", c.b, c.a)
	}
}
