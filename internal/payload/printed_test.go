package payload

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestASecretIsFoundHoweverFmtPrintsIt(t *testing.T) {
	type held struct {
		Key    []byte         `oxbow:"secret"`
		Seed   [4]byte        `oxbow:"secret"`
		Payees map[string]int `oxbow:"secret"`
		Salary float64        `oxbow:"secret"`
		Rate   *float32       `oxbow:"secret"`
		Born   time.Time      `oxbow:"secret"`
		Word   string         `oxbow:"secret"`
		Inner  struct {
			Amount [][]byte
		} `oxbow:"secret"`
		Password []byte
	}
	v := held{
		Key: []byte("whsec_\xff\x00RAW"), Seed: [4]byte{'s', 'e', 'e', 'd'}, Payees: map[string]int{"DE8937040044": 12}, Salary: 1234567.5,
		Rate: new(float32(7654.321)), Born: time.Date(1984, 3, 9, 1, 2, 3, 0, time.UTC), Word: "hunter2", Password: []byte("by its name"),
	}
	v.Inner.Amount = [][]byte{[]byte("deep down")}
	data, err := EncodeUntyped(v)
	require.NoError(t, err)
	ofBytes, ofFloats := []string{"%s", "%q", "%x", "%X", "% x", "%v"}, []string{"%v", "%g", "%f", "%.2f", "%e"}
	for source, secrets := range map[string][]string{"stored": shapeFor[held](t).Secrets(data), "in memory": SecretsIn(v)} {
		for _, c := range []struct {
			value any
			verbs []string
		}{
			{v.Key, ofBytes}, {v.Seed, ofBytes}, {v.Password, ofBytes}, {v.Inner.Amount[0], ofBytes},
			{v.Salary, ofFloats}, {*v.Rate, ofFloats}, {v.Born, []string{"%v"}}, {v.Word, []string{"%x"}},
		} {
			for _, verb := range c.verbs {
				text := fmt.Sprintf("got "+verb+" back", c.value)
				require.Regexp(t, `^got ["\[]?\[hidden\]["\]]? back$`, Redact(text, secrets...), "%s: %s", source, text)
			}
		}
		require.Equal(t, "[]byte{[hidden]}", Redact(fmt.Sprintf("%#v", v.Key), secrets...), source)
		require.Equal(t, "map[[hidden]:12]", Redact(fmt.Sprint(v.Payees), secrets...), source)
		require.Equal(t, "Amount is wrong", Redact("Amount is wrong", secrets...), "a field's name is no secret")
	}
}
