package remote

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/usercode"
	"github.com/oxbow/oxbow/saga"
)

// withoutSecrets rewords a handler's error, which will be stored, sent or logged,
// without the secrets in what the handler could read. action is nil except in an undo.
func withoutSecrets(err error, r *http.Request, body []byte, action *Reply) error {
	if err == nil {
		return nil
	}
	found := append(secretsOfHeader(r.Header), secretsOfBody(body)...)
	found = append(found, secretsByName(r.URL.Query())...)
	if action != nil {
		found = append(append(found, secretsOfHeader(action.Header)...), secretsOfBody(action.Body)...)
	}
	answer := saga.AnswerOf(err)
	err = &reworded{payload.HideUncut(answer.Message, found), usercode.Error(err)}
	if code := payload.RedactCode(answer.Code, found...); answer.Outcome == saga.OutcomeFailed && code != answer.Code && answer.Code != saga.CodeRefused {
		return saga.FailCode(code, err)
	}
	return err
}

func secretsOfBody(body []byte) []string {
	if json.Valid(body) {
		return payload.ByName.Secrets(body)
	}
	form, _ := url.ParseQuery(string(body)) // the pairs that parse are all there is to go by
	return secretsByName(form)
}

func secretsByName(values map[string][]string) []string { return payload.SecretsIn(values) }

func secretsOfHeader(header http.Header) []string {
	found := payload.BaggageSecrets(strings.Join(header.Values("Baggage"), ","))
	for name, values := range header {
		for _, value := range values {
			if len(secretsByName(map[string][]string{name: {value}})) > 0 {
				found = append(found, credentialsIn(name, value)...)
			}
		}
	}
	return found
}

// credentialsIn takes a secret header's value apart, as a handler would.
func credentialsIn(name, value string) (found []string) {
	scheme, rest, hasScheme := strings.Cut(value, " ")
	switch {
	case name == "Cookie":
		for pair := range strings.SplitSeq(value, ";") {
			if _, cookie, _ := strings.Cut(pair, "="); len(cookie) >= minSecret {
				found = append(found, strings.Trim(cookie, `"`))
			}
		}
		return found
	case !hasScheme || !strings.HasSuffix(name, "Authorization"):
		return []string{value}
	case strings.EqualFold(scheme, "Basic"):
		pair, _ := base64.StdEncoding.DecodeString(rest)
		found = strings.SplitN(string(pair), ":", 2)
	}
	return append(found, rest)
}
