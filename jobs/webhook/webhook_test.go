package webhook_test

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/jobs/webhook"
	"github.com/oxbow/oxbow/saga"
)

const (
	secret     = "0123456789abcdef-secret"
	routingKey = "R0UT1NGKEYR0UT1NGKEYR0UT1NGKEY00"
)

var stuck = jobs.Alert{
	ID: 7, Key: "oxbow-k", Kind: jobs.AlertStuck, SagaID: "id-1", Name: "checkout", Version: 2, Step: "capture", Code: "in_doubt",
	Message: "no answer", Count: 1, RaisedAt: time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC), URL: "https://ops.test/sagas/id-1",
}

func cleared(alert jobs.Alert) jobs.Alert {
	alert.ClearedAt = alert.RaisedAt.Add(time.Hour)
	return alert
}

// mock is a receiver that keeps the bodies it is sent.
type mock struct {
	*httptest.Server
	bodies chan []byte
}

func newMock(t *testing.T, answer http.HandlerFunc) *mock {
	m := &mock{bodies: make(chan []byte, 1000)}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		m.bodies <- body
		if r.Method != http.MethodPost || r.Header.Get("Content-Type") != "application/json" {
			w.WriteHeader(http.StatusBadRequest)
		} else if answer != nil {
			answer(w, r)
		}
	}))
	t.Cleanup(m.Close)
	return m
}

func newSender(t *testing.T, targets ...webhook.Target) *webhook.Sender {
	t.Helper()
	sender, err := webhook.New(targets...)
	require.NoError(t, err)
	return sender
}

// bodyOf returns what a target is sent.
func bodyOf(t *testing.T, target webhook.Target, alert jobs.Alert) []byte {
	t.Helper()
	m := newMock(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) })
	target.URL = m.URL
	require.NoError(t, newSender(t, target).Send(t.Context(), alert))
	return <-m.bodies
}

func TestPagerDutyIsTriggeredAndResolvedUnderOneKey(t *testing.T) {
	target := webhook.Target{Format: webhook.PagerDuty, RoutingKey: routingKey + "\r\n"}
	details, err := json.Marshal(stuck)
	require.NoError(t, err)
	require.JSONEq(t, `{"routing_key": "`+routingKey+`", "event_action": "trigger", "dedup_key": "oxbow-k", "client": "Oxbow",
		"links": [{"href": "https://ops.test/sagas/id-1", "text": "Open in Oxbow"}],
		"payload": {"summary": "checkout id-1 is stuck at capture (in_doubt): no answer", "source": "checkout v2", "severity": "critical",
			"timestamp": "2026-03-04T05:06:07.000Z", "component": "capture", "class": "stuck", "custom_details": `+string(details)+`}}`,
		string(bodyOf(t, target, stuck)))
	require.JSONEq(t, `{"routing_key": "`+routingKey+`", "event_action": "resolve", "dedup_key": "oxbow-k"}`, string(bodyOf(t, target, cleared(stuck))))

	long := stuck
	long.Message = strings.Repeat("é\n", 1000)
	var event struct{ Payload struct{ Summary string } }
	require.NoError(t, json.Unmarshal(bodyOf(t, target, long), &event))
	require.InDelta(t, 1022, len(event.Payload.Summary), 2)
	require.NotContains(t, event.Payload.Summary, "\n")
	require.NotContains(t, event.Payload.Summary, string(utf8.RuneError))
}

func TestOutboxTroubleIsWordedWithoutASaga(t *testing.T) {
	alert := jobs.Alert{Key: "k", Kind: jobs.AlertOutbox, Name: "outbox", Code: "parked", Message: "too big"}
	kinds := []jobs.AlertKind{jobs.AlertOutbox}
	paged := string(bodyOf(t, webhook.Target{Format: webhook.PagerDuty, RoutingKey: strings.Repeat("k", 32), Kinds: kinds}, alert))
	require.Contains(t, paged, `"summary":"the outbox has parked events: too big","source":"outbox","severity":"error"`)
	require.Contains(t, string(bodyOf(t, webhook.Target{Format: webhook.Slack}, cleared(alert))), "Cleared: the outbox has parked events")
}

func TestARestorePagesAsCritical(t *testing.T) {
	target := webhook.Target{Format: webhook.PagerDuty, RoutingKey: strings.Repeat("k", 32), Kinds: []jobs.AlertKind{jobs.AlertRestored}}
	require.Contains(t, string(bodyOf(t, target, jobs.Alert{Key: "k", Kind: jobs.AlertRestored})), `"source":"oxbow","severity":"critical"`)
}

