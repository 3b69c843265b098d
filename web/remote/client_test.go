package remote_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace"

	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/remote"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func refuseAll(*remote.Reply) string { return "declined" }

func replying(t *testing.T, status int, body string, headers ...string) string {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func TestWhatEachReplyProves(t *testing.T) {
	const done, failed, unknown, noEffect = saga.OutcomeDone, saga.OutcomeFailed, saga.OutcomeUnknown, saga.OutcomeNoEffect
	plain, eager := remote.NewClient(remote.Config{}), remote.NewClient(remote.Config{Refusal: refuseAll})
	for _, row := range []struct {
		status             int
		said, body         string
		byDefault, ifEager saga.Outcome
	}{
		{200, "", `{"Cents":1}`, done, done},
		{200, "", "{}", unknown, unknown},
		{201, "done", "\xef\xbb\xbf{\"Cents\":1}\r\n", done, done},
		{200, "", "<html>", unknown, unknown},
		{200, "", "{} {}", unknown, unknown},
		{204, "", "", unknown, unknown},
		{200, "", `"` + strings.Repeat("x", 1<<20) + `"`, unknown, unknown},
		{202, "", "", saga.OutcomePending, saga.OutcomePending},
		{302, "", "", unknown, unknown},
		{400, "", "", unknown, failed},
		{402, "", "", unknown, failed},
		{404, "", "", unknown, failed},
		{400, "", `{"error":{"type":"idempotency_error"}}`, unknown, unknown},
		{422, "", `{"title":"Idempotency-Key is already used"}`, unknown, unknown},
		{401, "", "", noEffect, noEffect},
		{429, "", "", noEffect, noEffect},
		{408, "", "", unknown, unknown},
		{409, "", "", unknown, unknown},
		{423, "", "", unknown, unknown},
		{424, "", "", unknown, unknown},
		{425, "", "", unknown, unknown},
		{499, "", "", unknown, unknown},
		{402, "", `{"error":{"payment_intent":{"metadata":{"idempotency_key":"k"}}}}`, unknown, failed},
		{422, "", `{"code":"no_stock","idempotency_key":"id:idempotent","metadata":{"note":"idempotent"}}`, unknown, failed},
		{422, "", `{"errors":{"idempotency_key":["has been taken"]}}`, unknown, unknown},
		{400, "", `{"errors":[{"code":"IDEMPOTENCY_KEY_REUSED"}]}`, unknown, unknown},
		{400, "", `Idempotency key reused`, unknown, unknown},
		{500, "", "", unknown, unknown},
		{503, "", "", unknown, unknown},
		{422, "refused", "", failed, failed},
		{422, "unknown", "", unknown, unknown},
		{400, "no-effect", "", noEffect, noEffect},
		{503, "postponed", "", saga.OutcomePostponed, saga.OutcomePostponed},
		{200, "refused", "{}", unknown, unknown},
		{500, "refused", "", unknown, unknown},
		{500, "done", "{}", unknown, unknown},
		{200, "a later word", "{}", unknown, unknown},
	} {
		t.Run(fmt.Sprintf("%d %s %.20s", row.status, row.said, row.body), func(t *testing.T) {
			url := replying(t, row.status, row.body, "Oxbow-Outcome", row.said, "Location", "/elsewhere")
			requireOutcome(t, row.byDefault, call(t.Context(), plain, url))
			requireOutcome(t, row.ifEager, call(t.Context(), eager, url))
		})
	}
}

func TestAReplyIsBounded(t *testing.T) {
	endless := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 1<<16))
		}
	})
	require.Contains(t, call(t.Context(), remote.NewClient(remote.Config{}), endless).Message, "MaxReply, 1048576 bytes")
}

func TestAcceptedCanBeTheLastWord(t *testing.T) {
	send := remote.Action[struct{}](remote.NewClient(remote.Config{AcceptedIsDone: true}), post(replying(t, 202, "Queued")))
	_, err := send(t.Context(), saga.Call[Order]{})
	require.NoError(t, err)
}

func TestRetryAfterIsHonoured(t *testing.T) {
	client := remote.NewClient(remote.Config{})
	for value, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "Tue, 01 Jan 2002 00:05:00 GMT": 5 * time.Minute, "Mon, 01 Jan 2001 00:00:00 GMT": 0,
		"99999999999999999999": 24 * time.Hour, "-5": 0, "soon": 0,
	} {
		url := replying(t, 503, "", "Retry-After", value, "Date", "Tue, 01 Jan 2002 00:00:00 GMT")
		require.Equal(t, want, call(t.Context(), client, url).Wait, value)
	}
	require.Equal(t, 7*time.Second, call(t.Context(), client, replying(t, 429, "", "Retry-After", "7")).Wait)
	require.Equal(t, 7*time.Second, call(t.Context(), client, replying(t, 202, "", "Retry-After", "7")).Wait)
	require.Equal(t, 30*time.Second, call(t.Context(), client, replying(t, 202, "")).Wait)
}

