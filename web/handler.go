// Package web serves the operators' dashboard, the JSON API (under /api/v1) and
// Prometheus metrics (at /metrics) as one [net/http.Handler].
//
// It needs none of the application's saga code, and is closed until
// [Config.Access] says who may come in.
package web

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/api"
	"github.com/oxbow/oxbow/web/internal/metrics"
	"github.com/oxbow/oxbow/web/internal/pages"
)

// Config sets up [NewHandler].
type Config struct {
	// Prefix is the path under which browsers reach the handler, such as "/sagas".
	// It defaults to the root.
	Prefix string
	// Access says who sent a request. An error refuses it, and is never shown.
	// Without Access every request is refused.
	Access func(*http.Request) (User, error)
	// SignInURL is where a browser is sent when Access returns an error. By
	// default it gets a 401.
	SignInURL string
	// AllowedHosts, if set, are the only host names that requests may be addressed
	// to, on any port. Set it if an Access of your own trusts the network and not a
	// credential. It defaults to any host or, with [Everyone], to [LoopbackHosts].
	AllowedHosts []string
	// TrustedOrigins are other origins whose pages may send writes, such as
	// "https://admin.example.com". The default is none.
	TrustedOrigins []string
	// MaxRequestBytes bounds a request's body. It defaults to 4 MiB, which holds a
	// form with an output of 1 MiB.
	MaxRequestBytes int64

	// Title names this installation on every page, such as "Shop, production". It
	// defaults to "Oxbow".
	Title string
	// TraceURL links a saga to its trace. It must hold {trace_id}, and may hold
	// {span_id} and {saga_id}. By default the trace ID is shown with no link.
	TraceURL string
	// Outbox adds a page with the relay's lag and its parked events.
	Outbox *outbox.Outbox
	// Logger gets the errors that pages do not show. It defaults to slog.Default().
	Logger *slog.Logger
}

// NewHandler returns the dashboard, the API and the metrics for client, which
// need not be started. It reports every mistake in cfg at once.
//
// Mount it at Prefix + "/", with or without [http.StripPrefix].
func NewHandler(client *jobs.Client, cfg Config) (http.Handler, error) {
	cfg.Prefix = strings.TrimSuffix(path.Clean("/"+strings.TrimSpace(cfg.Prefix)), "/")
	cfg.MaxRequestBytes = cmp.Or(cfg.MaxRequestBytes, 4<<20)
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	origins := http.NewCrossOriginProtection()
	if err := cfg.check(client, origins); err != nil {
		return nil, err
	}

	masked, routes := console.NewClient(client), http.NewServeMux()
	routes.Handle("/", pages.New(masked, pages.Config{
		Prefix: (&url.URL{Path: cfg.Prefix}).EscapedPath(), Title: cmp.Or(cfg.Title, "Oxbow"),
		TraceURL: cfg.TraceURL, Outbox: cfg.Outbox, Logger: cfg.Logger,
	}))
	calls := api.Handler(masked, api.Config{Outbox: cfg.Outbox, MaxBodyBytes: cfg.MaxRequestBytes, Logger: cfg.Logger})
	routes.Handle("/api/", calls)
	routes.Handle("/api", calls) // or the mux would redirect, and lose the prefix
	routes.Handle("GET /metrics", metrics.Handler(masked))
	return &gate{cfg: cfg, origins: origins, next: routes}, nil
}

// check also adds the trusted origins to origins, which is what validates them.
func (cfg Config) check(client *jobs.Client, origins *http.CrossOriginProtection) error {
	var mistakes []error
	mistake := func(format string, args ...any) { mistakes = append(mistakes, fmt.Errorf("web: "+format, args...)) }
	if client == nil {
		mistake("the client is nil; make one with jobs.NewClient")
	}
	if strings.ContainsAny(cfg.Prefix, `?#\*{}`) || strings.Contains(cfg.Prefix, ":/") {
		mistake(`Prefix %q is not a plain path; give one such as "/sagas"`, cfg.Prefix)
	}
	if cfg.MaxRequestBytes < 0 {
		mistake("MaxRequestBytes is negative; leave it 0 for the default")
	}
	for _, host := range cfg.AllowedHosts {
		if hostName(host) == "" || strings.ContainsAny(host, "/*") {
			mistake(`AllowedHosts has %q; give whole host names such as "ops.example.com"`, host)
		}
	}
	for _, origin := range cfg.TrustedOrigins {
		if err := origins.AddTrustedOrigin(origin); err != nil {
			mistake("TrustedOrigins: %w", err)
		}
	}
	linkable := strings.HasPrefix(cfg.TraceURL, "https://") || strings.HasPrefix(cfg.TraceURL, "http://") || strings.HasPrefix(cfg.TraceURL, "/")
	if cfg.TraceURL != "" && (!linkable || !strings.Contains(cfg.TraceURL, "{trace_id}")) {
		mistake(`TraceURL %q must be a web address that holds {trace_id}, such as "https://jaeger.example.com/trace/{trace_id}"`, cfg.TraceURL)
	}
	return errors.Join(mistakes...)
}