func TestSlackShowsAnErrorAsText(t *testing.T) {
	target, alert := webhook.Target{Format: webhook.Slack}, stuck
	alert.Code, alert.Message = "<!here>", "<!channel> *see* <https://elsewhere.test|this> & :fire:"
	const heading = `checkout id-1 is stuck at capture (&lt;!here&gt;)`
	require.JSONEq(t, `{"text": "Alert: `+heading+`", "mrkdwn": false, "unfurl_links": false, "unfurl_media": false, "blocks": [
		{"type": "section", "text": {"type": "plain_text", "emoji": false, "text": "Alert: `+heading+`"}},
		{"type": "section", "text": {"type": "plain_text", "emoji": false, "text": "&lt;!channel&gt; *see* &lt;https://elsewhere.test|this&gt; &amp; :fire:"}},
		{"type": "section", "text": {"type": "mrkdwn", "verbatim": true, "text": "<https://ops.test/sagas/id-1|Open in Oxbow>"}}]}`,
		string(bodyOf(t, target, alert)))
	require.Contains(t, string(bodyOf(t, target, cleared(alert))), `"text":"Cleared: checkout`)
}

func TestSlackSectionsAreNeverEmptyTooLongOrCutMidway(t *testing.T) {
	messages := []string{"", " \n"}
	for pad := range 6 {
		messages = append(messages, strings.Repeat("x", pad)+strings.Repeat("&", 2000), strings.Repeat("x", pad)+strings.Repeat("<世", 600))
	}
	for _, text := range messages {
		alert := stuck
		alert.Message, alert.URL = text, ""
		var message struct {
			Blocks []struct{ Text struct{ Text string } }
		}
		require.NoError(t, json.Unmarshal(bodyOf(t, webhook.Target{Format: webhook.Slack}, alert), &message))
		if strings.TrimSpace(text) == "" {
			require.Len(t, message.Blocks, 1)
			continue
		}
		shown := message.Blocks[1].Text.Text
		require.InDelta(t, 2995, len(shown), 5)
		require.Regexp(t, `^(x|世|&amp;|&lt;)+…$`, shown)
		require.True(t, strings.HasPrefix(text, strings.TrimSuffix(html.UnescapeString(shown), "…")))
	}
}

func TestVerifyAcceptsOnlyWhatWasSignedLately(t *testing.T) {
	body := bodyOf(t, webhook.Target{Secret: secret}, stuck)
	// Signed as the documentation tells other languages to.
	sign := func(key string, age time.Duration) string {
		mac, at := hmac.New(sha256.New, []byte(key)), fmt.Sprint(time.Now().Add(-age).Unix())
		mac.Write([]byte(at + "." + string(body)))
		return fmt.Sprintf("t=%s,v1=%x", at, mac.Sum(nil))
	}
	verify := func(header string, body []byte, secrets ...string) (webhook.Event, error) {
		r := httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(body))
		r.Header.Set(webhook.SignatureHeader, header)
		return webhook.Verify(r, secrets...)
	}
	event, err := verify(sign(secret, time.Minute), body, "the secret to come next", secret+"\n")
	require.NoError(t, err)
	require.Equal(t, webhook.Event{Type: "alert.raised", Summary: stuck.Summary(), Alert: stuck}, event)

	_, signature, _ := strings.Cut(sign(secret, time.Hour), ",")
	for name, header := range map[string]string{
		"none": "", "malformed": "t=x", "unsigned": fmt.Sprint("t=", time.Now().Unix()), "other secret": sign(secret+"x", 0),
		"old": sign(secret, 10*time.Minute), "early": sign(secret, -10*time.Minute), "unset secret": sign("", 0),
		"redated": fmt.Sprint("t=", time.Now().Unix(), ",", signature),
	} {
		_, err := verify(header, body, secret, "")
		require.ErrorIs(t, err, webhook.ErrSignature, name)
	}
	_, err = verify(sign(secret, 0), bytes.Replace(body, []byte("id-1"), []byte("id-2"), 1), secret)
	require.ErrorIs(t, err, webhook.ErrSignature)
	_, err = verify(sign(secret, 0), make([]byte, 2<<20), secret)
	require.ErrorContains(t, err, "1 MiB")
}

func TestErrorsHoldNoSecrets(t *testing.T) {
	echo := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		_, password, _ := r.BasicAuth()
		fmt.Fprint(w, "no_service ", r.URL, r.URL.Path, r.URL.Query(), password)
		_, _ = io.CopyN(w, r.Body, 50)
	})
	dropping := newMock(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	hanging := newMock(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for m, want := range map[*mock]string{echo: `answered 400: "no_service`, dropping: "EOF", hanging: "context canceled"} {
		address := strings.Replace(m.URL, "//", "//user:PASS%21WORD@", 1) + "/services/T000/TOK%20EN?sig=QUE%2FRY"
		ctx, cancel := context.WithCancel(t.Context())
		if m == hanging {
			go func() { <-m.bodies; cancel() }()
		}
		err := newSender(t, webhook.Target{Format: webhook.PagerDuty, URL: address, RoutingKey: routingKey}).Send(ctx, stuck)
		cancel()
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, "target 1 (pagerduty): "+m.Listener.Addr().String())
		require.NotRegexp(t, "PASS|WORD|T000|TOK|QUE|R0UT", err.Error())
	}
}

