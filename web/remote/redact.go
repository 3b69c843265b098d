package remote

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/oxbow/oxbow/internal/payload"
)

const (
	maxExcerpt = 300
	// Shorter values would be found inside ordinary words and numbers.
	minSecret = 4
	// Shorter path segments are names, which help whoever reads the error.
	minSecretSegment = 16
	// Shorter values in a body are amounts, codes and names, unless they are called secret.
	minSecretValue = 12
)

var (
	publicHeader = regexp.MustCompile(`(?i)^(:.*|host|accept.*|content-.*|connection|transfer-encoding|user-agent|idempotency-key|oxbow-.*)$`)
	lastWord     = regexp.MustCompile(`[\w-]+$`)
	anyURL       = regexp.MustCompile(`(?i)(https?://)(?:[^\s"]*@)?([^\s"/?#]*)[^\s"]*`)
)

// secrets gathers the parts of a request that an error must not repeat. Errors
// are stored, logged and shown on the dashboard.
type secrets struct {
	mu     sync.Mutex // the transport writes headers on a goroutine of its own
	req    *http.Request
	fields [][2]string
}

func (s *secrets) addHeader(name string, values []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		s.fields = append(s.fields, [2]string{name, value})
	}
}

func (s *secrets) list() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	password, _ := s.req.URL.User.Password()
	found := []string{s.req.URL.User.Username(), password}
	for pair := range strings.SplitSeq(s.req.URL.RawQuery, "&") {
		raw := pair[strings.Index(pair, "=")+1:]
		plain, _ := url.QueryUnescape(raw)
		found = append(found, raw, plain)
	}
	for segment := range strings.SplitSeq(s.req.URL.Path+"/"+s.req.URL.EscapedPath(), "/") {
		if len(segment) >= minSecretSegment {
			found = append(found, segment)
		}
	}
	for _, field := range s.fields {
		if publicHeader.MatchString(field[0]) {
			continue
		}
		found = append(found, strings.FieldsFunc(field[1], func(r rune) bool { return strings.ContainsRune(` ;,="`, r) })...)
		if encoded, ok := strings.CutPrefix(field[1], "Basic "); ok {
			pair, _ := base64.StdEncoding.DecodeString(encoded)
			found = append(found, strings.SplitN(string(pair), ":", 2)...)
		}
	}
	return slices.DeleteFunc(found, func(secret string) bool { return len(secret) < minSecret })
}

// ofBody returns the body's long values and those with names like password. It
// reports false for a body that it cannot read again as JSON or as a form.
func (s *secrets) ofBody() (found []string, known bool) {
	if s.req.Body == nil || s.req.Body == http.NoBody {
		return nil, true
	}
	if s.req.GetBody == nil {
		return nil, false
	}
	again, err := s.req.GetBody()
	if err != nil {
		return nil, false
	}
	defer again.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, again, defaultMaxBody))
	if err == nil && !json.Valid(body) && strings.HasPrefix(s.req.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		var form url.Values
		form, err = url.ParseQuery(string(body))
		body, _ = json.Marshal(form) // cannot fail on strings
	}
	if err != nil || !json.Valid(body) {
		return nil, false
	}
	long := slices.DeleteFunc(payload.Everything.Secrets(body), func(value string) bool { return len(value) < minSecretValue })
	for _, value := range append(long, payload.ByName.Secrets(body)...) {
		found = append(found, value, url.QueryEscape(value))
	}
	return found, true
}

// excerpt returns the start of text, without secrets. It is cut between words,
// since the engine could not recognise half of one of the saga's own secrets.
func (s *secrets) excerpt(text string, ofBody []string) string {
	text = hostsOnly(text)
	start := payload.Scrub(text, append(s.list(), ofBody...), maxExcerpt)
	if len(text) > maxExcerpt {
		start = lastWord.ReplaceAllString(start, "") + "…"
	}
	return strings.Join(strings.Fields(strings.ToValidUTF8(start, "")), " ")
}

// hostsOnly cuts each URL in text down to its scheme and host.
func hostsOnly(text string) string { return anyURL.ReplaceAllString(text, "$1$2") }

// withoutAddresses drops whole paths, where payload would keep what looks harmless.
func withoutAddresses(text string) string { return payload.Hide(hostsOnly(text), nil) }

// redacted answers errors.Is for its cause, but does not hand out the cause's text.
type redacted struct {
	text  string
	cause error
}

func (e *redacted) Error() string        { return e.text }
func (e *redacted) Is(target error) bool { return errors.Is(e.cause, target) }

func (x *exchange) failure(err error) error {
	ofBody, _ := x.secrets.ofBody()
	return &redacted{x.target + ": " + x.secrets.excerpt(err.Error(), ofBody), err}
}

// statusError quotes the start of the body, unless the reply is about
// credentials, points elsewhere or could echo secrets that are not known.
func (x *exchange) statusError() error {
	text := strings.TrimSpace(fmt.Sprintf("%s: %d %s", x.target, x.Status, http.StatusText(x.Status)))
	switch {
	case x.Status/100 == 3:
		return errors.New(text + ": redirects are not followed, so call the final address")
	case x.Status == http.StatusUnauthorized, x.Status == http.StatusForbidden, x.Status == http.StatusProxyAuthRequired, len(x.Body) == 0:
		return errors.New(text)
	}
	ofBody, known := x.secrets.ofBody()
	if !known {
		return errors.New(text)
	}
	if json.Valid(x.Body) {
		ofBody = append(ofBody, payload.ByName.Secrets(x.Body)...)
	}
	return errors.New(text + ": " + x.secrets.excerpt(string(x.Body), ofBody))
}

// reworded is a user's error with other text. Its marks stand.
type reworded struct {
	text  string
	cause error
}

func (e *reworded) Error() string { return e.text }
func (e *reworded) Unwrap() error { return e.cause }

// withoutURL drops the addresses that err quotes. A failure to parse one quotes
// it in whole and in part.
func withoutURL(err error) error {
	if bad, ok := errors.AsType[*url.Error](err); ok && bad.Op == "parse" {
		return &reworded{"remote: the request's URL does not parse: check it for spaces, control characters and unescaped % signs", err}
	}
	return &reworded{withoutAddresses(err.Error()), err}
}
