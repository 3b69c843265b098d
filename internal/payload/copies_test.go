package payload_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/payload"
)

func TestACopyOfASecretIsHiddenAndAChanceMatchIsNot(t *testing.T) {
	t.Parallel()
	var s payload.Scrubber
	s.Add("tok_live_123", "4321", "card", "true", "a/b&c=d!")
	for data, want := range map[string]string{
		`"tok_live_123"`: `"[hidden]"`,
		`["xtok_live_123y", "tok_live_12\u0033"]`: `["x[hidden]y", "[hidden]"]`,
		`{"tok_live_123" : 4321, "n": 1}`:         `{"[hidden]" : "[hidden]", "n": 1}`,
		`["pin=4321", "q=a%2Fb%26c%3Dd%21"]`:      `["pin=[hidden]", "q=[hidden]"]`,
		`{"card": "card", "ok": true}`:            `{"card": "[hidden]", "ok": true}`,
		`["card_declined", "ch_4321x", 143210]`:   `["card_declined", "ch_4321x", 143210]`,
	} {
		require.Equal(t, want, string(s.MaskCopies([]byte(data))), data)
	}
	require.Equal(t, []string{"4321", "a/b&c=d!", "tok_live_123"}, s.Within([]byte(`{"tok_live_123": [4321, true, "a%2Fb%26c%3Dd%21"]}`)))
}
