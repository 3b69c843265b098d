package payload_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/payload"
)

func TestNoPartOfASecretIsLeft(t *testing.T) {
	for _, c := range []struct {
		text, want string
		secrets    []string
	}{
		{"a hunter2 b hunter2", "a [hidden] b [hidden]", []string{"hunter2"}},
		{"a abcdefgh b", "a [hidden] b", []string{"abc", "bcdefgh"}},
		{"a ababa b", "a [hidden] b", []string{"aba"}},
		{"the secret", "the [hidden]", []string{"secret", "hid", "den"}},
		{"error 10", "error 10", []string{"e", "10", ""}},
		{"it crosses the hunter2 limit", "it crosses the [hidden]", []string{"hunter2"}},
		{"it lies past the limit: hunter2", "it lies past the lim", []string{"hunter2"}},
		{"", "", []string{"hunter2"}},
	} {
		require.Equal(t, c.want, payload.Scrub(c.text, c.secrets, 20))
	}
}
