package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/oxbow/oxbow/saga"
)

const (
	defaultRecheck = 30 * time.Second
	// idlePerHost replaces net/http's two, with which a busy worker would open a
	// connection for nearly every call.
	idlePerHost = 100
)

// Client calls one service. It is safe for concurrent use.
type Client struct {
	cfg Config
	// reports says that the transport tells of every connection that it uses.
	reports bool
}

// NewClient returns a client with cfg's defaults filled in. It panics if
// cfg.MaxKey leaves no room for a UUID.
func NewClient(cfg Config) *Client {
	if cfg.MaxKey != 0 && cfg.MaxKey < uuidLength {
		panic("remote: Config.MaxKey is below 36, the length of a UUID: leave it at 0, and set a shorter key in each step")
	}
	reports := false
	if cfg.Transport == nil {
		cfg.Transport = http.DefaultTransport
		if standard, ok := cfg.Transport.(*http.Transport); ok {
			standard = standard.Clone()
			standard.MaxIdleConnsPerHost = idlePerHost
			cfg.Transport, reports = standard, true
		}
	}
	cfg.KeyHeader = cmp.Or(cfg.KeyHeader, headerKey)
	cfg.Recheck = cmp.Or(max(cfg.Recheck, 0), defaultRecheck)
	cfg.MaxReply = cmp.Or(max(cfg.MaxReply, 0), defaultMaxBody)
	if cfg.Propagator == nil {
		cfg.Propagator = propagation.TraceContext{} // baggage is not for third parties
	}
	return &Client{cfg, reports}
}

// exchange is one attempt.
type exchange struct {
	*Reply
	target  string
	secrets secrets
}

// send returns an error, already classed, only if no whole reply came.
func (c *Client) send(ctx context.Context, req *http.Request) (*exchange, error) {
	x := &exchange{target: cmp.Or(req.Method, http.MethodGet) + " " + req.URL.Scheme + "://" + req.URL.Host}
	x.secrets.req = req
	c.cfg.Propagator.Inject(ctx, propagation.HeaderCarrier(req.Header))
	if user := req.URL.User; user != nil && req.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	for name, values := range req.Header {
		x.secrets.addHeader(name, values)
	}
	if err := ctx.Err(); err != nil {
		closeBody(req)
		return nil, saga.NoEffect(x.failure(err))
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	once := &gate{cancel: cancel}
	// The trace also sees the headers that the transport adds.
	resp, err := c.cfg.Transport.RoundTrip(req.WithContext(httptrace.WithClientTrace(ctx, once.trace(x.secrets.addHeader))))
	if err != nil {
		if errors.Is(context.Cause(ctx), errResend) {
			err = errResend
		}
		if err = x.failure(err); once.close(c.reports) {
			return nil, saga.NoEffect(err)
		}
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, resp.Body, c.cfg.MaxReply))
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		err = fmt.Errorf("its body is longer than Config.MaxReply, %d bytes", c.cfg.MaxReply)
	}
	x.Reply = &Reply{Status: resp.StatusCode, Header: resp.Header, Body: body}
	if err != nil {
		return nil, saga.RetryAfter(x.failure(fmt.Errorf("reading the %d reply: %w", x.Status, err)), x.retryAfter())
	}
	return x, nil
}