func TestARedirectIsAFailure(t *testing.T) {
	elsewhere := newMock(t, nil)
	moved := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
	})
	require.ErrorContains(t, newSender(t, webhook.Target{URL: moved.URL, Secret: secret, Client: moved.Client()}).Send(t.Context(), stuck), "307")
	require.Empty(t, elsewhere.bodies)
}

func TestATargetThatFailsIsRetriedAloneAndWhenItAsks(t *testing.T) {
	var calls atomic.Int32
	limited := newMock(t, func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) < 3 {
			w.Header().Set("Retry-After", "30")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	healthy, choosy := newMock(t, nil), newMock(t, nil)
	sender := newSender(t, webhook.Target{Format: webhook.Slack, URL: limited.URL}, webhook.Target{URL: healthy.URL, Secret: secret},
		webhook.Target{URL: choosy.URL, Secret: secret, Kinds: []jobs.AlertKind{jobs.AlertOverdue}})
	for range 2 {
		require.Equal(t, 30*time.Second, saga.AnswerOf(sender.Send(t.Context(), stuck)).Wait)
	}
	require.NoError(t, sender.Send(t.Context(), stuck))
	require.Len(t, healthy.bodies, 1)
	require.NoError(t, sender.Send(t.Context(), cleared(stuck)))
	require.Equal(t, []int{4, 2, 0}, []int{len(limited.bodies), len(healthy.bodies), len(choosy.bodies)})
}

func TestEveryMistakeIsReportedWithoutItsValue(t *testing.T) {
	_, err := webhook.New()
	require.ErrorContains(t, err, "no targets")
	_, err = webhook.New(
		webhook.Target{URL: "hooks.test/HIDE", Secret: "HIDE"},
		webhook.Target{Format: webhook.PagerDuty, RoutingKey: "HIDE", Kinds: []jobs.AlertKind{"stuk"}},
		webhook.Target{Format: "teams", URL: "https://hooks.test/%HIDE", RoutingKey: routingKey},
	)
	for _, want := range []string{"1: URL", "1: Secret", "2: RoutingKey", "2: Kinds", "3: URL", "3: Format", "3: RoutingKey"} {
		require.ErrorContains(t, err, "target "+want)
	}
	require.NotRegexp(t, "HIDE|R0UT", err.Error())
}

var sticking = saga.Define("pay", 1, saga.Pivot("capture", func(context.Context, saga.Call[int]) (int, error) {
	return 0, errors.New("no answer")
}).Retry(saga.Policy{MaxAttempts: 1}))

func abandon(t *testing.T, client *jobs.Client, run *saga.Run) {
	t.Helper()
	_, err := client.Resolve(t.Context(), run.ID, jobs.Resolution{Action: jobs.Abandon, Revision: run.Revision, Actor: "on-call", Reason: "test"})
	require.NoError(t, err)
}

func TestAStuckSagaOpensATicketAndItsResolutionClosesIt(t *testing.T) {
	var calls atomic.Int32
	events := make(chan webhook.Event, 10)
	tickets := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		if event, err := webhook.Verify(r, secret); err != nil || calls.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			events <- event
		}
	})
	client := clienttest.Start(t, clienttest.Pool(t), jobs.Config{
		Sagas: []saga.Runnable{sticking}, OnAlert: newSender(t, webhook.Target{URL: tickets.URL, Secret: secret}).Send,
	})
	run := clienttest.Run(t, client, sticking.Request("a", 1), saga.Stuck)
	abandon(t, client, run)

	pgtest.Eventually(t, "both events arrive", func() bool { return len(events) == 2 })
	opened, closed := <-events, <-events
	require.Equal(t, []string{"alert.raised", run.ID, "alert.cleared", opened.Alert.Key}, []string{opened.Type, opened.Alert.SagaID, closed.Type, closed.Alert.Key})
}

func TestATargetThatStaysDownDoesNotKeepAClearFromTheOthers(t *testing.T) {
	var mended atomic.Bool
	down := newMock(t, func(w http.ResponseWriter, _ *http.Request) {
		if !mended.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	healthy, pool := newMock(t, nil), clienttest.Pool(t)
	sender := newSender(t, webhook.Target{URL: down.URL, Secret: secret}, webhook.Target{URL: healthy.URL, Secret: secret})
	client := clienttest.Start(t, pool, jobs.Config{Sagas: []saga.Runnable{sticking}, OnAlert: sender.Send})
	run := clienttest.Run(t, client, sticking.Request("a", 1), saga.Stuck)
	pgtest.Eventually(t, "the raise is repeated while it is open", func() bool { return len(down.bodies) >= 2 })
	abandon(t, client, run)

	pgtest.Eventually(t, "the healthy target has both events", func() bool { return len(healthy.bodies) == 2 })
	require.Contains(t, string(<-healthy.bodies), "alert.raised")
	require.Contains(t, string(<-healthy.bodies), "alert.cleared")
	mended.Store(true)
	pgtest.Eventually(t, "the other has the clear too", func() bool {
		return clienttest.Count(t, pool, "SELECT count(*) FROM oxbow.notices WHERE due_at IS NOT NULL") == 0
	})
	require.Empty(t, healthy.bodies)
}