func TestOnlyAnAttemptThatProvablyWroteNothingHadNoEffect(t *testing.T) {
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	client := remote.NewClient(remote.Config{})
	for _, url := range []string{gone.URL, "ftp://" + gone.Listener.Addr().String(), "http://%"} {
		requireOutcome(t, saga.OutcomeNoEffect, call(t.Context(), client, url))
	}
	wrapped := remote.NewClient(remote.Config{Transport: roundTripper(http.DefaultTransport.RoundTrip)})
	requireOutcome(t, saga.OutcomeNoEffect, call(t.Context(), wrapped, gone.URL))

	silent := remote.NewClient(remote.Config{Transport: roundTripper(func(*http.Request) (*http.Response, error) {
		return nil, errors.New("connection refused")
	})})
	requireOutcome(t, saga.OutcomeUnknown, call(t.Context(), silent, gone.URL))
}

func TestACallCutShortIsUnknown(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			cancel()
			<-r.Context().Done()
		}))
		server.EnableHTTP2 = http2
		server.StartTLS()
		defer server.Close()
		_, err := remote.Action[Charge](remote.NewClient(remote.Config{Transport: server.Client().Transport}), post(server.URL))(ctx, saga.Call[Order]{})
		require.ErrorIs(t, err, context.Canceled)
		requireOutcome(t, saga.OutcomeUnknown, saga.AnswerOf(err))
	}
}

func traced(ctx context.Context) context.Context {
	return trace.ContextWithSpanContext(ctx, trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{15: 1}, SpanID: trace.SpanID{7: 2}}))
}

func TestRequestsCarryKeySagaAndTrace(t *testing.T) {
	seen := make(chan http.Header, 1)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- r.Header
		_, _ = io.WriteString(w, `{"Cents":1}`)
	})
	requireOutcome(t, saga.OutcomeDone, call(traced(t.Context()), remote.NewClient(remote.Config{}), strings.Replace(url, "//", "//me:pw@", 1)))
	h := <-seen
	require.Equal(t, "id:charge", h.Get("Idempotency-Key"))
	require.Equal(t, "id", h.Get("Oxbow-Saga-Id"))
	require.Equal(t, "00-00000000000000000000000000000001-0000000000000002-00", h.Get("Traceparent"))
	require.Equal(t, "Basic bWU6cHc=", h.Get("Authorization"))

	undo := remote.Compensation(remote.NewClient(remote.Config{QuoteKey: true}), func(ctx context.Context, u saga.Undo[Order, Charge]) (*http.Request, error) {
		return remote.JSON(ctx, http.MethodPost, url, u.Output)
	})
	firstSent := time.Date(2030, 1, 31, 10, 30, 0, 1000, time.FixedZone("", 3600))
	require.NoError(t, undo(t.Context(), saga.Undo[Order, Charge]{Call: saga.Call[Order]{Key: "id:charge:undo", FirstSent: firstSent}}))
	h = <-seen
	require.Equal(t, `"id:charge:undo"`, h.Get("Idempotency-Key"))
	require.Equal(t, "2030-01-31T09:30:00.000001Z", h.Get("Oxbow-First-Sent"))
}

func TestAProbeFindsNothingOnlyWhenToldSo(t *testing.T) {
	probe := func(status int, body string) (*Charge, error) {
		absent := func(r *remote.Reply) bool { return string(r.Body) == "no such charge" }
		return remote.Probe[Charge](remote.NewClient(remote.Config{Refusal: refuseAll}), post(replying(t, status, body)), absent)(t.Context(), saga.Call[Order]{})
	}
	found, err := probe(200, `{"Cents":5}`)
	require.NoError(t, err)
	require.Equal(t, &Charge{5}, found)
	found, err = probe(404, "no such charge")
	require.NoError(t, err)
	require.Nil(t, found)
	_, err = probe(404, "no such route")
	requireOutcome(t, saga.OutcomeUnknown, saga.AnswerOf(err))
}

func TestErrorsRepeatNoCredentials(t *testing.T) {
	const path = "/hooks/SECRET-in-the-path?token=SECRET%2Fquery#SECRET-fragment"
	echo := func(status int) string {
		return serve(t, func(w http.ResponseWriter, r *http.Request) {
			user, password, _ := r.BasicAuth()
			w.Header().Set("Location", "/?SECRET-location")
			w.WriteHeader(status)
			_, _ = fmt.Fprintln(w, "it failed:", r.RequestURI, r.FormValue("token"), user, password, r.Header["X-Api-Key"], r.Header["Cookie"], r.Header["Authorization"])
		})
	}
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	signing := remote.NewClient(remote.Config{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		r = r.Clone(r.Context())
		r.Header.Set("X-Api-Key", "SECRET-from-transport")
		r.Header.Set("Cookie", "a=b; session=SECRET-cookie")
		resp, err := http.DefaultTransport.RoundTrip(r)
		if err != nil {
			return nil, fmt.Errorf("sending to %s: %w", r.URL, err)
		}
		return resp, nil
	})})
	for base, want := range map[string]string{
		echo(500): "it failed: /hooks/[hidden]", echo(401): "401", echo(302): "302", echo(200): "does not decode",
		gone.URL: "refused", gone.URL + "SECRET-port": "does not parse",
	} {
		message := call(t.Context(), signing, strings.Replace(base, "//", "//SECRET-user:SECRET-password@", 1)+path).Message
		require.Contains(t, message, want)
		require.NotContains(t, message, "SECRET")
		require.NotContains(t, message, "U0VDUkVU") // as base64
	}
}

