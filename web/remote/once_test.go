package remote_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/remote"
)

func request(method, url, body string, headers ...string) func(context.Context, saga.Call[Order]) (*http.Request, error) {
	return func(ctx context.Context, _ saga.Call[Order]) (*http.Request, error) {
		req, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
		for i := 0; i < len(headers); i += 2 {
			req.Header.Set(headers[i], headers[i+1])
		}
		return req, err
	}
}

func send(t *testing.T, client *remote.Client, build func(context.Context, saga.Call[Order]) (*http.Request, error)) saga.Answer {
	_, err := remote.Action[struct{}](client, build)(t.Context(), saga.Call[Order]{SagaID: "id", Key: "id:charge"})
	return saga.AnswerOf(err)
}

// throughClient sends with a whole http.Client, which follows redirects.
func throughClient(transport http.RoundTripper) http.RoundTripper {
	return roundTripper((&http.Client{Transport: transport}).Do)
}

func TestARequestLostOnAKeptAliveConnectionIsNotSentAgain(t *testing.T) {
	t.Parallel()
	for _, row := range [][3]string{
		{"POST", "{}", ""}, {"POST", "", ""}, {"GET", "", ""}, {"DELETE", "", ""}, {"POST", "{}", "X-Idempotency-Key"}, {"GET", "", "Request-Id"},
	} {
		for _, wrapped := range []bool{false, true} {
			var sends atomic.Int32
			entered, both := make(chan struct{}), make(chan struct{})
			url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				switch {
				case r.URL.Path == "/hold":
					close(entered)
					<-both
				case r.URL.Path == "/charge" && sends.Add(1) == 1:
					panic(http.ErrAbortHandler)
				}
			})
			cfg := remote.Config{KeyHeader: row[2]}
			if wrapped {
				cfg.Transport = throughClient(&http.Transport{})
			}
			client := remote.NewClient(cfg)
			// Two idle connections, so that a replay would not have to dial.
			held := make(chan saga.Answer)
			go func() { held <- send(t, client, request("GET", url+"/hold", "")) }()
			<-entered
			requireOutcome(t, saga.OutcomeDone, send(t, client, request("GET", url, "")))
			close(both)
			requireOutcome(t, saga.OutcomeDone, <-held)

			answer := send(t, client, request(row[0], url+"/charge", row[1]))
			requireOutcome(t, saga.OutcomeDone, send(t, client, request("GET", url, "")))
			require.EqualValues(t, 1, sends.Load(), "%v, wrapped: %v", row, wrapped)
			requireOutcome(t, saga.OutcomeUnknown, answer)
		}
	}
}

// resetting is an HTTP/2 service that takes each request, and then resets its
// stream with a code after which net/http tries again.
func resetting(t *testing.T, sends *atomic.Int32) string {
	const preface, headers, reset, settings, protocolError = 24, 1, 3, 4, 1
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, in, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = in.Discard(preface - len("PRI * HTTP/2.0\r\n\r\n"))
		_, _ = conn.Write([]byte{0, 0, 0, settings, 0, 0, 0, 0, 0})
		for frame := make([]byte, 9); ; {
			if _, err := io.ReadFull(in, frame); err != nil {
				return
			}
			_, _ = in.Discard(int(frame[0])<<16 | int(frame[1])<<8 | int(frame[2]))
			if frame[3] != headers {
				continue
			}
			if sends.Add(1) > 1 {
				return
			}
			_, _ = conn.Write([]byte{0, 0, 4, reset, 0, frame[5], frame[6], frame[7], frame[8], 0, 0, 0, protocolError})
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestARequestWhoseStreamIsResetIsNotSentAgain(t *testing.T) {
	t.Parallel()
	for _, body := range []string{"", "{}"} {
		var sends atomic.Int32
		transport := &http.Transport{Protocols: new(http.Protocols)}
		transport.Protocols.SetUnencryptedHTTP2(true)
		t.Cleanup(transport.CloseIdleConnections)
		answer := send(t, remote.NewClient(remote.Config{Transport: transport}), request("POST", resetting(t, &sends), body))
		require.EqualValues(t, 1, sends.Load(), answer.Message)
		requireOutcome(t, saga.OutcomeUnknown, answer)
	}
}

func TestATransportThatRetriesOrFollowsRedirectsSendsOnce(t *testing.T) {
	t.Parallel()
	retrying := func(base http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if resp, err := base.RoundTrip(r); err == nil {
				_ = resp.Body.Close()
			}
			r = r.Clone(r.Context())
			r.Body, _ = r.GetBody()
			return base.RoundTrip(r)
		})
	}
	for status, wrap := range map[int]func(http.RoundTripper) http.RoundTripper{303: throughClient, 307: throughClient, 503: retrying} {
		for _, http2 := range []bool{false, true} {
			t.Run(fmt.Sprint(status, http2), func(t *testing.T) {
				var sends atomic.Int32
				server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Location", "/again")
					if sends.Add(1) == 1 {
						w.WriteHeader(status)
					}
				}))
				server.EnableHTTP2 = http2
				server.StartTLS()
				answer := send(t, remote.NewClient(remote.Config{Transport: wrap(server.Client().Transport)}), request("POST", server.URL, "{}"))
				server.Close()
				require.EqualValues(t, 1, sends.Load())
				requireOutcome(t, saga.OutcomeUnknown, answer)
			})
		}
	}
}

func TestATransportMayFetchATokenFirst(t *testing.T) {
	t.Parallel()
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/token" {
			w.WriteHeader(http.StatusPaymentRequired)
		}
	})
	client := remote.NewClient(remote.Config{Refusal: refuseAll, Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		token, _ := request("POST", url+"/token", "")(r.Context(), saga.Call[Order]{})
		resp, err := http.DefaultTransport.RoundTrip(token)
		if err != nil {
			return nil, err
		}
		_ = resp.Body.Close()
		return http.DefaultTransport.RoundTrip(r)
	})})
	requireOutcome(t, saga.OutcomeFailed, call(t.Context(), client, url))
}

func TestAProtocolThatReportsNoConnectionsMayHaveSent(t *testing.T) {
	t.Parallel()
	transport := &http.Transport{}
	transport.RegisterProtocol("http", roundTripper(func(*http.Request) (*http.Response, error) { return nil, io.ErrUnexpectedEOF }))
	requireOutcome(t, saga.OutcomeUnknown, call(t.Context(), remote.NewClient(remote.Config{Transport: transport}), replying(t, 200, "{}")))
}
