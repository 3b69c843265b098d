package payload_test

import (
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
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

func TestASecretIsFoundHoweverItIsEscaped(t *testing.T) {
	const secret = "p@ss \"wörd\"/<100%>\n😀"
	inJSON, err := json.Marshal(secret)
	require.NoError(t, err)
	for _, spelled := range []string{
		url.QueryEscape(secret), url.PathEscape(secret), strings.ToLower(url.QueryEscape(secret)), url.QueryEscape(url.QueryEscape(secret)),
		strconv.Quote(secret), strconv.QuoteToASCII(secret), string(inJSON), strconv.Quote(string(inJSON)),
	} {
		require.Regexp(t, `^got [\\"]*\[hidden\][\\"]* back$`, payload.Redact("got "+spelled+" back", secret), spelled)
	}
}

func TestURLsLoseTheirCredentialsAndQueryValues(t *testing.T) {
	for text, want := range map[string]string{
		`Get "https://api.test/v1?api_key=k1&q=a b&sig=s1": EOF`: `Get "https://api.test/v1?api_key=[hidden]&q=[hidden]&sig=[hidden]": EOF`,
		`dial postgres://app:pw@db:5432/shop: refused`:           `dial postgres://[hidden]@db:5432/shop: refused`,
		`amqp://app:p/w@x@mq/ is down`:                           `amqp://[hidden]@mq/ is down`,
		`GET /charges?key=k1: 500`:                               `GET /charges?key=[hidden]: 500`,
		`https://a.test/?k1 and https://a.test/#access_token=t1`: `https://a.test/?[hidden] and https://a.test/#access_token=[hidden]`,
		`{"url":"https:\/\/u:p@a.test\/"}`:                       `{"url":"https:\/\/[hidden]@a.test\/"}`,
		`https://a.test:8443/users/ada@b.test#top failed. Why?`:  `https://a.test:8443/users/ada@b.test#top failed. Why?`,
	} {
		require.Equal(t, want, payload.Redact(text))
		require.Equal(t, want, payload.Redact(want, "hid"), "a second scrubbing changes nothing")
	}
}

func TestCardNumbersAreKnownByTheirDigits(t *testing.T) {
	for _, card := range []string{"4242424242424242", "4242 4242 4242 4242", "5555-5555-5555-4444", "3782 822463 10005", "2223003122003222", "6205500000000000004", "36227206271667"} {
		require.Equal(t, "card [hidden] 12 30 declined", payload.Redact("card "+card+" 12 30 declined"))
		require.Equal(t, `{"memo":"use [hidden].","[hidden]":1}`, string(payload.ByName.Mask([]byte(`{"memo":"use `+card+`.","`+card+`":1}`))))
	}
	require.Equal(t, `{"n":["[hidden]"],"card":{"number":"[hidden]","last4":"4242"},"order":{"number":7}}`,
		string(payload.ByName.Mask([]byte(`{"n":[4242424242424242],"card":{"number":"1234","last4":"4242"},"order":{"number":7}}`))))

	needed := []string{"4242424242424241", "0.4242424242424242", "42424242-4242-4242-8242-424242424242:charge.3", "9f4242424242424242ab03c1d2e4f5a6"}
	for last := range 10 { // one of each ten passes Luhn's check
		for _, id := range []string{"179890123456", "179890123456789", "179890123456789012", "2027010214441", "85410234567890123"} {
			needed = append(needed, id+strconv.Itoa(last))
		}
	}
	for _, text := range needed {
		require.Equal(t, text, payload.Redact(text))
	}
}

func TestACodeLosesSecretsButNotItsWords(t *testing.T) {
	var s payload.Scrubber
	s.Add("card", "tok_live")
	require.Equal(t, "card_declined", s.RedactCode("card_declined"))
	require.Equal(t, "bad_[hidden]", s.RedactCode("bad_tok_live"))
}

func TestSecretsAreFoundInAValueThatHasNoJSON(t *testing.T) {
	type node struct {
		Code  string `oxbow:"secret"`
		Extra map[string]any
		Next  *node
		Name  string
	}
	cycle := &node{Code: "c0de", Extra: map[string]any{"pin": 4321}, Name: "Ada"}
	cycle.Next = cycle
	require.ElementsMatch(t, []string{"c0de", "63306465", "4321"}, payload.SecretsIn(cycle))
}

func TestScrubbingDoesNoWorkPerKnownSecret(t *testing.T) {
	var s payload.Scrubber
	for i := range 10_000 {
		s.Add("tok_" + strconv.Itoa(i))
	}
	require.Less(t, testing.AllocsPerRun(10, func() { s.Redact("saw tok_9999") }), 50.0)
	require.Equal(t, "saw [hidden]", s.Redact("saw tok_9999"))
}