func TestErrorsRepeatNoSecretOfTheRequestsBody(t *testing.T) {
	const form = "application/x-www-form-urlencoded"
	echo := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		plain, _ := url.QueryUnescape(string(body))
		http.Error(w, "bad request: "+string(body)+" "+plain, http.StatusBadRequest)
	})
	for name, c := range map[string]struct {
		contentType string
		body        io.Reader
		want        string
	}{
		"by name":       {"application/json", strings.NewReader(`{"password":"SECRET","currency":"euro"}`), `"currency":"euro"`},
		"by length":     {"application/json", strings.NewReader(`{"key":"SECRET-live-0123"}`), `{"key":"[hidden]"}`},
		"at the cut":    {"application/json", strings.NewReader(`{"` + strings.Repeat(".", 279) + `":"SECRET"}`), "bad request"},
		"in a form":     {form, strings.NewReader(`client_secret=SECRET%2F1&currency=euro`), "currency=euro"},
		"another kind":  {"text/xml", strings.NewReader(`<password>SECRET</password>`), "400"},
		"read but once": {"application/json", io.MultiReader(strings.NewReader(`{"password":"SECRET"}`)), "400"},
	} {
		_, err := remote.Action[Charge](remote.NewClient(remote.Config{}), func(ctx context.Context, _ saga.Call[Order]) (*http.Request, error) {
			req, err := http.NewRequestWithContext(ctx, http.MethodPost, echo, c.body)
			require.NoError(t, err)
			req.Header.Set("Content-Type", c.contentType)
			return req, nil
		})(t.Context(), saga.Call[Order]{Key: "id:charge"})
		assert.ErrorContains(t, err, c.want, name)
		assert.NotContains(t, err.Error(), "SE", name)
	}
}

func TestARefusalToBuildARequestSaysNothingOfEarlierOnes(t *testing.T) {
	client := remote.NewClient(remote.Config{})
	refuse := func(context.Context, saga.Call[Order]) (*http.Request, error) {
		return nil, saga.Fail(errors.New("the card is no longer on file"))
	}
	_, err := remote.Action[Charge](client, refuse)(t.Context(), saga.Call[Order]{})
	assert.Equal(t, saga.OutcomeFailed, saga.AnswerOf(err).Outcome)
	_, err = remote.Action[Charge](client, refuse)(t.Context(), saga.Call[Order]{InDoubt: true})
	assert.Equal(t, saga.OutcomeNoEffect, saga.AnswerOf(err).Outcome)
	_, err = remote.Probe[Charge](client, refuse, func(*remote.Reply) bool { return false })(t.Context(), saga.Call[Order]{})
	assert.Equal(t, saga.OutcomeNoEffect, saga.AnswerOf(err).Outcome)
}

func TestAProbeIsNotAskedAboutRepliesThatAnswerNothing(t *testing.T) {
	t.Parallel()
	emptyList := func(r *remote.Reply) bool { return !strings.Contains(string(r.Body), "charge") }
	for _, status := range []int{202, 302, 401, 403, 408, 409, 423, 429, 499, 500, 503} {
		_, err := remote.Probe[Charge](remote.NewClient(remote.Config{}), post(replying(t, status, "{}")), emptyList)(t.Context(), saga.Call[Order]{})
		require.Error(t, err, status)
	}
}

func TestErrorsRepeatNoSecretInAnotherSpelling(t *testing.T) {
	t.Parallel()
	url := replying(t, 400, `{"got":"SECRET\/a\/b","at":"/pay?pin=42","client_secret":"SECRET-of-the-reply"}`)
	message := send(t, remote.NewClient(remote.Config{}), request("POST", url+"/pay?pin=42", "", "X-Api-Key", "SECRET/a/b")).Message
	require.Contains(t, message, `"got"`)
	require.NotContains(t, message, "SECRET")
	require.NotContains(t, message, "pin=42")
}

func TestUsersErrorsLoseTheirURLsAndKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	const address = "https://me:SECRET@vault.test/t?key=SECRET"
	for _, err := range []error{
		saga.Postpone(&url.Error{Op: "Get", URL: address, Err: io.EOF}, time.Second), saga.Fail(errors.New("see " + address)),
	} {
		built := send(t, remote.NewClient(remote.Config{}), func(context.Context, saga.Call[Order]) (*http.Request, error) { return nil, err })
		judged := call(t.Context(), remote.NewClient(remote.Config{Judge: func(*remote.Reply, remote.Role) error { return err }}), replying(t, 200, `{"Cents":1}`))
		for _, answer := range []saga.Answer{built, judged} {
			requireOutcome(t, saga.AnswerOf(err).Outcome, answer)
			require.Contains(t, answer.Message, "vault.test")
			require.NotContains(t, answer.Message, "SECRET")
		}
	}
}
