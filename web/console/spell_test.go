package console_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/web/console"
)

func TestRefsThatLookAlikeAreSpelledApart(t *testing.T) {
	for _, plain := range []string{"order-1", "order 1", "é-2", "заказ-order", "注文", `a\b"`} {
		require.Equal(t, plain, console.Spell(plain))
	}
	for ref, want := range map[string]string{
		"order-1 ": `"order-1 "`, " ": `" "`, "a   b": `"a\x20\x20 b"`, "é\u00a0b": `"é\u00a0b"`, "a\u200bb": `"a\u200bb"`, "\u202ea": `"\u202ea"`,
		"a\u3164": `"a\u3164"`, "a\ufe0f": `"a\ufe0f"`, "e\u0301-2": `"e\u0301-2"`, "\u043erder": `"\u043erder"`, `"order-1 "`: `"\"order-1 \""`,
	} {
		require.Equal(t, want, console.Spell(ref))
		back, err := strconv.Unquote(want)
		require.NoError(t, err)
		require.Equal(t, ref, back)
	}
}
